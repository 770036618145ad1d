"""All that there is to know about beads, for a page that shows why a close should be believed."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from bd.api import deciding, locating, reading, reviewing
from bd.api.overview import Card, cards
from bd.model.bead import Bead
from bd.model.delivery import Code
from bd.model.shapes import HistoryEntry
from bd.tracker.context import Context
from bd.workflow.standing import Standing
from bd.workflow.submission import Submission, submission_of


class Dossier(NamedTuple):
    """`awaited` says why it waits for review. `history` is None where it was not asked for."""

    card: Card
    standing: Standing | None
    needs: list[tuple[Bead, str]]
    needed_by: list[tuple[Bead, str]]
    history: list[HistoryEntry] | None
    code: Code | None
    awaited: str
    mark: str


class Change(NamedTuple):
    """`mark` is what an approval or a rejection gives as `seen`."""

    submission: Submission
    mark: str


def dossiers(ctx: Context, beads: Sequence[Bead], *, in_depth: Container[str]) -> list[Dossier]:
    """Only those `in_depth` get their history and the place of their code, which cost most."""
    codes = locating.codes(ctx, [bead for bead in beads if bead.id in in_depth])
    return [
        Dossier(
            card,
            card.standing or (reading.standing_of(ctx, bead) if bead.facts() else None),
            ctx.beads.linked(bead.id, "down"),
            ctx.beads.linked(bead.id, "up"),
            ctx.beads.history(bead.id) if bead.id in in_depth else None,
            codes.get(bead.id),
            reviewing.awaited(ctx, bead),
            deciding.mark_of(bead),
        )
        for bead, card in zip(beads, cards(ctx, beads), strict=True)
    ]


def dossier(ctx: Context, bead_id: str) -> Dossier:
    bead = ctx.beads.get(bead_id)
    return dossiers(ctx, [bead], in_depth={bead.id})[0]


def change(ctx: Context, bead_id: str) -> Change:
    """What was closed, or else the work as it stands, for which the trials of `bd review` are run."""
    bead = ctx.beads.get(bead_id)
    submission = submission_of(ctx, bead)
    return Change(submission, deciding.mark_of_change(bead, submission.change, submission.doubts))
