"""Graphs as the page draws them, one at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bd.model.vocabulary import WAITING_EDGES
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.views.drawing import Graph
from bd.views.page.cards import link
from bd.views.page.layout import cells, drawn_edges

if TYPE_CHECKING:
    from bd.api.outlines import Outline
    from bd.api.overview import Web

_LOOSE = "~"  # stands for the root of the beads that are joined to nothing
_LOOSE_ACROSS = 5


def choice(outline: Outline) -> Json:
    root, size = outline.root, len(outline.members)
    return {
        "root": root.id if root else _LOOSE,
        "title": one_line(root.title, 70) if root else "On their own",
        "size": size,
    }


def best_for(bead_id: str, outlines: Sequence[Outline]) -> Outline | None:
    """A bead's own outline if it has one, and otherwise the smallest that it is in."""
    own = (one for one in outlines if choice(one)["root"] == bead_id)
    within = (one for one in outlines if bead_id in one.members)
    return next(own, None) or min(within, key=lambda one: len(one.members), default=None)


def outline_drawing(outline: Outline, web: Web, path: list[str]) -> Json:
    graph = Graph(web)
    graph.critical_path = path
    if outline.root:
        return drawing(graph) | choice(outline)
    places = (divmod(position, _LOOSE_ACROSS) for position in range(len(graph.beads)))
    nodes = [link(bead) | {"cell": place[::-1]} for bead, place in zip(graph.beads.values(), places, strict=True)]
    return choice(outline) | {"path": [], "nodes": nodes, "edges": []}


def drawing(graph: Graph) -> Json:
    """The nodes are in the order in which the Tab key should visit them."""
    edges = drawn_edges(graph)
    return {
        "root": graph.root,
        "title": one_line(graph.beads[graph.root].title, 70),
        "size": len(graph.beads),
        "path": graph.critical_path,
        "nodes": [link(graph.beads[bead]) | {"cell": cell} for bead, cell in cells(graph, edges).items()],
        "edges": [
            [
                edge.target,
                edge.source,
                "critical" if graph.is_critical(edge) else "needs" if edge.type in WAITING_EDGES else "tie",
            ]
            for edge in edges
        ],
    }
