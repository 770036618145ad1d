"""OpenSpec's tasks.md: `- [ ] 1.2 Text` under `## 1. Group` headings, ordered by what must be done first."""

from __future__ import annotations

import re

from bd.plans.formats.checklist import NUMBER, Checklist, count_keys
from bd.plans.source import Source
from bd.plans.tasks import Plan


def fits(source: Source) -> bool:
    if not (boxes := source.outline.boxes()):
        return False
    has_groups = any(node.kind == "heading" and re.match(r"\d+\. ", node.text) for node in source.outline.walk())
    return source.is_under("openspec") or (has_groups and 2 * count_keys(source, r"\d+(?:\.\d+)+") >= len(boxes))


def read(source: Source) -> Plan:
    checklist = Checklist(source, NUMBER)
    checklist.all_in_sequence()
    checklist.plan.order = "Groups and tasks go in order."
    return checklist.finish()
