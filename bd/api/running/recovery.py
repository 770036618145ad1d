"""Takes up what other runs have left: their processes, their claims, and the beads that they closed."""

from __future__ import annotations

from bd.api import claiming
from bd.api.running.judging import Judge
from bd.api.running.recording import Verdict, record, worktree_of
from bd.api.running.state import Run
from bd.delivery.running import processes
from bd.delivery.running.register import run_name, run_of
from bd.delivery.target import Target
from bd.delivery.worktrees import context_in, made_here
from bd.errors import BdError, Refused
from bd.model.attempts import HUMAN, approvals_since_attempt, last_attempt, why_set_aside
from bd.model.bead import Bead
from bd.model.delivery import recorded
from bd.tracker import leases
from bd.tracker.context import Context


def clear_up_dead_runs(run: Run, ctx: Context) -> bool:
    """Those of this clone, if there are any. Their processes go first, so that no worktree ever has two agents."""
    has_found = False
    for mark, leaders in run.register.dead_runs():
        name = run_name(mark)
        ended = processes.end(mark, processes.still_running(leaders))
        left = f", and {ended} of its processes had to be ended" if ended else ""
        run.tell("warning", None, f"run {name} was killed{left}")
        ctx.replica.refresh_all()
        for bead in ctx.beads.held():
            if bead.claim and run_of(bead.claim.holder.name) == name:
                _free(run, ctx.acting_as(bead.claim.holder.name), bead, "its run was killed")
        for bead in ctx.beads.load(made.bead for made in made_here(ctx).values()):
            last = last_attempt(bead)
            if bead.status == "closed" and last and last.run == name and not recorded(bead, "landed"):
                _take_stock(run, ctx, bead)
        has_found = True
    return has_found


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


def _take_stock(run: Run, ctx: Context, bead: Bead) -> None:
    """Its agent may have closed it just before the kill, so that nobody has judged that."""
    verdict, last = Verdict("closed"), last_attempt(bead)
    if last and last.stage == "began" and (path := worktree_of(ctx, bead.id)):
        try:
            with context_in(ctx, path) as there:
                verdict = Judge(run, ctx, there, Target(ctx)).close_by_agent(bead)
        except BdError as error:
            verdict = Verdict("failed", error.message)
        verdict = verdict._replace(voids=approvals_since_attempt(bead))
    if verdict.kind == "closed":
        verdict = verdict._replace(kind="stalled", reason="its run was killed before it landed")
    record(run, ctx, bead.id, verdict)
