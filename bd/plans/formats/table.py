"""The formats that `bd plan` reads. The first that fits a file reads it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bd.errors import InvalidFile, InvalidInput
from bd.plans.formats import backlog, checklist, graph, kiro, openspec, own, own_entries, ralph, spec_kit, task_master
from bd.plans.source import Source
from bd.plans.tasks import Plan


class Format(NamedTuple):
    """`name` is for --format, and `title` for messages."""

    name: str
    title: str
    fits: Callable[[Source], bool]
    read: Callable[[Source], Plan]


OWN = Format("bd", "bd's own form", own.fits, own.read)
FORMATS = (
    Format("backlog", "Backlog.md tasks", backlog.fits, backlog.read),
    Format("graph", "a beads graph", graph.fits, graph.read),
    Format("ralph", "ralph stories", ralph.fits, ralph.read),
    Format("task-master", "Task Master tasks", task_master.fits, task_master.read),
    Format("spec-kit", "spec-kit tasks", spec_kit.fits, spec_kit.read),
    Format("kiro", "Kiro tasks", kiro.fits, kiro.read),
    Format("openspec", "OpenSpec tasks", openspec.fits, openspec.read),
    OWN,
    Format("checklist", "a checklist", checklist.fits, checklist.read),
)


def format_of(source: Source, name: str | None = None) -> Format:
    """The one that is named, or else the one that fits. bd's own has the most to say about a file that fits none."""
    if name is None:
        return next((one for one in FORMATS if one.fits(source)), OWN)
    if named := next((one for one in FORMATS if one.name == name.strip().lower()), None):
        return named
    hint = f"Use one of {', '.join(one.name for one in FORMATS)}."
    raise InvalidInput(f"there is no plan format {name[:40]!r}", code="usage", hint=hint)


def read_plan(source: Source, form: Format) -> Plan:
    plan = form.read(source)
    if not plan.tasks:
        hint = "Check that it is the right file, or name another format with --format."
        raise InvalidFile(source.path, f"holds no tasks when read as {form.title}", hint=hint)
    if len(plan.tasks) > own_entries.MOST_BEADS:
        raise InvalidFile(source.path, f"holds more than {own_entries.MOST_BEADS:,} beads", hint="Split the plan.")
    return plan
