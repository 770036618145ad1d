"""How a step of a run ends, and putting that on the bead."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bd.api.asking import stage_setting_aside
from bd.api.running.state import Run
from bd.delivery.passing_on import pass_on
from bd.delivery.running.branches import is_merging
from bd.delivery.running.launching import Session
from bd.delivery.target import Target
from bd.delivery.worktrees import context_in, made_here
from bd.errors import BdError
from bd.model.attempts import ATTEMPT, HUMAN, SET_ASIDE, Attempt, Stage, facts_since_attempt, failures
from bd.model.bead import Bead
from bd.text.display import counted
from bd.text.secrets import redact
from bd.tracker import consent, editing, network
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, transaction

_LONGEST_REASON = 20_000
_STAGES: dict[str, Stage] = {"closed": "closed", "failed": "failed", "stalled": "stalled"}


class Verdict(NamedTuple):
    """`closed`: it may go on to land. `stalled`: it stays closed, and this run cannot land it.

    `failed` uses up an attempt, and `uncounted` does not. `aside` needs a person. `lost` is in other hands now.
    """

    kind: Literal["closed", "stalled", "failed", "uncounted", "aside", "lost"]
    reason: str = ""
    voids: Sequence[str] = ()


def record(
    run: Run, ctx: Context, bead_id: str, verdict: Verdict, session: Session | None = None, *, keep: bool = False
) -> Verdict:
    """In one event. A last failure sets the bead aside. With `keep`, a failure leaves it held for another attempt."""
    reason = redact(verdict.reason)[:_LONGEST_REASON]
    step = Attempt(_STAGES.get(verdict.kind, "uncounted"), run.name, ctx.actor, reason=reason, voids=verdict.voids)
    if session:
        log, told = os.path.basename(session.log), session.told
        step = step._replace(said=told.said, log=log, seconds=session.seconds, cost=told.cost)
    with transaction(ctx) as tx:
        bead = tx.beads.get(bead_id, deleted=True)
        has_asked = HUMAN in bead.labels and bool(facts_since_attempt(bead, SET_ASIDE))
        tx.change.fact(bead.id, ATTEMPT, **step.stored())
        if verdict.kind == "failed":
            run.failed[bead.id] += 1
            run.tell("failed", bead, reason)
            if run.failures(tx.beads.get(bead.id)) >= run.settings.attempts:
                verdict = Verdict("aside", _out_of_attempts(run, reason))
        if bead.claim and bead.claim.holder.name != ctx.actor and verdict.kind != "closed":
            verdict = Verdict("lost", f"{bead.claim.holder.name} has it now")
        if verdict.kind == "aside" and not has_asked:
            _stage_aside(tx, bead, verdict.reason)
        is_kept = keep and verdict.kind == "failed" and bead.claim is not None
        if verdict.kind in ("failed", "uncounted", "aside") and not is_kept:
            editing.stage_fields(tx, bead, {"status": "open", "defer_until": None}, force=True)
    if verdict.kind == "aside":
        _announce_aside(run, ctx, bead, verdict.reason)
    elif verdict.kind in ("uncounted", "lost", "stalled") and reason:
        run.tell("unfinished", bead, reason)
    if verdict.kind in ("failed", "uncounted") and not is_kept:
        offer_branch(run, ctx, bead)
    if not is_kept:
        network.publish(ctx)
    return verdict


def set_aside_if_spent(run: Run, ctx: Context, bead: Bead) -> bool:
    """For a bead that a landing sent back, or that a run with more attempts left."""
    is_spent = not bead.claim and run.failures(bead) >= run.settings.attempts
    if is_spent:
        set_aside(run, ctx, bead, _out_of_attempts(run, next(reversed(failures(bead, ever=True)), "")))
    return is_spent


def _out_of_attempts(run: Run, last_failure: str) -> str:
    return f"{counted(run.settings.attempts, 'attempt')} failed. The last: {last_failure}"


def set_aside(run: Run, ctx: Context, bead: Bead, reason: str) -> None:
    """For a bead that this run does not hold."""
    with transaction(ctx) as tx:
        _stage_aside(tx, tx.beads.get(bead.id), reason)
    _announce_aside(run, ctx, bead, reason)
    network.publish(ctx)


def _stage_aside(tx: Transaction, bead: Bead, reason: str) -> None:
    reason = redact(reason)[:_LONGEST_REASON]
    stage_setting_aside(tx, bead, reason, f"Set aside: {reason}")


def _announce_aside(run: Run, ctx: Context, bead: Bead, reason: str) -> None:
    run.failed[bead.id] = 0
    run.tell("set_aside", bead, redact(reason))
    push_branch(run, ctx, bead)


def worktree_of(ctx: Context, bead_id: str) -> str | None:
    return next((path for path, made in made_here(ctx).items() if made.bead == bead_id and os.path.isdir(path)), None)


def offer_branch(run: Run, ctx: Context, bead: Bead) -> None:
    """For a bead that is free again, so that a run in another clone can go on from its work."""
    if consent.is_shared(ctx):
        push_branch(run, ctx, bead)


def push_branch(run: Run, ctx: Context, bead: Bead) -> None:
    """A person may look from another machine, and this one may be a build server that is gone by then."""
    if run.stopping.is_set() or not (path := worktree_of(ctx, bead.id)) or not Target(ctx).may_push:
        return
    try:
        with context_in(ctx, path) as there:
            if not is_merging(Target(there).git):
                pass_on(there, there.beads.get(bead.id), push=True)
    except BdError as error:
        run.tell("warning", bead, f"the work on {bead.id} is only in {path}: {error.message}")


def refund(run: Run, ctx: Context, reason: str) -> None:
    """Give their attempts back to the beads that failed for a cause outside them."""
    with transaction(ctx) as tx:
        for bead in tx.beads.load(sorted(run.brakes.blameless)):
            if bead.status != "closed" and not bead.claim:
                tx.change.fact(bead.id, ATTEMPT, **Attempt("refunded", run.name, reason=reason).stored())
                editing.stage_parts(tx, bead, {"remove_labels": [HUMAN]})
