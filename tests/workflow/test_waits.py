"""`bd gate`, against a stand-in for gh."""

import json
import os

import pytest

from bd.api import finding, waiting
from bd.text.times import HOUR, MINUTE, parse_time
from tests.compat.upstream import adopt, edge, ids, record
from tests.tracker.helpers import posix_only, script


@pytest.fixture
def gh(world, monkeypatch):
    """Sets what gh answers, and returns the lines that it has been called with."""
    folder = world.folder("bin")
    script(folder, "gh", f'echo "$@" >> {folder.path}/calls; cat {folder.path}/answer')
    monkeypatch.setenv("PATH", f"{folder.path}{os.pathsep}{os.environ['PATH']}")
    calls = folder.write("calls", "")

    def answer(value):
        folder.write("answer", value if isinstance(value, str) else json.dumps(value))
        return calls.read_text().splitlines()

    return answer


def hold(repo, *flags):
    bead = repo.create("Held")
    return bead, repo.json("gate", "create", "--blocks", bead, *flags)


def test_a_gate_holds_its_bead_until_it_is_resolved_and_owes_no_evidence(repo):
    repo.configure("gates: {test: 'false', lint: none, typecheck: none}")
    bead, gate = hold(repo, "--reason", "Legal must agree")
    assert (gate["title"], gate["await_type"], bead in gate["description"]) == ("Gate: human", "human", True)
    assert (repo.json("ready"), ids(repo.json("list"))) == ([], [bead])
    assert repo.json("blocked")[0]["blocked_by"] == ids(repo.json("gate", "list")) == [gate["id"]]
    assert f"{bead} waits for a person (Legal must agree)" in repo.bd("prime")
    for name in ("amber", "bo", "amber"):
        repo.bd("gate", "add-waiter", gate["id"], name)
    assert repo.json("gate", "show", gate["id"])["waiters"] == ["amber", "bo"]
    assert repo.json("gate", "check")["checked"] == 0

    assert f"now ready: {bead}" in repo.bd("gate", "resolve", gate["id"], "-r", "Agreed")
    assert repo.json("gate", "resolve", gate["id"])["close_reason"] == "Agreed"
    assert (repo.json("gate", "list"), ids(repo.json("gate", "list", "--all"))) == ([], [gate["id"]])
    assert "Waiting" not in repo.bd("prime")
    assert repo.json("audit", "--strict")["findings"] == []


def test_a_timer_ends_at_its_time_and_not_before(repo):
    bead, gate = hold(repo, "--type", "timer", "--timeout", "1h30m")
    assert gate["timeout"] == 5400 * 10**9
    ends = parse_time(gate["created_at"]) + HOUR + 30 * MINUTE
    assert [found.outcome for found in waiting.check(repo.context(clock=lambda: ends - 1)).findings] == ["pending"]
    then = repo.context(clock=lambda: ends)
    assert waiting.check(then, dry_run=True).findings[0].outcome == "resolved"
    assert not finding.ready(then)
    assert [freed.id for freed in waiting.check(then).unblocked] == [bead]


def test_ready_tells_of_upstreams_timer_that_has_run_out(world):
    gate = record("u-g", issue_type="gate", await_type="timer", timeout=10**9)
    repo = adopt(world, gate, record("u-1", dependencies=[edge("u-1", "u-g")]))
    assert "The timer on u-1 has run out" in repo.bd("ready")
    assert repo.json("gate", "check", "--type", "gh")["checked"] == 0
    assert repo.json("gate", "check")["unblocked"] == ["u-1"]


@posix_only
@pytest.mark.parametrize(
    ("kind", "target", "answer", "outcome", "asked"),
    [
        ("gh:pr", "#12", {"state": "MERGED"}, "resolved", "pr view 12 --json state --repo github.com/us/web"),
        ("gh:pr", "https://github.com/o/r/pull/7/files", {"state": "OPEN"}, "pending", "--repo github.com/o/r"),
        ("gh:pr", "fix/login", {"state": "CLOSED"}, "escalated", "pr view fix/login"),
        ("gh:run", "9", {"status": "completed", "conclusion": "skipped"}, "resolved", "run view 9"),
        ("gh:run", "9", {"status": "completed", "conclusion": "timed_out"}, "escalated", "run view 9"),
        ("gh:run", "9", {"status": "queued", "conclusion": ""}, "pending", "run view 9"),
        ("gh:run", "ci.yml", [{"status": "completed", "conclusion": "success"}], "resolved", "--workflow ci.yml"),
        ("gh:run", "ci.yml", [], "pending", "run list"),
    ],
)
def test_what_github_says_decides(repo, gh, kind, target, answer, outcome, asked):
    bead, _ = hold(repo, "--type", kind, "--await-id", target)
    repo.git("remote", "add", "origin", "git@github.com:us/web.git")
    assert "bd gate check" in repo.bd("ready") and gh(answer) == []
    assert [found["outcome"] for found in repo.json("gate", "check")["gates"]] == [outcome]
    assert ids(repo.json("ready")) == ([bead] if outcome == "resolved" else [])
    assert asked in gh(answer)[0]


@posix_only
def test_an_overdue_wait_is_put_to_a_person_once(repo, gh):
    gh({"state": "OPEN"})
    _, gate = hold(repo, "--type", "gh:pr", "--await-id", "3", "--timeout", "1ms")
    assert repo.json("gate", "check")["escalated"] == 1 and "labels" not in repo.show(gate["id"])
    for _ in range(2):
        repo.bd("gate", "check", "--escalate")
    shown = repo.show(gate["id"])
    assert (shown["status"], shown["labels"], len(shown["comments"])) == ("open", ["human"], 1)


@posix_only
def test_a_gate_that_cannot_be_checked_stops_no_other_and_gives_gh_no_flag_or_host(world, gh):
    gh("not JSON")
    targets = ("--web", "https://example.invalid/o/r/pull/1", "5")
    gates = [record(f"u-{n}", issue_type="gate", await_type="gh:pr", await_id=t) for n, t in enumerate(targets)]
    repo = adopt(world, *gates, record("u-t", issue_type="gate", await_type="timer", timeout=1000))
    report = repo.fails("gate", "check")
    assert (report["errors"], report["resolved"], gh("")) == (3, 1, ["pr view 5 --json state"])
    assert "off the network" in repo.fails("gate", "check", env={"BD_SYNC_REMOTE": "none"})["gates"][2]["detail"]
    assert len(gh("")) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--type timer", "how long"),
        ("--type timer --timeout 5", "invalid timeout"),
        ("--type timer --timeout 0s", "invalid timeout"),
        ("--type pr", "cannot wait for 'pr'"),
        ("--type gh:pr", "what to wait for"),
        ("--type gh:run --await-id https://github.com/o/r/pull/1", "cannot wait for"),
    ],
)
def test_a_gate_that_could_never_end_is_refused(repo, flags, cause):
    bead = repo.create("Held")
    assert cause in repo.fails("gate", "create", "--blocks", bead, *flags.split())["error"]
    assert "is no gate" in repo.fails("gate", "resolve", bead)["error"]
    assert repo.json("count")["count"] == 1
