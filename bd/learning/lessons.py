"""What bd learns when a bead closes: its reflection, its fix or decision, and any pattern that it completes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.errors import BdError
from bd.learning import reflection
from bd.learning.library import Library
from bd.learning.memory import Memory, times
from bd.model.facts import GateRun, Route, last_route, recorded
from bd.model.vocabulary import NOT_WORK_TYPES
from bd.text.display import one_line
from bd.text.secrets import redact
from bd.tracker.transaction import Transaction

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.model.change import Change
    from bd.tracker.context import Context

_PART_CHARACTERS = 1000
_MOST_ERRORS = 3


class Learned:
    """`proposals` maps the id of each one opened to its title."""

    def __init__(self, bead_id: str) -> None:
        self.bead = bead_id
        self.improvements: list[str] = []
        self.invite = False
        self.memory: Memory | None = None
        self.recurred = False
        self.proposals: dict[str, str] = {}
        self.warnings: list[str] = []

    def lines(self) -> list[str]:
        lines = [f"To improve: {text}" for text in self.improvements]
        if self.memory and self.recurred:
            lines.append(f"Recurrence: memory {self.memory.key} has come back {times(self.memory.recurrences)}")
        elif self.memory and self.memory.kind == "fix":
            lines.append(f"Remembered the fix: bd recall {self.memory.key}")
        lines += [f"Proposed {bead_id}: {title} (bd evolve {bead_id})" for bead_id, title in self.proposals.items()]
        if self.invite:
            lines.append(f'Add your own review: bd reflect {self.bead} --improve "..."')
        return lines + [f"Warning: {warning}" for warning in self.warnings]


def stage_lessons(tx: Transaction, bead: Bead) -> Learned:
    """`bead` is as its close leaves it. A failure here is only a warning, since the close must stand."""
    try:
        with tx.attempt():
            return _learn(tx, bead)
    except BdError as error:
        learned = Learned(bead.id)
        learned.warnings.append(f"the close stands, but not all was learned from it: {error.message}. {error.hint}")
        return learned


def _learn(tx: Transaction, bead: Bead) -> Learned:
    learned = Learned(bead.id)
    if bead.status != "closed" or bead.record.get("ephemeral") or bead.issue_type in NOT_WORK_TYPES:
        return learned
    reflection.stage_reflection(tx, bead)
    done, key = bead.verdict != "not done", None
    # By its notes and not its mode: a bug often moves on from DEBUG to IMPLEMENT before it closes.
    if done and _noted(bead, "root-cause") and _noted(bead, "fix"):
        key = _stage_fix(tx, tx.change, bead)
    elif done and bead.issue_type == "decision" and not tx.records.get("proposal", bead.id):
        key = _stage_decision(tx, tx.change, bead)
    if key:
        learned.memory, learned.recurred = Library(tx).get(key), key != bead.id

    found = reflection.reflection_of(tx, bead)
    learned.improvements = [item.text for item in found.derived]
    has_lesson = bool(found.derived or found.security_gaps or learned.recurred or _was_sent_back(bead))
    learned.invite = done and has_lesson and not found.reviews and "started_at" in bead.record
    if found.improvements or found.security_gaps or found.followups:  # otherwise it completes no pattern
        from bd.learning.proposals import stage_proposals

        learned.proposals = {bead.id: bead.title for bead in stage_proposals(tx)}
    return learned


def _was_sent_back(bead: Bead) -> bool:
    from bd.model.delivery import landings
    from bd.model.review import reviews_of

    was_rejected = any(review.action == "rejected" for review in reviews_of(bead))
    return was_rejected or any(landing.outcome == "failed" for landing in landings(bead))


def _clean(text: str) -> str:
    return one_line(redact(text[: 8 * _PART_CHARACTERS]), _PART_CHARACTERS)


def _noted(bead: Bead, kind: str) -> str:
    """The latest note of a kind, since an earlier one may be a theory that proved wrong."""
    return next((_clean(note.text) for note in reversed(bead.note_entries) if note.kind == kind), "")


def _errors(bead: Bead) -> list[str]:
    """The errors reported, and those of the first failing run: later ones are slips made on the way to the fix."""
    from bd.learning.signatures import error_lines, signature

    request = (last_route(bead) or Route()).request
    errors = error_lines(redact(f"{request}\n{bead.description}\n{bead.title}"))[:_MOST_ERRORS]
    failures = [run for run in recorded(bead, GateRun) if run.status == "fail"]
    if runs := [run for run in failures if run.gate == "test"] or ([] if errors else failures):
        errors += error_lines(redact(runs[0].tail), of_failure=True)[:_MOST_ERRORS]
    return list({signature(error): error for error in reversed(errors)}.values())[::-1]


def _stage_fix(ctx: Context, change: Change, bead: Bead) -> str:
    """Store the fix, or count it on the memory that had it already. Returns that memory's key."""
    from bd.learning.recall import recall
    from bd.learning.remembering import earlier_fix, stage_errors, stage_recurrence
    from bd.learning.sameness import gist, same_point

    cause, fix = _noted(bead, "root-cause"), _noted(bead, "fix")
    errors, symptom = _errors(bead), _clean(bead.title)
    if errors and errors[0] not in symptom:
        symptom = f"{symptom} ({one_line(errors[0])})"
    earlier = same_error = earlier_fix(ctx, errors, skip=bead.id)
    if not earlier:
        similar = (found.memory for found in recall(ctx, f"{bead.title}\n{cause}", skip=bead.id))
        earlier = next((m for m in similar if m.root_cause and same_point(gist(m.root_cause), gist(cause))), None)
    own = Library(ctx).get(bead.id)
    if earlier and not own:
        news = {} if same_point(gist(earlier.fix or earlier.value), gist(fix)) else {"fix": f"{cause}: {fix}"}
        if bead.id not in earlier.seen_in or (news and not earlier.later_fix.startswith(news["fix"])):
            stage_recurrence(change, earlier, bead=bead.id, **news)
        if errors and not same_error:
            stage_errors(change, earlier, errors)
        return earlier.key
    value = f"{symptom.rstrip('.')}. Root cause: {cause.rstrip('.')}. Fix: {fix.rstrip('.')}. ({bead.id})"
    _replace(change, own, Memory(bead.id, value, "fix", bead.id, "", symptom, cause, fix, tuple(errors)))
    return bead.id


def _stage_decision(ctx: Context, change: Change, bead: Bead) -> str:
    why = _noted(bead, "rationale") or _clean(bead.description)
    value = f"{_clean(bead.title).rstrip('.')}{f': {why}' if why else ''} ({bead.id})"
    _replace(change, Library(ctx).get(bead.id), Memory(bead.id, value, "decision", bead.id))
    return bead.id


def _replace(change: Change, old: Memory | None, memory: Memory) -> None:
    """A bead that is closed again rewrites its own memory, and keeps the count."""
    from bd.learning.remembering import stage_memory, stage_retirement

    if not old or old.value != memory.value:
        stage_memory(change, memory)
        if old:
            stage_retirement(change, old)
