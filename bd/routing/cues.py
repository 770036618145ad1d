"""Finds the phrases of routing.yaml in a request, as whole words in any inflection."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from bd.text.words import stem, words


def _stems(text: str) -> str:
    return " ".join(map(stem, words(text)))


def compile_cue(phrase: str) -> str:
    """An acronym stays as it is, because `REST` and `AI` are not `rest` and the Portuguese `aí`."""
    if not (cue := phrase if re.fullmatch("[A-Z]{2,}", phrase) else _stems(phrase)):
        raise ValueError(f"{phrase!r} has no letters or digits")
    return cue


class Wording:
    """A request, prepared for look-ups only if a rule needs one."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _searchable(self) -> str:
        capitals = re.findall(r"\b[A-Z]{2,}\b", self._text)
        return f" {_stems(self._text)} | {' '.join(capitals)} "

    @cached_property
    def _paths(self) -> list[str]:
        pieces = (piece.strip("@`'\"()[],;:.!?").partition(":")[0] for piece in self._text.replace("\\", "/").split())
        return [f"/{piece.lower()}" for piece in pieces if "." in piece or "/" in piece]

    def count_paths(self, marks: Iterable[str]) -> int:
        """A mark is the end of a file's name, such as `.css`, or a folder, such as `migrations/`."""
        return sum(
            any(f"/{mark}" in path if mark.endswith("/") else path.endswith(mark) for path in self._paths)
            for mark in marks
        )

    def count(self, cues: Iterable[str]) -> int:
        return sum(f" {cue} " in self._searchable for cue in set(cues))
