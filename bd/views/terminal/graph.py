"""Graphs drawn in lanes, in the manner of `git log --graph`, or layer by layer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.text import Text

from bd.text.display import counted
from bd.views.drawing import Graph
from bd.views.lanes import Row, lane_rows
from bd.views.terminal import style
from bd.views.terminal.style import text
from bd.views.words import state_of

_BOX_WIDTH = 38
_ROOM_FOR_WORDS = 50


class GraphView:
    """`layout` is lanes, compact or box. A graph too wide for lanes is shown compact."""

    def __init__(self, graphs: Sequence[Graph], layout: str) -> None:
        self._graphs = graphs
        self._layout = layout

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        alone = [graph for graph in self._graphs if len(graph.beads) == 1 and len(self._graphs) > 1]
        for graph in self._graphs:
            if alone and len(graph.beads) == 1:
                continue
            caption = text(f"* {graph.caption}" if graph.caption else "", style.CRITICAL)
            yield style.spaced([text(counted(len(graph.beads), "bead"), "bold"), caption], " · ")
            most_lanes = max((options.max_width - _ROOM_FOR_WORDS) // 2, 3)
            rows = lane_rows(graph, most_lanes) if self._layout == "lanes" else None
            yield from _lanes(graph, rows) if rows else self._layers(graph)
            yield Text()
        if alone:
            yield Text(f"On their own: {counted(len(alone), 'bead')}", "bold")
            yield from (style.brief(graph.beads[graph.root]) for graph in alone)
            yield Text()
        key = [Text(f"{style.SYMBOLS[s]} {s.replace('_', ' ')}", colour) for s, colour in style.STATES.items()]
        yield style.spaced(key, "  ")

    def _layers(self, graph: Graph) -> Iterator[RenderableType]:
        for depth, layer in enumerate(graph.layers()):
            yield Text(f"Layer {depth}", "dim")
            if self._layout == "box":
                yield Columns([_box(graph, bead) for bead in layer])
                continue
            for bead in layer:
                yield style.single_line(_mark(graph, bead), style.brief(graph.beads[bead]))
                if relations := graph.relations(bead):
                    yield style.single_line(Text("   "), text("; ".join(relations), "dim"))


def _mark(graph: Graph, bead: str) -> Text:
    return Text("*" if bead in graph.critical else " ", style.CRITICAL)


def _lanes(graph: Graph, rows: list[Row]) -> Iterator[Text]:
    width = max(len(row.left) + 1 + len(row.right) for row in rows if row.bead)
    for left, bead_id, right in rows:
        if bead_id is None:
            yield Text(left, "dim")
            continue
        bead = graph.beads[bead_id]
        drawing = Text.assemble((left, "dim"), style.symbol(bead), (right.ljust(width - len(left) - 1), "dim"))
        name = text(bead.id, style.CRITICAL if bead_id in graph.critical else style.ID)
        progress = text(f"({graph.progress[bead_id]})" if bead_id in graph.progress else "", "dim")
        look = "dim" if bead.status == "closed" else "bold" if progress else ""
        yield style.single_line(
            drawing, _mark(graph, bead_id), name, style.priority(bead), progress, text(bead.title, look, 200)
        )


def _box(graph: Graph, bead_id: str) -> Panel:
    bead, critical = graph.beads[bead_id], bead_id in graph.critical
    facts = style.spaced([style.status(bead), style.priority(bead), text(bead.issue_type, "dim")], " · ")
    body = Group(text(bead.title, limit=100), facts, *(text(words, "dim") for words in graph.relations(bead_id)))
    title = text(f"* {bead.id}", style.CRITICAL) if critical else text(bead.id, style.ID)
    border = style.CRITICAL if critical else style.STATES[state_of(bead)]
    return Panel(body, title=title, title_align="left", border_style=border, width=_BOX_WIDTH)
