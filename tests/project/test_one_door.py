"""The command line, MCP and Python are three ways to the same use cases."""

import ast
import json
import re
import shlex
from typing import NamedTuple

import pytest

from bd.api import learning
from bd.errors import BdError
from tests.everyday.helpers import add, call_tool, events
from tests.support import PROJECT

BUG = "the login page crashes with a TypeError when the password is empty"


class Step(NamedTuple):
    """One use case at each door. `$0` stands for the first bead that the story created, and so on.

    Where MCP has no tool for it, its agent uses the shell.
    """

    cli: str
    python: object
    mcp: tuple | None = None


STORY = [
    Step(
        "create Login -t epic -p 1 -d Why",
        lambda t, _: t.create("Login", issue_type="epic", priority=1, description="Why"),
        ("create", {"title": "Login", "type": "epic", "priority": 1, "description": "Why"}),
    ),
    Step("create Schema", lambda t, _: t.create("Schema"), ("create", {"title": "Schema"})),
    Step(
        "create Form --parent $0 --deps $1",
        lambda t, b: t.create("Form", parent=b[0], deps=[b[1]]),
        ("create", {"title": "Form", "parent": "$0", "needs": ["$1"]}),
    ),
    Step(
        "create Docs --deps discovered-from:$1",
        lambda t, b: t.create("Docs", deps=[f"discovered-from:{b[1]}"]),
        ("create", {"title": "Docs", "discovered_from": "$1"}),
    ),
    Step("dep add $3 $2", lambda t, b: t.add_dependency(b[3], b[2]), ("update", {"id": "$3", "needs": ["$2"]})),
    Step(
        "update $1 --title Tables -p 0 --add-label db",
        lambda t, b: t.update(b[1], title="Tables", priority=0, add_labels=["db"]),
        ("update", {"id": "$1", "title": "Tables", "priority": 0, "add_labels": ["db"]}),
    ),
    Step("start", lambda t, _: t.start(), ("start", {})),
    Step("note $1 Begun", lambda t, b: t.note(b[1], "Begun"), ("note", {"id": "$1", "text": "Begun"})),
    Step("comment $1 Agreed", lambda t, b: t.comment(b[1], "Agreed")),
    Step(
        "handoff $1 --learned Slow --next Index",
        lambda t, b: t.hand_off(b[1], learned="Slow", next="Index"),
        ("handoff", {"id": "$1", "learned": "Slow", "next": "Index"}),
    ),
    Step(
        "start $1 --mode RESEARCH",
        lambda t, b: t.start(b[1], mode="RESEARCH"),
        ("start", {"id": "$1", "mode": "RESEARCH"}),
    ),
    Step(
        "note $1 'One index halves the time' --kind finding",
        lambda t, b: t.note(b[1], "One index halves the time", kind="finding"),
        ("note", {"id": "$1", "text": "One index halves the time", "kind": "finding"}),
    ),
    Step(
        "remember 'Index every foreign key' --key keys",
        lambda t, _: learning.remember(t.context, "Index every foreign key", key="keys"),
        ("remember", {"text": "Index every foreign key", "key": "keys"}),
    ),
    Step("close $1 -r Known", lambda t, b: t.close(b[1], "Known"), ("close", {"id": "$1", "reason": "Known"})),
    Step("reopen $1 -r Again", lambda t, b: t.reopen(b[1], "Again")),
    Step(
        "close $3 -r Needless --wontfix",
        lambda t, b: t.close(b[3], "Needless", wontfix=True),
        ("close", {"id": "$3", "reason": "Needless", "wontfix": True}),
    ),
    Step("update $3 -s open", lambda t, b: t.update(b[3], status="open"), ("update", {"id": "$3", "status": "open"})),
    Step("decide SQLite --why Small --for $0", lambda t, b: t.decide("SQLite", "Small", for_id=b[0])),
    Step(
        f"route '{BUG}' --start",
        lambda t, _: t.route(BUG, start=True),
        ("route", {"request": BUG, "start": True}),
    ),
]


def created(repo):
    return [op["bead"] for event in events(repo) for op in event["ops"] if op["do"] == "create"]


def with_ids(text, beads):
    return re.sub(r"\$(\d)", lambda match: beads[int(match[1])], text)


def through_cli(repo, step, beads):
    repo.bd(*shlex.split(with_ids(step.cli, beads)))


def through_python(repo, step, beads):
    step.python(repo.tracker(), beads)


def through_mcp(repo, step, beads):
    if step.mcp is None:
        through_cli(repo, step, beads)
    else:
        tool, arguments = json.loads(with_ids(json.dumps(step.mcp), beads))
        call_tool(repo, tool, **arguments)


def repeatable(fields):
    """Durations vary, and so do the words that index a record, as they include the stems of random ids."""
    varying = ("text",) if fields.get("do") == "put" else ("seconds", "ms")
    return {name: value for name, value in fields.items() if name not in varying}


def comparable(repo):
    """The events without their times, and with each random id numbered by where it first appears."""
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME", json.dumps(events(repo), sort_keys=True))
    for number, bead in reversed(list(enumerate(created(repo)))):
        text = text.replace(bead, f"${number}")
    text, seen = re.sub(r'"id": \d+', '"id": "COMMENT"', text), {}
    text = re.sub(r'(?<=["@])[0-9a-f]{8,}(?=")', lambda match: f"#{seen.setdefault(match[0], len(seen))}", text)
    return json.loads(text, object_hook=repeatable)


def test_one_story_leaves_the_same_events_through_every_door(world, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):  # a commit in the second of a claim could be the bead's
        monkeypatch.setenv(name, "2026-01-01T12:00:00Z")
    told = []
    for door in (through_cli, through_python, through_mcp):
        repo = world.project(door.__name__)
        for number, step in enumerate(STORY, start=1):
            door(repo, step, created(repo))
            assert len(events(repo)) == number, f"{door.__name__}: `{step.cli}` is not one event"
        told.append(comparable(repo))
    for step, cli, python, mcp in zip(STORY, *told, strict=True):
        assert cli == python == mcp, step.cli


@pytest.mark.parametrize(
    "line",
    [
        "create New --deps t-free,related:t-held --labels red,blue --notes Early --parent t-epic",
        "update t-free --claim --title New --add-label red --notes Begun --parent t-epic",
        "update t-free --claim --title New --status closed",
        "update t-held --type bug --set-metadata team=web",
        "ready --claim",
        "handoff t-held --to bo --learned Slow --next Index",
        "close t-held --reason Done",
        "supersede t-held --with t-free",
        "delete t-held --cascade --force",
        "mode t-held RESEARCH --reason Unclear",
    ],
)
def test_a_command_of_many_parts_is_one_event(repo, line):
    add(repo, "free", "held")
    add(repo, "epic", issue_type="epic")
    add(repo, "waiter", deps=["t-held"])
    repo.bd("start", "t-held")
    before = len(events(repo))
    repo.bd(*line.split())
    assert len(events(repo)) == before + 1


@pytest.mark.parametrize(("needs", "cause"), [("t-absent", "not found"), ("t-waiter", "cycle")])
def test_an_mcp_update_that_fails_applies_nothing(repo, needs, cause):
    add(repo, "job", "other")
    add(repo, "waiter", deps=["t-job"])
    before = events(repo)
    with pytest.raises(BdError, match=cause):
        call_tool(repo, "update", id="t-job", title="New", add_labels=["red"], needs=["t-other", needs])
    assert events(repo) == before


def nodes(*packages):
    for package in packages:
        for path in sorted((PROJECT / package).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                yield path.relative_to(PROJECT).as_posix(), node


# These have fields named `beads` or `records` too.
RESULTS = ("graph", "web", "pattern", "proposal", "self", "landed", "audit", "incoming", "planned")


def reaches_the_store(node):
    if not isinstance(node, ast.Attribute):
        return False
    if node.attr in ("beads", "records"):
        return ast.unparse(node.value).rpartition(".")[2] not in RESULTS
    return node.attr in ("replica", "select") and ast.unparse(node) != "select.select"


def test_front_ends_and_views_leave_the_store_to_the_api():
    assert any(reaches_the_store(node) for _, node in nodes("bd/api"))
    found = nodes("bd/cli", "bd/hosts", "bd/web", "bd/views")
    assert [f"{path}:{node.lineno}" for path, node in found if reaches_the_store(node)] == []


SQL = re.compile(
    r"\b(SELECT\s.+\sFROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE (\w+ )?(TABLE|INDEX)|PRAGMA \w"
    r"|BEGIN (IMMEDIATE|EXCLUSIVE)|ORDER BY|GROUP BY|WHERE \w)|^SELECT \S|\bb\.\w+ (=|!=|<|>|IN|IS) ",
    re.DOTALL,
)


def test_sql_stands_only_in_the_store_and_the_lock():
    texts = ((path, node.value) for path, node in nodes("bd") if isinstance(node, ast.Constant))
    with_sql = {path for path, text in texts if isinstance(text, str) and SQL.search(text)}
    assert "bd/store/selection.py" in with_sql
    assert {path for path in with_sql if not path.startswith("bd/store/")} == {"bd/ledger/lock.py"}
