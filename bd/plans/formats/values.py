"""Reads the loosely typed values of the formats that keep tasks as JSON or YAML."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from bd.errors import InvalidFile
from bd.plans.outline import box_in
from bd.plans.source import Place, Source
from bd.plans.tasks import FINISHED, Plan, State, Task

_STATES: dict[State, tuple[str, ...]] = {
    "open": ("", "pending", "todo", "open", "new", "ready", "backlog", "notstarted", "planned"),
    "done": ("done", "completed", "complete", "closed", "finished"),
    "dropped": ("cancelled", "canceled", "wontfix", "wontdo", "dropped", "obsolete", "rejected", "skipped"),
    "deferred": ("deferred", "postponed", "onhold", "paused"),
    "blocked": ("blocked",),
}
_PRIORITIES = {"critical": 0, "urgent": 0, "high": 1, "medium": 2, "normal": 2, "low": 3}


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(f"- {text_of(item)}" for item in value)
    if isinstance(value, dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def list_of(value: object) -> list[str]:
    items = value if isinstance(value, list) else text_of(value).split(",")
    return [text for item in items if (text := text_of(item).strip())]


def as_boxes(value: object, *, ticked: bool = False) -> str:
    """A list of criteria as boxes, so that a close asks for each. Running text stays as it is."""
    if not isinstance(value, list):
        return text_of(value)
    return "\n".join(text if box_in(text) else f"- [{'x' if ticked else ' '}] {text}" for text in list_of(value))


def other_keys(raw: Mapping[str, Any], known: Collection[str]) -> str:
    """What people add to a format is kept as text."""
    others = ((key, value) for key, value in raw.items() if key not in known and value not in (None, "", [], {}))
    return "\n".join(f"{key}:{chr(10) if isinstance(value, list) else ' '}{text_of(value)}" for key, value in others)


def objects_at(source: Source, place: Place, value: object) -> list[tuple[Place, dict[str, Any]]]:
    """The tasks in a list, each with its place."""
    if not isinstance(value := value or [], list) or not all(isinstance(item, dict) for item in value):
        cause = f"{place[-1] if place else 'the file'} must be a list of tasks, each between {{ and }}"
        raise InvalidFile(source.path, cause, line=source.line_at(place))
    return [((*place, number), item) for number, item in enumerate(value)]


def state_named(status: object) -> State | None:
    word = re.sub(r"[\W_]", "", text_of(status).lower())
    return next((state for state, words in _STATES.items() if word in words), None)


def set_states(plan: Plan, statuses: Mapping[Task, object]) -> None:
    """Work that is under way elsewhere has no holder here, so it is open."""
    others: dict[str, list[Task]] = {}
    for task, status in statuses.items():
        if state := state_named(status):
            task.state = state
        else:
            others.setdefault(text_of(status), []).append(task)
    for name, tasks in others.items():
        plan.warn_of_all(tasks, f"the status {name[:40]!r} becomes open, for anyone to take")


def set_priority(plan: Plan, task: Task, value: object) -> None:
    """Without one it has its parent's."""
    word = text_of(value).strip().lower()
    if word in _PRIORITIES or re.fullmatch("p[0-4]", word):
        task.fields["priority"] = _PRIORITIES.get(word, word[1:])
    elif word:
        plan.warn(task, f"has the priority {word[:40]!r}, which is not high, medium or low, so it is left out")
    elif task.parent and "priority" in task.parent.fields:
        task.fields["priority"] = task.parent.fields["priority"]


def add_need(plan: Plan, task: Task, name: str, fitting: list[Task]) -> None:
    if len(fitting) == 1:
        task.needs += fitting
    elif task.state not in FINISHED:
        problem = "several tasks have" if fitting else "no task has"
        plan.warn(task, f"depends on {name[:60]}, an id that {problem}, so that edge is left out")
