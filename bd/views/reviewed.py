"""What a reviewer reads."""

from __future__ import annotations

from bd.api.reviewing import UnderReview, Waiting
from bd.model.doubt import doubt_lines
from bd.model.review import reviews_of
from bd.model.vocabulary import HANDOFF_NOTE, MODE_NOTE
from bd.text.display import counted, one_line
from bd.text.jsonl import Json
from bd.views.compact import filled
from bd.views.detail import full_status, holder, review_history

_DIFF_LINES = 300
_LISTED = 50


def waiting_lines(waiting: list[Waiting]) -> list[str]:
    rows = [f"{one_line(one.id)}  {one_line(one.title, 60)}  ({one_line(one.why, 120)})" for one in waiting[:_LISTED]]
    more = [f"and {len(waiting) - _LISTED:,} more; --json lists all"] if len(waiting) > _LISTED else []
    return rows + more or ["Nothing waits for review."]


def review_lines(shown: UnderReview, *, full: bool = False) -> list[str]:
    """Users' text is indented, so that it cannot pass for ours."""
    bead, submission = shown.bead, shown.submission
    waiver = [f"waived: {one_line(bead.proof['waiver'])}"] if bead.proof.get("waiver") else []
    sections = {
        "Description": bead.description.splitlines(),
        "Acceptance": bead.acceptance_criteria.splitlines(),
        "Notes": _evidence_notes(shown),
        "Close reason": bead.close_reason.splitlines(),
        "Evidence": [*waiver, *submission.receipt.lines(), *(doubt_lines(submission.doubts) or ["no doubts"])],
        "Reviews": review_history(bead),
        "Diff": _diff_lines(shown, full),
    }
    facts = filter(None, (full_status(bead), holder(bead), submission.branch, f"change {submission.change[:12]}"))
    lines = [f"{one_line(bead.id)}  {one_line(bead.title)}", one_line(" · ".join(facts))]
    for heading, body in sections.items():
        lines += [f"{heading}:", *(f"  {line}" for line in body)] if body else []
    answer = f'Next: bd review {bead.id} --approve, or --reject "what to change"'
    return [*lines, "This change is approved." if shown.approved else answer]


def _evidence_notes(shown: UnderReview) -> list[str]:
    notes = [note for note in shown.bead.fresh_notes if note.kind not in ("", MODE_NOTE, HANDOFF_NOTE)]
    return [one_line(f"{note.kind}: {note.text}", 400) for note in notes]


def _diff_lines(shown: UnderReview, full: bool) -> list[str]:
    if shown.submission.diff is None:
        return [one_line(f"Not shown: {shown.submission.absent}")]
    lines = shown.submission.diff.splitlines()
    if full or len(lines) <= _DIFF_LINES:
        return lines
    rest = counted(len(lines) - _DIFF_LINES, "more line")
    return [*lines[:_DIFF_LINES], f"… {rest}: bd review {shown.bead.id} --full"]


def answered_line(shown: UnderReview) -> str:
    bead, last = shown.bead, reviews_of(shown.bead)[-1]
    if last.action == "requested":
        return f"✓ Review requested. Another agent or a person answers with `bd review {bead.id}`."
    sent_back = ", and it is open again" if last.action == "rejected" and bead.status == "open" else ""
    return f"✓ {last.action.capitalize()} change {last.change[:12]} of {bead.id}{sent_back}"


def review_json(shown: UnderReview, *, full: bool) -> Json:
    """For a model that pays for every token."""
    bead, submission = shown.bead, shown.submission
    parts = {
        "description": bead.description,
        "acceptance_criteria": bead.acceptance_criteria,
        "notes": _evidence_notes(shown),
        "waiver": bead.proof.get("waiver"),
        "receipt": submission.receipt.lines(),
        "reviews": review_history(bead),
        "diff": "\n".join(_diff_lines(shown, full)),
    }
    head = {"id": bead.id, "title": bead.title, "status": bead.status, "approved": shown.approved}
    return head | {"doubts": [doubt.to_json() for doubt in submission.doubts]} | filled(parts)
