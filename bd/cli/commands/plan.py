from __future__ import annotations

from typing import TypedDict, cast

from bd.api import planning
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option, switch
from bd.cli.input import read_source
from bd.cli.listing import rows
from bd.model.shapes import Row
from bd.text import limits
from bd.text.display import counted
from bd.text.files import decode
from bd.views.planned import planned_lines

_SHOWN_WARNINGS = 40


class InPlan(TypedDict):
    format: str
    key: str
    effect: str
    wave: int | None


class PlannedRow(Row):
    plan: InPlan


@declare(
    argument("file"),
    option("--parent", metavar="ID", help="Put the plan's top beads under this one.", names_beads=True),
    switch("--dry-run", help="Show the graph and how much can run side by side, and change nothing."),
    switch("--write-back", help="Also mark the tasks of closed beads as done in the file."),
    option("--format", metavar="NAME", help="Read it as this format, such as checklist or bd."),
)
def command(
    app: App, file: str, parent: str | None, dry_run: bool, write_back: bool, format: str | None
) -> list[PlannedRow]:
    """Turn a plan or checklist into beads, or update them from it.

    It reads spec-kit, Kiro, OpenSpec, Task Master, ralph and Backlog.md, and bd's own YAML, JSON and Markdown.
    """
    source, text = named_text(file)
    planned = planning.plan(
        app.ctx, source, text=text, format=format, parent=parent, dry_run=dry_run, write_back=write_back
    )
    listed = show_planned(app, planned, source, dry_run=dry_run)
    if write_back:
        app.confirm(f"{'Would mark' if dry_run else '✓ Marked'} {counted(planned.ticked, 'task')} as done in {source}")
    return [
        cast(PlannedRow, {**row, "plan": InPlan(format=planned.format, key=one.key, effect=one.effect, wave=one.wave)})
        for row, one in zip(listed, planned.beads, strict=False)
    ]


def named_text(file: str) -> tuple[str, str | None]:
    """What to call the plan, and its text if that is on standard input."""
    if file != "-":
        return file, None
    data, source = read_source(file, limits.YAML_BYTES, as_text=True)
    return source, decode(data, source)


def show_planned(app: App, planned: planning.Planned, source: str, *, dry_run: bool) -> list[Row]:
    """Also serves `bd create --file` and `bd mol pour`."""
    app.confirm(planned_lines(planned, source, dry_run=dry_run))
    app.warn(*planned.warnings[:_SHOWN_WARNINGS])
    if len(planned.warnings) > _SHOWN_WARNINGS:
        app.warn(f"and {len(planned.warnings) - _SHOWN_WARNINGS:,} more")
    return rows(app, [one.bead for one in planned.beads])
