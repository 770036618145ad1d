"""Lists of beads, and the tracker's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bd.text.display import counted, plain
from bd.views.terminal import style
from bd.views.terminal.style import text
from bd.views.words import doubt_remark

if TYPE_CHECKING:
    from bd.api.overview import Status
    from bd.model.bead import Bead

# Measuring a table costs about a millisecond a cell, and nobody reads so long a one by its columns.
_MOST_ROWS = 300
_BAR = 36
_COUNT_COLOURS = {"open": "cyan", "ready": "blue", "in progress": "yellow", "blocked": "red", "closed": "green"}


def bead_table(beads: Sequence[Bead], remarks: Mapping[str, str], *, long: bool = False) -> RenderableType:
    if len(beads) > _MOST_ROWS and not long:
        return Group(
            *(
                style.single_line(style.brief(bead), text(remarks.get(bead.id) or doubt_remark(bead), "dim"))
                for bead in beads
            )
        )
    statuses = [style.status(bead) for bead in beads]
    with_status = any(bead.status != "open" for bead in beads) or len({status.plain for status in statuses}) > 1
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, border_style="dim")
    table.expand = True
    table.add_column("ID", overflow="fold", max_width=28)
    for heading in ("P", "Type", "Status") if with_status else ("P", "Type"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Title", overflow="fold", ratio=1)
    for bead, status in zip(beads, statuses, strict=True):
        holder = f"@{bead.assignee}" if bead.assignee and bead.status != "closed" else ""
        title = style.spaced([text(bead.title, limit=160), text(holder, "magenta", 24)])
        if remark := remarks.get(bead.id) or doubt_remark(bead):
            title += Text("\n") + text(remark, "dim")
        if long and bead.description:
            title.append("\n" + plain(bead.description), "dim")
        kind = text(bead.issue_type, "red" if bead.issue_type == "bug" else "dim", 13)
        facts = (kind, status) if with_status else (kind,)
        table.add_row(text(bead.id, style.ID), style.priority(bead), *facts, title)
    return table


def status_view(status: Status) -> RenderableType:
    from bd.views.summary import status_counts, status_remarks

    counts = style.grid(gap=2, labels=1)
    most = max(status_counts(status).values()) or 1
    digits = len(f"{most:,}")
    for name, count in status_counts(status).items():
        bar = Text("━" * -(-count * _BAR // most), _COUNT_COLOURS.get(name, "dim"))
        counts.add_row(Text(name.capitalize()), style.single_line(Text(f"{count:>{digits},}", "bold"), bar))
    parts: list[RenderableType] = [text(counted(status.summary["total_issues"], "bead"), "bold"), counts]
    if remarks := status_remarks(status):
        parts += [Text(), *map(text, remarks)]
    if status.holdups:
        holdups = style.grid(gap=2)
        holdups.columns[0].justify = "right"
        for bead, waiting in status.holdups:
            holdups.add_row(Text(f"{waiting:,} waiting", "red"), style.brief(bead))
        parts += [Text(), Text("Holding up most work", "bold"), holdups]
    return Group(*parts)
