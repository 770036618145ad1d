"""Makes a bead wait for something outside the tracker, and finds out when the wait is over."""

from __future__ import annotations

from bd.errors import BdError, InvalidInput, Refused
from bd.model import values
from bd.model.attempts import HUMAN
from bd.model.bead import Bead
from bd.model.proof import Proof
from bd.model.wait import KINDS, NANOSECONDS, Finding, Outcome, Wait, parse_timeout
from bd.text.times import describe_span
from bd.tracker import closing
from bd.tracker.context import Context
from bd.tracker.creating import stage_drafts
from bd.tracker.transaction import Transaction


def stage_wait(
    tx: Transaction, bead_id: str, kind: str = "human", *, target: str = "", timeout: str = "", reason: str = ""
) -> str:
    """Returns the gate's id."""
    kind, target = kind.strip().lower(), target.strip()
    _check(kind, target, timeout)
    held = tx.editable(bead_id)
    if held.status == "closed":
        raise Refused(f"{held.id} is closed, so it cannot wait", hint=f"Run `bd reopen {held.id}` first.")
    draft = {
        "title": f"Gate: {kind} {target}".strip(),
        "issue_type": "gate",
        "description": f"Holds back {held.id}" + (f"\n\nReason: {reason}" if reason.strip() else ""),
        "deps": [f"blocks:{held.id}"],
    }
    (gate_id,) = stage_drafts(tx, [draft])
    length = parse_timeout(timeout) * NANOSECONDS if timeout else None
    tx.change.set(gate_id, {"await_type": kind, "await_id": target or None, "timeout": length})
    return gate_id


def _check(kind: str, target: str, timeout: str) -> None:
    if kind not in KINDS:
        hint = f"{values.did_you_mean(kind, KINDS)}Use one of {', '.join(KINDS)}; `bd dep add` waits for a bead."
        raise InvalidInput(f"a gate cannot wait for {kind[:40]!r}", hint=hint)
    if kind == "timer" and not timeout:
        raise InvalidInput("a timer is not told how long to wait", hint="Pass --timeout, as in --timeout 2h.")
    if kind.startswith("gh:"):
        from bd.interop import gh

        gh.locate(kind, target)


def gate(ctx: Context, gate_id: str) -> Bead:
    bead = ctx.beads.get(gate_id)
    if bead.issue_type != "gate":
        raise Refused(f"{bead.id} is no gate: its type is {bead.issue_type}", hint="`bd gate list` shows the gates.")
    return bead


def stage_resolution(tx: Transaction, gate_id: str, reason: str) -> list[str]:
    """Close a gate, which owes no evidence and has no code. Returns the beads that this may free."""
    bead = gate(tx, gate_id)
    if bead.status == "closed":
        return []
    near = tx.beads.held_back_near(bead)
    tx.change.close(bead.id, reason or "Resolved", Proof(), closing.guard(tx, bead, closing.Closing(force=True)))
    return near


def stage_escalation(tx: Transaction, finding: Finding) -> None:
    """Put the gate among the questions for a person, once."""
    bead = tx.beads.get(finding.wait.bead.id)
    if bead.status != "closed" and HUMAN not in bead.labels:
        tx.change.label(bead.id, [HUMAN])
        tx.change.comment(bead.id, f"This wait will not end by itself: {finding.detail}")


def stage_waiter(tx: Transaction, gate_id: str, name: str) -> None:
    bead, name = gate(tx, gate_id), values.required_text("the waiter's name", name).strip()
    if name not in (waiters := values.listed(bead.record.get("waiters") or ())):
        tx.change.set(bead.id, {"waiters": [*waiters, name]})


def look_at(ctx: Context, wait: Wait) -> Finding:
    """It may ask GitHub, so no lock is to be held."""
    try:
        outcome, detail = _state(ctx, wait)
    except BdError as error:
        return Finding(wait, "error", f"{error.message}. {error.hint}")
    if outcome == "pending" and wait.has_run_out(ctx.now()):
        return Finding(wait, "escalated", f"{detail}, and its time has run out")
    return Finding(wait, outcome, detail)


def _state(ctx: Context, wait: Wait) -> tuple[Outcome, str]:
    by_hand = f"`bd gate resolve {wait.bead.id}` ends the wait."
    if wait.kind == "timer":
        if wait.ends is None:
            raise InvalidInput("the timer has no timeout", hint=by_hand)
        left = wait.ends - ctx.now()
        return ("pending", f"{describe_span(left)} to go") if left > 0 else ("resolved", "the time has passed")
    if not wait.kind.startswith(("gh:pr", "gh:run")):
        return "pending", "nobody has resolved it"
    if ctx.config.local_only:
        raise Refused("the config keeps bd off the network", hint=by_hand)
    from bd.interop import gh

    return (gh.pull_request if wait.kind.startswith("gh:pr") else gh.workflow_run)(ctx.git, wait.target)
