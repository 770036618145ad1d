"""Measures the shipped classifier on a file of labelled rows: `python -m training.evaluate [PATH]`.

It prints totals only, so that measuring on a file teaches nothing about its rows.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bd.errors import BdError
from bd.routing.classifier.classify import Classification, classify
from bd.routing.classifier.labels import REQUEST, UNKNOWN, usual_mode
from bd.routing.classifier.language import UNSUPPORTED
from training.baseline import keyword_category
from training.rows import VALIDATION, Row, read_rows


class Score(NamedTuple):
    hits: int
    total: int

    @property
    def share(self) -> float:
        return self.hits / self.total

    def __str__(self) -> str:
        return f"{self.share:6.1%} ({self.hits}/{self.total})" if self.total else "     -"


class Answer(NamedTuple):
    """The best reading, and whether it was held back for a question."""

    category: str
    mode: str | None
    asked: bool


def measure(rows: Sequence[Row], answers: Sequence[Answer]) -> dict[str, Score]:
    pairs = list(zip(rows, answers, strict=True))
    clear = [(row, answer) for row, answer in pairs if row.category and row.turn == REQUEST]

    def reaches(categories: tuple[str, ...], mode: str) -> Score:
        return _score(a.mode == mode and not a.asked for row, a in clear if row.category[0] in categories)

    return {
        "category, best reading": _score(a.category in row.category for row, a in clear),
        "mode, best reading": _score(a.mode in row.mode for row, a in clear),
        "category, a question counted as wrong": _score(a.category in row.category and not a.asked for row, a in clear),
        "mode, a question counted as wrong": _score(a.mode in row.mode and not a.asked for row, a in clear),
        "right when not asking": _score(_right(row, a) for row, a in pairs if not a.asked),
        "sure answers in a wrong or unfounded mode": _score(a.mode not in row.mode for row, a in pairs if not a.asked),
        "clear requests asked about": _score(a.asked for _, a in clear),
        "vague requests asked about": _score(a.asked for row, a in pairs if not row.category),
        "category in Portuguese, best reading": _score(
            a.category in row.category for row, a in clear if row.lang == "pt"
        ),
        "bugs that reach DEBUG": reaches(("bug", "debug"), "DEBUG"),
        "features that reach IMPLEMENT": reaches(("new_feature",), "IMPLEMENT"),
    }


def answer_of(result: Classification) -> Answer:
    return Answer(result.candidates[0].category, result.candidates[0].mode, result.uncertain)


def keyword_answer(text: str) -> Answer:
    category = keyword_category(text)
    return Answer(category, None if category == UNKNOWN else usual_mode(category), category == UNKNOWN)


def report(rows: Sequence[Row]) -> str:
    results = [classify(row.text) for row in rows]
    model = measure(rows, [answer_of(result) for result in results])
    keywords = measure(rows, [keyword_answer(row.text) for row in rows])
    lines = [f"{f'{len(rows)} rows':44}{'model':20}keywords"]
    lines += [f"{name:44}{score!s:20}{keywords[name]}" for name, score in model.items()]
    lines += [f"{'flagged as unsupported':44}{_score(result.language == UNSUPPORTED for result in results)}"]
    for low, high in ((0, 49), (50, 69), (70, 89), (90, 100)):
        band = [pair for pair in zip(rows, results, strict=True) if low <= round(100 * pair[1].confidence) <= high]
        right = _score(_right(row, answer_of(result)) for row, result in band)
        lines += [f"{f'right at confidence {low / 100:.2f} to {high / 100:.2f}':44}{right}"]
    return "\n".join(lines)


def _right(row: Row, answer: Answer) -> bool:
    return answer.category in row.category and answer.mode in row.mode


def _score(outcomes: Iterable[bool]) -> Score:
    listed = list(outcomes)
    return Score(sum(listed), len(listed))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.evaluate", description="Measure the classifier.")
    parser.add_argument("path", nargs="?", type=Path, default=VALIDATION, help="labelled rows, as JSON Lines")
    try:
        print(report(read_rows(parser.parse_args().path)))
    except BdError as error:
        sys.exit(f"{error.message}\n{error.hint}")


if __name__ == "__main__":
    main()
