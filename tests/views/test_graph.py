import json
import random
import re
import shutil
import subprocess

import pytest

from bd.api.overview import Web
from bd.model import graph as ordering
from bd.model.bead import Bead
from bd.views import diagrams
from bd.views.drawing import Graph
from bd.views.lanes import lane_rows
from bd.views.page.layout import cells, drawn_edges
from bd.views.plain import graph_lines
from tests.views.scenes import MARKUP, adopt, checkout, on_terminal, record, two_epics, uncoloured


def graph_of(needs):
    beads = [Bead(json.dumps(record(name, needs=needed)), "{}") for name, needed in needs.items()]
    return Graph(Web(beads, ordering.links((first, name) for name, needed in needs.items() for first in needed), {}))


def test_json_has_upstreams_shape(repo):
    checkout(repo)
    found = repo.json("graph", "t-hooks")
    layout = found["layout"]
    assert (found["root"]["id"], layout["RootID"], layout["MaxLayer"]) == ("t-hooks", "t-hooks", 3)
    assert layout["Layers"] == [
        ["t-tax", "t-docs", "t-epic", "t-schema"],
        ["t-api"],
        ["t-form", "t-hooks"],
        ["t-receipt"],
    ]
    assert layout["Nodes"]["t-hooks"] == {"Issue": found["root"], "Layer": 2, "Position": 1, "DependsOn": ["t-api"]}
    assert {issue["id"] for issue in found["issues"]} == set(layout["Nodes"])
    assert found["critical_path"] == ["t-api", "t-hooks", "t-receipt"]

    joined, alone = repo.json("graph", "--all")
    assert (joined["Root"]["id"], len(joined["Issues"]), len(joined["Dependencies"])) == ("t-epic", 7, 8)
    assert "t-schema" not in joined["IssueMap"]
    assert (list(alone["IssueMap"]), alone["Dependencies"]) == (["t-alone"], [])


@pytest.mark.parametrize("link", ["related", "discovered-from", "blocks"])
def test_each_of_two_linked_epics_has_its_own_critical_path(repo, link):
    two_epics(repo, link)
    assert repo.json("graph", "t-small")["critical_path"] == ["t-s1", "t-s2"]
    assert repo.json("graph", "t-large")["critical_path"] == ["t-l1", "t-l2", "t-l3", "t-l4"]
    assert repo.json("graph", "t-s2")["critical_path"] == ["t-s1", "t-s2"]
    assert repo.bd("graph").startswith("t-large: 8 beads; * critical path: 4 beads, t-l1 to t-l4")


def test_the_path_through_a_loop_names_each_bead_once():
    assert sorted(ordering.Chains({"a": ["b"], "b": ["c"], "c": ["a"]}).through(["b"])) == ["a", "b", "c"]


@pytest.mark.parametrize(("title", "count"), [("short", 5000), ("(" * 48, 400), ("🙂" * 48, 400)])
def test_mermaid_stays_under_its_limit_and_says_that_it_was_cut(repo, title, count):
    chain = [record("t-first", priority=4), record("t-last", needs=["t-first"], priority=4)]
    adopt(repo, [*(record(f"t-{n}", title, [("t-first", "related")] * (count < 500)) for n in range(count)), *chain])
    result = repo.run("graph", "--mermaid")
    assert 49_000 < len(result.out.encode("utf-16-le")) // 2 < 50_000
    notice = f"Cut to {result.out.count(':::'):,} of {count + 2:,} beads"
    assert notice in result.out and notice in result.err
    assert all(words in result.out for words in ("t-first", "t-last", "==>"))


def test_piped_text_gives_layers_edges_and_the_critical_path(repo):
    checkout(repo)
    assert repo.bd("graph").splitlines() == [
        "t-epic: 7 beads; * critical path: 3 beads, t-api to t-receipt",
        "Layer 0",
        "  t-tax P0 bug  title of t-tax",
        "* t-api P2 task  title of t-api  (in t-epic)",
        "  t-docs P2 task  title of t-docs  (related t-api)",
        "  t-epic P2 epic  title of t-epic  (children 1/4 closed)",
        "Layer 1",
        "  t-form P2 task  title of t-form  (in t-epic; needs t-api)",
        "* t-hooks P2 task  title of t-hooks  (in t-epic; needs t-api)",
        "Layer 2",
        "* t-receipt P2 task  title of t-receipt  (needs t-hooks, t-tax)",
        "On their own: 1 bead",
        "  t-alone P2 task  title of t-alone",
    ]


def test_a_terminal_gets_lanes(repo):
    checkout(repo)
    assert uncoloured(on_terminal(repo, "graph", "t-api")).splitlines()[:10] == [
        "8 beads · * critical path: 3 beads, t-api to t-receipt",
        "○     t-epic P2 (1/4 closed) title of t-epic",
        "✓     t-schema P2 title of t-schema",
        "│",
        "○   * t-api P2 title of t-api",
        "├─●   t-form P2 title of t-form",
        "●   * t-hooks P2 title of t-hooks",
        "│ ○   t-tax P0 title of t-tax",
        "●─╯ * t-receipt P2 title of t-receipt",
        "○     t-docs P2 title of t-docs",
    ]


def edges_read_from(rows):
    """Follow the drawn lines, as a reader would: from each symbol along its row, then up to the next symbol."""
    lines = [(row.left + ("@" if row.bead else "") + row.right).ljust(99) for row in rows]
    needs = {}
    for y, row in enumerate(rows):
        if row.bead:
            own = len(row.left)
            lanes = [x for x, mark in enumerate(lines[y]) if mark in "├┤┼╰╯┴"]
            lanes += [own] * (y > 0 and lines[y - 1][own] in "│├┤┼")
            above = (next(up for up in reversed(range(y)) if lines[up][x] not in "│├┤┼") for x in lanes)
            needs[row.bead] = {rows[up].bead for up, x in zip(above, lanes, strict=True) if lines[up][x] == "@"}
    return needs


def test_lanes_and_cells_show_exactly_the_edges_that_there_are():
    chance = random.Random(2)
    for _ in range(150):
        needs = {
            f"n{n}": {f"n{chance.randrange(n)}" for _ in range(chance.randrange(4) if n else 0)} for n in range(12)
        }
        graph = graph_of({name: sorted(needed) for name, needed in needs.items()})
        assert edges_read_from(lane_rows(graph, 40)) == needs
        placed = cells(graph, drawn_edges(graph))
        assert len(set(placed.values())) == len(needs)
        assert all(placed[first][0] < placed[name][0] for name, needed in needs.items() for first in needed)


def test_a_graph_too_wide_for_lanes_is_listed_by_layer(repo):
    parts = [f"t-p{n}" for n in range(30)]
    adopt(repo, [*map(record, parts), record("t-end", needs=parts)])
    shown = uncoloured(on_terminal(repo, "graph", "t-end"))
    assert "Layer 1" in shown
    assert "and 25 more" in shown


def test_a_chain_ten_thousand_deep_needs_no_recursion():
    graph = graph_of({f"n{n}": [f"n{n - 1}"] * (n > 0) for n in reversed(range(10_000))})
    assert (len(graph.critical_path), graph.to_json()["layout"]["MaxLayer"]) == (10_000, 9_999)
    assert lane_rows(graph, 1)[-1].bead == "n9999"
    assert cells(graph, graph.edges)["n9999"] == (9_999, 0)
    assert ordering.reach(graph.needs)["n9999"] == 9_999
    assert sum("==>" in line for line in diagrams.mermaid([graph]).lines) == 500
    assert sum(line.startswith("*") for line in graph_lines([graph])) == 10_000


def test_a_cycle_fails_the_check_and_can_still_be_drawn(repo):
    assert repo.json("graph", "check") == {
        "clean": True,
        "cycles": [],
        "summary": {"cycle_count": 0},
        "schema_version": 1,
    }
    adopt(repo, [record("t-a", needs=["t-b"]), record("t-b", needs=["t-c"]), record("t-c", needs=["t-a"])])
    assert repo.fails("graph", "check")["cycles"] == [["t-a", "t-b", "t-c"]]
    for shown in (repo.bd("graph"), repo.bd("graph", "--html"), on_terminal(repo, "graph", "t-a")):
        assert all(f"title of t-{name}" in shown for name in "abc")
    advice = re.search(r"\(bd (.*)\)", repo.run("graph", "check").out)[1]
    repo.bd(*advice.split())
    assert repo.bd("graph", "check") == "No cycles.\n"


def test_mermaid_labels_hold_no_syntax(repo):
    title = '"] --> x `a` <b> %%{init}%% $$1$$ fa:fa-x #35;'
    adopt(repo, [record("end", title), record("t-b", needs=["end"]), record("t-c", needs=[("end", '|"x')])])
    lines = repo.bd("graph", "--mermaid").splitlines()
    label = re.fullmatch(r'  n0\["end · P2 · open<br>((?:[\w -]|#\d+;)*)"\]:::is_open', lines[1])[1]
    assert re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), label) == title
    assert lines[4:7] == ["  n0 ==> n1", '  n0 -.->|"#124;#34;x"| n2', "  class n0,n1 critical"]


@pytest.mark.integration
@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_titles_as_they_were_written(repo):
    titles = ['"]; x -> y [label="\\N \\', "&amp; &lt; 結帳", MARKUP[:45]]
    adopt(repo, [record(f"t-{n}", title, [f"t-{n - 1}"] * (n > 0)) for n, title in enumerate(titles)])
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson"], input=repo.bd("graph", "--dot").encode()))
    assert [[step["text"] for step in node["_ldraw_"] if "text" in step][1] for node in drawn["objects"]] == titles
    assert [(edge["tail"], edge["head"], edge["penwidth"]) for edge in drawn["edges"]] == [(0, 1, "2.5"), (1, 2, "2.5")]


def test_bad_requests_say_what_to_do(repo):
    assert repo.bd("graph") == "No bead is unfinished.\n"
    checkout(repo)
    assert repo.fails("graph", "--dot", "--html")["error"] == "--dot and --html exclude each other"
    assert repo.fails("graph", "t-api", "--all")["code"] == "usage"
    assert repo.fails("graph", "t-nothing")["code"] == "not_found"
