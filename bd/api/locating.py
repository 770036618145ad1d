"""Where closed beads' code is. Nothing here uses the network."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from bd.delivery.code_state import CodeFinder
from bd.delivery.target import Target
from bd.errors import BdError
from bd.model.bead import Bead
from bd.model.delivery import Code, has_code
from bd.tracker.context import Context


def codes(ctx: Context, beads: Sequence[Bead]) -> dict[str, Code]:
    """By id, for the closed beads that have code. It says nothing where git cannot."""
    with contextlib.suppress(BdError):
        if with_code := [bead for bead in beads if has_code(bead)]:
            return CodeFinder(ctx, Target(ctx)).find(with_code)
    return {}


def unlanded(ctx: Context, beads: Sequence[Bead] | None = None) -> list[tuple[Bead, Code]]:
    """Of these beads, or of all, those that are closed with code which the target lacks."""
    closed = [bead for bead in (ctx.select().maybe_unlanded().beads() if beads is None else beads) if has_code(bead)]
    found = CodeFinder(ctx, Target(ctx)).find(closed)
    return [(bead, found[bead.id]) for bead in closed if found[bead.id].state != "landed"]
