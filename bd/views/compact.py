"""Beads as short JSON, for a model that pays for every token."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api.briefing import Briefing, outcome
from bd.learning.recall import describe
from bd.model.bead import Bead
from bd.model.delivery import Code, failed_landing
from bd.model.proof import proof_of
from bd.model.review import standing_rejections
from bd.model.shapes import Detail
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.workflow.standing import Standing

if TYPE_CHECKING:
    from bd.api.delivering import Landed

_TEXT_CHARACTERS = 1200
_NOTES = 3
_READY = 10


def filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}


def clipped(text: str) -> str:
    return text if len(text) <= _TEXT_CHARACTERS else f"{text[:_TEXT_CHARACTERS]}… (`show` with `full` has the rest)"


def row_json(bead: Bead) -> Json:
    row = {"id": bead.id, "title": one_line(bead.title, 120), "status": bead.status, "priority": bead.priority}
    row |= filled({"type": bead.issue_type, "assignee": bead.assignee, "verification": bead.verdict})
    return row | filled({"doubts": bead.doubts, "approved_by": bead.approved_by})


def summary_json(bead: Bead, detail: Detail) -> Json:
    texts = {name: clipped(bead.record.get(name, "")) for name in ("description", "design", "acceptance_criteria")}
    notes = [entry.text for entry in bead.note_entries][-_NOTES:] or [bead.notes[-_TEXT_CHARACTERS:]]
    more = {
        "last_notes": [clipped(text) for text in notes if text],
        "last_comment": clipped(bead.comments[-1]["text"]) if bead.comments else "",
        "claim": bead.claim and bead.claim.state,
        "labels": bead.labels,
        "parent": bead.parent,
        "blocked_by": detail.get("blocked_by"),
        "close_reason": clipped(bead.close_reason),
        "receipt": proof.receipt.lines() if (proof := proof_of(bead)) and proof.receipt else None,
        "rejections": [f"{one.actor}: {one.text}" for one in standing_rejections(bead)],
    }
    return row_json(bead) | filled(texts | more)


def owed_json(due: Standing) -> Json:
    return filled({"mode": due.mode, "owed": [str(item) for item in due.missing], "next": due.next_command})


def briefing_json(begun: Briefing, full: bool) -> Json:
    if full:
        return dict(begun.to_json())
    known = [*begun.decisions, *begun.related]
    more = {
        "first_action": begun.mode and begun.mode.first_action,
        "guide": begun.mode and begun.mode.guide,
        "earlier_work": [one_line(f"{other.id} {other.title}: {outcome(other)}", 250) for other in known],
        "memories": describe(begun.memories),
        "rejected": [f"{one.actor}: {one.text}" for one in standing_rejections(begun.bead)],
        "did_not_land": failure.reason if (failure := failed_landing(begun.bead)) else None,
        "steps": begun.steps,
        "absent_code": [str(absent) for absent in begun.absent_code],
        "also_held": begun.also_held,
    }
    return summary_json(begun.bead, begun.detail) | owed_json(begun.standing) | filled(more)


def code_json(code: Code | None) -> Json:
    return {"code": filled(code._asdict())} if code else {}


def landed_json(landed: Landed) -> Json:
    beads = [filled(one._asdict() | {"title": one_line(one.title, 120)}) for one in landed.beads]
    more = {
        "local": landed.local,
        "ready": [row_json(bead) for bead in landed.ready[:_READY]],
        "worktrees": [filled(one._asdict()) | {"removed": not one.kept} for one in landed.worktrees],
        "red_target": landed.red_target,
        "stopped": landed.stopped,
        "notices": landed.notices,
    }
    return {"ok": landed.ok, "target": landed.target, "beads": beads} | filled(more)
