"""Old log files are joined, and git never stops on that account."""

import pytest

from bd.ledger.clock import wall_clock
from bd.text.times import DAY
from tests.tracker.helpers import titles

LONG_AGO = wall_clock() - 90 * DAY


def log_files(folder):
    return sorted(folder.path.glob(".beads/log/*/*/*.jsonl"))


def logged_lines(folder):
    return sorted(line.strip() for path in log_files(folder) for line in path.read_bytes().splitlines())


def work_long_ago(folder, *names):
    """A commit after each bead, so that each has a file of its own."""
    tracker = folder.tracker(clock=lambda: LONG_AGO)
    for name in names:
        tracker.create(name, description=f"All about {name}. " * 30)
        folder.commit(name)


@pytest.fixture
def pair(world):
    one, other = world.team(2, synced=False)
    work_long_ago(one, "A", "B")
    one.git("push", "-q")
    other.git("pull", "-q")
    work_long_ago(other, "C", "D")
    other.git("push", "-q")
    one.git("pull", "-q")
    return one, other


def test_old_files_become_one_and_a_new_clone_has_every_bead(pair, world):
    one, _ = pair
    one.create("Recent")
    one.commit()
    one.create("Recent too")
    before = logged_lines(one)
    assert one.json("doctor", "--pack", "--dry-run")["removed"] == 4 and len(log_files(one)) == 6
    assert "Packed 4 log files into 1" in one.bd("doctor", "--pack")
    assert len(log_files(one)) == 3 and logged_lines(one) == before
    one.git("commit", "-qam", "Pack")
    assert sorted(titles(world.clone(one, "new"))) == ["A", "B", "C", "D", "Recent"]
    assert one.json("doctor", "--pack")["removed"] == 0


def test_no_clone_logs_its_packed_events_again(pair):
    one, other = pair
    one.bd("doctor", "--pack")
    one.commit("Pack")
    one.git("push", "-q")
    other.git("pull", "-q")
    for clone in pair:
        before = len(logged_lines(clone))
        clone.create("Next")
        assert len(logged_lines(clone)) == before + 1


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_two_clones_that_pack_at_once_do_not_conflict(pair, how):
    one, other = pair
    work_long_ago(other, "E")
    for clone in pair:
        clone.bd("doctor", "--pack")
        clone.commit("Pack")
    one.git("push", "-q")
    other.git("pull", "-q", how)
    assert sorted(titles(other)) == ["A", "B", "C", "D", "E"]
    assert other.json("doctor", "--pack")["removed"] == 2 and len(logged_lines(other)) == 5


def test_a_damaged_or_edited_file_is_left_alone(pair):
    one, _ = pair
    damaged, edited, *_ = log_files(one)
    damaged.write_bytes(damaged.read_bytes() + b"nonsense\n")
    one.commit()
    edited.write_bytes(edited.read_bytes() + b"\n")
    assert one.json("doctor", "--pack")["removed"] == 2
    assert damaged.exists() and edited.exists()


def test_packing_is_refused_where_an_outsiders_events_are_checked_out(pair, world):
    one, _ = pair
    outsider = world.clone(world.remote, "outsider")
    work_long_ago(outsider, "Theirs")
    one.git("fetch", "-q", outsider.path, "main:request")
    one.git("checkout", "-q", "request")
    assert "held aside" in one.fails("doctor", "--pack")["error"]
    assert one.git("status", "--porcelain") == "" and "Theirs" not in titles(one)
