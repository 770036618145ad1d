"""The unfinished work in parts that each make a drawing: an epic, or else beads that wait for each other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Unpack

from bd.api.overview import Web, web_of
from bd.model import graph
from bd.model.bead import Bead
from bd.model.vocabulary import PARENT, WAITING_EDGES
from bd.store import edges
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.model.arguments import Filters


class Outline(NamedTuple):
    """`members` are its unfinished beads. `root` is None for those that are joined to nothing."""

    root: Bead | None
    members: list[str]


def outlines(ctx: Context, **filters: Unpack[Filters]) -> list[Outline]:
    """Epics come first, the most urgent first, and then the other groups, the largest first."""
    beads = {bead.id: bead for bead in ctx.select(**filters).unfinished().not_templates().beads()}
    children = graph.links((parent, child) for child, parent in edges.all_of(ctx.replica, (PARENT,)))
    found = [
        Outline(bead, [member for member in graph.ends_first([bead.id], children) if member in beads])
        for bead in beads.values()
        if bead.issue_type == "epic" and bead.id in children
    ]
    placed = {member for outline in found for member in outline.members}
    return [*found, *_groups({name: bead for name, bead in beads.items() if name not in placed})]


def _groups(beads: dict[str, Bead]) -> Iterator[Outline]:
    pairs = [
        (bead.id, edge["depends_on_id"])
        for bead in beads.values()
        for edge in bead.edges
        if edge["type"] in (*WAITING_EDGES, PARENT) and edge["depends_on_id"] in beads
    ]
    loose = []
    for group in graph.groups(list(beads), pairs):
        if len(group) > 1 or beads[group[0]].blocked:
            yield Outline(beads[group[0]], group)
        else:
            loose += group
    if loose:
        yield Outline(None, loose)


def drawn(ctx: Context, chosen: list[Outline]) -> Iterator[tuple[Web, list[str]]]:
    """Each with its critical path, and with the beads that its members are directly joined to."""
    held = graph.links(edges.holding_back(ctx.replica))
    chains = graph.Chains(held)
    for root, members in chosen:
        path = chains.through(members) if root else []
        around = edges.neighbours(ctx.replica, members) if root else set()
        yield web_of(ctx, ctx.beads.load({*members, *path, *around}), held), path
