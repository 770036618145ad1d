"""Reading a plan into beads, and marking in it what is done."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, NamedTuple

from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.model.sections import require_sections
from bd.model.vocabulary import PARENT
from bd.tracker.context import Context
from bd.tracker.transaction import rehearsal, transaction

if TYPE_CHECKING:
    from bd.plans.formats.table import Format
    from bd.plans.source import Source
    from bd.plans.staging import Effect, Staged
    from bd.plans.tasks import Plan


class PlannedBead(NamedTuple):
    """`key` is its id in the plan. `wave` counts from 1, and is None for an epic or for finished work."""

    bead: Bead
    key: str
    effect: Effect
    wave: int | None


class Planned(NamedTuple):
    """`beads` are in the plan's order. `deleted` counts the tasks whose beads were deleted, which stay so."""

    format: str
    format_title: str
    order: str
    beads: list[PlannedBead]
    warnings: list[str]
    edges: int = 0
    deleted: int = 0
    ticked: int = 0


def plan(
    ctx: Context,
    path: str,
    *,
    text: str | None = None,
    format: str | None = None,
    parent: str | None = None,
    dry_run: bool = False,
    write_back: bool = False,
) -> Planned:
    """Make the tracker hold the plan in a file or folder, or change nothing. `text` stands in for the file."""
    from bd.plans.formats.table import format_of, read_plan
    from bd.plans.readings import project_path
    from bd.plans.staging import stage_once, stage_plan
    from bd.plans.write_back import write_ticks

    source = _source(ctx, path, text)
    form = format_of(source, format)
    read = read_plan(source, form)
    if write_back and (read.is_literal or not source.on_disk):
        cause = f"{form.title} has no boxes to tick" if source.on_disk else f"{path} is no file to write to"
        raise InvalidInput(cause, code="usage", hint="Leave --write-back out.")
    with contextlib.nullcontext(rehearsal(ctx)) if dry_run else transaction(ctx) as tx:
        if read.is_literal and not source.on_disk:
            staged = stage_once(tx, read, parent)
        else:
            known_as = project_path(ctx, read.path) if source.on_disk else read.path
            staged = stage_plan(tx, read, known_as, parent, on_disk=source.on_disk, ticks=write_back)
    if not dry_run:
        write_ticks((tick for task in staged.ticked for tick in task.ticks), source.texts)
    return _planned(tx if dry_run else ctx, form, read, staged)._replace(ticked=len(staged.ticked))


def create_from(
    ctx: Context,
    path: str,
    *,
    text: str | None = None,
    graph: bool = False,
    parent: str | None = None,
    dry_run: bool = False,
    validate: bool = False,
) -> Planned:
    """Create new beads each time, as upstream's `create` does. To it, boxes under a heading are that bead's text."""
    from bd.plans.formats.table import OWN, format_of, read_plan
    from bd.plans.staging import stage_once

    source = _source(ctx, path, text)
    form = format_of(source, "graph" if graph else None)
    form = OWN if form.name == "checklist" and any(line.startswith("## ") for line in source.lines) else form
    read = read_plan(source, form)
    with contextlib.nullcontext(rehearsal(ctx)) if dry_run else transaction(ctx) as tx:
        staged = stage_once(tx, read, parent)
        if validate:
            require_sections(tx.beads.load(staged.ids.values()))
    return _planned(tx if dry_run else ctx, form, read, staged)


def _source(ctx: Context, path: str, text: str | None) -> Source:
    from bd.plans.source import Source

    return Source.at(ctx, path) if text is None else Source(ctx, path, text)


def _planned(ctx: Context, form: Format, read: Plan, staged: Staged) -> Planned:
    from bd.plans.ordering import waves

    beads = {bead.id: bead for bead in ctx.beads.load(staged.ids.values())}
    tasks = {staged.ids[task]: task for task in read.tasks if staged.ids[task] in beads}
    edges = [(bead.id, edge["depends_on_id"], edge["type"]) for bead in beads.values() for edge in bead.edges]
    rounds = waves([bead_id for bead_id in tasks if beads[bead_id].status != "closed"], edges)
    wave_of = {bead_id: number for number, wave in enumerate(rounds, 1) for bead_id in wave}
    listed = [PlannedBead(beads[one], task.key, staged.effects[task], wave_of.get(one)) for one, task in tasks.items()]
    given = sum(kind != PARENT for _, _, kind in edges) + sum(isinstance(link.source, str) for link in read.links)
    return Planned(form.name, form.title, read.order, listed, read.warnings, given, len(read.tasks) - len(listed))
