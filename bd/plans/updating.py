"""Brings a bead up to date with its task. Only what changed in the file is applied, and work done in bd stands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bd.errors import BdError
from bd.model import criteria, values
from bd.model.bead import Bead
from bd.model.facts import ModeChoice
from bd.model.graph import shortest_path
from bd.model.proof import Proof
from bd.model.vocabulary import ORDERING_EDGES, PARENT
from bd.plans.creating import given_fields
from bd.plans.readings import Known, Reading, digest
from bd.plans.tasks import FINISHED, Plan, Task
from bd.tracker import editing
from bd.tracker.links import Edge
from bd.tracker.transaction import Transaction

_REASONS = {"done": "Finished in the plan", "dropped": "Dropped in the plan"}
_DEFAULTS: dict[str, object] = {"priority": 2, "issue_type": "task"}
_TIMES = ("due_at", "defer_until")


def digests_of(task: Task) -> dict[str, str]:
    given = given_fields(task) | ({"mode": task.mode} if task.mode else {})
    return {name: _digest(name, value) for name, value in given.items() if name not in ("labels", "inherit_labels")}


def _digest(name: str, value: object) -> str:
    """The same for a value as the file gives it and as the bead has it. A ticked criterion is no edit."""
    text = str(value)
    if name == "acceptance_criteria":
        for criterion in reversed(criteria.open_criteria(text)):
            text = criteria.ticked(text, criterion)
        text = text.replace("[X]", "[x]")
    elif name in _DEFAULTS:
        text = values.type_name(text).removeprefix("p" if name == "priority" else "")
    return digest(text)


def stage_fields(tx: Transaction, plan: Plan, task: Task, known: Known, reading: Reading) -> None:
    bead, before, now = known.bead, known.reading.digests, reading.digests
    given = given_fields(task)
    edits: dict[str, Any] = {}
    for name in sorted(name for name in before.keys() | now.keys() if before.get(name) != now.get(name)):
        value = given.get(name, _DEFAULTS.get(name, ""))
        present = _digest(name, bead.record.get(name, ""))
        if name == "mode":
            if task.mode:
                tx.change.record(bead.id, ModeChoice(task.mode))
        elif name == "notes":
            if value and value.strip() not in bead.notes:
                tx.change.note(bead.id, value)
        elif name == "metadata":
            editing.stage_parts(tx, bead, {"metadata": value or None})
        elif present == _digest(name, value) or (name == "assignee" and bead.last_claim):
            continue
        elif name in _TIMES or present == before.get(name, _digest(name, _DEFAULTS.get(name, ""))):
            edits[name] = value
        elif known.tag:
            plan.warn(task, f"has its {name.replace('_', ' ')} changed both here and in {bead.id}, which keeps its own")
    if "acceptance_criteria" in edits:
        edits["acceptance_criteria"] = _with_ticks(edits["acceptance_criteria"], bead)
    labels, former = set(values.labels(given.get("labels", ()))), set(known.reading.labels)
    try:
        editing.stage_fields(tx, bead, editing.checked_fields(tx, edits))
    except BdError as error:
        raise plan.fault(task, "title", error.message, error.hint) from None
    editing.stage_parts(tx, bead, {"add_labels": labels - former, "remove_labels": former - labels})


def _with_ticks(text: str, bead: Bead) -> str:
    """A criterion that was met in bd stays so."""
    met = {one.text for one in criteria.criteria_in(bead.acceptance_criteria) if one.is_met}
    for criterion in reversed(criteria.open_criteria(text)):
        text = criteria.ticked(text, criterion) if criterion.text in met else text
    return text


def stage_first_state(tx: Transaction, task: Task, bead_id: str) -> None:
    """Work that was done elsewhere is closed with no proof, as an imported bead is."""
    if task.state == "done":
        tx.change.set(bead_id, {"status": "closed", "close_reason": _REASONS["done"]})
    elif task.state == "dropped":
        tx.change.close(bead_id, _REASONS["dropped"], Proof("not done", dropped_as="wontfix"))
    elif task.state != "open":
        tx.change.set(bead_id, {"status": task.state})


def stage_state(tx: Transaction, plan: Plan, task: Task, known: Known, reading: Reading) -> None:
    """A change that cannot be applied yet is kept out of `reading`, so that the next reading meets it again."""
    bead, before = known.bead, known.reading.state
    reading.was_unticked = known.reading.was_unticked and bead.status != "closed"
    if task.state == before:
        return
    if task.state not in FINISHED:
        if bead.status == "closed" and bead.close_reason in _REASONS.values():
            editing.stage_fields(tx, bead, {"status": task.state})
            reading.was_unticked = True
        elif bead.status == before:
            editing.stage_fields(tx, bead, {"status": task.state})
    elif bead.status == "closed":
        return
    elif task.is_group and any(child.status != "closed" for child in tx.beads.load(tx.beads.open_children(bead.id))):
        reading.state = before
    elif bead.status == "in_progress":
        plan.warn(task, f"is finished here, and stays open while {bead.assignee or 'someone'} works on {bead.id}")
        reading.state = before
    elif bead.was_reopened and not known.reading.was_unticked and not task.is_group:
        plan.warn(task, f"is finished here, and stays open since {bead.id} was reopened")
    else:
        stage_first_state(tx, task, bead.id)
        reading.was_unticked = False


def stage_links(tx: Transaction, plan: Plan, removed: Sequence[Edge], added: Sequence[tuple[Task, Edge]]) -> None:
    """The edges of beads that were there before. An edge that someone made in bd wins over one from the file."""
    held: dict[str, list[tuple[str, str]]] = {}

    def edges(bead_id: str) -> list[tuple[str, str]]:
        if bead_id not in held:
            held[bead_id] = [(e["depends_on_id"], e["type"]) for one in tx.beads.load([bead_id]) for e in one.edges]
        return held[bead_id]

    def successors(bead_id: str) -> list[str]:
        return [target for target, kind in edges(bead_id) if kind in ORDERING_EDGES]

    for source, target, kind in removed:
        if (target, kind) in edges(source):
            edges(source).remove((target, kind))
            tx.change.unlink(source, target=target, kind=kind)
    for task, (source, target, kind) in added:
        if any(other == target or other_kind == kind == PARENT for other, other_kind in edges(source)):
            continue
        if kind in ORDERING_EDGES and shortest_path([target], source, successors):
            plan.warn(task, f"gets no edge to {target}: with the edges that the beads have, that would be a cycle")
        else:
            edges(source).append((target, kind))
            tx.change.link(source, target, kind)
