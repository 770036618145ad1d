"""Puts a graph's beads on a grid, left to right, with the critical path along the top."""

from __future__ import annotations

from itertools import groupby
from statistics import median_low
from typing import TYPE_CHECKING

from bd.model import graph as ordering
from bd.model.vocabulary import PARENT, WAITING_EDGES

if TYPE_CHECKING:
    from bd.views.drawing import Edge, Graph


def drawn_edges(graph: Graph) -> list[Edge]:
    """A parent is joined only to the children that come first; the others follow from those."""
    parent = {edge.source: edge.target for edge in graph.edges if edge.type == PARENT}

    def is_implied(edge: Edge) -> bool:
        follows_a_sibling = any(parent.get(other) == edge.target for other in graph.needs.get(edge.source, ()))
        return edge.type == PARENT and follows_a_sibling and not graph.is_critical(edge)

    return [edge for edge in graph.edges if not is_implied(edge)]


def cells(graph: Graph, edges: list[Edge]) -> dict[str, tuple[int, int]]:
    """The column and row of each bead."""
    ordered = [(edge.source, edge.target) for edge in edges if edge.type in (*WAITING_EDGES, PARENT)]
    before, after = ordering.links(ordered), ordering.links((target, source) for source, target in ordered)
    column = ordering.depths(graph.beads, before)
    for bead, later in after.items():
        if bead not in before:  # a bead that needs nothing stands next to the first that needs it
            column[bead] = max(min(column[other] for other in later) - 1, 0)
    # Walking back from the ends lists together the beads that lead to the same one.
    walk = ordering.ends_first(sorted(graph.beads, key=lambda bead: -column[bead]), before)
    placed: dict[str, tuple[int, int]] = {}
    for number, members in groupby(sorted(walk, key=column.__getitem__), column.__getitem__):
        beads = list(members)
        rows = {bead: [placed[other][1] for other in before.get(bead, ()) if other in placed] for bead in beads}
        wanted = {bead: 0 if bead in graph.critical else median_low(rows[bead] or [0]) for bead in beads}
        row = -1
        for bead in sorted(beads, key=lambda bead: (bead not in graph.critical, not rows[bead], wanted[bead])):
            row = max(row + 1, wanted[bead])
            placed[bead] = number, row
    return placed
