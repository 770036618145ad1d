"""Task Master's tasks.json: a list of tasks with subtasks under each tag, or, in older files, one list alone."""

from __future__ import annotations

from typing import Any

from bd.plans.formats import values
from bd.plans.formats.values import text_of
from bd.plans.source import Place, Source
from bd.plans.tasks import Plan, Task, paragraphs

_MARKS = ("status", "subtasks", "details", "testStrategy")
_KNOWN = (
    *(*_MARKS, "id", "title", "description", "priority", "dependencies", "acceptanceCriteria"),
    # Task Master's own bookkeeping.
    *("parentTaskId", "parentId", "createdAt", "updatedAt", "complexity", "recommendedSubtasks", "expansionPrompt"),
)


def _tags(data: Any) -> dict[Place, Any]:
    """Each list of tasks by its place."""
    if not isinstance(data, dict):
        return {}
    found: dict[Place, Any] = {("tasks",): data["tasks"]} if isinstance(data.get("tasks"), list) else {}
    for tag, held in data.items():
        if isinstance(held, dict) and "tasks" in held:
            found[tag, "tasks"] = held["tasks"]
    return found


def fits(source: Source) -> bool:
    tags = _tags(source.json)
    untagged = (raw for raw in tags.get(("tasks",), ()) if isinstance(raw, dict))
    return any(len(place) == 2 for place in tags) or any(mark in raw for raw in untagged for mark in _MARKS)


def read(source: Source) -> Plan:
    plan = Plan(source.path, lasting_keys=True, order="Tasks wait for the dependencies that the file lists.")
    tags = {place: listed for place, listed in _tags(source.json).items() if listed}
    for place, listed in tags.items():
        tag = str(place[0]) if len(place) == 2 else "master"
        group = plan.add(Task(tag, f"{tag}/", is_group=True, line=source.line_at(place))) if len(tags) > 1 else None
        prefix = "" if tag == "master" else f"{tag}/"
        in_tag = _read_tasks(source, plan, place, listed, group, prefix)
        values.set_states(plan, {task: raw.get("status") for task, raw in in_tag.items()})
        _link(plan, in_tag, prefix)
    return plan


def _read_tasks(
    source: Source, plan: Plan, at: Place, listed: object, parent: Task | None, prefix: str
) -> dict[Task, dict[str, Any]]:
    found = {}
    for place, raw in values.objects_at(source, at, listed):
        number = text_of(raw.get("id")).removesuffix(".0") or str(int(str(place[-1])) + 1)
        criteria = paragraphs(values.as_boxes(raw.get("acceptanceCriteria")), text_of(raw.get("testStrategy")))
        fields = {
            "description": paragraphs(text_of(raw.get("description")), values.other_keys(raw, _KNOWN)),
            "design": text_of(raw.get("details")),
            "acceptance_criteria": criteria,
        }
        key = prefix + (number.rpartition(".")[2] if prefix.endswith(".") else number)
        task = Task(text_of(raw.get("title") or raw.get("description")), key, fields, parent=parent)
        task.line, task.ticks = source.line_at(place), source.replacement((*place, "status"), '"done"')
        values.set_priority(plan, plan.add(task), raw.get("priority"))
        found[task] = raw
        found |= _read_tasks(source, plan, (*place, "subtasks"), raw.get("subtasks"), task, f"{key}.")
    return found


def _link(plan: Plan, tasks: dict[Task, dict[str, Any]], prefix: str) -> None:
    by_key: dict[str, list[Task]] = {}
    for task in tasks:
        by_key.setdefault(task.key, []).append(task)
    for task, raw in tasks.items():
        for name in (listed.removesuffix(".0") for listed in values.list_of(raw.get("dependencies"))):
            # Among a subtask's dependencies, a plain number is a sibling's if there is such a sibling.
            siblings = by_key.get(f"{task.parent.key}.{name}", []) if task.parent in tasks and task.parent else []
            fitting = [other for other in siblings if other is not task] or by_key.get(prefix + name, [])
            values.add_need(plan, task, name, fitting)
