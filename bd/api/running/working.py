"""One bead in one agent's hands: its worktree, and its attempts until one ends otherwise than in failure."""

from __future__ import annotations

import os

from bd.api import bearings, briefing, claiming, worktrees
from bd.api.running.judging import Judge
from bd.api.running.recording import Verdict, record, set_aside
from bd.api.running.results import Assignment
from bd.api.running.state import Run
from bd.delivery.landing import WAY_OUT
from bd.delivery.running import branches
from bd.delivery.running.brakes import Halt
from bd.delivery.running.launching import Session
from bd.delivery.target import Target
from bd.delivery.worktrees import context_in
from bd.errors import AlreadyClaimed, BdError, StorageError
from bd.git.branch import RemoteError
from bd.model.attempts import ATTEMPT, HUMAN, Attempt, approvals_since_attempt, attempts_of, failures
from bd.model.bead import Bead
from bd.model.delivery import work_branch
from bd.model.facts import mode_name
from bd.tracker import consent, editing, network
from bd.tracker.claims import NotClaimable
from bd.tracker.context import Context
from bd.tracker.heartbeat import kept_alive
from bd.tracker.transaction import transaction
from bd.workflow.checkout import WorkingCopy
from bd.workflow.scratch import SetupFailed

_CONFIRMATIONS = 5
_MEMORIES = 20
_LESSONS = 5


def work(run: Run, bead: Bead) -> Verdict | None:
    """None if it could not be taken. Whatever happens, the bead is not held afterwards."""
    with run.open(run.settings.agent.name) as ctx:
        try:
            return _start(run, ctx, bead)
        except KeyboardInterrupt:
            return _give_back(run, ctx, bead.id, "the run was interrupted")
        except BaseException as error:
            _give_back(run, ctx, bead.id, str(error))
            raise


def _give_back(run: Run, ctx: Context, bead_id: str, reason: str) -> Verdict | None:
    return record(run, ctx, bead_id, Verdict("uncounted", reason)) if _is_held(ctx, bead_id) else None


def _is_held(ctx: Context, bead_id: str) -> bool:
    claim = ctx.beads.get(bead_id, deleted=True).claim
    return claim is not None and claim.holder.name == ctx.actor


def _release(ctx: Context, bead_id: str) -> None:
    with transaction(ctx) as tx:
        if _is_held(tx, bead_id):
            editing.stage_fields(tx, tx.beads.get(bead_id), {"status": "open"}, force=True)
    network.publish(ctx)


def _start(run: Run, ctx: Context, bead: Bead) -> Verdict | None:
    run.show(bead, "starting")
    try:
        started = worktrees.start(ctx, bead.id, watch=run.watch(bead, doing="starting"))
    except (AlreadyClaimed, NotClaimable):
        return None
    except SetupFailed as error:
        run.brakes.stop(Halt(error.code, error.message, error.hint))
        return None
    except BdError as error:
        if not work_branch(bead) or isinstance(error, StorageError):  # nothing of the bead's own is in the way
            raise
        run.attempts[bead.id] += 0
        set_aside(run, ctx, bead, f"its worktree cannot be opened: {error.message}")
        return Verdict("aside")
    if not _is_ours_alone(run, ctx, bead.id):
        _release(ctx, bead.id)
        return None
    for notice in started.notices:
        run.tell("warning", bead, f"{bead.id}: {notice}")
    with context_in(ctx, started.worktree["path"]) as there, kept_alive(there):
        return _Job(run, ctx, there, bead.id, started.worktree["slot"]).do(is_resumed=work_branch(bead) is not None)


def _is_ours_alone(run: Run, ctx: Context, bead_id: str) -> bool:
    """Only a confirmed claim is exclusive. The fetch that came with it may also have brought news of the bead."""
    for _ in range(_CONFIRMATIONS):
        bead = ctx.beads.get(bead_id, deleted=True)
        if not (bead.claim and _is_held(ctx, bead_id)):
            return False
        if bead.claim.confirmed or not consent.is_shared(ctx) or ctx.sharing.keeps_private(bead):
            return not (HUMAN in bead.labels or bead.blocked or run.failures(bead) >= run.settings.attempts)
        network.confirm(ctx, bead_id, bead.claim.id, fetched=False)
    hint = "`bd sync` says why. With `BD_SYNC_REMOTE=none`, a run stays in this clone."
    run.brakes.stop(Halt("sync_failed", f"the remote does not confirm the claim on {bead_id}", hint))
    return False


class _Job:
    def __init__(self, run: Run, ctx: Context, there: Context, bead_id: str, slot: int) -> None:
        self._run = run
        self._ctx = ctx
        self._there = there
        self._id = bead_id
        self._slot = slot
        self._target = Target(ctx)
        self._git = WorkingCopy(there).git
        self._conflicts: list[str] = []

    def do(self, *, is_resumed: bool) -> Verdict | None:
        run, ctx = self._run, self._ctx
        if is_resumed and (verdict := self._resume(ctx.beads.get(self._id))):
            run.attempts[self._id] += 0
            return record(run, ctx, self._id, verdict)
        while True:
            run.checking.discard(self._id)
            with run.seat():
                if run.brakes.are_on:
                    _release(ctx, self._id)
                    return None
                commits = branches.commits_made(self._git)
                session = self._attempt(ctx.beads.get(self._id))
            verdict = self._verdict(session, commits)
            goes_on = not run.brakes.are_on and self._is_fit()
            verdict = record(run, ctx, self._id, verdict, session, keep=goes_on)
            if verdict.kind != "failed" or not _is_held(ctx, self._id):
                return verdict

    def _is_fit(self) -> bool:
        """Whether another attempt can be briefed in this worktree."""
        try:
            return os.path.isdir(self._git.directory) and self._there.config is not None
        except BdError:
            return False

    def _judge(self) -> Judge:
        return Judge(self._run, self._ctx, self._there, self._target)

    def _resume(self, bead: Bead) -> Verdict | None:
        """Work that a person has approved as it stands needs no agent."""
        if approvals_since_attempt(bead) and (verdict := self._judge().close(bead, [])).kind == "closed":
            return verdict
        try:
            self._conflicts = branches.catch_up(self._git, self._target, bead.title)
        except RemoteError:
            raise
        except BdError as error:
            return Verdict("aside", error.message)
        return None

    def _attempt(self, bead: Bead) -> Session:
        run, ctx, settings = self._run, self._ctx, self._run.settings
        number = run.failures(bead) + 1
        prompt = run.prompts.work(self._assignment(bead, number))
        log = run.register.log_path(bead.id, f"{ctx.actor}.{number}")
        began = Attempt("began", run.name, ctx.actor, mode_name(bead) or "", most=settings.attempts)
        with transaction(ctx) as tx:
            step = began._replace(log=os.path.basename(log), seconds=settings.timeout)
            tx.change.fact(bead.id, ATTEMPT, **step.stored())
        run.attempts[bead.id] += 1
        run.tell("started", bead, f"attempt {number} of {settings.attempts}")
        run.show(bead, f"attempt {number}", log)
        variables = {"BEADS_ATTEMPT": str(number), "BEADS_SLOT": str(self._slot)}
        return run.launch(settings.agent, self._there, bead, prompt, log, variables, self._is_wanted)

    def _verdict(self, session: Session, commits_before: set[str]) -> Verdict:
        run = self._run
        if strays := run.strays():
            run.tell("warning", None, strays)
        verdict = self._judge().attempt(self._id, session, commits_before, self._conflicts)
        if strays and verdict.kind == "failed":
            verdict = verdict._replace(reason=f"{verdict.reason}\n{strays}. Work only in the bead's worktree")
        elif verdict.kind == "closed":
            run.brakes.succeeded()
        return verdict

    def _is_wanted(self) -> bool:
        """Not once it has been taken over, since no bead has two agents."""
        self._ctx.replica.refresh()
        bead = self._ctx.beads.get(self._id, deleted=True)
        return bead.status != "tombstone" and (bead.claim is None or _is_held(self._ctx, self._id))

    def _assignment(self, bead: Bead, number: int) -> Assignment:
        run, there = self._run, self._there
        found = briefing.brief(there, there.beads.get(bead.id))
        lessons = run.lessons[-_LESSONS:]
        shown = {recalled.memory.key for recalled in found.memories}
        told = shown | {lesson.key for lesson in lessons}
        return Assignment(
            briefing=found,
            news=claiming.news_of(there, bead)._replace(can_confirm=False),
            attempt=number,
            attempts=run.settings.attempts,
            seconds=run.settings.timeout,
            slot=self._slot,
            last_failure=next(reversed(failures(bead, ever=True)), "").partition(f"\n{WAY_OUT}")[0],  # the run took it
            last_words=next((one.said for one in reversed(attempts_of(bead)) if one.said), ""),
            conflicts=branches.with_markers(self._git, self._conflicts),
            lessons=[lesson for lesson in lessons if lesson.key not in shown],
            memories=[memory for memory in bearings.memories(there, _MEMORIES)[0] if memory.key not in told],
        )
