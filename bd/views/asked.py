"""What waits for a person, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.text.display import one_line
from bd.views.words import row

if TYPE_CHECKING:
    from bd.api.asking import Waiting

_REASON_LINES = 8


def waiting_lines(waiting: Waiting) -> list[str]:
    details = reason_lines(waiting.reason, waiting.bead.id) + place_lines(waiting.branch, waiting.log)
    return [row(waiting.bead), *details]


def reason_lines(reason: str, bead_id: str) -> list[str]:
    lines = reason.splitlines()
    rest = [f"  … (the rest: bd show {bead_id})"] if len(lines) > _REASON_LINES else []
    return [*(f"  {one_line(line, 300)}" for line in lines[:_REASON_LINES]), *rest]


def place_lines(branch: str | None, log: str | None) -> list[str]:
    return [f"  {name}: {one_line(place)}" for name, place in (("Branch", branch), ("Log", log)) if place]
