"""Prints each figure as a ratio within this one run, in Markdown tables."""

import argparse
import compileall
import math
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import bd
from benchmarks.speed import comparison, generate, growth, peers, revision, upstream
from benchmarks.speed.tables import at_most, table
from benchmarks.speed.timing import Cost, Job, medians, run
from benchmarks.speed.work import REQUEST, everyday_jobs, new_tracker

BD = str(Path(sys.executable).with_name("bd"))
GIT_CONFIG = "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n[init]\ndefaultBranch = main\n"
PARTS = ("everyday", "upstream", "growth", "released")
MOST_MEGABYTES = 30
# For each piece of work, its target as a multiple of `python -c pass`.
TARGETS = {
    **dict.fromkeys(("ready", "ready -n 10 --json", "show", "show --json", "list", "query", "search", "prime"), 2.5),
    **dict.fromkeys(("create", "update", "claim"), 3),
    **dict.fromkeys(("ready --json", "route", "route --strict", "prompt hook"), None),
}
# What a command costs before a line of bd runs.
BASELINES = {"pass": "pass", "libraries": "import json, re, sqlite3, typing"}


def build(folder: Path, size: int) -> Cost:
    """Make a committed tracker, and return the cost of its first read."""
    new_tracker(BD, folder, size)
    os.sync()  # or bd's first flush would wait for all that the generator wrote
    return Job(folder, lambda _: [BD, "ready"]).run(0, weigh=True)


def import_cost(folder: Path, size: int) -> Cost:
    run(peers.new_repository(folder), BD, "init", "--prefix", "b")
    peers.write_snapshot(folder / "upstream.jsonl", list(generate.samples(size)))
    os.sync()
    cost = Job(folder, lambda _: [BD, "import", "upstream.jsonl"]).run(0, weigh=True)
    shutil.rmtree(folder)
    return cost


def everyday(folders: dict[int, Path], rounds: int, others: dict[str, dict[str, Job]], peer_size: int) -> None:
    jobs: dict[tuple[object, str], Job] = {
        ("python", name): Job(Path(), lambda _, code=code: [sys.executable, "-c", code])  # type: ignore[misc]
        for name, code in BASELINES.items()
    }
    for owner, work in ({size: everyday_jobs(BD, folder) for size, folder in folders.items()} | others).items():
        jobs |= {(owner, name): job for name, job in work.items()}
    cost = medians(jobs, rounds)
    floor = cost["python", "pass"].seconds
    print(
        "\nBaselines: "
        + ", ".join(f"`{code}` {cost['python', name].seconds * 1000:.0f} ms" for name, code in BASELINES.items())
    )
    small, large = min(folders), max(folders)
    rows = []
    for name, target in TARGETS.items():
        times = [at_most(cost[size, name].seconds / floor, target or math.inf, ".1f") for size in folders]
        slope = at_most(cost[large, name].seconds / cost[small, name].seconds, 1.2)
        rows.append(
            [f"`{name}`", str(target or ""), *times, slope, at_most(cost[large, name].megabytes, MOST_MEGABYTES, ".0f")]
        )
    table("Everyday commands", ["Work", "Target", *(f"{size:,}" for size in folders), "Largest ÷ smallest", "MB"], rows)
    names = ["ready", "show", "create", "update"]
    rows = [
        ["bd" if owner == peer_size else str(owner), *(f"{cost[owner, name].seconds / floor:.1f}" for name in names)]
        for owner in (peer_size, *others)
    ]
    table(f"Peers at {peer_size:,} beads, as multiples of `python -c pass`", ["Tracker", *names], rows)


def in_process(folder: Path) -> list[str]:
    from bd.routing.router import Router

    def per_second(count: int, action: object) -> float:
        assert callable(action)
        action(0)
        began = time.perf_counter()
        for number in range(count):
            action(number)
        return count / (time.perf_counter() - began)

    with bd.Tracker.open(folder) as tracker, open(folder / ".git/probe", "ab", buffering=0) as probe:
        ids = [bead.id for bead in tracker.list(limit=500)]
        shows = per_second(3000, lambda n: tracker.get(ids[n % len(ids)]))
        writes = per_second(500, lambda n: tracker.note(ids[n % len(ids)], f"Progress {n}"))
        syncs = per_second(500, lambda _: (probe.write(b"x" * 200), os.fsync(probe.fileno())))
        router = Router(tracker.context, os.environ)
        routes = per_second(100, lambda n: router.decide(f"{REQUEST} {n}"))
    return [f"{shows:,.0f}", f"{writes:,.0f}", f"{syncs:,.0f}", f"{1000 / routes:.1f}"]


def sync_costs(folders: dict[int, Path], rounds: int) -> None:
    jobs = {}
    for size, folder in folders.items():
        remote = folder.with_suffix(".git")
        run(folder, "git", "init", "-q", "--bare", remote)
        run(folder, "git", "remote", "add", "origin", remote)
        Job(folder, lambda _: [BD, "sync"], env={"BD_SYNC_TIMEOUT": "600"}).run(0)
        jobs[size] = Job(
            folder, lambda _: [BD, "sync"], prepare=lambda n, at=folder: run(at, BD, "create", f"Synced {n}")
        )  # type: ignore[misc]
    cost = medians(jobs, rounds)
    rows = []
    for size, folder in folders.items():
        pushed = run(
            folder.with_suffix(".git"), "git", "rev-list", "--objects", "--disk-usage", "beads-log~..beads-log"
        )
        rows.append(
            [f"{size:,}", f"{cost[size].seconds / cost[min(folders)].seconds:.2f}", f"{int(pushed) / 1000:.1f}"]
        )
    table("`bd sync` of one change", ["Beads", "Time ÷ smallest", "kB pushed"], rows)


def load_peers(root: Path, size: int, options: argparse.Namespace) -> dict[str, dict[str, Job]]:
    beads = list(generate.samples(size))
    programs = [
        ("microbeads", options.microbeads, peers.microbeads),
        ("Taskwarrior", options.taskwarrior, peers.taskwarrior),
    ]
    programs += [(path, os.path.abspath(path), peers.compatible) for path in options.peer]
    loaded = {}
    for number, (name, program, load) in enumerate(programs):
        if found := shutil.which(program):
            loaded[name] = load(os.path.abspath(found), root / f"peer{number}", beads)
        else:
            print(f"{name} is left out: {program} was not found.")
    return loaded


def against_targets(root: Path, options: argparse.Namespace) -> None:
    folders = {size: root / f"beads-{size}" for size in sorted(options.sizes)}
    rows = []
    for size, folder in folders.items():
        first_search = Job(folder, lambda _: [BD, "search", "anything"])
        costs = build(folder, size), first_search.run(0, weigh=True), import_cost(root / "import", size)
        rows.append([f"{size:,}", *(f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs)])
    table("First read and import", ["Beads", "First read", "First search", "Import"], rows)
    peer_size = min(folders, key=lambda size: abs(size - 10_000))
    everyday(folders, options.rounds, load_peers(root, peer_size, options), peer_size)
    header = ["Beads", "Shows a second", "Durable writes a second", "Bare fsyncs a second", "ms a route"]
    table("In one process", header, [[f"{size:,}", *in_process(folder)] for size, folder in folders.items()])
    sync_costs(folders, options.rounds)


def against_revision(root: Path, options: argparse.Namespace) -> None:
    if not revision.is_here(options.against):
        sys.exit(f"There is no comparison with {options.against}: this clone does not have that commit.")
    if misses := comparison.compare(root, options.against, options.against_size, options.rounds, options.work):
        sys.exit(f"Slower than {options.against[:12]} by more than {comparison.LIMIT - 1:.0%}: {', '.join(misses)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--microbeads", default="mb", help="the path of microbeads' command")
    parser.add_argument("--taskwarrior", default="task", help="the path of Taskwarrior's command")
    parser.add_argument("--peer", action="append", default=[], help="the path of another bd-compatible program")
    for key, program in upstream.PROGRAMS.items():
        parser.add_argument(f"--{key.replace('_', '-')}", metavar="PATH", help=f"the path of {program.name}")
    parser.add_argument("--files", type=int, default=50_000, help="the number of files in the large tree")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument("--against", default=revision.RELEASED, help="that revision; by default the released commit")
    parser.add_argument("--against-size", type=int, default=10_000, help="the number of beads to compare at")
    parser.add_argument("--work", nargs="+", default=[], help="the rows of the comparison to run; by default all")
    options = parser.parse_args()
    compileall.compile_dir(Path(bd.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / ".gitconfig").write_text(GIT_CONFIG)
        os.environ["HOME"] = scratch
        if "everyday" in options.only:
            against_targets(root, options)
        paths = {key: path for key in upstream.PROGRAMS if (path := getattr(options, key))}
        if "upstream" in options.only and paths:
            upstream.compare(root, BD, paths, options.against_size, min(options.rounds, 5))
        if "growth" in options.only:
            growth.measure(BD, root, options.files)
        if "released" in options.only:
            against_revision(root, options)


if __name__ == "__main__":
    main()
