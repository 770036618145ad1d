"""Keeps beads that would edit the same paths from running side by side."""

from __future__ import annotations

from collections.abc import Iterable

from bd.agents import reservations, scopes
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.tracker.context import Context


class PathsInUse:
    """A bead's paths are those reserved for it, and those in its metadata `paths`."""

    def __init__(self, ctx: Context, under_way: Iterable[Bead]) -> None:
        self._ctx = ctx
        self._reserved = reservations.standing(ctx)
        self._in_use = [(path, bead.id) for bead in under_way for path in self._paths(bead)]

    def take(self, bead: Bead) -> None:
        self._in_use += [(path, bead.id) for path in self._paths(bead)]

    def clash(self, bead: Bead) -> str:
        """Empty if the bead's paths are free."""
        for path in self._paths(bead):
            for other, holder in self._in_use:
                if holder != bead.id and scopes.overlap(path, other):
                    return f"its path {path} overlaps {other}, which {holder} is using"
        return ""

    def _paths(self, bead: Bead) -> list[str]:
        metadata = bead.record.get("metadata")
        given = metadata.get("paths") if isinstance(metadata, dict) else None
        found = [one.scope for one in self._reserved if one.bead == bead.id]
        for text in given if isinstance(given, list) else str(given or "").split(","):
            try:
                found.append(scopes.parse_scope(self._ctx.workspace, str(text)))
            except InvalidInput:  # empty, or outside the repository, where no bead's work is
                continue
        return found
