"""Graphs as Mermaid and as DOT. Arrows run from what comes first to what waits for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bd.model.vocabulary import PARENT, WAITING_EDGES
from bd.text.display import one_line
from bd.views.words import state_of, status_of

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.views.drawing import Graph

_FILLS = {"open": "#e3effd", "in_progress": "#fdf0cf", "blocked": "#fde4e2", "closed": "#e2f3e6", "other": "#eeeeee"}
_CRITICAL = "#8a3ffc"
_TITLE = 48


def mermaid_text(text: str) -> str:
    """For a quoted label, where Mermaid would still read HTML, Markdown, icons, mathematics and directives."""
    return "".join(c if c.isalnum() or c in " -.,/?!" or not c.isascii() else f"#{ord(c)};" for c in one_line(text))


def dot_text(text: str) -> str:
    """For a quoted string, where Graphviz would still read backslashes and HTML entities."""
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _label(bead: Bead) -> tuple[str, str]:
    status = "blocked" if state_of(bead) == "blocked" else status_of(bead)
    return f"{bead.id} · P{bead.priority} · {status}", one_line(bead.title, _TITLE)


def mermaid(graphs: Sequence[Graph]) -> Iterator[str]:
    # Ids are numbered, since a bead's own may hold anything, or be a keyword.
    name = {bead: f"n{number}" for number, bead in enumerate(bead for graph in graphs for bead in graph.beads)}
    yield "flowchart LR"
    for graph in graphs:
        for bead in graph.beads.values():
            yield f'  {name[bead.id]}["{"<br>".join(map(mermaid_text, _label(bead)))}"]:::is_{state_of(bead)}'
        for edge in graph.edges:
            arrow = "==>" if graph.is_critical(edge) else "-->" if edge.type in WAITING_EDGES else "-.->"
            words = "child" if edge.type == PARENT else mermaid_text(edge.type)
            label = "" if edge.type == "blocks" else f'|"{words}"|'
            yield f"  {name[edge.target]} {arrow}{label} {name[edge.source]}"
        if graph.critical_path:
            yield f"  class {','.join(name[bead] for bead in graph.critical_path)} critical"
    for state, fill in _FILLS.items():
        yield f"  classDef is_{state} fill:{fill},stroke:#888888,color:#111111"
    yield f"  classDef critical stroke:{_CRITICAL},stroke-width:3px"


def dot(graphs: Sequence[Graph]) -> Iterator[str]:
    critical = [f'color="{_CRITICAL}"', "penwidth=2.5"]
    yield "digraph beads {"
    yield "  rankdir=LR;"
    yield '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, color="#888888"];'
    yield '  edge [fontname="Helvetica", fontsize=9, color="#666666"];'
    for graph in graphs:
        for bead in graph.beads.values():
            label = "\\n".join(map(dot_text, _label(bead)))
            looks = [f'label="{label}"', f'fillcolor="{_FILLS[state_of(bead)]}"']
            if bead.id in graph.critical:
                looks += critical
            yield f'  "{dot_text(bead.id)}" [{", ".join(looks)}];'
        for edge in graph.edges:
            words = "child" if edge.type == PARENT else dot_text(edge.type)
            looks = [] if edge.type == "blocks" else [f'label="{words}"']
            if edge.type not in WAITING_EDGES:
                looks.append("style=dashed")
            if graph.is_critical(edge):
                looks += critical
            attributes = f" [{', '.join(looks)}]" if looks else ""
            yield f'  "{dot_text(edge.target)}" -> "{dot_text(edge.source)}"{attributes};'
    yield "}"
