"""One bead in full."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.text import Text

from bd.text.display import plain
from bd.views.detail import LOOP, Sheet, long_texts
from bd.views.terminal import style
from bd.views.terminal.prose import prose
from bd.views.terminal.style import text
from bd.views.words import MARKS, doubt_remark, state_of

if TYPE_CHECKING:
    from bd.workflow.standing import Standing


def details_view(details: list[Sheet]) -> RenderableType:
    parts = [part for detail in details for part in (Rule(style="dim"), *_parts(detail))]
    return Group(*parts[1:])


def _parts(detail: Sheet) -> Iterator[RenderableType]:
    bead = detail.bead
    yield style.spaced([text(bead.id, f"bold {style.ID}"), text(bead.title, "bold")], "  ")
    colour = "yellow" if bead.verdict == "waived" or doubt_remark(bead) else style.STATES[state_of(bead)]
    status = text(f"{style.SYMBOLS[state_of(bead)]} {detail.status.replace('_', ' ')}", colour)
    yield style.spaced([status, style.priority(bead), text(bead.issue_type), text(detail.holder, "magenta")], " · ")
    if detail.handoff:
        heading, *lines = detail.handoff
        body = Text("\n".join(plain(line).removeprefix("  ") for line in lines), overflow="fold")
        yield Panel(body, title=text(heading.rstrip(":"), "bold"), title_align="left", border_style="magenta")
    fields = style.grid(gap=2)
    for name, value in detail.fields.items():
        fields.add_row(Text(name, "dim"), Text(value, "red" if name == "Blocked by" else ""))
    for warning in detail.warnings:
        fields.add_row(Text("Warning", "yellow"), Text(warning))
    yield fields
    if detail.standing:
        yield from _standing(detail.standing)
    if detail.proof:
        yield from _section("Evidence", *(Text(line, colour) for line in detail.proof))
    for name, written in long_texts(bead).items():
        yield from _section(name, prose(written))
    for name, entries in detail.entries.items():
        dated = [
            Group(style.spaced([text(time, "dim"), text(who, "magenta")]), Padding(prose(written), (0, 0, 0, 2)))
            for time, who, written in entries
        ]
        yield from _section(name, *dated)
    for name, links in detail.links.items():
        table = style.grid(gap=2)
        for other, kind in links:
            table.add_row(text(kind, "dim"), style.brief(other))
        if links:
            yield from _section(name, table)


def _section(heading: str | Text, *body: RenderableType) -> Iterator[RenderableType]:
    if body:
        yield Text()
        yield Text(heading, "bold") if isinstance(heading, str) else heading
        yield Padding(Group(*body), (0, 0, 0, 2))


def _standing(standing: Standing) -> Iterator[RenderableType]:
    steps = [Text(f"[{step}]", "bold yellow") if step == standing.step else Text(step, "dim") for step in LOOP]
    heading = style.spaced([text(standing.mode or "No mode", "bold"), style.spaced(steps, " › ")], "  ")
    items = style.grid(gap=2)
    for item in standing.items:
        items.add_row(text(f"{MARKS[item.state]} {item.name}", style.TONES[item.state]), text(item.detail))
        if item.is_owed and item.command not in ("", standing.next_command):
            items.add_row(Text(), text(item.command, style.ID))
    items.add_row(Text("Next", "bold"), text(standing.next_command, style.ID))
    yield from _section(heading, items)
