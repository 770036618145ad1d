"""Prints how often the skill architect chooses the labelled architecture. It needs the `train` extra.

    python -m benchmarks.architect.score                  # cross-validation on training.jsonl
    python -m benchmarks.architect.score FILE.jsonl ...   # the shipped weights on other requests

Each line of a file has a `request` and its `architecture`; the sets here are model-labelled. It prints totals only,
so that nobody is tempted to tune on the misses.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sklearn.model_selection import StratifiedKFold

from bd.skills.architect.architectures import ARCHITECTURES
from bd.skills.architect.choice import Overrides, choose
from bd.skills.architect.weighing import Weights, shipped_weights
from benchmarks.architect.train import TRAINING, Example, examples, fit

FOLDS = 10
SHUFFLES = 3


class Outcome(NamedTuple):
    label: str
    is_right: bool


def outcomes(rows: list[Example], weights: Weights) -> list[Outcome]:
    """A request that gets a question in place of a design counts as a miss."""
    return [
        Outcome(label, reading is not None and choose(reading, Overrides(), weights).architecture == label)
        for reading, label in rows
    ]


def cross_validated(rows: list[Example]) -> list[Outcome]:
    labels = [row.architecture for row in rows]
    found = []
    for seed in range(SHUFFLES):
        for fitted, tested in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(labels, labels):
            found += outcomes([rows[index] for index in tested], fit([rows[index] for index in fitted]))
    return found


def report(title: str, found: list[Outcome]) -> None:
    total = Counter(each.label for each in found)
    right = Counter(each.label for each in found if each.is_right)
    by_label = ", ".join(f"{label} {right[label]}/{total[label]}" for label in ARCHITECTURES)
    print(f"{title}: {right.total()}/{total.total()} = {right.total() / total.total():.1%} ({by_label})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    for path in files:
        report(path.name, outcomes(examples(path), shipped_weights()))
    if not files:
        report(f"{TRAINING.name}, {FOLDS} folds, {SHUFFLES} shuffles", cross_validated(examples(TRAINING)))


if __name__ == "__main__":
    main()
