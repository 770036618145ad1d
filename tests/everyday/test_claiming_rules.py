"""Parents, epics and blockers bear alike on every way of claiming."""

import pytest

from tests.everyday.helpers import add, call_tool, ids

TAKING_THE_BEST = {
    "start": lambda repo: repo.bd("start"),
    "ready --claim": lambda repo: repo.bd("ready", "--claim"),
    "close --claim-next": lambda repo: repo.bd("close", repo.create("Done"), "--claim-next"),
    "Tracker.start": lambda repo: repo.tracker().start(),
    "Tracker.claim_next": lambda repo: repo.tracker().claim_next(),
    "MCP start": lambda repo: call_tool(repo, "start"),
}


@pytest.fixture
def family(repo):
    add(repo, "top", issue_type="epic", priority=0)
    add(repo, "middle", issue_type="epic", priority=0, parent="t-top")
    add(repo, "leaf", priority=2, parent="t-middle")
    add(repo, "wall", priority=4)
    return repo


@pytest.mark.parametrize(
    ("hold", "release"),
    [
        ("defer t-top", "undefer t-top"),
        ("defer t-top --until 2099-01-01", "undefer t-top"),
        ("update t-top --defer 2099-01-01", "update t-top --defer="),
        ("update t-top --status deferred", "update t-top --status open"),
        ("update t-top --status blocked", "reopen t-top"),
        ("dep add t-top t-wall", "dep remove t-top t-wall"),
        ("dep add t-top t-wall --type conditional-blocks", "delete t-wall --force"),
        ("defer t-top", "delete t-top --force"),
        ("update t-top --status blocked", "update t-middle --parent="),
    ],
)
def test_a_parent_that_is_held_back_holds_back_its_descendants(family, hold, release):
    family.bd(*hold.split())
    add(family, "late", parent="t-middle")
    assert ids(family, "ready") == ids(family, "list", "--ready") == {"t-wall"}
    assert [bead["id"] for bead in family.json("board")["ready"]["beads"]] == ["t-wall"]
    assert family.tracker().claim_next(ids=["t-leaf", "t-late"]) is None
    family.bd(*release.split())
    assert ids(family, "ready") >= {"t-leaf", "t-late"}


def test_a_parent_that_is_created_deferred_holds_back_its_child(repo):
    repo.create("Part", "--parent", repo.create("Later", "--defer", "2099-01-01"))
    assert ids(repo, "ready") == set()


@pytest.mark.parametrize("way", TAKING_THE_BEST)
def test_the_best_bead_is_neither_an_epic_with_open_children_nor_blocked(family, way):
    add(family, "urgent", priority=0, deps=["t-wall"])
    TAKING_THE_BEST[way](family)
    assert ids(family, "list", "--status", "in_progress") == {"t-leaf"}


@pytest.mark.parametrize("way", ["start", "update --claim", "update --status in_progress", "update --takeover"])
@pytest.mark.parametrize(("bead", "blocker"), [("t-top", "t-wall"), ("t-leaf", "t-middle")])
@pytest.mark.parametrize("output", [(), ("--json",)], ids=["text", "json"])
def test_claiming_a_blocked_bead_names_the_blocker(family, way, bead, blocker, output):
    family.bd("dep", "add", "t-top", "t-wall")
    result = family.run(*output, *way.split(), bead)
    assert result.code == 0
    lines = (result.out + result.err).splitlines()
    assert any(blocker in line and "block" in line.lower() for line in lines) or '"blocked_by"' in result.out


def test_mcp_names_the_blocker_of_a_bead_that_it_starts(family):
    family.bd("dep", "add", "t-leaf", "t-wall")
    assert "t-wall" in str(call_tool(family, "start", id="t-leaf"))


@pytest.mark.parametrize("replacing", ["supersede t-old --with t-new", "duplicate t-old --of t-new"])
def test_a_waiter_waits_for_the_replacement_of_its_blocker(repo, replacing):
    add(repo, "old", "new")
    add(repo, "waiter", deps=["t-old"])
    repo.bd(*replacing.split())
    assert ids(repo, "ready") == {"t-new"}
    repo.bd("close", "t-new")
    assert ids(repo, "ready") == {"t-waiter"}


@pytest.mark.parametrize("closing", ["close", "update --status closed"])
def test_no_parent_closes_over_an_open_child_without_naming_it(family, closing):
    assert "t-leaf" in family.fails(*closing.split(), "t-middle")["error"]
    family.bd("update", "t-middle", "--type", "feature")
    result = family.run(*closing.split(), "t-middle")
    assert result.code == 0
    assert "open children: t-leaf" in result.out + result.err


def test_a_bead_that_another_clone_filed_is_started_with_no_sync_first(two_clones):
    first, second = two_clones
    second.bd("sync")
    bead = first.create("New there")
    first.bd("sync")
    assert second.json("start", bead)["id"] == bead
    assert second.fails("start", "t-absent")["code"] == "not_found"
