"""Changes of mode, and the gates that changed code keeps owing across them.

A claim records the starting content as a baseline. Leaving a mode that has gates, with other content, records a debt.
"""

from __future__ import annotations

from bd.errors import Refused
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Baseline, Debt, GateRun, ModeChoice, chosen_mode, mode_name
from bd.model.vocabulary import MODE_NOTE
from bd.text.times import parse_time
from bd.tracker import leases
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction
from bd.workflow.checkout import WorkingCopy
from bd.workflow.modes import Mode, gates_by_mode, is_enforced, modes


def stage_baseline(tx: Transaction, copy: WorkingCopy, bead: Bead) -> None:
    """Only the first claim sets the baseline, so releasing a bead and taking it again sheds nothing."""
    if not facts.fresh(bead, Baseline) and is_enforced(tx, bead) and mode_name(bead):
        tx.change.record(bead.id, copy.snapshot._replace(content="") if _has_failed(bead) else copy.snapshot)


def stage_mode(
    tx: Transaction, copy: WorkingCopy, bead: Bead, mode: Mode, reason: str = "", *, starting: bool = False
) -> None:
    """Put a bead in a mode. Any mode is free as the first choice for work not yet begun, or when `starting` it."""
    previous, reason = mode_name(bead), reason.strip()
    if bead.status == "closed":
        raise Refused(f"{bead.id} is closed", hint=f"Run `bd reopen {bead.id}` first.")
    if chosen_mode(bead) == mode.name:
        if reason:
            tx.change.note(bead.id, f"Mode: {mode.name}: {reason}", kind=MODE_NOTE)
        return
    is_under_way = "started_at" in bead.record and not starting
    is_first = previous == mode.name or not (chosen_mode(bead) or is_under_way)
    if not (is_first or starting):
        _check_transition(tx, bead, mode, reason)

    _stage_leaving(tx, copy, bead, same_mode=previous == mode.name)
    tx.change.record(bead.id, ModeChoice(mode.name, None if is_first else previous, reason or None))
    if previous != mode.name or not starting:
        words = mode.name if is_first else f"{previous} -> {mode.name}"
        tx.change.note(bead.id, f"Mode: {words}: {reason}" if reason else f"Mode: {words}", kind=MODE_NOTE)


def _check_transition(ctx: Context, bead: Bead, mode: Mode, reason: str) -> None:
    left = modes(ctx).get(mode_name(bead) or "")
    if left and not reason and mode.name not in (left.name, *left.free_transitions):
        free = f"; {left.name} leads freely only to {', '.join(left.free_transitions)}" if left.free_transitions else ""
        hint = f'Run `bd mode {bead.id} {mode.name} --reason "..."`.'
        raise Refused(f"{left.name} -> {mode.name} needs a reason{free}", code="reason_required", hint=hint)


def stage_retype(tx: Transaction, copy: WorkingCopy, bead: Bead, issue_type: str) -> None:
    """A new type can imply a new mode."""
    if not chosen_mode(bead) and facts.mode_of_type(issue_type) != mode_name(bead) and is_enforced(tx, bead):
        _stage_leaving(tx, copy, bead)


def _stage_leaving(tx: Transaction, copy: WorkingCopy, bead: Bead, *, same_mode: bool = False) -> None:
    left, baselines = mode_name(bead), facts.fresh(bead, Baseline)
    if same_mode and baselines:
        return
    start = baselines[-1].content if baselines else ""
    is_unchanged = bool(start) and start == copy.snapshot.content
    gates = gates_by_mode(tx, modes(tx)).get(left or "") if is_enforced(tx, bead) and not same_mode else None
    if gates and (not is_unchanged if baselines else _seems_begun(tx, copy, bead)):
        tx.change.record(bead.id, Debt(left, gates, start))
    if (baselines or bead.status == "in_progress") and not is_unchanged:
        tx.change.record(bead.id, copy.snapshot)


def _has_failed(bead: Bead) -> bool:
    return any(run.status != "pass" for run in facts.fresh(bead, GateRun))


def _seems_begun(ctx: Context, copy: WorkingCopy, bead: Bead) -> bool:
    """For a bead with no baseline: a gate failed on it, or files changed after it was filed, for no other bead."""
    from bd.workflow.work import Work

    if _has_failed(bead):
        return True
    if any(other.id != bead.id for other in leases.held(ctx)):
        return False
    return Work(copy, bead, uncommitted_only=True).last_edit() > parse_time(bead.created_at)
