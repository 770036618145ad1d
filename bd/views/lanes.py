"""Lays a graph out downwards, one bead to a row, with a lane from each bead to those that need it."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from bd.model import graph as ordering

if TYPE_CHECKING:
    from bd.views.drawing import Graph

# By whether the lane goes on below, and whether the row's line leaves it to the left and to the right.
_JUNCTIONS = {
    (True, False, True): "├",
    (True, True, False): "┤",
    (True, True, True): "┼",
    (False, False, True): "╰",
    (False, True, False): "╯",
    (False, True, True): "┴",
}


class Row(NamedTuple):
    """The bead's symbol goes between `left` and `right`. A row without a bead only carries lanes on."""

    left: str
    bead: str | None
    right: str


def lane_rows(graph: Graph, most_lanes: int) -> list[Row] | None:
    """None if it takes more than `most_lanes`, or if there is a loop, which lanes cannot show."""
    order = _order(graph)
    if len(order) < len(graph.beads):
        return None
    waiting = Counter(needed for needs in graph.needs.values() for needed in needs)
    lanes: list[str | None] = []
    rows: list[Row] = []
    previous = None
    for bead in order:
        needs = set(graph.needs.get(bead, ()))
        waiting.subtract(needs)
        joined = [n for n, owner in enumerate(lanes) if owner in needs]
        ended = [n for n in joined if not waiting[lanes[n] or ""]]
        free = [n for n, owner in enumerate(lanes) if owner is None and n > min(joined, default=-1)]
        own = (ended or free or [len(lanes)])[0]
        if own >= most_lanes:
            return None
        if own == len(lanes):
            lanes.append(None)
        if previous and lanes[own] == previous:  # two symbols, one above the other, would not look joined
            rows.append(Row(" ".join("│" if owner else " " for owner in lanes), None, ""))
        drawn = _draw(lanes, own, joined, ended)
        rows.append(Row(drawn[: 2 * own], bead, drawn[2 * own + 1 :]))
        for n in ended:
            lanes[n] = None
        lanes[own], previous = bead if waiting[bead] else None, bead
    return rows


def _draw(lanes: list[str | None], own: int, joined: list[int], ended: list[int]) -> str:
    first, last = min([own, *joined]), max([own, *joined])
    cells = []
    for n, owner in enumerate(lanes):
        if n in joined and n != own:
            cell = _JUNCTIONS[n not in ended, n > first, n < last]
        else:
            cell = "│" if owner else "─" if first < n < last else " "
        cells.append(cell + ("─" if first <= n < last else " "))
    return "".join(cells)[:-1]


def _order(graph: Graph) -> list[str]:
    """Each bead after all that it needs. Going deep first, and down short branches before long ones, frees lanes."""
    needed_by = ordering.links((needed, bead) for bead, needs in graph.needs.items() for needed in needs)
    height = ordering.depths(graph.beads, needed_by)
    unmet = {bead: len(graph.needs.get(bead, ())) for bead in graph.beads}
    starts = [bead for bead in graph.beads if not unmet[bead]]
    stack = sorted(starts, key=lambda bead: (bead not in graph.progress, -height[bead]))[::-1]
    order = []
    while stack:
        order.append(bead := stack.pop())
        freed = []
        for other in needed_by.get(bead, ()):
            unmet[other] -= 1
            freed += [] if unmet[other] else [other]
        stack += sorted(freed, key=height.__getitem__)[::-1]
    return order
