"""What must not get slower as a project grows or ages. Each row is a ratio to the same work when it is new or small."""

import json
import os
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from bd import Tracker
from bd.api import teamwork
from bd.tracker.transaction import transaction
from benchmarks import landing
from benchmarks.speed import generate, peers
from benchmarks.speed.tables import at_most, table
from benchmarks.speed.timing import Job, medians, run
from benchmarks.speed.work import new_tracker

ROUNDS = 9
Row = list[str]


def ratio(work: Job, yardstick: Job, rounds: int = ROUNDS) -> float:
    cost = medians({"work": work, "yardstick": yardstick}, rounds)
    return cost["work"].seconds / cost["yardstick"].seconds


def new_worktree(bd: str, tracker: Path) -> Row:
    ratios = []
    for number in range(5):
        run(tracker, "git", "worktree", "add", "-q", "--detach", tree := tracker.with_name(f"tree{number}"))
        time.sleep(0.1)  # what changed within a tick of the clock is read again
        first, *warm = (Job(tree, lambda _: [bd, "ready"]).run(0).seconds for _ in range(4))
        ratios.append(first / statistics.median(warm))
        run(tracker, "git", "worktree", "remove", "--force", tree)
    files = sum(1 for _ in tracker.glob(".beads/log/*/*/*.jsonl"))
    return [
        f"A new worktree's first `ready`, with {files:,} log files",
        "a warm one",
        "2",
        at_most(statistics.median(ratios), 2),
    ]


def packed_log(bd: str, root: Path) -> Row:
    """Some 60 files a day for a year, as a busy team commits them."""
    new_tracker(bd, loose := root / "loose", 0)
    generate.write_log(loose / ".beads", 10_000, files=22_200)
    run(loose, "git", "add", "-A")
    run(loose, "git", "commit", "-qm", "A year")
    files, seconds = [], []
    for _ in ("loose", "packed"):
        shutil.rmtree(loose / ".git/beads")
        os.sync()
        seconds.append(landing.timed(loose, bd, "ready")[0])
        files.append(sum(1 for _ in loose.glob(".beads/log/*/*/*.jsonl")))
        run(loose, bd, "doctor", "--pack")
    shutil.rmtree(loose)
    work = f"A clone's first read after `doctor --pack`, with {files[1]:,} log files"
    return [work, f"before, with {files[0]:,}", "", f"{seconds[1] / seconds[0]:.2f}"]


def _young_and_old(bd: str, root: Path, name: str, age: Callable[[Path], None]) -> tuple[Path, Path]:
    for folder in (young := root / f"{name}-young", old := root / f"{name}-old"):
        new_tracker(bd, folder, 100)
        run(folder, bd, "create", "Job", "--id", "b-job")
    age(old)
    return young, old


def unread_messages(bd: str, root: Path) -> Row:
    def age(folder: Path) -> None:
        run(folder, bd, "agent", "register", "--name", "reader", "--role", "review", "--actor", "reader")
        with Tracker.open(folder, actor="sender") as tracker:
            for number in range(2400):
                teamwork.send(tracker.context, "reader", "b-job", "INFO", f"News {number}", "It went well. " * 10)

    young, old = (Job(at, lambda _: [bd, "ready", "--actor", "reader"]) for at in _young_and_old(bd, root, "mail", age))
    return ["`ready` with 2,400 unread messages", "none", "", f"{ratio(old, young):.2f}"]


def absent_code(bd: str, root: Path) -> Row:
    """Git's index is touched before each run, so that no answer is cached."""
    jobs = []
    for count in (20, 1):
        new_tracker(bd, folder := root / f"absent{count}", 10)
        run(folder, "git", "worktree", "add", "-q", tree := root / f"elsewhere{count}")
        with Tracker.open(tree) as tracker:
            for number in range(count):
                tracker.start(blocker := tracker.create(f"Part {number}").id)
                (tree / f"part{number}.txt").write_text("Done\n")
                tracker.close(blocker, "Done")
                run(tree, "git", "add", "-A")
                run(tree, "git", "commit", "-qm", f"Add part {number}")
                tracker.create(f"Use part {number}", priority=0, deps=[blocker])
        jobs.append(Job(folder, lambda _: [bd, "ready"], prepare=lambda _, at=folder: (at / ".git/index").touch()))
    return ["`ready` with 20 blockers whose code is absent", "one", "", f"{ratio(*jobs):.2f}"]


def many_notes(bd: str, root: Path) -> Row:
    def age(folder: Path) -> None:
        with Tracker.open(folder) as tracker, transaction(tracker.context) as tx:
            for number in range(5000):
                tx.change.note("b-job", f"Step {number}: " + "it went well. " * 12)

    young, old = _young_and_old(bd, root, "notes", age)
    printed = len(run(old, bd, "show", "b-job")) / 1000
    slower = ratio(Job(old, lambda _: [bd, "show", "b-job"]), Job(young, lambda _: [bd, "show", "b-job"]))
    return [f"`show` with 5,000 notes, which prints {printed:.0f} kB", "none", "", f"{slower:.2f}"]


def large_tree(bd: str, root: Path, files: int) -> list[Row]:
    """The gates only echo, and scratch runs are off, so that all the time is bd's own."""
    (root / "large").mkdir()
    project = landing.make_project(root / "large", files, lines=1)
    run(project, "git", "remote", "remove", "origin")
    time.sleep(2)  # a newer file's digest is not remembered
    seconds: dict[str, list[float]] = {"status": [], "start": [], "close": []}
    for number in range(4):
        bead = run(project, bd, "q", f"Add part {number}").strip()
        seconds["start"].append(landing.timed(project, bd, "start", bead)[0])
        (project / f"src/part{number}.py").write_text(f"part = {number}\n")
        seconds["close"].append(landing.timed(project, bd, "close", bead)[0])
        seconds["status"].append(landing.timed(project, "git", "status")[0])
        run(project, "git", "add", "-A")
        run(project, "git", "commit", "-qm", f"Add part {number}")
    usual = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    shutil.rmtree(root / "large")
    return [
        [
            f"`{name}` in a tree of {files:,} files",
            "`git status`",
            "3",
            at_most(usual[name] / usual["status"], 3, ".0f"),
        ]
        for name in ("start", "close")
    ]


def plan_seconds(bd: str, folder: Path, tasks: int) -> float:
    run(peers.new_repository(folder), bd, "init", "--prefix", "b")
    lines = ["# Plan"]
    for number in range(tasks):
        if number % 10 == 0:
            lines += ["", f"## Phase {number // 10 + 1}", ""]
        lines.append(f"- [ ] Build part {number}")
    (folder / "tasks.md").write_text("\n".join(lines) + "\n")
    return landing.timed(folder, bd, "plan", "tasks.md")[0]


def diff_seconds(bd: str, folder: Path, files: int) -> float:
    folder.mkdir()
    project = landing.make_project(folder, 1000)
    run(project, bd, "start", bead := run(project, bd, "q", "Rework").strip())
    for path in sorted(project.glob("src/*/*.py"))[:files]:
        path.write_text(path.read_text().replace("value", "amount"))
    return landing.timed(project, bd, "close", bead)[0]


def landing_seconds(bd: str, folder: Path, beads: int) -> float:
    folder.mkdir()
    project = landing.make_project(folder, 50)
    for number in range(beads):
        landing.close_one(project, number)
    seconds, output = landing.timed(project, bd, "land", "--json")
    assert sum(bead["status"] == "landed" for bead in json.loads(output)["beads"]) == beads
    return seconds


def tenfold(bd: str, root: Path) -> None:
    work = {
        "`plan`, by tasks": (plan_seconds, 50),
        "`close`, by changed files of 40 lines": (diff_seconds, 20),
        "`land`, by beads": (landing_seconds, 5),
    }
    rows = []
    for name, (measure, usual) in work.items():
        small, large = (measure(bd, root / f"{measure.__name__}{size}", size) for size in (usual, usual * 10))
        rows.append([name, f"{usual}: {small:.1f} s", f"{usual * 10}: {large:.1f} s", f"{large / small:.1f}"])
    table("Ten times the usual size", ["Work", "Usual", "Ten times", "Ratio"], rows)


def measure(bd: str, root: Path, files: int) -> None:
    new_tracker(bd, tracker := root / "aged", 10_000)
    run(tracker, bd, "ready")
    rows = [new_worktree(bd, tracker), unread_messages(bd, root), absent_code(bd, root), many_notes(bd, root)]
    rows += [packed_log(bd, root), *large_tree(bd, root, files)]
    table("Age and size", ["Work", "Divided by", "Target", "Ratio"], rows)
    tenfold(bd, root)
