"""Runs whole processes in turn, so that a noisy machine slows all of them alike."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")

YARDSTICK = "import click, json, sqlite3"

# Linux counts the memory of the process that forked in a child's peak, so a small one starts the command.
_PEAK = """import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass
class Job:
    """`command(round)` gives the words to run; `prepare(round)` is not timed."""

    cwd: Path
    command: Callable[[int], list[str]]
    stdin: bytes = b""
    env: dict[str, str] = field(default_factory=dict)
    prepare: Callable[[int], object] = lambda _: None

    def run(self, number: int, *, weigh: bool = False) -> Cost:
        self.prepare(number)
        return self.measure(number, weigh=weigh)

    def measure(self, number: int, *, weigh: bool = False) -> Cost:
        words = [sys.executable, "-S", "-c", _PEAK, *self.command(number)] if weigh else self.command(number)
        began = time.perf_counter()
        done = subprocess.run(words, cwd=self.cwd, input=self.stdin, capture_output=True, env=os.environ | self.env)
        seconds = time.perf_counter() - began
        if done.returncode or b"Error" in done.stderr or b"hook skipped" in done.stderr:
            raise RuntimeError(f"{words} failed: {done.stderr.decode()}")
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return Cost(seconds, int(done.stderr.split()[-1]) / unit if weigh else 0)


def run(cwd: Path, *words: object) -> str:
    return subprocess.run([*map(str, words)], cwd=cwd, check=True, capture_output=True, text=True).stdout


def medians(jobs: Mapping[Key, Job], rounds: int) -> dict[Key, Cost]:
    """Each job's median time over shuffled rounds, after two to warm up, and its peak memory.

    The machine's speed drifts within seconds, so each run is measured against the yardstick just before and after it.
    """
    yardstick = Job(Path(), lambda _: [sys.executable, "-c", YARDSTICK])
    peaks = {}
    for key, job in jobs.items():
        job.run(0)
        peaks[key] = job.run(1, weigh=True).megabytes
    ratios: dict[Key, list[float]] = {key: [] for key in jobs}
    marks = [yardstick.run(0).seconds]
    for number in range(2, rounds + 2):
        for key in random.Random(number).sample(list(jobs), len(jobs)):
            seconds = jobs[key].run(number).seconds
            marks.append(yardstick.run(0).seconds)
            ratios[key].append(seconds / statistics.mean(marks[-2:]))
    return {key: Cost(statistics.median(ratios[key]) * statistics.median(marks), peaks[key]) for key in jobs}
