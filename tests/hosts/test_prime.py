import json
import re

import pytest

from bd.api.learning import remember
from bd.api.teamwork import send
from bd.cli import table
from bd.views.priming import LAWS

GATES = "gates:\n  typecheck: none\n  lint: none\n  test: git --version"


@pytest.mark.parametrize("filler", ["words ", "漢字😀", "\x1b[31m"])
def test_the_first_two_kilobytes_restore_a_lost_context_in_a_crowded_tracker(repo, filler):
    repo.configure(GATES)
    tracker, long = repo.tracker(), filler * 80
    tracker.create_many([{"title": f"Task {n} {long}"[:400], "description": long} for n in range(300)])
    for n in range(30):
        remember(tracker.context, f"Lesson {n}: {long}", key=f"lesson-{n}")
    for other in tracker.ready(limit=12):
        tracker.claim(other.id)
    mine = tracker.create(f"Mend the cache {long}"[:400], issue_type="bug").id
    tracker.claim(mine)
    tracker.note(mine, "an early note")
    tracker.note(mine, f"the key omits the locale {long * 20}")

    text = repo.bd("prime")

    head = text.encode()[:2000].decode(errors="ignore")
    for needed in (f"You hold {mine} (DEBUG)", "the key omits the locale", "root-cause", "test", *LAWS):
        assert needed in head
    assert f"Next: bd note {mine} --kind root-cause" in head
    assert 6000 < len(text.encode()) <= 8000
    assert "… and 280 more: `bd ready`" in text
    assert re.search(r"… and \d+ more: `bd memories", text)
    assert "\x1b" not in text and "an early note" not in text


def test_messages_come_before_ready_work_and_fitting_memories_before_newer_ones(repo, tracker):
    mine = repo.create("Invoice totals round the wrong way")
    remember(tracker.context, "Invoice totals round half to even, never the wrong way up", key="rounding")
    remember(tracker.context, "Deploys wait for the nightly backup", key="deploys")
    repo.bd("start", mine)
    repo.bd("agent", "register", "--name", "tester", "--role", "dev")
    send(repo.context("ana"), "tester", mine, "BLOCKED", "Need the schema", "Soon, please")
    text = repo.bd("prime")
    places = [text.index(part) for part in ("You hold", "ana is blocked", "## Ready", "[rounding]", "[deploys]")]
    assert places == sorted(places)


def test_an_agent_that_forgot_its_name_is_shown_the_claims_of_this_checkout_only(repo):
    here, there = repo.create("Here"), repo.create("There")
    repo.bd("--actor", "ana", "start", here)
    repo.worktree("side").bd("--actor", "bo", "start", there)
    text = repo.bd("prime")
    assert f"{here} by ana" in text and there not in text
    assert f"You hold {here}" in repo.bd("--actor", "ana", "prime")


@pytest.mark.parametrize("flags", [(), ("--hook-json",), ("--export",)])
def test_outside_a_tracker_it_is_silent(world, flags):
    result = world.repository().run("prime", *flags)
    assert (result.code, result.out, result.err) == (0, "", "")


def test_only_a_project_that_syncs_is_told_to_and_none_is_told_to_commit(world):
    (clone,) = world.team(1, synced=False)
    clone.create("Work")
    assert "sync" not in clone.bd("prime")
    clone.bd("sync")
    text = clone.bd("prime")
    assert "`bd sync`" in text
    assert not re.search(r"commit|push|\bgit\b", text)
    assert [name for name in re.findall(r"`bd ([a-z]+)", text) if table.load(name) is None] == []
    assert "sync" not in clone.bd("prime", "--stealth")
    for name, value in (("BD_NO_PUSH", "true"), ("BD_NO_GIT_OPS", "true"), ("BD_SYNC_REMOTE", "none")):
        assert "sync" not in clone.bd("prime", env={name: value})


def test_the_hook_reply_has_nothing_that_a_host_would_refuse(repo):
    repo.configure("json: true")
    reply = json.loads(repo.bd("prime", "--hook-json", env={"BD_JSON_ENVELOPE": "1"}))
    context = repo.bd("prime").removesuffix("\n")
    assert LAWS[0] in context
    assert reply == {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}


def test_the_shorter_forms(repo):
    repo.create("Waiting work")
    repo.bd("remember", "Tabs in makefiles", "--key", "tabs")
    assert repo.bd("prime", "--memories-only") == "## Memories\n- [tabs] Tabs in makefiles\n"
    short = repo.bd("prime", "--mcp")
    assert LAWS[1] in short and "[tabs]" in short and "Waiting work" not in short
    assert "Waiting work" in repo.bd("prime", "--mcp", "--full")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_prime_md_replaces_the_guide_but_not_the_claim(repo, encoding):
    repo.write(".beads/PRIME.md", "# Nossas regras\r\nAção primeiro.\r\n".encode(encoding))
    mine = repo.create("Work")
    assert repo.bd("prime") == "# Nossas regras\nAção primeiro.\n"
    repo.bd("start", mine)
    assert re.search(f"(?s)You hold {mine}.*Ação", repo.bd("prime"))
    exported = repo.bd("prime", "--export")
    assert LAWS[0] in exported and "Ação" not in exported and mine not in exported


def test_a_long_prime_md_is_cut_and_leaves_room_for_memories(repo):
    repo.write(".beads/PRIME.md", "rule é\n" * 5000)
    repo.bd("remember", "Tabs in makefiles")
    text = repo.bd("prime")
    assert len(text.encode()) <= 8000
    assert "the rest is in .beads/PRIME.md" in text and "Tabs in makefiles" in text


def test_broken_project_files_are_named_and_the_claim_still_shows(repo):
    repo.configure(GATES)
    repo.bd("start", mine := repo.create("Work"))
    repo.write(".beads/PRIME.md", "Ação".encode("cp1252"))
    repo.write(".beads/workflows/implement.md", "---\ngates: [\n---\n")
    text = repo.bd("prime")
    assert f"You hold {mine}" in text and "implement.md" in text and "PRIME.md is left out" in text
