import json

import pytest

from bd.api.finishing import on_failure
from bd.api.learning import remember
from bd.learning.recall import recall, relevant_memories

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
TRAP = "Redis KEYS freezes production; iterate with SCAN"


def test_the_four_commands_answer_as_upstream_does(repo):
    key = "always-run-the-migrations-before-the-api-tests"
    text = "Always run the migrations before the API tests, or else"
    assert repo.json("remember", text).items() >= {"key": key, "value": text, "action": "remembered"}.items()
    assert repo.json("remember", "Not any more", "--key", key)["action"] == "updated"
    assert repo.json("memories") == repo.json("memories", "ANY MORE") == {key: "Not any more"}
    assert repo.json("memories", "absent") == {}
    assert repo.bd("recall", key) == "Not any more\n"
    assert repo.json("recall", key)["found"] is True
    assert repo.json("forget", key)["deleted"] == "true"
    assert repo.fails("forget", key)["found"] == "false"
    assert repo.fails("recall", key)["found"] is False


def test_a_key_that_is_overwritten_says_what_it_held(repo):
    repo.bd("remember", "Port 5432", "--key", "port")
    assert "It replaces: Port 5432" in repo.bd("remember", "Port 5433", "--key", "port")


def test_texts_in_other_scripts_do_not_overwrite_each_other(repo):
    texts = {"Сначала запустите db", "Никогда не удаляйте db", "先运行迁移"}
    for text in texts:
        repo.bd("remember", text)
    assert set(repo.json("memories").values()) == texts


def test_memories_can_be_listed_by_kind(repo):
    repo.bd("remember", TRAP, "--kind", "trap")
    repo.bd("remember", "Tabs in Makefiles", "--kind", "convention")
    assert [(m["kind"], m["value"]) for m in repo.json("memories", "--kind", "trap", "--long")] == [("trap", TRAP)]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([f"Deploy with {SECRET}"], "secret"),
        (["Deploy", "--key", SECRET], "secret"),
        (["  "], "invalid_input"),
        (["Deploy", "--key", "a\nb"], "invalid_input"),
    ],
)
def test_bad_memories_are_refused_and_nothing_is_stored(repo, arguments, code):
    error = repo.fails("remember", *arguments)
    assert error["code"] == code
    assert SECRET not in json.dumps(error)
    assert repo.json("memories") == {}


def test_the_same_text_again_is_a_recurrence(repo):
    repo.bd("remember", TRAP, "--kind", "trap", "--key", "scan")
    again = repo.json("remember", TRAP.upper() + ".")
    assert (again["key"], again["kind"], again["recurrences"]) == ("scan", "trap", 1)
    assert "trap, recurred once" in repo.bd("memories")


def test_another_fix_for_the_same_error_is_kept_and_counted(tracker):
    remember(tracker.context, "KeyError: 'xi' in tax.py; add the row", key="first", kind="fix")
    second = remember(tracker.context, "KeyError: 'xi' in vat.py; load one table", kind="fix")
    assert (second.recurred.key, second.recurred.recurrences) == ("first", 1)
    assert second.memory.value.endswith("load one table")


def test_counts_made_in_two_clones_add_up_and_forgetting_spreads(two_clones):
    left, right = two_clones
    left.bd("remember", TRAP, "--key", "scan")
    for clone in (left, right):
        clone.bd("sync")
    for clone in (left, right):
        clone.bd("remember", TRAP)
    for clone in (left, right, left):
        clone.bd("sync")
    assert [clone.json("recall", "scan")["recurrences"] for clone in two_clones] == [2, 2]
    left.bd("forget", "scan")
    for clone in (left, right):
        clone.bd("sync")
    assert right.json("memories") == {}


def test_a_failure_counts_once_per_bead_however_often_it_runs(tracker):
    remember(tracker.context, "KeyError: 'xi'; add the row", kind="fix")
    counts = [
        on_failure(tracker.context, bead, "E  KeyError: 'xi'")[0].memory.recurrences
        for bead in (None, None, "t-1", "t-1", "t-2")
    ]
    assert counts == [1, 1, 1, 1, 2]


def test_recall_cites_what_fits_and_is_otherwise_silent(repo):
    repo.bd("remember", TRAP, "--kind", "trap", "--key", "scan")
    assert repo.bd("recall", "--about", "list the redis keys in prod") == f"Known trap (memory scan): {TRAP}\n"
    assert repo.bd("recall", "--about", "Upgrade Redis to 7.4") == ""


def test_an_error_from_the_same_template_about_something_else_is_not_recalled(tracker):
    remember(tracker.context, "ModuleNotFoundError: No module named 'yaml'; install the extra", kind="fix")
    assert recall(tracker.context, "ModuleNotFoundError: No module named 'lxml'") == []


def test_an_imported_memory_is_recalled(repo):
    line = {"_type": "memory", "key": "old", "value": "Migrations deadlock while the schedulers are running"}
    repo.write(".beads/issues.jsonl", json.dumps(line) + "\n")
    assert [m["key"] for m in repo.json("recall", "--about", "the migration deadlocks with the scheduler")] == ["old"]


@pytest.mark.parametrize("text", ['" OR NEAR( * ^ text: \x00', "\n\n", "a/" * 500_000, "\ud800 redis"])
def test_any_text_can_be_asked_about(tracker, text):
    remember(tracker.context, TRAP)
    assert recall(tracker.context, text) == []


def test_a_decision_is_recalled_until_it_is_superseded(repo):
    old = repo.json("decide", "Store invoices in MongoDB", "--why", "The schema still changes")["id"]
    assert [m["source"] for m in repo.json("recall", "--about", "move invoices out of MongoDB")] == [old]
    new = repo.json("decide", "Use Postgres for billing", "--why", "Transactions", "--supersedes", old)["id"]
    assert repo.json("recall", "--about", "move invoices out of MongoDB") == []
    assert list(repo.json("memories")) == [new]


def test_a_session_starts_with_what_fits_then_what_recurs_then_what_is_new(tracker):
    for key, text in (("fits", TRAP), ("recurs", "Seeds wipe staging"), ("recurs", "Seeds wipe staging")):
        remember(tracker.context, text, key=key)
    for key in ("older", "newest"):
        remember(tracker.context, f"The {key} remark", key=key)
    chosen, total = relevant_memories(tracker.context, "scan the redis keys", limit=3)
    assert ([memory.key for memory in chosen], total) == (["fits", "recurs", "newest"], 4)


def test_an_unknown_key_is_answered_with_near_ones_or_the_way_to_search(repo):
    repo.bd("remember", "Redis KEYS freezes production", "--key", "no-keys-command")
    for command in ("recall", "forget"):
        assert "Did you mean no-keys-command?" in repo.run(command, "redis").err
    assert "bd recall --about" in repo.run("recall", "list the redis keys").err
