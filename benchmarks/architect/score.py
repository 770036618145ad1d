"""Prints how often the skill architect chooses the labelled architecture.

    python benchmarks/architect/score.py [FILE.jsonl ...]

Each line of a file has a `request` and its `architecture`; the sets here are model-labelled. It prints totals only,
so that nobody is tempted to tune on the misses.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path

from bd.skills.architect.analysis import analyse
from bd.skills.architect.decision import ARCHITECTURES, Overrides, decide
from bd.skills.architect.reading import UnclearRequest

CHECKS = [Path(__file__).with_name(name) for name in ("check-a.jsonl", "check-b.jsonl")]


def choose(request: str) -> str:
    try:
        return decide(analyse(request), Overrides()).architecture
    except UnclearRequest:
        return "question"


def report(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    total = Counter(row["architecture"] for row in rows)
    right = Counter(row["architecture"] for row in rows if choose(row["request"]) == row["architecture"])
    by_label = ", ".join(f"{label} {right[label]}/{total[label]}" for label in ARCHITECTURES)
    print(f"{path.name}: {right.total()}/{total.total()} = {right.total() / total.total():.1%} ({by_label})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=CHECKS)
    for path in parser.parse_args().files:
        report(path)


if __name__ == "__main__":
    main()
