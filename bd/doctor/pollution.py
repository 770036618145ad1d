"""Finds beads that were made only to try the tool out."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bd.store.edges import is_pointed_at

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.tracker.context import Context

# The whole title must be a placeholder: "Test the parser" is real work.
_PLACEHOLDER = re.compile(
    r"(test(ing|e)?|dummy|sample|te?mp|foo|asdf|benchmark)([ _-]+(issue|bead|task|bug|test|bar))?[ _#-]*\d*"
)
_CONTENT = ("description", "design", "acceptance_criteria", "notes", "comments")


def polluted(ctx: Context) -> list[Bead]:
    """Those with a placeholder for a title, no text, no holder, and no edge to or from another bead."""
    suspects = ctx.beads.load(bead for bead, title in ctx.select().titles() if _PLACEHOLDER.fullmatch(title.strip()))
    bare = (bead for bead in suspects if not (bead.claim or bead.edges or is_pointed_at(ctx.replica, bead.id)))
    return [bead for bead in bare if not any(bead.record.get(name) for name in _CONTENT)]
