"""Beads that should not be open: those whose work is committed, and copies of another."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from bd.model.bead import Bead
from bd.model.vocabulary import NOT_WORK_TYPES
from bd.tracker.context import Context
from bd.workflow.orphans import orphans as orphans

_DEPENDENT_WEIGHT = 3
_ID = r"\w+(?:[-.]\w+)+"


class Twin(NamedTuple):
    bead: Bead
    dependents: int
    references: int  # the unfinished beads whose text mentions it

    @property
    def weight(self) -> int:
        return _DEPENDENT_WEIGHT * self.dependents + len(self.bead.edges)


def duplicates(ctx: Context) -> list[list[Twin]]:
    """Groups of unfinished beads with the same texts and status. The first of each, the most linked, is to be kept."""
    groups: dict[tuple[str, ...], list[Bead]] = {}
    unfinished = ctx.select().unfinished().not_of_types(NOT_WORK_TYPES).page(sort="oldest")
    mentions = Counter(word for bead in unfinished for word in {*re.findall(_ID, f"{bead.description} {bead.notes}")})
    for bead in unfinished:
        content = bead.title, bead.description, bead.design, bead.acceptance_criteria, bead.status
        groups.setdefault(content, []).append(bead)
    copies = (beads for beads in groups.values() if len(beads) > 1)
    twins = (
        [Twin(bead, len(ctx.beads.linked(bead.id, "up")), mentions[bead.id]) for bead in beads] for beads in copies
    )
    return [sorted(group, key=lambda twin: -twin.weight) for group in twins]


def merge_duplicate(ctx: Context, bead_id: str, kept_id: str) -> list[str]:
    """Close a copy. Its children move to the bead that is kept, and their ids are returned."""
    from bd.api import finishing
    from bd.tracker import closing, editing
    from bd.tracker.transaction import Transaction

    children = ctx.beads.children(bead_id)

    def move_children(tx: Transaction) -> None:
        for child in children:
            editing.stage_parts(tx, child, {"parent": kept_id})

    finishing.close(ctx, bead_id, closing.in_favour_of(kept_id, duplicate=True), also=move_children)
    return [child.id for child in children]
