"""A swarm of agent processes drains a graph of dependent beads through one git remote on disk.

    python benchmarks/claiming.py [--agents 16] [--clones 4] [--beads 200] [--work 0] [--seed 1] [--json]

It exits with 1 unless each bead was worked on exactly once and after its blockers, and every clone ends up agreeing.
The verdict rests on diaries that the agents keep outside the tracker, and pushes are counted from git's own trace.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from bd import Tracker
from bd.errors import SyncFailed
from bd.model.arguments import Draft

BRANCH = "beads-log"
MOST_BLOCKERS = 3
IDLE_PAUSE = 0.3

Graph = Mapping[str, list[str]]


class Job(NamedTuple):
    """One agent's work on one bead, by the machine's monotonic clock, which all its processes share."""

    bead: str
    agent: str
    began: float
    ended: float


def violations(graph: Graph, jobs: Iterable[Job]) -> list[str]:
    jobs = list(jobs)
    times = Counter(job.bead for job in jobs)
    found = [f"{bead} was done {times[bead]} times" for bead in graph if times[bead] != 1]
    ended = {job.bead: job.ended for job in jobs}
    for job in jobs:
        early = [blocker for blocker in graph[job.bead] if ended.get(blocker, float("inf")) > job.began]
        found += [f"{job.agent} began {job.bead} before {blocker} was done" for blocker in early]
    return found


def disagreements(graph: Graph, jobs: Iterable[Job], clones: list[Path], env: dict[str, str]) -> list[str]:
    """Every clone must show each bead closed, by the agent that did it and with that agent's note alone."""
    expected = {job.bead: ("closed", job.agent, f"done by {job.agent}") for job in jobs}
    found = []
    for clone in clones:
        with Tracker.open(clone, env=env) as tracker:
            tracker.sync()
            shown = {bead.id: (bead.status, bead.assignee, bead.notes) for bead in map(tracker.get, graph)}
        found += [f"{clone.name} shows {bead} as {seen}" for bead, seen in shown.items() if seen != expected.get(bead)]
    return found


def git(folder: Path, env: dict[str, str], *args: str) -> str:
    return subprocess.run(["git", *args], cwd=folder, env=env, check=True, capture_output=True, text=True).stdout


def sealed_environment(home: Path) -> dict[str, str]:
    (home / ".gitconfig").write_text("[user]\nname = swarm\nemail = swarm@example.com\n[init]\ndefaultBranch = main\n")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "BD_", "BEADS_", "XDG_"))}
    return kept | {"HOME": str(home), "USERPROFILE": str(home), "GIT_CONFIG_NOSYSTEM": "1"}


def prepare(root: Path, env: dict[str, str], options: argparse.Namespace) -> tuple[Graph, list[Path]]:
    """Each bead waits for up to three earlier ones, chosen at random."""
    chance = random.Random(options.seed)
    blockers = [chance.sample(range(n), min(n, chance.randint(0, MOST_BLOCKERS))) for n in range(options.beads)]
    drafts: list[Draft] = [
        {"title": f"Job {n}", "key": f"job{n}", "deps": [f"job{other}" for other in others]}
        for n, others in enumerate(blockers)
    ]
    git(root, env, "init", "--bare", "remote.git")
    git(root, env, "clone", "remote.git", "origin")
    with Tracker.init(root / "origin", prefix="job", env=env) as tracker:
        git(root / "origin", env, "add", "-A")
        git(root / "origin", env, "commit", "-m", "Start")
        git(root / "origin", env, "push", "origin", "main")
        ids = [bead.id for bead in tracker.create_many(drafts)]
        tracker.sync()
    clones = [root / f"clone{n}" for n in range(options.clones)]
    for clone in clones:
        git(root, env, "clone", (root / "remote.git").as_uri(), clone.name)
    return {ids[n]: [ids[other] for other in others] for n, others in enumerate(blockers)}, clones


def keep_syncing(tracker: Tracker) -> None:
    """Until it works: a close that stayed in its clone would keep the other clones waiting for ever."""
    while True:
        try:
            tracker.sync()
            return
        except SyncFailed as error:
            print(f"{tracker.actor}: {error}", file=sys.stderr)


def be_agent(name: str, diary: Path, seconds: float) -> None:
    """The loop that any agent runs: claim, work, note, close, sync."""
    with Tracker.open(actor=name) as tracker, diary.open("a", buffering=1) as pages:
        print("ready", flush=True)
        sys.stdin.readline()
        while tracker.count(status="open"):
            if (bead := tracker.claim_next()) is None:
                time.sleep(random.uniform(0, 2 * IDLE_PAUSE))
                continue
            while (claim := bead.claim) and claim.holder.name == name and not claim.confirmed:
                keep_syncing(tracker)  # only a confirmed claim is exclusive
                bead = tracker.get(bead.id)
            if not (claim and claim.holder.name == name):
                continue
            began = time.monotonic()
            time.sleep(seconds)
            pages.write(json.dumps(Job(bead.id, name, began, time.monotonic())) + "\n")
            tracker.note(bead.id, f"done by {name}")
            tracker.close(bead.id)
            keep_syncing(tracker)


def drain(root: Path, env: dict[str, str], clones: list[Path], options: argparse.Namespace) -> tuple[float, list[str]]:
    """Start the agents together, and return the seconds that they took and what went wrong with them."""
    agents = {}
    try:
        for n in range(options.agents):
            name = f"agent-{n}"
            agents[name] = subprocess.Popen(
                [sys.executable, os.path.abspath(__file__), "--be", name, "--work", str(options.work)],
                cwd=clones[n % len(clones)],
                env=env | {"GIT_TRACE": str(root / f"{name}.trace")},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        for process in agents.values():
            assert process.stdout
            process.stdout.readline()
        start = time.monotonic()
        for process in agents.values():
            assert process.stdin
            process.stdin.close()
        while None in (codes := [process.poll() for process in agents.values()]) and not any(codes):
            if time.monotonic() > start + options.timeout:
                return options.timeout, [f"the swarm had not finished after {options.timeout:g} s"]
            time.sleep(0.02)
        failed = [f"{name} exited with {code}" for name, code in zip(agents, codes, strict=True) if code]
        return time.monotonic() - start, failed
    finally:
        for process in agents.values():
            with process:
                process.kill()


def run(root: Path, options: argparse.Namespace) -> dict[str, Any]:
    env = sealed_environment(root)
    graph, clones = prepare(root, env, options)

    def commits() -> int:
        return int(git(root / "remote.git", env, "rev-list", "--count", BRANCH))

    before = commits()
    seconds, problems = drain(root, env, clones, options)
    landed = commits() - before
    trace = "".join(path.read_text(errors="replace") for path in root.glob("*.trace"))
    pushes, fetches = (trace.count(f"built-in: git {verb} ") for verb in ("push", "fetch"))
    jobs = [Job(*json.loads(line)) for diary in root.glob("*.diary") for line in diary.read_text().splitlines()]
    problems += violations(graph, jobs) + disagreements(graph, jobs, clones, env)
    return {
        "agents": options.agents,
        "clones": options.clones,
        "beads": options.beads,
        "edges": sum(map(len, graph.values())),
        "agents_that_worked": len({job.agent for job in jobs}),
        "seconds": round(seconds, 2),
        "beads_per_second": round(len(jobs) / seconds, 2),
        "pushes_landed": landed,
        "push_retries": pushes - landed,
        "fetches": fetches,
        "problems": problems,
    }


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=positive, default=16)
    parser.add_argument("--clones", type=positive, default=4)
    parser.add_argument("--beads", type=positive, default=200)
    parser.add_argument("--work", type=float, default=0, help="seconds that each bead takes")
    parser.add_argument("--seed", type=int, default=1, help="chooses the graph")
    parser.add_argument("--timeout", type=float, default=3600, help="seconds after which the run fails")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--be", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.be:
        be_agent(options.be, Path.cwd().parent / f"{options.be}.diary", options.work)
        return 0
    with tempfile.TemporaryDirectory(prefix="bd-swarm-", ignore_cleanup_errors=True) as folder:
        result = run(Path(folder).resolve(), options)
    if options.json:
        print(json.dumps(result, indent=2))
    else:
        for name, value in result.items():
            print(f"{name.replace('_', ' '):20}{'; '.join(value) or 'none' if name == 'problems' else value}")
    return 1 if result["problems"] else 0


if __name__ == "__main__":
    sys.exit(main())
