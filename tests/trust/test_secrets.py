"""Secrets are masked on the way in, and `bd redact` takes out what slipped through."""

import json

import pytest

from tests.tracker.helpers import everything, home, posix_only, script, sync_all, titles
from tests.trust.scenes import TOKEN, files_holding, leak, on_branch, write_unmasked


@pytest.mark.parametrize(
    "line",
    [
        ["create", f"Login with {TOKEN} fails"],
        ["update", "t-a", "-d", TOKEN],
        ["update", "t-a", "--metadata", json.dumps({"deploy": {"id": [TOKEN]}})],
        ["update", "t-a", "--add-label", TOKEN],
        ["update", "t-a", "--external-ref", f"https://ci:{TOKEN}@example.invalid/x"],
        ["note", "t-a", f"Use {TOKEN}"],
        ["comment", "t-a", f"Use {TOKEN}"],
        ["close", "t-a", "--reason", f"Rotated {TOKEN}"],
        ["handoff", "t-a", "--learned", f"It needs {TOKEN}", "--to", "bo"],
        ["decide", "Use a token", "--why", TOKEN],
        ["import", "-"],
        ["plan", "-"],
    ],
    ids=lambda line: " ".join(line[:3:2])[:24],
)
def test_a_secret_is_masked_with_a_notice_on_every_road(repo, line):
    repo.create("Work", "--id", "t-a")
    stdin = (
        f"## Step\n\nUse {TOKEN}\n" if line[0] == "plan" else json.dumps({"id": "t-b", "title": "B", "notes": TOKEN})
    )
    result = repo.run(*line, stdin=stdin)
    assert (result.code, "masked" in result.err) == (0, True), result.err
    assert files_holding(repo, TOKEN) == []
    assert "[REDACTED]" in (home(repo) / "journal").read_text()


def test_a_program_is_told_too_and_may_insist(repo, tracker):
    assert tracker.create("Work", description=f"A {TOKEN} B").description == "A [REDACTED] B"
    assert ["masked" in warning for warning in tracker.warnings()] == [True]
    sample = f"A revoked sample: {TOKEN} bd:allow"
    assert (tracker.create("Work", description=sample).description, tracker.warnings()) == (sample, [])


def test_a_secret_in_the_live_snapshot_does_not_spread(world):
    (clone,) = world.team(1)
    clone.write(".beads/issues.jsonl", json.dumps({"id": "t-b", "title": "B", "description": TOKEN}))
    clone.bd("note", "t-b", "Seen")
    clone.bd("sync")
    assert files_holding(clone, TOKEN) == ["issues.jsonl"]
    assert not on_branch(world.remote, TOKEN)


@pytest.mark.parametrize(
    "text", [TOKEN, 'Zoë "Z" O\\Neill\nof Acme', "correct horse battery"], ids=["token", "escapes", "words"]
)
def test_a_redacted_text_leaves_every_clone_and_never_returns(world, text):
    first, second, late = world.team(3)
    bead = first.create("Work")
    leak(first, bead, f"before {text} after")
    write_unmasked(first, {"do": "put", "space": "memory", "key": "k", "fields": {"value": text}, "text": text.lower()})
    sync_all(first, second, late)
    leak(late, bead, f"quoting {text} offline")
    first.commit()

    done = first.json("redact", "--stdin", stdin=text)
    assert (done["events"], done["told"], done["rewritten"]) == (2, True, False)
    assert {name for holder in done["still_in"] for name in holder["branches"]} == {"main", "origin/beads-log"}
    done = first.json("redact", "--rewrite")
    assert (done["rewritten"], [holder["branches"] for holder in done["still_in"]]) == (True, [["main"]])

    late.bd("update", bead, "--claim")
    second.git("pull", "-q", first.path, "main")  # a committed file that still has it
    second.run("note", bead, f"again {text}")
    sync_all(late, second, first)
    word = text.split()[-1]
    fresh = world.clone(world.remote, "fresh")
    assert fresh.show(bead)["notes"] == "before [REDACTED] after\nquoting [REDACTED] offline\nagain [REDACTED]"
    assert not on_branch(world.remote, word)
    assert files_holding(first, word) == files_holding(late, word) == files_holding(fresh, word) == []
    assert all(name.endswith(".jsonl") for name in files_holding(second, word))
    for clone in (first, second, late):
        assert everything(clone.tracker()) == everything(fresh.tracker())
        assert clone.json("doctor")["overall_ok"]


def test_a_new_clone_of_a_branch_that_was_not_rewritten_drops_the_text_too(two_clones, world):
    first, _ = two_clones
    leak(first, bead := first.create("Work"))
    first.bd("sync")
    before = world.remote.git("rev-parse", "beads-log")
    assert "--rewrite" in first.bd("redact", TOKEN)
    assert world.remote.git("rev-parse", "beads-log^") == before
    fresh = world.clone(world.remote, "fresh")
    assert fresh.show(bead)["notes"] == "deploy with [REDACTED] today"
    assert (files_holding(fresh, TOKEN), fresh.json("sync")["sent"]) == ([], 0)


@posix_only
def test_redacting_frees_a_clone_whose_pushes_are_refused(two_clones, world):
    first, second = two_clones
    refusal = 'read old new ref; git grep -q ghp_ $new || exit 0; echo "a commit holds a secret" >&2; exit 1'
    script(world.remote, "hooks/pre-receive", refusal)
    leak(first, bead := first.create("Work"))
    first.create("Later")
    assert "bd redact" in first.fails("sync")["hint"]
    assert first.json("redact")["still_in"] == []
    assert first.json("sync")["status"] == "synced"
    first.commit()
    first.git("push", "-q")
    second.bd("sync")
    assert (titles(second), second.show(bead)["notes"]) == (["Later", "Work"], "deploy with [REDACTED] today")


@posix_only
def test_a_rewrite_never_overwrites_a_push_that_it_has_not_seen(two_clones, world):
    first, second = two_clones
    leak(first, first.create("Work"))
    first.bd("sync")
    first.bd("redact", TOKEN)
    second.create("Meanwhile")
    once = f"mkdir {world.root}/once 2>/dev/null && (cd {second.path} && unset GIT_CONFIG_PARAMETERS && bd sync >&2)"
    first.git(
        "config",
        "remote.origin.receivepack",
        script(world.folder("hooks"), "race", f'{once}\nexec git receive-pack "$@"'),
    )
    assert first.json("redact", "--rewrite")["rewritten"]
    assert (on_branch(world.remote, "Meanwhile"), on_branch(world.remote, TOKEN)) == (True, False)


def test_redaction_spares_ids_and_refuses_a_text_that_is_too_short(repo):
    repo.create("See t-abcdef", "--id", "t-abcdef")
    assert repo.fails("redact", "See")["code"] == "invalid_input"
    repo.bd("redact", "t-abcdef")
    assert repo.show("t-abcdef")["title"] == "See [REDACTED]"
