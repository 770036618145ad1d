"""bd beside the upstream programs, on single commands and on an agent's whole cycle."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import generate, peers
from benchmarks.speed.tables import marked, table
from benchmarks.speed.timing import Job, medians, run

LEAD = 5
# No daemon, and nothing sent anywhere.
QUIET = {
    "BEADS_NO_DAEMON": "1",
    "BEADS_AUTO_START_DAEMON": "false",
    "DOLT_DISABLE_EVENT_FLUSH": "1",
    "RUST_LOG": "error",
}


class Program(NamedTuple):
    name: str
    init: str
    load: str
    most_beads: int = 10_000


BD = Program("bd", "init --prefix b", "ready")
PROGRAMS = {
    "beads_0_49": Program(
        "beads 0.49",
        "init -q --prefix b --skip-hooks --skip-merge-driver",
        "import -i .beads/issues.jsonl",
        most_beads=1000,  # it does not import 10,000 in five minutes
    ),
    "beads_1_0": Program(
        "beads 1.0",
        "init -q --prefix b --skip-hooks --skip-agents --non-interactive",
        "import .beads/issues.jsonl",
        most_beads=1000,  # nor does this one, in eight
    ),
    "br": Program("br", "init --prefix b", "sync --import-only"),
}


def cycle_steps(program: str, bead_id: str) -> list[list[str]]:
    """What an agent runs for one bead, in words that every beads program knows."""
    return [
        [program, "ready", "--limit", "10", "--json"],
        [program, "update", bead_id, "--claim"],
        [program, "show", bead_id, "--json"],
        *([program, "update", bead_id, "--notes", f"Progress {step}"] for step in range(3)),
        [program, "close", bead_id, "--reason", "Done"],
    ]


def load(program: Program, path: str, folder: Path, size: int) -> dict[str, Job]:
    """Each cycle takes another of the beads that were ready at the start, and that nothing depends on."""
    run(peers.new_repository(folder), "git", "config", "beads.role", "maintainer")
    subprocess.run([path, *program.init.split()], cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    samples = list(generate.samples(size))
    peers.write_snapshot(folder / ".beads/issues.jsonl", samples)
    run(folder, path, *program.load.split())
    linked = {sample.edge[0] for sample in samples if sample.edge}
    ready = json.loads(run(folder, path, "ready", "--limit", "100", "--json"))
    first, *others = (bead["id"] for bead in ready if bead["id"] not in linked)
    commands: dict[str, Callable[[int], list[str]]] = {
        "ready -n 10 --json": lambda _: [path, "ready", "--limit", "10", "--json"],
        "show --json": lambda _: [path, "show", first, "--json"],
        "create": lambda n: [path, "create", f"New bead {n}"],
        "update --notes": lambda n: [path, "update", first, "--notes", f"Progress {n}"],
        "cycle": lambda n: ["sh", "-ec", "\n".join(map(shlex.join, cycle_steps(path, others[n])))],
    }
    return {name: Job(folder, command) for name, command in commands.items()}


def compare(root: Path, bd: str, paths: dict[str, str], size: int, rounds: int) -> None:
    """`paths` has some keys of PROGRAMS. No gates are configured, since the others have none."""
    os.environ.update(QUIET)
    programs = {BD: bd} | {PROGRAMS[key]: os.path.abspath(path) for key, path in paths.items()}
    jobs = {("python", ""): Job(root, lambda _: [sys.executable, "-c", "pass"])}
    for number, (program, path) in enumerate(programs.items()):
        work = load(program, path, root / f"upstream{number}", min(size, program.most_beads))
        jobs |= {(program.name, name): job for name, job in work.items()}
    seconds = {key: cost.seconds for key, cost in medians(jobs, rounds).items()}
    rows = []
    for program in programs:
        times = [f"{seconds[program.name, name] / seconds['python', '']:.1f}" for name in work]
        lead = seconds[program.name, "cycle"] / seconds["bd", "cycle"]
        verdict = "" if program is BD else marked(f"{lead:.1f}", is_met=lead >= LEAD)
        rows.append([program.name, f"{min(size, program.most_beads):,}", *times, verdict])
    header = ["Program", "Beads", *(f"`{name}`" for name in work), f"Cycle ÷ bd's (target {LEAD})"]
    table("Beside upstream, as multiples of `python -c pass`", header, rows)
