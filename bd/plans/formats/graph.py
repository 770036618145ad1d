"""The file of upstream's `bd create --graph`: `nodes`, and `edges` in which `from` waits for `to`."""

from __future__ import annotations

from typing import Any

from bd.errors import BdError, InvalidFile
from bd.model.vocabulary import PARENT
from bd.plans.formats import values
from bd.plans.formats.own_entries import field_named
from bd.plans.formats.values import text_of
from bd.plans.source import Place, Source
from bd.plans.tasks import Link, Plan, Task
from bd.tracker.links import edge_type

_TEXTS = ("issue_type", "priority", "description", "design", "acceptance_criteria", "notes", "assignee", "external_ref")
_RENAMED = {"due": "due_at", "defer": "defer_until", "estimate": "estimated_minutes"}
_READ_APART = ("key", "title", "parent_key", "parent_id", "assign_after_create")
_EDGE_KEYS = ("from_key", "from_id", "to_key", "to_id", "type")


def fits(source: Source) -> bool:
    return isinstance(source.json, dict) and "nodes" in source.json


def read(source: Source) -> Plan:
    plan = Plan(source.path, is_literal=True)
    data = source.json if fits(source) else {"nodes": []}
    for key in data.keys() - {"nodes", "edges", "commit_message"}:
        plan.warn_at(source.line_at((key,)), f"the key {key!r} is not applied")
    nodes = values.objects_at(source, ("nodes",), data["nodes"])
    by_key: dict[str, Task] = {}
    for place, raw in nodes:
        task = _node(source, plan, place, raw)
        if not task.key or by_key.setdefault(task.key, task) is not task:
            raise plan.fault(task, "key", f"the key {task.key!r} is used twice" if task.key else "it has no key")
        plan.tasks.append(task)

    def end(place: Place, raw: dict[str, Any], side: str) -> Task | str:
        key, bead_id = text_of(raw.get(f"{side}_key")), text_of(raw.get(f"{side}_id"))
        if key in by_key:
            return by_key[key]
        cause = f"{side}_key {key!r} is no node's key" if key else f"it needs {side}_key or {side}_id"
        try:
            if bead_id and not key:
                return (
                    bead_id if side == "to" and bead_id.startswith("external:") else source.ctx.beads.resolve(bead_id)
                )
        except BdError as error:
            cause = error.message
        raise InvalidFile(source.path, cause, line=source.line_at(place), hint="Correct it. Nothing was created.")

    for task, (place, raw) in zip(plan.tasks, nodes, strict=True):
        if raw.get("parent_key") or raw.get("parent_id"):
            plan.links.append(Link(task, end(place, raw, "parent"), PARENT))
        for name, key in task.fields.get("metadata_refs", {}).items():
            task.fields["metadata_refs"][name] = end(place, {"metadata_key": key}, "metadata")
    for place, raw in values.objects_at(source, ("edges",), data.get("edges")):
        kind = edge_type(text_of(raw.get("type")) or "blocks")
        plan.links.append(Link(end(place, raw, "from"), end(place, raw, "to"), kind))
        for key in raw.keys() - _EDGE_KEYS:
            plan.warn_at(source.line_at((*place, key)), f"the key {key!r} of an edge is not applied")
    return plan


def _node(source: Source, plan: Plan, place: Place, raw: dict[str, Any]) -> Task:
    task = Task(text_of(raw.get("title")), text_of(raw.get("key")), line=source.line_at(place))
    task.fields["inherit_labels"] = False
    for key, value in raw.items():
        name = field_named(key) or key
        if name in _TEXTS or name in _RENAMED:
            task.fields[_RENAMED.get(name, name)] = text_of(value).removesuffix(".0" if name == "priority" else "")
        elif name == "labels":
            task.fields[name] = values.list_of(value)
        elif key in ("metadata", "metadata_refs") and isinstance(value, dict):
            task.fields[key] = dict(value)
        elif key not in _READ_APART and value is not None:
            plan.warn_at(source.line_at((*place, key)), f"the key {key!r} of {task.name} is not applied")
    return task
