"""Damage is never silent, and is mended from the other copies before any of them is discarded."""

import contextlib
import json
import sqlite3

import pytest

from bd.ledger.clock import next_stamp
from bd.store.index import Index
from bd.text.times import DAY, SECOND
from tests.tracker.helpers import Clock, home, sync_all, titles

ALL = ["batch a", "batch b", "one", "three", "two"]
HARMS = {
    "cut": lambda data: data[:200],
    "cut at a line": lambda data: data[: data.index(b"\n") + 1],
    "emptied": lambda data: b"",
    "first line": lambda data: data.replace(b"one", b"ONE"),
    "last line": lambda data: data.replace(b"three", b"THREE"),
    "an id": lambda data: data[:10] + b"z" + data[11:],
    "zeros": lambda data: data[:150] + bytes(400) + data[550:],
    "batch header": lambda data: data.replace(b'{"batch":', b'{"batch":99'),
    "a line gone": lambda data: data[data.index(b"\n") + 1 :],
}


@pytest.fixture
def filled(world):
    (clone,) = world.team(1)
    clone.create("one")
    clone.bd("import", "-", stdin='{"id":"t-a","title":"batch a"}\n{"id":"t-b","title":"batch b"}')
    clone.create("two")
    clone.create("three")
    return clone


def harm(clone, how):
    journal = home(clone) / "journal"
    journal.write_bytes(HARMS[how](journal.read_bytes()))


def drop_index(clone):
    for path in home(clone).glob("index-*"):
        path.unlink()


@pytest.mark.parametrize("how", HARMS)
@pytest.mark.parametrize("copy", ["index", "log", "remote"])
def test_any_one_other_copy_mends_the_journal(filled, copy, how):
    if copy == "remote":
        filled.bd("sync")
    if copy != "log":
        filled.git("clean", "-qfd")
    if copy != "index":
        drop_index(filled)
    harm(filled, how)
    said = filled.run("list").err
    assert "has been mended" in said or (how, said) == ("batch header", "")  # no event of that one is harmed
    drop_index(filled)
    assert (titles(filled), filled.run("list").err) == (ALL, "")
    assert filled.json("doctor")["overall_ok"]


def test_a_loss_is_reported_until_a_copy_turns_up(filled, world):
    filled.git("stash", "-uq")
    drop_index(filled)
    harm(filled, "cut at a line")
    for _ in range(2):
        assert "4 events cannot be found" in filled.run("list").err
        assert "lost: event" in filled.run("doctor", "--fix").out
        assert filled.run("doctor").code == 1
    filled.git("stash", "pop")
    assert titles(filled) == ALL
    assert filled.run("doctor").code == 0


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE meta SET value = substr(value, 2) WHERE key LIKE 'hot:%'",
        "UPDATE meta SET value = NULL",
        "UPDATE documents SET record = substr(record, 9)",
        "UPDATE documents SET detail = '{'",
        "UPDATE ops SET body = zeroblob(20)",
        "DROP TABLE labels",
        "ALTER TABLE beads RENAME COLUMN title TO tit1e",
    ],
)
def test_damage_within_the_index_is_healed_in_passing(filled, sql):
    with contextlib.closing(sqlite3.connect(next(home(filled).glob("index-*3")))) as db, db:
        db.execute(sql)
    filled.bd("label", "add", "t-a", "x")
    assert (titles(filled), filled.show("t-a")["labels"]) == (ALL, ["x"])


def test_damage_that_still_reads_as_json_gives_a_message_and_a_new_index(filled):
    with contextlib.closing(sqlite3.connect(next(home(filled).glob("index-*3")))) as db, db:
        db.execute("UPDATE documents SET record = '7'")
    assert "has been rebuilt" in filled.run("list").err
    assert titles(filled) == ALL


@pytest.mark.parametrize("when", ["before the log", "after the log", "after git add"])
def test_a_write_reports_failure_exactly_if_it_has_not_landed(repo, monkeypatch, when):
    repo.create("one")
    real = Index.set

    def set_on_a_full_disk(index, key, value):
        if key.startswith("clock" if when == "before the log" else "open:"):
            if when == "after git add":
                repo.git("add", "-A")
            raise sqlite3.OperationalError("database or disk is full")
        real(index, key, value)

    with monkeypatch.context() as patch:
        patch.setattr(Index, "set", set_on_a_full_disk)
        code = repo.run("create", "two").code
    drop_index(repo)
    assert repo.run("list").err == ""
    assert (code, titles(repo)) == ((0, ["one", "two"]) if when == "after git add" else (1, ["one"]))


@pytest.mark.parametrize("days", [30, 365 * 70, 365 * 7900])
@pytest.mark.parametrize("same_bead", [True, False])
def test_after_a_wild_clock_the_later_edit_still_wins(two_clones, days, same_bead):
    left, right = two_clones
    wild, other = left.create("Wild"), left.create("Other")
    left.tracker(clock=Clock(days * DAY)).update(wild, title="From the future")
    sync_all(left, right)
    bead = wild if same_bead else other
    for title in ("a", "b", "older"):
        left.bd("update", bead, "--title", title)
    right.tracker(clock=Clock(5 * SECOND)).update(bead, title="newer")
    sync_all(left, right)
    assert left.show(bead)["title"] == right.show(bead)["title"] == "newer"
    assert "far ahead" in left.bd("doctor")


@pytest.mark.parametrize("date", ["2099-01-01T00:00:00Z", "9999-12-31T00:00:00Z", "9999-12-31T23:59:59.999999Z"])
def test_a_record_dated_far_ahead_can_be_worked_on(repo, date):
    repo.write(".beads/issues.jsonl", json.dumps({"id": "t-1", "title": "old", "priority": 2, "updated_at": date}))
    for line in (["update", "t-1", "--title", "new"], ["note", "t-1", "A note"], ["start", "t-1"], ["close", "t-1"]):
        repo.bd(*line)
        repo.bd("sync", "--flush-only")
    shown = repo.show("t-1")
    assert (shown["title"], shown["notes"], shown["status"]) == ("new", "A note", "closed")


def test_a_stamp_always_follows_what_was_seen():
    now = Clock()()
    seen = [now + offset * DAY // 7 for offset in range(-20, 400, 3)]
    assert all(max(now, latest + 1) <= next_stamp(now, latest) < max(now, latest) + 2 * DAY for latest in seen)
