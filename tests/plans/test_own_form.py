import json

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from bd.api import planning
from bd.errors import BdError, InvalidFile
from bd.plans.formats import own_entries

YAML = """\
beads:
  - key: shop
    title: Café checkout
    type: epic
    labels: [web]
    children:
      - key: 1.10
        title: Store carts, then orders
        priority: P1
        due: 2030-03-31
        description: |
          Two lines
          of text
      - title: Pay
        mode: design
        depends_on: [1.10]
"""
JSON = """{"Issues": [
  {"id": "shop", "title": "Café checkout", "issueType": "Epic", "labels": "web"},
  {"id": 1.10, "Title": "Store carts, then orders", "priority": 1.0, "parent": "SHOP", "due": "31 March 2030",
   "description": "Two lines\\nof text", "blocks": ["pay"]},
  {"title": "Pay", "parent": "shop", "mode": "DESIGN", "notes": null}
]}"""
MARKDOWN = """\
# The plan

## Café checkout
### Type
epic
### Labels
- `web`

---

## Store carts, then orders ##
Two lines
of text

### PRIORITY: p1
### Due date
03/31/2030
### Parent
cafe\u0301 checkout

<!--
## Not yet
-->
## Pay
### Parent
Café checkout
### Mode
Design
### **Dependencies**
- Store carts, then orders
"""


def create_plan(ctx, text, name, **options):
    return [one.bead for one in planning.plan(ctx, name, text=text, **options).beads]


def outline(beads):
    titles = {bead.id: bead.title for bead in beads}
    return [
        (
            *(bead.title, bead.issue_type, bead.priority, bead.labels, bead.description),
            sorted((edge["type"], titles.get(edge["depends_on_id"])) for edge in bead.edges),
            [fact["mode"] for fact in bead.facts("mode")],
        )
        for bead in beads
    ]


@pytest.mark.parametrize(("name", "text"), [("p.yaml", YAML), ("p.JSON", JSON), ("p.md", MARKDOWN)])
def test_every_format_gives_one_graph_however_it_is_saved(repo, name, text):
    tracker, under = repo.tracker(), ("parent-child", "Café checkout")
    store = "Store carts, then orders"
    windows = text.replace("\n", "\r\n")
    for data in (
        text.encode(),
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        f"```text\n{text}\n```\n".encode(),
    ):
        repo.write(name, data)
        for created in (repo.json("plan", name), repo.json("plan", "-", stdin=data)):
            beads = tracker.load(bead["id"] for bead in created)
            assert outline(beads) == [
                ("Café checkout", "epic", 2, ["web"], "", [], []),
                (store, "task", 1, ["web"], "Two lines\nof text", [under], []),
                ("Pay", "task", 2, ["web"], "", [("blocks", store), under], ["DESIGN"]),
            ]
            assert beads[1].instant("due_at") == tracker.create("Same day", due_at="2030-03-31").instant("due_at")


def test_upstream_markdown_is_read_and_no_text_is_dropped(repo):
    first, second = repo.create("First"), repo.create("Second")
    description = "Intro\n\n```sh\n## not a bead\n```\n\n### Risks\nMany"
    repo.write(
        "issues.md",
        f"## Port to C#\n{description}\n### Design\nA\n\n  B\n### Acceptance Criteria\n- [ ] Works\n### Assignee\nana\n"
        f"### Labels\nx y, z\n### Dependencies\n{first} discovered-from:{second}\n## Next\n### Dependencies\nNone\n",
    )
    bead, following = repo.json("create", "-f", "issues.md")
    assert (bead["title"], bead["description"], bead["design"]) == ("Port to C#", description, "A\n\n  B")
    assert (bead["acceptance_criteria"], bead["assignee"], bead["labels"]) == ("- [ ] Works", "ana", ["x", "y", "z"])
    edges = [(edge["type"], edge["depends_on_id"]) for edge in bead["dependencies"]]
    assert (edges, following["dependency_count"]) == ([("blocks", first), ("discovered-from", second)], 0)


@pytest.mark.parametrize(
    ("body", "description"),
    [
        ("Text\n---", "Text"),
        ("Text\n\n* * *", "Text"),
        ("Before\n<!--\n## Hidden\n-->\nAfter", "Before\nAfter"),
        *(
            (body, body)
            for body in (
                "<details>\nMore\n</details>",
                "1. Run\n    ```sh\n## quiet\n\n    ```",
                "````\n```\n## inner\n```\n````",
                "Text\n\n    ## code\n> ## quoted\n#### Small",
            )
        ),
    ],
)
def test_only_a_real_heading_starts_a_bead(tracker, body, description):
    beads = create_plan(tracker.context, f"## One\n{body}\n##\xa0Two\n### Labels\n1) __init__\n", "p.md")
    assert [(bead.title, bead.description) for bead in beads] == [("One", description), ("Two", "")]
    assert beads[1].labels == ["__init__"]


def test_a_faulty_plan_names_its_line_and_creates_nothing(tracker):
    for name, text, message in [
        ("p.yaml", "", "p.yaml: holds no beads"),
        ("p.yaml", "- title: A\n- titel: B\n", "p.yaml:2: unknown key 'titel'"),
        ("p.yaml", "beads: [A]\nepics: [B]\n", "p.yaml:2: unexpected key 'epics'"),
        ("p.yaml", "- title: A\n  type: bug\n  issue_type: task\n", "p.yaml:1: bead: 'issue_type' is given twice"),
        ("p.yaml", "- title: Fix #12 now\n", "p.yaml:1: YAML would take the `#`"),
        ("p.yaml", "- title: true\n", "p.yaml:1: title must be text"),
        ("p.yaml", "- A\n- title: B\n  Priority: high\n", "p.yaml:3: 'B': invalid priority 'high'"),
        ("p.yaml", "- title: A\n  priority: high\n", "p.yaml:2: 'A': invalid priority 'high'"),
        ("p.yaml", "- title: A\n  due: 01/02/2030\n", "p.yaml:2: 'A': cannot read the time '01/02/2030'"),
        ("p.yaml", "- title: A\n  mode: nap\n", "p.yaml:2: 'A': there is no mode 'nap'"),
        ("p.yaml", "- {key: a, title: A}\n- {key: A, title: B}\n", "p.yaml:2: 'B': the key 'A' is used twice"),
        ("p.yaml", "- A\n- A\n- title: B\n  deps: A\n", "p.yaml:4: 'B': 2 entries have the title 'A'"),
        ("p.yaml", "- {title: A, deps: B}\n- {title: B, deps: A}\n", "cycle: 'B' -> 'A' -> 'B'"),
        ("p.yaml", "- {title: A, parent: B}\n- {title: B, parent: A}\n", "its parents form a cycle"),
        ("p.yaml", "- title: A\n  children: [{title: B, deps: A}]\n", "p.yaml:2: 'B': 'B' already has a parent"),
        ("p.json", '[{"title": "A"},\n]', "p.json:2: invalid JSON"),
        ("p.json", '[{"title": "A", "title": "B"}]', "'title' is given twice"),
        ("p.json", '[{"title": "A"},\n\t{"title": "B", "deps": "C"}]', "p.json:2: 'B': 'C' is no key or title"),
        ("p.json", "[" * 100_000, "nests deeper than"),
        ("p.md", "# Only a title\n", "p.md: holds no beads"),
        ("p.md", "## A\n##\n", "p.md:2: '': the title is empty"),
        ("p.md", "## A\n### Type\nbug\n### type\ntask\n", "p.md:4: 'A' has two type sections"),
        ("p.md", "## A\n```\n## B\n", "p.md:2: this block is never closed"),
        ("p.md", "## A\n## B\n### Dependencies\nblocks:A\n", "p.md:3: 'B': 'blocks:A' does not say which bead waits"),
        ("p.md", "## A\n### Dependencies\nthe new API\n", "p.md:2: 'A': 'the new API' is no key or title"),
    ]:
        with pytest.raises(InvalidFile) as raised:
            create_plan(tracker.context, text, name)
        assert message in raised.value.message
    assert tracker.count() == 0


def test_a_plan_beyond_the_limit_is_refused(tracker, monkeypatch):
    monkeypatch.setattr(own_entries, "MOST_BEADS", 2)
    with pytest.raises(InvalidFile, match="more than 2 beads"):
        create_plan(tracker.context, "[A, B, C]", "p.yaml")


def test_a_large_plan_lands_whole_or_not_at_all(repo):
    beads = [{"key": f"k{n}", "title": f"Step {n}", "deps": []} for n in range(200)]
    for later, earlier in [(n, n - gap) for gap in (1, 2, 3) for n in range(gap, 200)][:400]:
        beads[later]["deps"].append(f"k{earlier}")
    repo.write("good.json", json.dumps(beads))
    beads[-1]["deps"].append("k2OO")
    repo.write("bad.json", "[\n" + ",\n".join(map(json.dumps, beads)) + "\n]")
    assert repo.fails("plan", "bad.json")["error"].startswith("bad.json:201: 'Step 199': 'k2OO' is no key")
    assert "Would create 200 beads" in repo.bd("plan", "good.json", "--dry-run")
    assert repo.tracker().count() == 0
    assert sum(bead["dependency_count"] for bead in repo.json("plan", "good.json")) == 400
    assert [bead["title"] for bead in repo.json("ready")] == ["Step 0"]


def test_a_chain_ten_thousand_deep_works(tracker):
    text = "".join(f"## Step {n}\n### Dependencies\nStep {n + 1}\n" for n in range(9_999)) + "## Step 9999\n"
    create_plan(tracker.context, text, "chain.md")
    assert ([bead.title for bead in tracker.ready()], tracker.blocked(limit=1).total) == (["Step 9999"], 9_999)


PIECES = [
    *"\n\n\t :,-#[]{}\"'`*&!|>?\0\ud800é",
    "## ",
    "### ",
    "```",
    "<!--",
    "title",
    "deps",
    "children",
    "blocks:",
    "1e9",
]
EDITS = st.lists(st.tuples(st.integers(0, 450), st.integers(0, 12), st.sampled_from(["", *PIECES])), max_size=4)


@seed(4)
@settings(max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([("p.yaml", YAML), ("p.json", JSON), ("p.md", MARKDOWN)]), EDITS)
def test_a_mangled_plan_gives_beads_or_a_clear_error(tracker, sample, edits):
    name, text = sample
    for position, length, piece in edits:
        text = text[:position] + piece + text[position + length :]
    try:
        beads = create_plan(tracker.context, text, name, dry_run=True)
    except BdError as error:
        assert error.message.startswith(name)
        assert "<entry" not in error.message + error.hint
    else:
        assert beads
        assert all(bead.title.strip() and json.dumps(bead.record, ensure_ascii=False).encode() for bead in beads)
