"""Kiro's tasks.md: `- [ ] 2. Text` with `- [ ] 2.1 Text` under it, and often a JSON list of waves at the end."""

from __future__ import annotations

import json
import re

from bd.plans.formats.checklist import NUMBER, Checklist, count_keys
from bd.plans.source import Source
from bd.plans.tasks import Plan, Task

_STARTED_OR_QUEUED = "-~"


def fits(source: Source) -> bool:
    if not count_keys(source, NUMBER):
        return False
    if source.is_under(".kiro") or re.search(r"(?m)^[^\S\n]*-\s[_*]Requirements:", source.text):
        return True
    has_both_levels = count_keys(source, r"\d+(?=\. )") and count_keys(source, r"\d+\.\d+")
    return bool(has_both_levels) and 2 * count_keys(source, NUMBER) >= len(source.outline.boxes())


def read(source: Source) -> Plan:
    checklist = Checklist(source, NUMBER, keys_required=True, open_marks=_STARTED_OR_QUEUED)
    if waves := _waves(source, checklist.plan):
        _order_by_waves(checklist.plan, waves)
        checklist.plan.order = "Tasks go in the waves that the file lists, and nothing waits for an optional one."
    else:
        checklist.all_in_sequence()
        checklist.plan.order = "Tasks go in order, and nothing waits for an optional one."
    return checklist.finish()


def _waves(source: Source, plan: Plan) -> list[list[Task]]:
    if not (start := re.search(r'\{\s*"waves"\s*:', source.text)):
        return []
    line = source.text.count("\n", 0, start.start()) + 1
    try:
        listed = json.JSONDecoder(parse_float=str, parse_int=str).raw_decode(source.text, start.start())[0]["waves"]
        keys = [[str(key) for key in (wave["tasks"] if isinstance(wave, dict) else wave)] for wave in listed]
    except (ValueError, KeyError, TypeError, RecursionError):
        plan.warn_at(line, "these waves cannot be read, so the tasks go in the file's order")
        return []
    by_key = {task.key: task for task in plan.tasks if task.key}
    if unknown := [key for wave in keys for key in wave if key not in by_key]:
        plan.warn_at(line, f"the waves name ids that no task has: {', '.join(unknown[:8])}")
    return [tasks for wave in keys if (tasks := [by_key[key] for key in wave if key in by_key])]


def _order_by_waves(plan: Plan, waves: list[list[Task]]) -> None:
    wave_of = {task: number for number, wave in enumerate(waves) for task in wave}
    for task, number in wave_of.items():
        task.after += [other for other in waves[number - 1] if number and other not in task.ancestors()]
    # Kiro lists no checkpoint. Such a task checks all that stands above it.
    parents = plan.children()
    above: list[Task] = []
    for task in (task for task in plan.tasks if task not in parents):
        if not any(one in wave_of for one in (task, *task.ancestors())):
            task.after, above = above, []
        above.append(task)
