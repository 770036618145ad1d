"""What waits for a person, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.text.display import one_line
from bd.views.words import row

if TYPE_CHECKING:
    from bd.api.asking import Waiting

_FIRST_LINES, _LAST_LINES = 4, 6


def waiting_lines(waiting: Waiting) -> list[str]:
    details = reason_lines(waiting.reason) + place_lines(waiting.branch, waiting.log)
    return [row(waiting.bead), *details]


def reason_lines(reason: str) -> list[str]:
    """A long one keeps its end, where a gate's output has the error."""
    lines = reason.splitlines()
    if len(lines) > _FIRST_LINES + _LAST_LINES + 1:
        lines[_FIRST_LINES:-_LAST_LINES] = ["…"]
    return [f"  {one_line(line, 500)}" for line in lines]


def place_lines(branch: str | None, log: str | None) -> list[str]:
    return [f"  {name}: {one_line(place)}" for name, place in (("Branch", branch), ("Log", log)) if place]
