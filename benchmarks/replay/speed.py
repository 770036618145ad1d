"""python -m benchmarks.replay.speed

Times reading an uncommitted change in a project of 5,000 files. Each run is a new process, so loading counts.
"""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bd.git.run import Git

MODULES, EDITED, RUNS = 2500, 10, 7
LOAD = "import os, sys, bd.git.run, bd.git.process, bd.model.doubt"
READ = f"""{LOAD}
from bd.git.changes import changes_between
from bd.workflow.change.reading import read_change
changes = changes_between(bd.git.run.Git(sys.argv[1], os.environ), "HEAD")
assert changes.digest and read_change(changes, {{"test": "make test"}}).tests_added == {EDITED}
"""


def write_module(root: Path, number: int, functions: int) -> None:
    names = [f"scale_{number}_{factor}" for factor in range(functions)]
    code = "".join(f"def {name}(x):\n    return x * {factor}\n\n\n" for factor, name in enumerate(names))
    tests = "".join(f"def test_{name}():\n    assert {name}(1) == {factor}\n\n\n" for factor, name in enumerate(names))
    for path, text in ((f"src/p{number % 50}/m{number}.py", code), (f"tests/p{number % 50}/test_m{number}.py", tests)):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def seconds(script: str, folder: str) -> tuple[float, float]:
    """On the clock and on the processor."""
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", script, folder], check=True)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, git = Path(folder), Git(folder, os.environ)
        for number in range(MODULES):
            write_module(root, number, 40)
        (root / "Makefile").write_text("test:\n\tpytest\n")
        time.sleep(1)  # git reads again any file that is as young as its index
        git.output("init", "-q")
        git.output("add", "-A")
        git.output("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "start")
        for number in range(EDITED):
            write_module(root, number, 41)
        runs = [(seconds(LOAD, folder), seconds(READ, folder)) for _ in range(RUNS)]
    for index, name in enumerate(("clock", "processor")):
        idle, reading = (statistics.median(run[side][index] for run in runs) for side in (0, 1))
        print(f"{name}: reading adds {reading - idle:.2f} s, and takes {reading / idle:.1f} times a bare start")


if __name__ == "__main__":
    main()
