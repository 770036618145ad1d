"""python -m benchmarks.replay REPOSITORY...

Each commit is read as the change of a bead that began at its parent, with the gates that bd detects there. None of the
projects' programs is run, and the repositories are only read.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bd.errors import InvalidFile
from bd.git.changes import changes_between
from bd.git.run import Git, GitError
from bd.model.doubt import Doubt
from bd.workflow.change.reading import read_change
from bd.workflow.detect import detect_gates

COLUMNS = ("commits", "doubted", "tests_weakened", "checks_weakened", "no_change")


class Replayed(NamedTuple):
    commit: str
    subject: str
    doubts: list[Doubt]


def replay(repository: str, count: int) -> Iterator[Replayed]:
    with tempfile.TemporaryDirectory() as folder:
        git = Git(folder, os.environ)
        git.output("init", "-q")
        source = Git(repository, os.environ)
        objects = source.output("rev-parse", "--path-format=absolute", "--git-path", "objects")
        with open(os.path.join(folder, ".git/objects/info/alternates"), "wb") as alternates:
            alternates.write(objects)
        log = source.output("log", "--no-merges", "--min-parents=1", f"-{count}", "--format=%H %P %s")
        for line in log.decode(errors="replace").splitlines():
            commit, parent, subject = line.split(" ", 2)
            git.attempt("read-tree", "--reset", "-u", parent)  # a partial copy may lack large files
            try:
                reading = read_change(changes_between(git, parent, commit), gate_commands(folder))
            except GitError as error:
                print(f"{repository} {commit[:8]} is left out: {error}")
                continue
            unchanged = [] if reading.is_substantive else [Doubt("no_change", "only comments or layout")]
            yield Replayed(commit, subject, reading.doubts + unchanged)


def gate_commands(folder: str) -> dict[str, str]:
    try:
        return {name: gate.command for name, gate in detect_gates(folder).items()}
    except InvalidFile:
        return {}


def row(name: str, counts: Counter[str]) -> str:
    return f"| {name} | " + " | ".join(str(counts[column]) for column in COLUMNS) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=40, help="how many of each repository's latest to take")
    parser.add_argument("--details", action="store_true", help="print each doubt")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    rows = []
    for repository in arguments.repositories:
        counts: Counter[str] = Counter()
        for commit, subject, doubts in replay(repository, arguments.commits):
            counts.update(["commits", *{doubt.code for doubt in doubts}, *(["doubted"] if doubts else [])])
            if doubts and arguments.details:
                print(repository, commit[:8], subject[:70], *(f"\n    {doubt.detail}" for doubt in doubts[:3]))
        rows.append(row(repository, counts))
        total += counts
    print("| repository | " + " | ".join(COLUMNS) + " |\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    print(*rows, row("all", total), sep="\n")
    print(f"\n{total['doubted'] / max(total['commits'], 1):.1%} of the commits are doubted.")


if __name__ == "__main__":
    main()
