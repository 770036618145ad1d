"""A command that fails has changed nothing."""

import shlex

import pytest

from bd.errors import BdError
from tests.everyday.helpers import add, events, ids


@pytest.fixture
def work(repo):
    """`t-job` waits for `t-wall`, and another agent holds `t-taken`."""
    add(repo, "wall", "taken")
    add(repo, "job", deps=["t-wall"])
    repo.bd("--actor", "bo", "start", "t-taken")
    return repo


@pytest.mark.parametrize(
    "line",
    [
        "update t-job --claim --status closed",
        "update t-job --title New --add-label red --notes Tried --status closed",
        "update t-job --claim --priority 9",
        "update t-job --claim --parent t-absent",
        "update t-job --status in_progress --due never-ever",
        "update t-job --title New --parent t-job",
        "update t-job --title New --metadata {",
        "update t-taken --title New --claim",
        "update t-taken --notes Tried --status open",
        "create New --labels red --deps t-wall,t-absent",
        "create New --parent t-absent",
        "create New --id t-job",
        "dep add t-wall t-job",
        "start t-wall --mode NAP",
        "route 'fix the crash in login' --start --mode NAP",
        "close t-job --reason Done --claim-next",
        "reopen t-taken --reason Mine",
        "handoff t-taken --next Continue",
        "defer t-job --until never-ever",
        "decide Choice --why Because --for t-absent",
        "decide Choice --why Because --for t-job --supersedes t-absent",
        "supersede t-taken --with t-wall",
        "duplicate t-job --of t-absent",
        "note t-job Found --kind rumour",
        "delete t-job t-absent --force",
    ],
)
def test_a_refused_command_writes_no_event(work, line):
    before = events(work)
    assert work.run("--actor", "ana", *shlex.split(line)).code != 0
    assert events(work) == before


@pytest.mark.parametrize("flags", ["--claim", "--title New --add-label red --notes Tried", "--assignee ana"])
def test_a_close_that_a_gate_refuses_leaves_the_edits_out(repo, flags):
    repo.configure("gates:\n  test: git grep -q absent-word -- absent-file")
    add(repo, "job")
    fields = ("status", "assignee", "title", "labels", "notes")
    before = repo.show("t-job")
    assert "test" in repo.fails("update", "t-job", *flags.split(), "--status", "closed")["error"]
    after = repo.show("t-job")
    assert [after.get(name) for name in fields] == [before.get(name) for name in fields]


@pytest.mark.parametrize(
    "call",
    [
        lambda tracker: tracker.update("t-job", claim=True, status="closed"),
        lambda tracker: tracker.update("t-wall", claim=True, title="New", needs=["t-job"]),
        lambda tracker: tracker.create_many([{"title": "Good"}, {"title": "Bad", "parent": "t-absent"}]),
        lambda tracker: tracker.add_dependencies([("t-taken", "t-job", "blocks"), ("t-wall", "t-job", "blocks")]),
        lambda tracker: tracker.note("t-job", "Found", kind="rumour", strict=True),
    ],
    ids=["claim and close", "claim and cycle", "create_many", "add_dependencies", "strict note"],
)
def test_a_method_that_raises_writes_no_event(work, call):
    tracker, before = work.tracker(), events(work)
    with pytest.raises(BdError):
        call(tracker)
    assert events(work) == before


@pytest.mark.parametrize(("command", "status"), [("close", "closed"), ("defer", "deferred")])
def test_several_ids_are_each_applied_where_they_can_be(work, command, status):
    add(work, "ant", "bee")
    result = work.run("--actor", "ana", command, "t-ant", "t-taken", "t-bee")
    assert result.code == 1
    assert "t-taken" in result.err
    assert ids(work, "list", "--status", status) == {"t-ant", "t-bee"}


def test_init_in_a_subfolder_leaves_the_trackers_prefix(world, repo):
    world.folder("project/services/api").run("init", "--prefix", "api")
    assert repo.create("Work").startswith("t-")
