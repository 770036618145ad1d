"""spec-kit's tasks.md: `- [ ] T012 [P] [US1] Text` under `## Phase` headings."""

from __future__ import annotations

import re

from bd.plans.formats.checklist import CODE, Checklist, count_keys, is_phase, is_task_heading
from bd.plans.source import Source
from bd.plans.tasks import Plan

_STORIES = re.compile(r"((?:\[[^\]]{1,20}\]\s*)*?)\[(US-?\d+(?:\s*[+,/&]\s*US-?\d+)*)\]\s*")


def fits(source: Source) -> bool:
    headings = [node for node in source.outline.walk() if is_task_heading(node) and re.match(rf"\W*{CODE}", node.text)]
    with_ids = count_keys(source, CODE) + sum(node.depth > 2 for node in headings)
    return with_ids >= 3 or 0 < len(source.outline.boxes()) <= 2 * with_ids


def read(source: Source) -> Plan:
    checklist = Checklist(source, CODE, keys_required=True)
    checklist.all_in_sequence()
    for task in list(checklist.plan.tasks):
        if task.is_group:
            # `Tests` and `Implementation` only divide a phase into steps.
            if not is_phase(task.title) and any(is_phase(above.title) for above in task.ancestors()):
                checklist.dissolve(task)
        elif (stories := _STORIES.match(task.title)) and task.title[stories.end() :]:
            task.fields["labels"] = re.findall(r"US-?\d+", stories[2])
            task.title = stories[1] + task.title[stories.end() :]
    checklist.plan.order = "Phases and tasks go in order, and neighbours marked [P] run side by side."
    return checklist.finish()
