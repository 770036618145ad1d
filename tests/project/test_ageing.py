"""What an agent reads, and what bd does to answer, stay small however long a tracker has been in use."""

import subprocess
import time

from bd.api import teamwork
from bd.ledger.events import make_event
from bd.store import sources
from tests.support import changing
from tests.tracker.helpers import titles

TICK = 0.05  # what changed within one tick of the file system's clock is always read again


def log_file(folder, day, title):
    op = {"do": "create", "bead": f"t-{title}", "fields": {"title": title}}
    event = make_event([op], stamp=1_700_000_000_000_000, time=1_700_000_000_000_000, actor="agent-1")
    return folder.write(f".beads/log/2025-01/{day:02}/120000-{title}.jsonl", event.line + b"\n")


def old_project(repo):
    for number in range(60):
        log_file(repo, 1 + number // 10, f"old{number}")
    repo.commit()
    time.sleep(TICK)
    assert len(titles(repo)) == 60


def test_a_new_worktree_reads_only_the_files_that_its_clone_has_not(repo, monkeypatch):
    old_project(repo)
    worktree = repo.worktree("tree")
    log_file(worktree, 1, "early")
    longer = worktree.path / ".beads/log/2025-01/06/120000-old59.jsonl"
    longer.write_bytes(longer.read_bytes() + log_file(worktree, 6, "late").read_bytes())
    (longer.parent / "120000-late.jsonl").unlink()
    read, read_bytes = [], sources.read_bytes
    monkeypatch.setattr(sources, "read_bytes", lambda path: read.append(path) or read_bytes(path))
    time.sleep(TICK)
    assert {"early", "late", "old0"} <= set(titles(worktree))
    assert not [path for path in read if "-old" in path and "old59" not in path]
    log_file(worktree, 2, "afterwards")
    assert "afterwards" in titles(worktree)


def test_a_new_worktree_reports_an_old_files_damage_too(repo):
    path = log_file(repo, 1, "cut")
    path.write_bytes(path.read_bytes() + b'{"id":"0')
    for number in range(40):
        log_file(repo, 2, f"old{number}")
    repo.commit()
    assert "120000-cut.jsonl:2" in repo.run("list").err
    assert "120000-cut.jsonl:2" in repo.worktree("tree").run("list").err


def test_show_gives_the_latest_of_a_long_history_and_says_how_to_get_the_rest(repo):
    bead = repo.create("Long")
    with changing(repo.tracker()) as change:
        for number in range(200):
            change.note(bead, f"Step {number}.")
    shown = repo.bd("show", bead)
    assert "Step 170." in shown and "Step 199." in shown and "Step 169." not in shown
    assert f"Earlier notes: 170 more; `bd show {bead} --long` has all" in shown
    assert "Step 0." in repo.bd("show", bead, "--long")
    assert len(repo.show(bead)["note_entries"]) == 200


def test_a_blocked_teammate_is_heard_behind_any_number_of_lesser_messages(repo):
    bead = repo.create("Job")
    repo.bd("agent", "register", "--name", "reader", "--role", "review", "--actor", "reader")
    ctx = repo.context("sender")
    teamwork.send(ctx, "reader", bead, "BLOCKED", "No schema", "Which?")
    for number in range(120):
        teamwork.send(ctx, "reader", bead, "INFO", f"News {number}", "Some")
    said = repo.bd("ready", "--actor", "reader")
    assert f"sender is blocked on {bead}: No schema" in said and "You have 120 more messages" in said


def test_git_is_asked_no_more_often_for_many_absent_blockers_than_for_one(repo, monkeypatch):
    for gate in ("typecheck", "lint", "test"):
        repo.bd("gates", "set", gate, "none")
    repo.commit()
    worktree, calls, counts = repo.worktree("tree"), [], []
    start = subprocess.Popen.__init__
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: calls.append(a) or start(*a, **k))
    for number in range(4):
        blocker = worktree.create(f"Part {number}")
        worktree.bd("start", blocker)
        worktree.write(f"part{number}.py", f"part = {number}\n")
        worktree.bd("close", blocker)
        worktree.commit()
        repo.create(f"Use {number}", "--deps", blocker)
        calls.clear()
        assert repo.bd("ready").count("is not in this checkout") == number + 1
        counts.append(len(calls))
    assert 0 < counts[-1] <= counts[0]
