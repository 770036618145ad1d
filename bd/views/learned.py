"""Memories, reflections, patterns and proposals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

from bd.learning.memory import Memory, times
from bd.text.display import one_line

if TYPE_CHECKING:
    from bd.learning.evolution import Proposed
    from bd.learning.patterns import Pattern
    from bd.learning.reflecting import Document, ReflectionMetrics
    from bd.learning.remembering import Remembered


class ProposalJson(TypedDict):
    id: str
    title: str
    status: str
    priority: int
    type: str
    detail: str
    beads: list[str]
    change: dict[str, Any]
    file: str
    diff: str


def memory_lines(memory: Memory, *, in_full: bool) -> list[str]:
    marks = [memory.kind] if memory.source in ("", memory.key) else [memory.kind, memory.source]
    if memory.recurrences:
        marks.append(f"recurred {times(memory.recurrences)}")
    return [f"{memory.key} ({', '.join(marks)})", f"  {one_line(memory.value, 0 if in_full else 200)}"]


def remembered_lines(done: Remembered) -> list[str]:
    lines = [f"✓ {done.action.capitalize()} [{done.memory.key}]: {one_line(done.memory.value, 100)}"]
    if done.replaced:
        lines.append(f"  It replaces: {one_line(done.replaced, 300)}")
    if done.recurred:
        lines.append(f"  Recurrence: {done.recurred.key} has come back {times(done.recurred.recurrences)}")
    return lines


def reflection_yaml(document: Document) -> list[str]:
    from bd.learning.review import to_yaml

    return to_yaml(document).splitlines()


def question_lines(document: Document) -> list[str]:
    lines = [f"{document['task_id']}: {document['facts'].get('request', '')}"]
    lines += [f"To improve: {one_line(text)}" for text in document["improvements"]]
    for dimension, questions in document.get("questions", {}).items():
        lines += ["", dimension.capitalize(), *(f"  {question}" for question in questions)]
    options = "[--win TEXT] [--score NAME=0..5] [--security-gap TEXT] [--followups N]"
    return [*lines, "", f"Answer with: bd reflect {document['task_id']} --improve TEXT {options}"]


def metrics_lines(found: ReflectionMetrics) -> list[str]:
    def rate(value: float | None, form: str) -> str:
        return "none yet" if value is None else format(value, form)

    return [
        f"Tasks reflected: {rate(found['tasks_reflected'], '.0%')} ({found['closed']:,} closed; target 100%)",
        f"Reflections with an agent's review: {found['reviews']} of {found['reflections']}",
        f"Improvements per task: {rate(found['improvements_per_task'], '.2f')} (target 1 or more)",
        f"Proposals per 10 tasks: {rate(found['triggers_per_10_tasks'], '.2f')} (target 1 or more)",
        f"Patterns in the window: {found['patterns']}",
    ]


def pattern_lines(patterns: list[Pattern], reflections: int) -> list[str]:
    lines = []
    for pattern in patterns:
        lines.append(f"{pattern.type} ({pattern.frequency}): {one_line(pattern.detail, 300)}")
        lines += [f"  Seen in: {', '.join(pattern.beads)}", f"  Action: {pattern.action}"]
    return [
        *lines,
        "`bd evolve` has the proposed changes." if patterns else f"No pattern (reflections: {reflections}).",
    ]


def proposal_json(proposed: Proposed) -> ProposalJson:
    proposal, edit = proposed
    bead = proposal.bead
    return {
        "id": bead.id,
        "title": bead.title,
        "status": bead.status,
        "priority": bead.priority,
        "type": proposal.type,
        "detail": proposal.detail,
        "beads": proposal.beads,
        "change": proposal.change,
        "file": edit.shown,
        "diff": edit.diff,
    }


def proposal_lines(found: list[Proposed]) -> list[str]:
    lines = []
    for proposal, edit in found:
        bead = proposal.bead
        lines.append(f"{bead.id} P{bead.priority} {bead.status}: {bead.title}")
        lines.append(f"  {proposal.type}: {one_line(proposal.detail, 300)} ({', '.join(proposal.beads)})")
        lines += [f"  {line}" for line in edit.diff.splitlines() or [f"{edit.shown} has this change"]]
    waiting = [proposal.bead.id for proposal, _ in found if proposal.is_open]
    return [*lines, f"Next: bd evolve --apply {waiting[0]}"] if waiting else lines


def applied_lines(proposed: Proposed) -> list[str]:
    bead_id, edit = proposed.proposal.bead.id, proposed.edit
    if not edit.diff:
        return [f"✓ {edit.shown} already has the change of {bead_id}"]
    return [*edit.diff.splitlines(), f"✓ Applied {bead_id}; commit {edit.shown} to share it"]
