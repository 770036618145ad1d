"""Landing closed beads on the target branch, and recording how that went."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bd.agents import messages
from bd.api import finding
from bd.api.locating import codes as codes
from bd.api.locating import unlanded as unlanded
from bd.delivery.checking import Checked
from bd.delivery.code_state import CodeFinder
from bd.delivery.parcels import Held, Packer, Parcel, in_order
from bd.delivery.parcels import Outcome as Outcome
from bd.delivery.target import Target, one_at_a_time
from bd.delivery.tidying import Tidied, Tidier
from bd.delivery.worktrees import context_in, made_here
from bd.errors import BdError
from bd.git.worktrees import list_worktrees
from bd.model.bead import Bead
from bd.model.delivery import (
    LANDING,
    NOT_LANDED,
    WORK_BRANCH,
    Landing,
    WorkBranch,
    close_mark,
    has_code,
    recorded,
    work_branch,
)
from bd.text.display import one_line
from bd.tracker import editing, network
from bd.tracker.context import Context
from bd.tracker.transaction import transaction
from bd.workflow import reviews

if TYPE_CHECKING:
    from bd.workflow.runner import Watch


class Landed(NamedTuple):
    """`ok`: all that was named, or else all that could be tried from here, has landed.

    `local` says that no remote has it. `red_target` is how the target fails its own gates, and `stopped` the error
    that ended the landing early. `ready` waited for what has landed.
    """

    ok: bool
    target: str
    local: bool
    beads: list[Outcome]
    ready: list[Bead]
    worktrees: list[Tidied]
    red_target: str
    stopped: dict[str, object] | None
    notices: list[str]


def land(
    ctx: Context,
    bead_ids: Sequence[str] = (),
    *,
    dry_run: bool = False,
    watch: Watch | None = None,
    tell: Callable[[Outcome], None] = lambda _: None,
) -> Landed:
    """Land these beads, or all that are closed and not on the target. `tell` hears of each as it is settled."""
    named = list(dict.fromkeys(map(ctx.beads.resolve, bead_ids)))
    with contextlib.ExitStack() as stack:
        here = Target(ctx).git.directory
        main = next((tree.path for tree in list_worktrees(Target(ctx).git) if tree.is_main), None)
        if main and here in made_here(ctx):  # this worktree may be about to go, and its config is the bead's own
            ctx = stack.enter_context(context_in(ctx, main))
        if not dry_run:
            stack.enter_context(one_at_a_time(ctx, "land"))
        landed = _Run(ctx, dry_run, watch, tell).land(named)
    if not os.path.isdir(here):
        landed.notices.append(f"this worktree is gone; go to {main}")
    return landed


class _Run:
    def __init__(self, ctx: Context, dry_run: bool, watch: Watch | None, tell: Callable[[Outcome], None]) -> None:
        self._ctx = ctx
        self._dry_run = dry_run
        self._watch = watch
        self._tell = tell
        self._target = Target(ctx)
        self._outcomes: dict[str, Outcome] = {}
        self._red_target = ""

    def land(self, named: list[str]) -> Landed:
        ctx, target = self._ctx, self._target
        tip = target.newest()
        if not ctx.readonly:
            network.fetch_first(ctx)
        rules = target.rules_at(tip)
        packer, parcels = Packer(ctx, target, tip, rules), []
        for bead in ctx.beads.load(named) if named else self._candidates():
            try:
                if (proposed := recorded(bead, "proposed")) and unlanded(ctx, [bead]):
                    self._report(Outcome(bead.id, bead.title, "proposed", url=proposed.url))
                else:
                    parcels.append(packer.pack(bead))
            except Held as held:
                self._settle(bead, held.outcome(bead), Checked([]))
        stopped = self._send(in_order(parcels), tip) if parcels else None

        outcomes = list(self._outcomes.values())
        arrived = [one.id for one in outcomes if one.status in ("landed", "already_landed") and not self._dry_run]
        with contextlib.nullcontext() if self._dry_run else one_at_a_time(ctx, "worktrees"):
            tidied = [one for bead in ctx.beads.load(arrived) for one in Tidier(ctx, target).after_landing(bead)]
        if outcomes and not self._dry_run:
            network.publish(ctx)
        waiters = [waiter.id for bead_id in arrived for waiter, _ in ctx.beads.linked(bead_id, "up")]
        passed_over = () if named else ("elsewhere", "no_code", "needs_review", "waiting")
        return Landed(
            ok=stopped is None and all(one.is_good or one.status in passed_over for one in outcomes),
            target=target.name,
            local=not target.may_push,
            beads=outcomes,
            ready=list(finding.ready(ctx, ids=waiters)) if waiters else [],
            worktrees=tidied,
            red_target=self._red_target,
            stopped=stopped.to_json() if stopped else None,
            notices=[]
            if not parcels or any(gate.run for gate in rules.all_gates.values())
            else [f"{target.name} has no gates, so nothing was checked"],
        )

    def _candidates(self) -> list[Bead]:
        """With those that a killed landing, or a merge by hand, has left a worktree or an open record for."""
        ctx = self._ctx
        with_worktree = {made.bead for made in made_here(ctx).values()}
        wanted = dict.fromkeys([*ctx.select().maybe_unlanded().ids(), *sorted(with_worktree)])
        closed = [bead for bead in ctx.beads.load(wanted) if has_code(bead)]
        found = CodeFinder(ctx, self._target).find(closed)

        def is_due(bead: Bead) -> bool:
            code = found[bead.id]
            if code.state != "landed":
                return code.state != "lost"
            is_unrecorded = bool(work_branch(bead) or recorded(bead, "proposed")) and not recorded(bead, "landed")
            return (is_unrecorded or bead.id in with_worktree) and not (code.local and self._target.may_push)

        return list(filter(is_due, closed))

    def _send(self, parcels: list[Parcel], tip: str) -> BdError | None:
        """Returns what stopped it, such as a refused push. What had landed by then stands."""
        if self._dry_run:
            self._rehearse(parcels)
            return None
        from bd.delivery.landing import Lander
        from bd.workflow.scratch import scratch_copy

        ctx, target = self._ctx, self._target
        try:
            with scratch_copy(
                ctx, tip, config=target.rules_at(tip), set_up=False, watch=self._watch, network=True
            ) as scratch:
                lander = Lander(ctx, target, scratch, tip, self._settle, self._is_still_closed, self._watch)
                lander.land(parcels)
                self._red_target = lander.red_target
        except BdError as error:
            for bead in (parcel.bead for parcel in parcels if parcel.bead.id not in self._outcomes):
                self._report(Outcome(bead.id, bead.title, "refused", "the landing stopped"))
            return error
        return None

    def _rehearse(self, parcels: list[Parcel]) -> None:
        for bead, *_, needs in parcels:
            if missing := [need for need in needs if not (need in self._outcomes and self._outcomes[need].is_good)]:
                self._report(
                    Outcome(bead.id, bead.title, "waiting", f"it needs {', '.join(missing)}, which has not landed")
                )
            else:
                self._report(Outcome(bead.id, bead.title, "would_land"))

    def _is_still_closed(self, bead: Bead) -> bool:
        now = self._ctx.beads.get(bead.id, deleted=True)
        return now.status == "closed" and now.proof == bead.proof

    def _report(self, outcome: Outcome) -> None:
        self._outcomes[outcome.id] = outcome
        self._tell(outcome)

    def _settle(self, bead: Bead, outcome: Outcome, checked: Checked) -> None:
        """Each outcome is an event at once, so that a kill loses none."""
        fact = Landing(mark=close_mark(bead), target=self._target.name, runs=checked.stored())
        if self._dry_run:
            outcome = outcome._replace(status="refused") if outcome.status == "reopened" else outcome
        elif outcome.status == "reopened":
            self._reopen(bead, fact._replace(outcome="failed", reason=outcome.reason))
        elif outcome.status == "proposed":
            self._record(bead, fact._replace(outcome="proposed", url=outcome.url or ""))
        elif outcome.is_good:
            fact = fact._replace(outcome="landed", commit=outcome.commit or "", local=not self._target.may_push)
            if not ((earlier := recorded(self._ctx.beads.get(bead.id), "landed")) and earlier.local == fact.local):
                self._record(bead, fact)
        self._report(outcome)

    def _record(self, bead: Bead, fact: Landing) -> None:
        with transaction(self._ctx) as tx:
            tx.change.fact(bead.id, LANDING, **_stored(fact))

    def _reopen(self, bead: Bead, fact: Landing) -> None:
        network.fetch_first(self._ctx)  # another clone may have sent it back already
        with transaction(self._ctx) as tx:
            if not self._is_still_closed(bead):
                return
            tx.change.fact(bead.id, LANDING, **_stored(fact))
            branch, work = bead.proof.get("branch"), work_branch(bead)
            if branch and branch not in (fact.target, work and work.branch):
                tx.change.fact(bead.id, WORK_BRANCH, **WorkBranch(branch)._asdict())
            editing.stage_fields(tx, tx.beads.get(bead.id), {"status": "open", "defer_until": None})
            tx.change.comment(bead.id, NOT_LANDED + fact.reason)
            if told := [name for name in reviews.authors(tx, bead) if name != tx.actor]:
                subject = f"Did not land: {one_line(bead.title, 100)}"
                messages.stage_copies(
                    tx, told, {"bead": bead.id, "category": "BLOCKED", "subject": subject, "body": fact.reason}
                )


def _stored(fact: Landing) -> dict[str, object]:
    return {name: value for name, value in fact._asdict().items() if value}
