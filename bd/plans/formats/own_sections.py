"""Tells bd's own Markdown from a checklist, and reports what looks like a field there and is not applied."""

from __future__ import annotations

import re
from difflib import get_close_matches

from bd.plans.formats.checklist import explains, is_task_heading
from bd.plans.formats.own_entries import Fields, field_named, section_named
from bd.plans.outline import Node
from bd.plans.source import Source
from bd.plans.tasks import Plan
from bd.text import markdown

# A checklist may have headings such as these too.
_COMMON = ("design", "acceptance_criteria", "notes", "depends_on", "title")
_NOT_PLANNED = ("status", "state", "owner", "assigned to", "subtasks", "milestone", "deadline")
_LABELLED = re.compile(r"\s*+(?:[-*+]\s++|\|\s*+)?[*_`]*+(?P<name>[^\W\d][\w -]{1,24}?)[*_`]*+\s*+[:|][*_\s]*+\S")
_INTRODUCTIONS = ("overview", "introduction", "background", "context", "goals")


def _field_of(heading: str) -> str | None:
    return section_named(heading.partition(":")[0].strip("*_ "))


def _fields_under(bead: Node) -> list[Node]:
    return [node for node in bead.children if node.kind == "heading" and node.depth == 3 and _field_of(node.text)]


def _beads(source: Source) -> list[Node]:
    return [node for node in source.outline.walk() if node.kind == "heading" and node.depth == 2]


def has_own_sections(source: Source) -> bool:
    """Whether it has a section that only a bead would have, or no task outside the sections that a bead may have."""
    sections = [section for bead in _beads(source) for section in _fields_under(bead)]
    if any(_field_of(section.text) not in _COMMON and not section.boxes() for section in sections):
        return True
    inside = {node for section in sections for node in section.walk()}
    tasks = (node for node in source.outline.walk() if node.mark is not None or is_task_heading(node))
    return all(node in inside or (node.mark is None and node.depth <= 2) for node in tasks)


def report_unapplied(source: Source, plan: Plan) -> None:
    blocks = {number: block for block in markdown.blocks(source.lines) for number in block.lines}
    for number, line in enumerate(source.lines):
        if (block := blocks.get(number)) and block.kind == "heading":
            problem = _heading_problem(block.title, block.level)
        elif block:
            continue
        elif small := re.match(r"(#{4,6}) +(.+)", line):
            problem = _heading_problem(small[2], len(small[1]))
        else:
            found = _LABELLED.match(line) or re.match(r"\*\*(?P<name>[\w ]+):?\*\*:?\s*$", line)
            problem = _label_problem(found["name"]) if found else ""
        if problem:
            plan.warn_at(number + 1, problem)
    _report_other_documents(source, plan)


def _heading_problem(heading: str, level: int) -> str:
    name = heading.partition(":")[0].strip("*_ ")
    field = field_named(name)
    if level == 2:
        is_field = field and field not in ("design", "title") and name == heading.strip("*_: ")
        return f"`## {name}` starts a bead of that name; as a field it would be `### {name}`" if is_field else ""
    if level == 3 and not field and name.lower() not in _NOT_PLANNED:
        close = get_close_matches(name.lower(), [*Fields.model_fields, "dependencies", "type"], n=1, cutoff=0.8)
        return f"`### {name}` is no field, so it stays text; did you mean {close[0]}?" if close else ""
    return "" if level == 1 or (level == 3 and field not in (None, "title", "children")) else _label_problem(name)


def _label_problem(name: str) -> str:
    field = field_named(name)
    if field in ("title", "children") or name.lower() in _NOT_PLANNED:
        return f"{name} is not applied: a Markdown plan has no such field"
    if field and field not in ("description", "notes"):
        return f"{name} is not applied here; make it a `### {name}` section under the bead's `## Title`"
    return ""


def _report_other_documents(source: Source, plan: Plan) -> None:
    """A design paper has headings too, and so has a checklist that one section made pass for this form."""
    beads = _beads(source)
    in_fields = {node for bead in beads for section in _fields_under(bead) for node in section.walk()}
    if loose := [box for box in source.outline.boxes() if box not in in_fields]:
        plan.warn_at(loose[0].line, "boxes such as this stay text; pass `--format checklist` if they are the tasks")
    if not any(map(_fields_under, beads)):
        for bead in beads:
            if bead.children or explains(bead.text) or bead.text.lower().strip("0123456789. ") in _INTRODUCTIONS:
                cause = f"with no boxes in the file, each `##` heading is a bead, {bead.text[:40]!r} too"
                plan.warn_at(bead.line, f"{cause}; put `- [ ]` before the tasks if that is not meant")
                break
