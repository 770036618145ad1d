"""Graphs as Mermaid and as DOT. Arrows run from what comes first to what waits for it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bd.model.vocabulary import PARENT, WAITING_EDGES
from bd.text.display import one_line
from bd.views.words import state_of, status_of

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.views.drawing import Graph

_FILLS = {"open": "#e3effd", "in_progress": "#fdf0cf", "blocked": "#fde4e2", "closed": "#e2f3e6", "other": "#eeeeee"}
_CRITICAL = "#8a3ffc"
_TITLE = 48
_MERMAID_CHARACTERS, _MERMAID_EDGES = 50_000, 500  # its default `maxTextSize` and `maxEdges`
_ARROW = re.compile(r"  n\d+ ")


def mermaid_text(text: str) -> str:
    """For a quoted label, where Mermaid would still read HTML, Markdown, icons, mathematics and directives."""
    return "".join(c if c.isalnum() or c in " -.,/?!" or not c.isascii() else f"#{ord(c)};" for c in one_line(text))


def dot_text(text: str) -> str:
    """For a quoted string, where Graphviz would still read backslashes and HTML entities."""
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _label(bead: Bead) -> tuple[str, str]:
    status = "blocked" if state_of(bead) == "blocked" else status_of(bead)
    return f"{bead.id} · P{bead.priority} · {status}", one_line(bead.title, _TITLE)


class Flowchart(NamedTuple):
    """`cut` says what was left out, if anything was."""

    lines: list[str]
    cut: str


def mermaid(graphs: Sequence[Graph]) -> Flowchart:
    """As much as Mermaid draws by default. The critical paths are the last to be left out."""
    every = [bead for graph in graphs for bead in graph.beads]
    ranked = list(dict.fromkeys([*(bead for graph in graphs for bead in graph.critical_path), *every]))

    def chart(count: int) -> Flowchart:
        kept = set(ranked[:count])
        cut = f"Cut to {count:,} of {len(every):,} beads, to fit Mermaid's limits" if count < len(every) else ""
        return Flowchart(list(_flowchart(graphs, [bead for bead in every if bead in kept], cut)), cut)

    def is_too_large(count: int) -> bool:
        lines = chart(count).lines
        # Mermaid counts as JavaScript does, in which an emoji is two characters.
        size = sum(len(line.encode("utf-16-le", "replace")) // 2 + 1 for line in lines)
        return size >= _MERMAID_CHARACTERS or sum(map(bool, map(_ARROW.match, lines))) > _MERMAID_EDGES

    if not is_too_large(len(every)):
        return chart(len(every))
    return chart(bisect_left(range(len(every)), True, key=is_too_large) - 1)


def _flowchart(graphs: Sequence[Graph], shown: list[str], cut: str) -> Iterator[str]:
    # Ids are numbered, since a bead's own may hold anything, or be a keyword.
    name = {bead: f"n{number}" for number, bead in enumerate(shown)}
    yield "flowchart LR"
    if cut:
        yield f'  cut["{mermaid_text(cut)}"]'
    for graph in graphs:
        for bead in (bead for bead in graph.beads.values() if bead.id in name):
            yield f'  {name[bead.id]}["{"<br>".join(map(mermaid_text, _label(bead)))}"]:::is_{state_of(bead)}'
        for edge in (edge for edge in graph.edges if edge.source in name and edge.target in name):
            arrow = "==>" if graph.is_critical(edge) else "-->" if edge.type in WAITING_EDGES else "-.->"
            words = "child" if edge.type == PARENT else mermaid_text(edge.type)
            label = "" if edge.type == "blocks" else f'|"{words}"|'
            yield f"  {name[edge.target]} {arrow}{label} {name[edge.source]}"
        if path := [name[bead] for bead in graph.critical_path if bead in name]:
            yield f"  class {','.join(path)} critical"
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
