"""Measures recall through a real tracker: `python benchmarks/recall/measure.py [--set tuning] [--misses]`.

Each set is model-labelled. A row with a `memory` holds a lesson or a fixed error and a later request in other words; a
row without one is a request that should recall nothing. `unrelated.jsonl` holds the 500 memories around them.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from bd import Tracker
from bd.learning.memory import Memory
from bd.learning.recall import recall
from bd.learning.remembering import stage_memory
from bd.tracker.transaction import transaction

HERE = Path(__file__).parent


class Figures(NamedTuple):
    related: int
    in_top_three: int
    first: int
    unrelated: int
    noisy: int
    milliseconds: float
    mistakes: list[str]


def rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (HERE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def to_memory(key: str, fields: dict[str, Any]) -> Memory:
    value = fields.get("value") or "{symptom}. Root cause: {root_cause}. Fix: {fix}.".format(**fields)
    return Memory(key, value)._replace(**fields)


def measure(tracker: Tracker, name: str, *, background: int = 500) -> Figures:
    cases, others = rows(name), rows("unrelated")
    with transaction(tracker.context) as tx:
        for number in range(background):
            stage_memory(tx.change, to_memory(f"other-{number}", others[number % len(others)]))
        for number, case in enumerate(cases):
            if "memory" in case:
                stage_memory(tx.change, to_memory(f"case-{number}", case["memory"]))
    top = first = noisy = 0
    seconds, mistakes = [], []
    for number, case in enumerate(cases):
        started = time.perf_counter()
        found = recall(tracker.context, case["request"])
        seconds.append(time.perf_counter() - started)
        keys = [item.memory.key for item in found]
        if "memory" in case:
            top += f"case-{number}" in keys
            first += keys[:1] == [f"case-{number}"]
            if f"case-{number}" not in keys:
                mistakes.append(f"missed: {case['request']!r}")
        elif found:
            noisy += 1
            mistakes.append(f"noise:  {case['request']!r} -> {found[0].score:.2f} {found[0].memory.value[:90]!r}")
    related = sum("memory" in case for case in cases)
    return Figures(related, top, first, len(cases) - related, noisy, 1000 * statistics.median(seconds), mistakes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("independent", "test", "tuning"), default="independent")
    parser.add_argument("--background", type=int, default=500, help="unrelated memories; above 500 they repeat")
    parser.add_argument("--misses", action="store_true", help="list each mistake; tune on the tuning set only")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(os.path.join(folder, ".beads"))
        with Tracker.open(
            folder, env={"HOME": folder, "BEADS_DIR": os.path.join(folder, ".beads")}, actor="benchmark"
        ) as tracker:
            figures = measure(tracker, options.set, background=options.background)
    print(f"{options.set} set among {options.background} unrelated memories")
    for label, count, total in (
        ("right memory in the top three", figures.in_top_three, figures.related),
        ("right memory first", figures.first, figures.related),
        ("unrelated requests that recall anything", figures.noisy, figures.unrelated),
    ):
        print(f"  {label:<42}{count:>3} of {total}  {count / total:.0%}")
    print(f"  {'median time of one recall':<42}{figures.milliseconds:.1f} ms")
    if options.misses:
        print(*figures.mistakes, sep="\n")


if __name__ == "__main__":
    main()
