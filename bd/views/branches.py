"""A dependency tree as indented text, or as a Mermaid flowchart."""

from __future__ import annotations

from bd.api.overview import Branch, EpicStatus
from bd.model.vocabulary import PARENT
from bd.text.display import one_line
from bd.views.diagrams import mermaid_text
from bd.views.words import row

_MOST_INDENT = 40
_RELATIONS = {
    ("down", "blocks"): "waits for",
    ("up", "blocks"): "blocks",
    ("down", PARENT): "part of",
    ("up", PARENT): "has child",
}


def epic_line(status: EpicStatus) -> str:
    ending = ", can be closed" if status.eligible else ""
    return f"{row(status.epic)}  ({status.closed}/{status.total} closed{ending})"


def tree_lines(branches: list[Branch]) -> list[str]:
    lines = []
    for branch in branches:
        arrow = "←" if branch.direction == "up" else "→"
        relation = _RELATIONS.get((branch.direction, branch.edge), f"{arrow} {one_line(branch.edge)}")
        indent = "  " * min(branch.depth, _MOST_INDENT) + (f"[{branch.depth}] " if branch.depth > _MOST_INDENT else "")
        cut = "  (more below; raise --max-depth)" if branch.truncated else ""
        lines.append(f"{indent}{relation}: {row(branch.bead)}{cut}" if branch.depth else f"{row(branch.bead)}{cut}")
    return lines


def mermaid_lines(branches: list[Branch]) -> list[str]:
    """Arrows lead from the bead that waits to the one that it waits for."""
    nodes = {branch.bead.id: f"n{number}" for number, branch in enumerate(branches)}
    lines = ["flowchart TD"]
    for branch in branches:
        bead = branch.bead
        lines.append(f'  {nodes[bead.id]}["{mermaid_text(f"{bead.id}: {one_line(bead.title, 60)}")}"]')
        if branch.depth:
            ends = [nodes[branch.parent], nodes[bead.id]][:: 1 if branch.direction == "down" else -1]
            lines.append(f'  {ends[0]} -->|"{mermaid_text(branch.edge)}"| {ends[1]}')
    return lines
