"""The check boxes in a bead's acceptance criteria."""

import re
from typing import NamedTuple

from bd.errors import InvalidInput

# Not by markdown-it, which has no check boxes and would add over a third to `bd close`.
_BOX = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d++[.)])[ \t]++)?\[([ xX]?)\][ \t]++(.+)", re.MULTILINE)


class Criterion(NamedTuple):
    """`number` counts from 1. `mark` is where the inside of its box starts and ends."""

    number: int
    text: str
    is_met: bool
    mark: tuple[int, int]


def criteria_in(acceptance: str) -> list[Criterion]:
    boxes = enumerate(_BOX.finditer(acceptance), 1)
    return [Criterion(number, box[2].strip(), bool(box[1].strip()), box.span(1)) for number, box in boxes]


def open_criteria(acceptance: str) -> list[Criterion]:
    return [criterion for criterion in criteria_in(acceptance) if not criterion.is_met]


def find_criterion(acceptance: str, which: str) -> Criterion:
    """`which` is its number, or words that only it has."""
    known, wanted = criteria_in(acceptance), which.strip().casefold()
    if not known:
        hint = 'Write them as boxes: `bd update ID --acceptance "- [ ] ..."`.'
        raise InvalidInput("the bead has no acceptance box to tick", hint=hint)
    found = [one for one in known if wanted in (str(one.number), one.text.casefold())]
    if not found and wanted and not wanted.isdecimal():
        found = [one for one in known if wanted in one.text.casefold()]
    if len(found) != 1:
        listed = "; ".join(f"{one.number}. {one.text[:60]}" for one in found or known)
        problem = "fits several criteria" if found else "fits no criterion"
        raise InvalidInput(f"{which[:60]!r} {problem}", hint=f"Give one number: {listed}")
    return found[0]


def ticked(acceptance: str, criterion: Criterion) -> str:
    start, end = criterion.mark
    return f"{acceptance[:start]}x{acceptance[end:]}"
