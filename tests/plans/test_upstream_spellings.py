import json

import pytest

from bd.api import molecules, planning
from bd.errors import BdError, InvalidFile

GRAPH = {
    "commit_message": "Plan",
    "nodes": [
        {"key": "e", "title": "Epic", "type": "epic", "labels": ["shop"]},
        {
            "key": "a",
            "title": "First",
            "parent_key": "e",
            "priority": 0,
            "acceptance_criteria": "Works",
            "colour": "red",
        },
        {"key": "b", "title": "Second", "parent_key": "e", "metadata": {"team": "api"}, "metadata_refs": {"base": "a"}},
        {"key": "c", "title": "Third", "parent_key": "e"},
    ],
    "edges": [{"from_key": "b", "to_key": "a"}, {"from_key": "c", "to_key": "a", "type": "related"}],
}
FORMULA = """\
formula = "release"
description = "Release {{version}}"
version = 1
[vars]
channel = "stable"
[vars.version]
required = true
pattern = '^\\d'
[[steps]]
id = "build"
title = "Build {{version}} for {{channel}}"
priority = 1
acceptance = "{{version}} installs"
[[steps]]
id = "ship"
title = "Ship"
type = "human"
needs = ["build"]
gate = {type = "human"}
"""


def test_create_graph_and_swarm(repo):
    waiting = repo.create("Waiting")
    repo.write("g.json", json.dumps(GRAPH | {"edges": [*GRAPH["edges"], {"from_id": waiting, "to_key": "b"}]}))
    checked = repo.json("create", "--graph", "g.json", "--dry-run")
    assert (checked["node_count"], checked["edge_count"], checked["parent_deps"]) == (4, 3, 3)
    assert checked["nodes"][1] == {"key": "a", "title": "First", "type": "task", "priority": 0, "parent_key": "e"}
    result = repo.run("create", "--graph", "g.json", "--json")
    ids, tracker = result.json["ids"], repo.tracker()
    assert "the key 'colour' of a is not applied" in result.err and tracker.count() == 5
    first, second = tracker.load([ids["a"], ids["b"]])
    assert (first.acceptance_criteria, first.labels, first.parent, "." in first.id) == ("Works", [], ids["e"], False)
    assert second.record["metadata"] == {"team": "api", "base": ids["a"]}
    assert {bead.id for bead in tracker.blocked()} == {ids["b"], waiting}

    analysis = repo.json("swarm", "validate", ids["e"], "--verbose")
    assert [sorted(front["titles"]) for front in analysis["ready_fronts"]] == [["First", "Third"], ["Second"]]
    assert (analysis["max_parallelism"], analysis["swarmable"], analysis["warnings"]) == (2, True, [])
    tracker.close(ids["c"])
    tracker.claim(ids["a"])
    status = repo.json("swarm", "status", ids["e"])
    assert status["blocked"] == [{"id": ids["b"], "title": "Second", "blocked_by": [ids["a"]]}]
    assert (status["active_count"], status["ready_count"], round(status["progress_percent"])) == (1, 0, 33)
    assert "is no epic" in repo.fails("swarm", "status", waiting)["error"]


def test_swarm_names_a_cycle_and_an_edge_that_leaves_the_epic(repo):
    lines = [{"id": "t-e", "title": "E", "issue_type": "epic"}, {"id": "t-x", "title": "X"}]
    lines += [{"id": "t-e.1", "title": "A", "dependencies": ["t-e.2", "t-x"]}]
    lines += [{"id": "t-e.2", "title": "B", "dependencies": ["t-e.1"]}]
    repo.bd("import", "-", stdin="\n".join(map(json.dumps, lines)))
    result = repo.run("swarm", "validate", "t-e")
    assert result.code == 1 and "cycle: t-e.1, t-e.2" in result.out and "t-e.1 waits for t-x, outside" in result.out


def test_a_faulty_graph_creates_nothing(tracker):
    for change, message in [
        ({"edges": [{"from_key": "a", "to_key": "z"}]}, "to_key 'z' is no node's key"),
        ({"edges": [{"from_key": "a"}]}, "it needs to_key or to_id"),
        ({"edges": [{"from_key": "a", "to_id": "t-none"}]}, "not found"),
        ({"edges": [{"from_key": "a", "to_key": "b"}, {"from_key": "b", "to_key": "a"}]}, "cycle: 'b' -> 'a' -> 'b'"),
        ({"nodes": [{"key": "a", "title": "A"}] * 2}, "the key 'a' is used twice"),
        ({"nodes": [{"key": "a", "title": "A", "type": "chair"}], "edges": []}, "invalid type 'chair'"),
    ]:
        with pytest.raises(InvalidFile) as raised:
            planning.create_from(tracker.context, "g.json", text=json.dumps(GRAPH | change), graph=True)
        assert message in raised.value.message
    assert tracker.count() == 0


def test_a_formula_is_poured_and_followed(repo):
    repo.write(".beads/formulas/release.formula.toml", FORMULA)
    assert [(one["name"], one["steps"], one["vars"]) for one in repo.json("formula", "list")] == [("release", 2, 2)]
    assert repo.json("formula", "show", "release")["steps"][1]["needs"] == ["build"]
    assert "Build 2.0 for stable" in repo.bd("mol", "pour", "release", "--var", "version=2.0", "--dry-run")
    poured, tracker = repo.json("mol", "pour", "release", "--var", "version=2.0"), repo.tracker()
    root, build, ship, gate = tracker.load(poured["id_mapping"].values())
    assert list(poured["id_mapping"]) == ["release", "release.build", "release.ship", "release.gate-ship"]
    assert (root.id, root.issue_type, root.description) == (poured["new_epic_id"], "molecule", "Release 2.0")
    assert root.id.startswith("t-mol-") and (build.priority, ship.issue_type, gate.parent) == (1, "task", root.id)
    assert build.acceptance_criteria == "2.0 installs"
    assert repo.json("mol", "current", root.id)[0]["next_step"]["id"] == build.id
    tracker.close(build.id)
    assert tracker.ready() == []
    repo.bd("gate", "resolve", gate.id)
    assert [bead.id for bead in tracker.ready()] == [ship.id]
    assert [repo.json("mol", "progress", root.id)[key] for key in ("completed", "total")] == [2, 3]
    wisp = repo.json("mol", "wisp", "release", "--var", "version=3", "--root-only")
    assert wisp["created"] == 1 and repo.show(wisp["new_epic_id"])["ephemeral"]


def test_a_formula_that_cannot_be_poured_says_why(repo, tracker):
    good = {"version": "1"}
    for text, values, message in [
        (FORMULA, {}, "needs a value for version"),
        (FORMULA, good | {"chanel": "beta"}, "has no variable 'chanel'"),
        (FORMULA, {"version": "v1"}, "invalid value 'v1' for version"),
        (FORMULA + 'condition = "{{x}}"', good, "steps.1.condition: unknown key"),
        (FORMULA.replace('["build"]', '["test"]'), good, "it needs 'test'"),
        (FORMULA.replace('{type = "human"}', '{type = "moon"}'), good, "cannot wait for 'moon'"),
        (FORMULA + "[", good, "invalid TOML"),
    ]:
        repo.write(".beads/formulas/release.formula.toml", text.replace("\n", "\r\n").encode("utf-8-sig"))
        with pytest.raises(BdError, match=message):
            molecules.pour(tracker.context, "release", values)
    assert tracker.count() == 0


def test_lint_and_validate(repo):
    refusal = repo.fails("create", "It crashes", "-t", "bug", "--validate")
    assert refusal["missing"] == ["## Steps to Reproduce", "## Acceptance Criteria"]
    repo.write("p.yaml", "- {title: A, acceptance: Works}\n- B\n")
    assert "'B' lacks" in repo.fails("create", "-f", "p.yaml", "--validate")["error"]
    assert repo.tracker().count() == 0
    whole = repo.create("Whole", "-t", "bug", "-d", "steps to reproduce: run it", "--acceptance", "Works", "--validate")
    assert repo.run("lint").code == 0
    epic = repo.create("Bare", "-t", "epic")
    assert repo.run("lint").code == 1
    lacking = {"id": epic, "title": "Bare", "type": "epic", "missing": ["## Success Criteria"], "warnings": 1}
    assert repo.json("lint") == {"total": 1, "issues": 1, "results": [lacking]}
    assert repo.json("lint", "-t", "bug")["results"] == repo.json("lint", whole, "t-none")["results"] == []
