"""Takes up what other runs have left: their processes, their claims, and the beads that they closed."""

from __future__ import annotations

from bd.api import claiming
from bd.api.running.judging import Judge
from bd.api.running.recording import Verdict, record, worktree_of
from bd.api.running.state import Run
from bd.delivery.running import processes
from bd.delivery.running.register import run_name, run_of
from bd.delivery.target import Target
from bd.delivery.worktrees import context_in
from bd.errors import BdError, Refused
from bd.model.attempts import HUMAN, approvals_since_attempt, last_attempt, why_set_aside
from bd.model.bead import Bead
from bd.tracker import leases
from bd.tracker.context import Context


def clear_up_dead_runs(run: Run, ctx: Context) -> None:
    """Those of this clone. Their processes go first, so that no worktree ever has two agents."""
    for mark, leaders in run.register.dead_runs():
        name = run_name(mark)
        ended = processes.end(mark, processes.still_running(leaders))
        left = f", and {ended} of its processes had to be ended" if ended else ""
        run.tell("warning", None, f"run {name} was killed{left}")
        ctx.replica.refresh_all()
        for bead in ctx.beads.held():
            if bead.claim and run_of(bead.claim.holder.name) == name:
                _free(run, ctx, bead, "its run was killed")


def take_over_lapsed(run: Run, ctx: Context, bead_ids: list[str]) -> None:
    """The claims of runs on other machines that have been silent for a whole lease."""
    for bead in ctx.beads.held():
        claim = bead.claim
        if not (claim and bead.id in bead_ids and (other := run_of(claim.holder.name))):
            continue
        if leases.lease_end(ctx, claim) <= ctx.now() and not run.register.has(other):
            try:
                taken = claiming.take(ctx, bead.id, claiming.Claiming(takeover=True))
            except Refused:  # it has spoken since, or a third run was quicker
                continue
            _free(run, ctx, taken, f"{claim.holder.name} fell silent")


def _free(run: Run, ctx: Context, bead: Bead, reason: str) -> None:
    verdict = Verdict("aside", why_set_aside(bead) or reason) if HUMAN in bead.labels else Verdict("uncounted", reason)
    record(run, ctx, bead.id, verdict._replace(voids=approvals_since_attempt(bead)))


def is_ours_to_land(run: Run, ctx: Context, bead: Bead) -> bool:
    """For a closed bead that has not landed: unless a live run has it, or its code never left another clone."""
    last = last_attempt(bead)
    assert last
    if last.stage == "stalled":
        return True
    return not run.register.has(last.run) and worktree_of(ctx, bead.id) is not None


def judge_if_unjudged(run: Run, ctx: Context, target: Target, bead: Bead) -> bool:
    """Its agent may have closed it just before the run was killed. Returns whether it may land."""
    last, path = last_attempt(bead), worktree_of(ctx, bead.id)
    if not (last and last.stage == "began" and path):
        return True
    try:
        with context_in(ctx, path) as there:
            verdict = Judge(run, ctx, there, target).close_by_agent(bead)
    except BdError as error:
        verdict = Verdict("failed", error.message)
    return record(run, ctx, bead.id, verdict._replace(voids=approvals_since_attempt(bead))).kind == "closed"
