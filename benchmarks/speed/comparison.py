"""Times the working tree against another revision, through the command line of each."""

import compileall
import math
import os
import random
import shutil
import statistics
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.speed import revision
from benchmarks.speed.tables import at_most, table
from benchmarks.speed.timing import Job
from benchmarks.speed.work import everyday_jobs, loop_jobs, new_tracker

LIMIT = 1.05
# Work that is too near the limit to call gets up to this many times the rounds.
PATIENCE = 6
WARM_UP = 2
FEWEST_ROUNDS = 9  # a handful of pairs gives no 95% interval


@dataclass
class Pair:
    """One piece of work in both revisions. Its two runs follow each other, so that a drift in speed cancels out."""

    old: Job
    new: Job
    old_seconds: list[float] = field(default_factory=list)
    ratios: list[float] = field(default_factory=list)

    def run(self, number: int) -> None:
        first, second = (self.old, self.new) if number % 2 else (self.new, self.old)
        first.prepare(number)
        second.prepare(number)
        seconds = first.measure(number).seconds, second.measure(number).seconds
        old, new = seconds if first is self.old else reversed(seconds)
        if number >= WARM_UP:
            self.old_seconds.append(old)
            self.ratios.append(new / old)

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the true median 95 times in 100, by the sign test, which assumes nothing about the noise's shape."""
        ordered, count = sorted(self.ratios), len(self.ratios)
        outside = max(math.floor((count - 1.96 * math.sqrt(count) - 1) / 2), 0)
        return ordered[outside], ordered[-1 - outside]

    @property
    def is_unsure(self) -> bool:
        low, high = self.interval
        return low <= LIMIT < high


def compare(root: Path, against: str, size: int, rounds: int, chosen: list[str]) -> list[str]:
    """Print the table, and return the work that is slower than the limit allows."""
    pairs = _set_up(root, against, size)
    if not chosen:
        _first_reads(root, size)
    if unknown := set(chosen) - pairs.keys():
        sys.exit(f"There is no work called {min(unknown)!r}. Choose from: {', '.join(pairs)}.")
    pairs = {name: pairs[name] for name in chosen or pairs}
    rounds = max(rounds, FEWEST_ROUNDS)
    for number in range(WARM_UP + rounds * PATIENCE):
        due = [pair for pair in pairs.values() if len(pair.ratios) < rounds or pair.is_unsure]
        for pair in random.Random(number).sample(due, len(due)):
            pair.run(number)
    header = ["Work", "ms there", "Time here ÷ there", "95% interval", "Pairs", f"At most {LIMIT}"]
    table(f"Against {against[:12]}, at {size:,} beads", header, [_row(name, pair) for name, pair in pairs.items()])
    return [name for name, pair in pairs.items() if pair.ratio > LIMIT]


def _first_reads(root: Path, size: int) -> None:
    seconds: dict[str, list[float]] = {"old": [], "new": []}
    megabytes = {}
    for side in ("old", "new") * 3:
        folder = root / "first-read"
        shutil.copytree(root / "original", folder, ignore=shutil.ignore_patterns("beads"))
        os.sync()
        seconds[side].append(
            Job(folder, lambda _, side=side: [str(root / side / "code/launch"), "ready"]).run(0).seconds
        )
        megabytes[side] = sum(path.stat().st_size for path in folder.glob(".git/beads/index*")) / 1e6
        shutil.rmtree(folder)
    old, new = (statistics.median(seconds[side]) for side in ("old", "new"))
    rows = [
        ["First read", f"{old:.1f} s", f"{new:.1f} s", "0.40", at_most(new / old, 0.4)],
        [
            "Index",
            *(f"{megabytes[side]:.0f} MB" for side in ("old", "new")),
            "0.50",
            at_most(megabytes["new"] / megabytes["old"], 0.5),
        ],
    ]
    table(f"A new clone of {size:,} beads", ["", "There", "Here", "Target", "Here ÷ there"], rows)


def _row(name: str, pair: Pair) -> list[str]:
    verdict = "**missed**" if pair.ratio > LIMIT else "met"
    if pair.is_unsure:
        verdict += ", within the noise"
    low, high = pair.interval
    milliseconds = statistics.median(pair.old_seconds) * 1000
    return [name, f"{milliseconds:.0f}", f"{pair.ratio:.3f}", f"{low:.3f}–{high:.3f}", str(len(pair.ratios)), verdict]


def _set_up(root: Path, against: str, size: int) -> dict[str, Pair]:
    revision.unpack(against, root / "old/code")
    _copy_working_tree(root / "new/code")
    programs = {side: _install(root / side / "code") for side in ("old", "new")}
    new_tracker(programs["old"], root / "original", size)
    jobs = {}
    for side, program in programs.items():
        folder = root / side / "tracker"
        # Without `.git/beads`, so that each revision builds its own journal and index.
        shutil.copytree(root / "original", folder, ignore=shutil.ignore_patterns("beads"))
        jobs[side] = everyday_jobs(program, folder) | loop_jobs(program, folder)
    os.sync()
    return {name: Pair(job, jobs["new"][name]) for name, job in jobs["old"].items()}


def _copy_working_tree(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name in revision.SHIPPED:
        source = revision.PROJECT / name
        if source.is_dir():
            shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(source, folder)


def _install(folder: Path) -> str:
    """Compile the code and write its script, as an installer does. Python looks first in a script's own folder."""
    compileall.compile_dir(folder / "bd", quiet=1)
    entry_point = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["scripts"]["bd"]
    module, _, function = entry_point.partition(":")
    script = folder / "launch"
    script.write_text(
        f"#!{sys.executable}\n"
        "import sys\n"
        f"from {module} import {function}\n"
        f"assert sys.modules['bd'].__file__.startswith({str(folder.resolve())!r}), 'another bd was imported'\n"
        f"sys.exit({function}())\n"
    )
    script.chmod(0o755)
    return str(script)
