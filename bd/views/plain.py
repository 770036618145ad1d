"""The board, the graph and the figures as compact text, for pipes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bd.text.display import counted, one_line
from bd.views.board import HEADINGS, evidence, footer, remarks
from bd.views.summary import status_counts, status_remarks
from bd.views.words import row

if TYPE_CHECKING:
    from bd.api.overview import Board, Status
    from bd.views.drawing import Graph


def status_lines(status: Status) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {name}" for name, count in status_counts(status).items())
    yield f"{counted(status.summary['total_issues'], 'bead')}: {counts}"
    yield from status_remarks(status)
    if status.holdups:
        yield "Holding up most work:"
        yield from (f"  {row(bead)}  (holds up {waiting:,})" for bead, waiting in status.holdups)


def board_lines(board: Board) -> Iterator[str]:
    for column in board.columns:
        yield f"{HEADINGS[column.name]} ({column.total:,})"
        for card in column.cards:
            bead = card.bead
            said = ", ".join(words for words, _ in remarks(card, board.now) + evidence(card))
            start = one_line(f"{bead.id} P{bead.priority} {bead.issue_type}")
            yield f"  {start}  {one_line(bead.title, 60)}" + (f"  ({said})" if said else "")
        if hidden := column.total - len(column.cards):
            yield f"  and {hidden:,} more; pass --limit 0 for all"
    if footer(board):
        yield footer(board)


def graph_lines(graphs: Sequence[Graph], *, boxes: bool = False) -> Iterator[str]:
    """Layer by layer, with `*` on the critical path. Beads that are joined to no other come last, together."""
    for graph in graphs:
        if len(graph.beads) == 1 and len(graphs) > 1:
            continue
        yield f"{one_line(graph.root)}: {counted(len(graph.beads), 'bead')}" + (
            f"; * {one_line(graph.caption)}" if graph.caption else ""
        )
        for depth, layer in enumerate(graph.layers()):
            yield f"Layer {depth}"
            for bead in layer:
                yield from _node_lines(graph, bead, boxes)
    if len(graphs) > 1 and (alone := [graph for graph in graphs if len(graph.beads) == 1]):
        yield f"On their own: {counted(len(alone), 'bead')}"
        for graph in alone:
            yield from _node_lines(graph, graph.root, boxes)


def _node_lines(graph: Graph, bead: str, boxes: bool) -> list[str]:
    mark, relations = "*" if bead in graph.critical else " ", one_line("; ".join(graph.relations(bead)))
    if not boxes:
        return [f"{mark} {row(graph.beads[bead])}" + (f"  ({relations})" if relations else "")]
    # Open on the right, since only a terminal knows how wide the text is.
    inside = [f"  │ {line}" for line in (row(graph.beads[bead]), relations) if line]
    return [f"{mark} ┌{'─' * 40}", *inside, f"  └{'─' * 40}"]
