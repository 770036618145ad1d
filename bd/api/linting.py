"""Finding beads that lack the sections which their type calls for."""

from collections.abc import Sequence
from typing import NamedTuple

from bd.errors import AmbiguousId, NotFound
from bd.model.bead import Bead
from bd.model.sections import missing_sections
from bd.tracker.context import Context


class Linted(NamedTuple):
    """`skipped` says why each id that names no bead was passed over."""

    checked: int
    lacking: list[tuple[Bead, list[str]]]
    skipped: list[str]


def lint(ctx: Context, bead_ids: Sequence[str] = (), *, status: str = "open", issue_type: str | None = None) -> Linted:
    """Without ids, it looks at the beads that the filters let through."""
    beads = [] if bead_ids else list(ctx.select(status=status, issue_type=issue_type).page())
    skipped = []
    for bead_id in bead_ids:
        try:
            beads.append(ctx.beads.get(bead_id))
        except (NotFound, AmbiguousId) as error:
            skipped.append(error.message)
    return Linted(len(beads), [(bead, missing) for bead in beads if (missing := missing_sections(bead))], skipped)
