"""`bd run` with scripted agents, through a remote on disk: `python -m benchmarks.swarm`.

It exits with 1 unless each bead was worked on once, on a base that had its blockers, and every commit of main is green.
The verdict rests on git and on a diary that the agents keep, and not on the tracker.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from bd import Tracker
from benchmarks.claiming import MOST_BLOCKERS, Graph, Job, git, positive, sealed_environment, violations

# A part lists the parts that it needs, which its bead's description names.
AGENT = """clock() { "$PYTHON" -S -c 'import time; print(time.time())'; }
began=$(clock)
needs=$(sed -n 's/^ *Needs: *//p')
for part in $needs; do test -e "parts/$part.sh" || exit 1; done
sleep "$WORK"
echo "needs='$needs'" > "parts/$BEADS_BEAD.sh"
echo "$BEADS_BEAD $BEADS_ACTOR $began $(clock)" >> "$DIARY"
"""
GATE = """sleep "${GATE_SECONDS:-0}"
for file in parts/*.sh; do
  . "./$file"
  for part in $needs; do test -e "parts/$part.sh" || { echo "$file lacks $part"; exit 1; }; done
done
"""
CONFIG = "issue-prefix: job\ngates:\n  typecheck: none\n  lint: none\n  test: sh -e gate.sh\n"


class Scene(NamedTuple):
    """`work` and `gate` are the seconds for which an agent and the gate sleep."""

    beads: int
    clones: int
    jobs: int
    work: float
    gate: float
    most_blockers: int


SCENES = {
    "graph": Scene(beads=200, clones=3, jobs=2, work=0, gate=0, most_blockers=MOST_BLOCKERS),
    "busy": Scene(beads=48, clones=1, jobs=8, work=20, gate=1, most_blockers=0),
    "alone": Scene(beads=20, clones=1, jobs=1, work=0, gate=0, most_blockers=0),
}


def prepare(root: Path, env: dict[str, str], scene: Scene, seed: int) -> tuple[Graph, list[Path]]:
    chance, ids = random.Random(seed), [f"job-{number}" for number in range(scene.beads)]
    graph = {bead: chance.sample(ids[:n], min(n, chance.randint(0, scene.most_blockers))) for n, bead in enumerate(ids)}
    (root / "agent.sh").write_text(AGENT)
    git(root, env, "init", "--bare", "remote.git")
    git(root, env, "clone", "remote.git", "origin")
    (origin := root / "origin").joinpath("parts").mkdir()
    with Tracker.init(origin, prefix="job", env=env) as tracker:
        for name, text in (("gate.sh", GATE), ("parts/base.sh", "needs=\n"), (".beads/config.yaml", CONFIG)):
            (origin / name).write_text(text)
        git(origin, env, "add", "-A")
        git(origin, env, "commit", "-m", "Start")
        git(origin, env, "push", "origin", "main")
        for bead, needs in graph.items():
            tracker.create(f"Add {bead}", id=bead, description=f"Needs: {' '.join(needs)}", deps=needs)
        tracker.sync()
    clones = [root / f"clone{number}" for number in range(scene.clones)]
    for clone in clones:
        git(root, env, "clone", (root / "remote.git").as_uri(), clone.name)
    return graph, clones


def drain(root: Path, env: dict[str, str], clones: list[Path], jobs: int, timeout: float) -> tuple[float, int]:
    """Returns the seconds that the runs took, and the most memory that any had, in bytes."""
    command = [sys.executable, "-m", "bd", "run", "--json", f"--jobs={jobs}", f"--command=sh {root / 'agent.sh'}"]
    began, most, runs = time.monotonic(), 0, []
    try:
        for clone in clones:
            with open(f"{clone}.json", "w") as report, open(f"{clone}.log", "w") as log:
                runs.append(psutil.Popen(command, cwd=clone, env=env, stdout=report, stderr=log))
        while (live := [run for run in runs if run.poll() is None]) and time.monotonic() < began + timeout:
            with contextlib.suppress(psutil.Error):
                most = max(most, *(run.memory_info().rss for run in live))
            time.sleep(0.1)
        return time.monotonic() - began, most
    finally:
        for run in runs:
            with contextlib.suppress(psutil.Error):
                run.terminate()
            run.wait()


def faults_of_main(root: Path, env: dict[str, str], graph: Graph) -> list[str]:
    git(root, env, "clone", "remote.git", "judge")
    judge, found = root / "judge", []
    landed = git(judge, env, "log", "--format=%(trailers:key=Bead,valueonly)").split()
    found += [f"{bead} landed {landed.count(bead)} times" for bead in graph if landed.count(bead) != 1]
    for commit in git(judge, env, "rev-list", "HEAD").split():
        git(judge, env, "checkout", "--quiet", commit)
        if subprocess.run(["sh", "-e", "gate.sh"], cwd=judge, env=env, capture_output=True).returncode:
            found.append(f"main is red at {commit[:10]}")
    return found


def play(root: Path, scene: Scene, seed: int, timeout: float) -> dict[str, Any]:
    env = sealed_environment(root)
    graph, clones = prepare(root, env, scene, seed)
    (diary := root / "diary").touch()
    told = {"PYTHON": sys.executable, "WORK": str(scene.work), "GATE_SECONDS": str(scene.gate), "DIARY": str(diary)}
    before = os.times()
    seconds, memory = drain(root, env | told, clones, scene.jobs, timeout)
    processor = sum(os.times()[2:4]) - sum(before[2:4])  # of the children
    pages = map(str.split, diary.read_text().splitlines())
    jobs = [Job(bead, agent, float(began), float(ended)) for bead, agent, began, ended in pages]
    reports = [json.loads(Path(f"{clone}.json").read_text() or "{}") for clone in clones]
    problems = violations(graph, jobs) + faults_of_main(root, env, graph)
    for clone, report in zip(clones, reports, strict=True):
        if not report.get("ok"):
            problems.append(f"the run in {clone.name} failed: {Path(f'{clone}.log').read_text()[-1500:]}")
    working = sum(job.ended - job.began for job in jobs)
    slots = scene.clones * scene.jobs
    figures = {
        "seconds": round(seconds, 1),
        "landed_by_clone": [len(report.get("landed", ())) for report in reports],
        "agents_busy_percent": round(100 * working / (slots * seconds), 1) if scene.work else None,
        # With one job nothing overlaps, so all the time that is not the agent's is bd's.
        "own_seconds_a_bead": round((seconds - working) / scene.beads, 2) if slots == 1 else None,
        "cpu_seconds_a_bead": round(processor / scene.beads, 2),
        "runner_megabytes": round(memory / 1e6),
    }
    return scene._asdict() | {name: value for name, value in figures.items() if value} | {"problems": problems}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=SCENES, help="play one scene")
    for name in ("beads", "clones", "jobs"):
        parser.add_argument(f"--{name}", type=positive)
    parser.add_argument("--seed", type=int, default=1, help="chooses the graph")
    parser.add_argument("--timeout", type=float, default=3600, help="seconds after which a scene fails")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    sizes = {name: size for name in ("beads", "clones", "jobs") if (size := getattr(options, name))}
    results = {}
    for name in [options.only] if options.only else SCENES:
        with tempfile.TemporaryDirectory(prefix="bd-swarm-", ignore_cleanup_errors=True) as folder:
            results[name] = play(Path(folder).resolve(), SCENES[name]._replace(**sizes), options.seed, options.timeout)
        if not options.json:
            rows = (
                f"  {key.replace('_', ' '):22}{'none' if value == [] else value}"
                for key, value in results[name].items()
            )
            print(name, *rows, sep="\n", flush=True)
    if options.json:
        print(json.dumps(results, indent=2))
    return 1 if any(result["problems"] for result in results.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
