"""ralph's prd.json: user stories that are done one at a time, the lowest `priority` first, until each `passes`."""

from __future__ import annotations

import math
import re
from typing import Any

from bd.plans.formats import values
from bd.plans.formats.values import text_of
from bd.plans.source import Place, Source
from bd.plans.tasks import Plan, Task, in_sequence, paragraphs

_CRITERIA = ("acceptanceCriteria", "acceptance_criteria", "acceptance", "steps")
_NEEDS = ("dependsOn", "depends_on", "dependencies", "blockedBy")
_KNOWN = ("id", "title", "description", "priority", "passes", "status", "notes", *_CRITERIA, *_NEEDS)


def _stories(data: Any) -> tuple[Place, Any] | None:
    """Loops that descend from ralph give the list other names, and keep `passes`."""
    lists = {(key,): held for key, held in data.items()} if isinstance(data, dict) else {(): data}
    for place, held in lists.items():
        has_passes = isinstance(held, list) and any(isinstance(raw, dict) and "passes" in raw for raw in held)
        if has_passes or place == ("userStories",):
            return place, held
    return None


def fits(source: Source) -> bool:
    return _stories(source.json) is not None


def read(source: Source) -> Plan:
    plan = Plan(source.path)
    # ralph writes each new feature over the last, with the same ids and another branch.
    plan.name = text_of(source.json.get("branchName")) if isinstance(source.json, dict) else ""
    stories: dict[Task, dict[str, Any]] = {}
    for place, raw in values.objects_at(source, *(_stories(source.json) or ((), []))):
        passes = raw.get("passes") in (True, "true")
        description = text_of(raw.get("description"))
        fields = {
            "description": paragraphs(description if raw.get("title") else "", values.other_keys(raw, _KNOWN)),
            "acceptance_criteria": paragraphs(*(values.as_boxes(raw.get(key), ticked=passes) for key in _CRITERIA)),
            "notes": text_of(raw.get("notes")),
        }
        task = Task(text_of(raw.get("title")) or description, text_of(raw.get("id")), fields)
        task.state = "done" if passes else "open"
        task.line, task.ticks = source.line_at(place), source.replacement((*place, "passes"), "true")
        stories[plan.add(task)] = raw
    values.set_states(plan, {task: _status(raw) for task, raw in stories.items() if task.state == "open"})
    for task, raw in stories.items():
        for name in (name for key in _NEEDS for name in values.list_of(raw.get(key))):
            values.add_need(plan, task, name, [other for other in stories if other.key == name])
    if any(task.needs for task in stories):
        plan.order = "Stories wait for the dependencies that the file lists."
    else:
        ranks = {task: _rank(raw.get("priority")) for task, raw in stories.items()}
        in_sequence(sorted(stories, key=ranks.__getitem__))
        if len(unranked := [task for task in stories if ranks[task] == math.inf]) < len(stories):
            plan.warn_of_all(unranked, "these have no priority, so they go last")
        plan.order = "Stories go one at a time, in the order of their priority."
    return plan


def _status(raw: dict[str, Any]) -> object:
    """Agents put words such as `cancelled` in `passes` or beside it. A story that does not pass is not done."""
    if raw.get("passes") not in (None, False, "false"):
        return raw["passes"]
    return "" if "passes" in raw and values.state_named(raw.get("status")) == "done" else raw.get("status")


def _rank(priority: object) -> float:
    word = text_of(priority).lower()
    number = re.search(r"-?\d+(?:\.\d+)?", word)
    return float(number[0]) if number else {"critical": 0, "high": 1, "medium": 2, "low": 3}.get(word, math.inf)
