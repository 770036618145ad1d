"""bd's own form, whose entries are beads: turns the names that they call each other by into links."""

from __future__ import annotations

import re
from typing import Any

from bd.errors import BdError, InvalidInput, NotFound
from bd.model.values import did_you_mean
from bd.model.vocabulary import EDGE_TYPES, PARENT
from bd.plans.formats.own_entries import Entries, Entry, Fields
from bd.plans.formats.own_sections import has_own_sections, report_unapplied
from bd.plans.source import Source
from bd.plans.tasks import Link, Plan, Task, folded
from bd.tracker.context import Context
from bd.tracker.links import resolve_target
from bd.workflow.modes import find_mode

_AS_WRITTEN = ("description", "design", "acceptance_criteria", "notes")
_TRIMMED = ("issue_type", "priority", "assignee", "external_ref")
_RENAMED = {"due": "due_at", "defer": "defer_until", "estimate": "estimated_minutes"}
_NOTHING = ("", "none", "n/a", "-", "—", "nothing", "nenhuma")


def fits(source: Source) -> bool:
    return source.syntax != "markdown" or has_own_sections(source)


def read(source: Source) -> Plan:
    written = Entries(source)
    entries = {_task(entry.fields): entry for entry in written.entries}
    plan = Plan(source.path, list(entries), is_literal=True, has_child_ids=True, parent=written.parent)
    spelled = {name: spelling for spelling, name in _RENAMED.items()}
    plan.line_of = lambda task, field: written.line_at(entries[task].place, spelled.get(field, field))
    names = _Names(source.ctx, plan)
    for task, entry in entries.items():
        names.link(task, entry)
    if source.syntax == "markdown":
        report_unapplied(source, plan)
    return plan


def _task(fields: Fields) -> Task:
    draft: dict[str, Any] = {name: getattr(fields, name).rstrip() for name in _AS_WRITTEN}
    draft |= {_RENAMED.get(name, name): getattr(fields, name).strip() for name in (*_TRIMMED, *_RENAMED)}
    for name in ("priority", "estimated_minutes"):  # spreadsheets export whole numbers with a point
        draft[name] = draft[name].removesuffix(".0")
    draft["labels"] = [label for listed in fields.labels for label in listed.split(",")]
    return Task(fields.title.strip(), fields.key, draft)


class _Names:
    """An entry is named by its key or its title, in any letter case. Any other name is the id of an existing bead."""

    def __init__(self, ctx: Context, plan: Plan) -> None:
        self._ctx = ctx
        self._plan = plan
        self._modes: dict[str, str] = {}
        self._keys: dict[str, Task] = {}
        self._titles: dict[str, list[Task]] = {}
        for task in plan.tasks:
            self._titles.setdefault(folded(task.title), []).append(task)
            if (key := folded(task.key)) and self._keys.setdefault(key, task) is not task:
                raise plan.fault(task, "key", f"the key {task.key!r} is used twice")

    def link(self, task: Task, entry: Entry) -> None:
        if entry.outer is not None:
            if entry.fields.parent:
                raise self._plan.fault(task, "parent", "it is nested under one bead and names a parent too")
            self._plan.links.append(Link(task, self._plan.tasks[entry.outer], PARENT))
        for field in ("parent", "mode", "depends_on", "blocks"):
            try:
                self._resolve(task, field, getattr(entry.fields, field))
            except BdError as error:
                raise self._plan.fault(task, field, error.message, error.hint) from None

    def _resolve(self, task: Task, field: str, value: Any) -> None:
        if field == "mode":
            if value and value not in self._modes:
                self._modes[value] = find_mode(self._ctx, value).name
            task.mode = self._modes.get(value, "")
        elif field == "parent":
            if folded(value) not in _NOTHING:
                self._plan.links.append(Link(task, self._target(value), PARENT))
        else:
            for name in (name for listed in value for name in self._split(listed)):
                link = Link(self._target(name), task, "blocks") if field == "blocks" else Link(task, *self._edge(name))
                self._plan.links.append(link)

    def _split(self, text: str, separators: tuple[str, ...] = (r"\n", r"[,;]", r"(?<![:\s])\s+")) -> list[str]:
        """Titles have spaces and commas, so a list is cut only as far as it takes to find names."""
        text = text.strip()
        if self._is_local(text) or self._is_local(text.partition(":")[2]):
            return [text]
        if folded(text).rstrip(".") in _NOTHING:
            return []
        if not separators:
            return [text]
        parts = [name for part in re.split(separators[0], text) for name in self._split(part, separators[1:])]
        is_prose = len(separators) == 1 and not all(self._is_local(p) or "-" in p or ":" in p for p in parts)
        return [text] if is_prose else parts

    def _is_local(self, name: str) -> bool:
        return bool(plain := folded(name)) and (plain in self._keys or plain in self._titles)

    def _edge(self, name: str) -> tuple[Task | str, str]:
        prefix, _, rest = name.partition(":")
        kind = re.sub(r"[\s_]+", "-", prefix.strip().lower())
        if self._is_local(name) or not rest or kind not in ("blocked-by", "depends-on", *EDGE_TYPES):
            return resolve_target(self._ctx, "", name) if name.startswith("external:") else self._target(name), "blocks"
        if kind == "blocks":  # in upstream's Markdown this bead would wait; in its --deps the other would
            raise InvalidInput(
                f"{name!r} does not say which bead waits",
                hint=f"Write {rest.strip()} alone if this bead waits; list it under `blocks` if the other does.",
            )
        return self._target(rest), kind if kind in EDGE_TYPES else "blocks"

    def _target(self, name: str) -> Task | str:
        plain = folded(name)
        if plain in self._keys:
            return self._keys[plain]
        if len(titled := self._titles.get(plain, [])) > 1:
            raise InvalidInput(f"{len(titled)} entries have the title {name!r}", hint="Give them keys and use those.")
        if titled:
            return titled[0]
        # Whole ids only: a mistyped key must not pass for the start of some bead's id.
        if bead := self._ctx.beads.find(name.strip()) or self._ctx.beads.find(plain):
            return bead.id
        raise NotFound(
            f"{name.strip()[:80]!r} is no key or title in this plan, and no bead's id",
            hint=f"{did_you_mean(plain, [*self._keys, *self._titles][:2000])}Correct the name.",
        )
