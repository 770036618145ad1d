"""Lands what a run's agents have closed, a batch at a time, and acts on each outcome."""

from __future__ import annotations

from typing import NamedTuple

from bd.api import delivering
from bd.api.running.recording import Verdict, offer_branch, push_branch, record, set_aside_if_spent
from bd.api.running.state import Run
from bd.delivery.landing import OUTRACED
from bd.delivery.parcels import Outcome
from bd.delivery.running.brakes import Halt
from bd.delivery.target import Target, one_at_a_time
from bd.delivery.tidying import Tidied, Tidier
from bd.learning.setbacks import stage_setback
from bd.model.bead import Bead
from bd.tracker.context import Context
from bd.tracker.transaction import transaction


class Shipped(NamedTuple):
    """`held` may land once the target has moved, and say why not now."""

    arrived: list[Outcome]
    held: dict[str, str]
    red_target: str = ""


def ship(run: Run, beads: list[Bead]) -> Shipped:
    shipped = Shipped([], {})
    with run.open() as ctx:

        def hear(outcome: Outcome) -> None:
            if outcome.is_good:
                shipped.arrived.append(outcome)
                place = outcome.url or f"as {(outcome.commit or '')[:10]}"
                run.tell("proposed" if outcome.url else "landed", ctx.beads.get(outcome.id), place)
                _learn(run, ctx, outcome.id)
            elif outcome.status == "reopened":
                offer_branch(run, ctx, ctx.beads.get(outcome.id, deleted=True))

        for bead in beads:
            run.show(bead, "landing")
        landed = delivering.land(ctx, [bead.id for bead in beads], watch=run.watch(*beads, doing="landing"), tell=hear)
        if stop := landed.stopped:
            run.brakes.stop(Halt(str(stop["code"]), str(stop["error"]), str(stop["hint"])))
        for outcome in (outcome for outcome in landed.beads if not outcome.is_good):
            if stop and outcome.status == "refused":
                shipped.held[outcome.id] = str(stop["error"])
            elif why := _settle(run, ctx, outcome):
                shipped.held[outcome.id] = why
        _tell_of_kept(run, landed.worktrees)
    return shipped._replace(red_target=landed.red_target)


def _settle(run: Run, ctx: Context, outcome: Outcome) -> str:
    """Returns why it is held back, if a later landing may take it."""
    bead = ctx.beads.get(outcome.id, deleted=True)
    if outcome.status == "reopened" and bead.status == "open":
        run.failed[bead.id] += 1
        run.tell("failed", bead, outcome.reason)
        set_aside_if_spent(run, ctx, bead)
    elif bead.status != "closed":
        run.tell("unfinished", bead, outcome.reason)
    elif outcome.status in ("waiting", "target_red") or outcome.reason.endswith(OUTRACED):
        return outcome.reason
    elif outcome.status in ("needs_review", "elsewhere"):
        push_branch(run, ctx, bead)
        record(run, ctx, bead.id, Verdict("stalled", outcome.reason))
    else:
        record(run, ctx, bead.id, Verdict("failed", f"it did not land: {outcome.reason}"))
    return ""


def _learn(run: Run, ctx: Context, bead_id: str) -> None:
    with transaction(ctx) as tx:
        if lesson := stage_setback(tx, tx.beads.get(bead_id)):
            run.lessons.append(lesson)


def tidy(run: Run, ctx: Context, bead: Bead) -> None:
    """For a bead that was closed with no code, and so has no landing to remove its worktree."""
    with one_at_a_time(ctx, "worktrees"):
        _tell_of_kept(run, Tidier(ctx, Target(ctx)).after_landing(bead))


def _tell_of_kept(run: Run, worktrees: list[Tidied]) -> None:
    for tidied in worktrees:
        if tidied.kept:
            run.tell("warning", None, f"{tidied.path} is kept, since {tidied.kept}")
