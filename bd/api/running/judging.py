"""Decides what an attempt came to, from the tracker and the repository. An agent's words never make a success."""

from __future__ import annotations

import os

from bd.api import finishing
from bd.api.running.recording import Verdict
from bd.api.running.state import AT_ONCE, Run
from bd.delivery.running import branches, red_target
from bd.delivery.running.brakes import Halt, Sign
from bd.delivery.running.launching import Session
from bd.delivery.target import Target
from bd.errors import BdError, StorageError
from bd.git.worktrees import list_worktrees, unsaved_paths
from bd.model import facts
from bd.model.attempts import HUMAN, approvals_since_attempt, first_mode, was_refunded, why_set_aside
from bd.model.bead import Bead
from bd.model.delivery import has_code, recorded
from bd.model.doubt import doubt_lines, parse_doubts
from bd.model.facts import GateRun, mode_name
from bd.text.display import one_line
from bd.text.times import SECOND, describe_span
from bd.tracker.closing import Closing
from bd.tracker.context import Context
from bd.workflow import quality
from bd.workflow.checkout import WorkingCopy
from bd.workflow.modes import modes
from bd.workflow.proving import EvidenceMissing
from bd.workflow.work import Work

_SIGNALS = 128  # a shell adds this to the signal that ended a command


class Judge:
    """`ctx` is the agent's name in the run's own checkout, whose config no agent has edited; `there`, its worktree."""

    def __init__(self, run: Run, ctx: Context, there: Context, target: Target) -> None:
        self._run = run
        self._ctx = ctx
        self._there = there
        self._target = target
        self._copy = WorkingCopy(there)
        self._git = self._copy.git
        self._seen: Work | None = None

    def _work(self, bead: Bead) -> Work:
        """Read once, since that takes many calls to git."""
        self._seen = self._seen or Work(self._copy, bead)
        return self._seen

    def attempt(self, bead_id: str, session: Session, commits_before: set[str], conflicts: list[str]) -> Verdict:
        self._ctx.replica.refresh_all()  # an agent in a sandbox wrote its events in its worktree
        bead = self._ctx.beads.get(bead_id, deleted=True)
        try:
            verdict = (
                self._out_of_hand(bead, session, commits_before)
                or (self.close_by_agent(bead) if bead.status == "closed" else None)
                or self._cut_short(bead, session)
                or self._without_work(bead, session)
                or self.close(bead, conflicts, session.told.summary)
            )
        except StorageError:
            raise
        except BdError as error:  # as when the agent broke the config
            verdict = Verdict("failed", error.message)
        if verdict.kind == "failed" and (refused := session.told.refused):
            tools = one_line(", ".join(dict.fromkeys(refused)), 300)
            verdict = verdict._replace(reason=f"{verdict.reason}\nIts host refused it these tools: {tools}")
        return verdict._replace(voids=approvals_since_attempt(bead))

    def _out_of_hand(self, bead: Bead, session: Session, commits_before: set[str]) -> Verdict | None:
        if bead.status == "tombstone":
            return Verdict("lost", f"it was deleted; `bd restore {bead.id}` brings it back")
        if bead.claim and bead.claim.holder.name != self._ctx.actor:
            return Verdict("lost", f"{bead.claim.holder.name} took it over")
        if recorded(bead, "landed"):
            return Verdict("closed")
        if not os.path.isdir(self._git.directory):
            return Verdict("failed", "its worktree was removed")
        if branches.went_to_target(self._target, branches.commits_made(self._git) - commits_before):
            name = self._target.name
            return Verdict("aside", f"its agent put commits on {name} by itself, unchecked. Nothing was reverted")
        if HUMAN in bead.labels:
            return Verdict("aside", why_set_aside(bead) or session.told.said or "its agent asked for a person")
        if bead.claim or bead.status == "closed":
            return None
        if bead.status == "open":
            return Verdict("failed", "its agent gave it up")
        return Verdict("aside", f"its agent made it {bead.status}. {session.told.said}")

    def close_by_agent(self, bead: Bead) -> Verdict:
        """An agent may close its bead itself, but not by any road that gets round the evidence."""
        if bead.verdict == "not done":
            closer = next(op.actor for op in reversed(self._ctx.beads.ops(bead.id)) if op.do == "close")
            if bead.last_claim and closer != bead.last_claim.holder.name:
                return Verdict("lost", f"{closer} closed it as not done")
            return Verdict("aside", f"its agent closed it as not done: {bead.close_reason}")
        if self._yields_code(bead) and not has_code(bead):
            return self._no_code(bead)
        if leak := self._leak(bead):
            return leak
        if self._run.settings.reviewer or (bead.approved_by and not approvals_since_attempt(bead)):
            return Verdict("closed")
        if bead.verdict == "waived":
            return Verdict("failed", f"it was closed with a waiver, which does not land: {bead.proof.get('waiver')}")
        if bead.doubts:
            return Verdict("failed", "\n".join(["it was closed with doubts:", *doubt_lines(parse_doubts(bead.doubts))]))
        return Verdict("closed")

    def _cut_short(self, bead: Bead, session: Session) -> Verdict | None:
        """Work that was broken off may well pass the gates, and is not done for all that."""
        run, told, code = self._run, session.told, session.code
        if run.stopping.is_set():
            return Verdict("uncounted", "the run was interrupted")
        if told.trouble:
            return Verdict("uncounted", run.brakes.trouble(run.settings.agent, told))
        if told.gave_up and (budget := run.brakes.budget) is not None and budget <= 0:
            return Verdict("uncounted", run.brakes.cap)
        if bead.blocked and (blockers := self._ctx.beads.blockers(bead.id, inherited=False)):
            return Verdict("uncounted", f"it now waits for {', '.join(blockers)}")
        if code is None:
            return Verdict("failed", f"its time ran out after {describe_span(int(run.settings.timeout * SECOND))}")
        if code < 0 or code > _SIGNALS:
            return Verdict("failed", f"its agent was ended by signal {-code if code < 0 else code - _SIGNALS}")
        if told.gave_up and self._work(bead).paths:
            return Verdict("failed", f"its host broke the work off: {told.error}")
        return None

    def _without_work(self, bead: Bead, session: Session) -> Verdict | None:
        """It spares the gates, and tells a question or a broken host from a failure."""
        run, told = self._run, session.told
        has_notes = any(note.actor == self._ctx.actor for note in bead.note_entries)
        if self._work(bead).paths or (has_notes and not self._yields_code(bead)):
            return None
        if told.refused and not run.brakes.has_worked:
            told.trouble = "refused_tools"
            run.brakes.blameless.add(bead.id)  # so the next run tries it last, in case it alone needs those tools
            return Verdict("uncounted", run.brakes.trouble(run.settings.agent, told))
        if not session.code and told.said.rstrip("*_` ").endswith(("?", "？")):
            return Verdict("aside", f"its agent asks: {told.said}")
        if first_mode(bead) != (mode_name(bead) or ""):
            return self._no_code(bead)
        ending = f"exited with {session.code} and " if session.code else ""
        said = f". It said: {told.error or told.said}" if told.error or told.said else ""
        reason = f"its agent {ending}changed nothing{said}"
        if session.seconds < AT_ONCE and not has_notes:
            self._suspect(bead, "crashed" if session.code else "idle", reason)
        return Verdict("failed", reason)

    def _suspect(self, bead: Bead, sign: Sign, reason: str) -> None:
        """A bead that was acquitted once is to blame after all, if others get on."""
        brakes = self._run.brakes
        if not (was_refunded(bead) and brakes.has_worked) and brakes.suspect(sign, bead.id):
            hint = "See the logs, and try the agent's command by hand. No bead lost an attempt to this."
            brakes.acquit(sign, Halt("agent_failing", f"one bead after another fails at once: {reason}", hint))

    def _yields_code(self, bead: Bead) -> bool:
        """By the mode that the attempts began in, since an agent can change it."""
        mode = modes(self._ctx).get(first_mode(bead))
        return bool(mode and mode.gates)

    def _no_code(self, bead: Bead) -> Verdict:
        if first_mode(bead) == (mode_name(bead) or ""):
            return Verdict("failed", "it was closed with no change to the code")
        now = mode_name(bead) or "a type that owes nothing"
        return Verdict("aside", f"its agent moved it from {first_mode(bead)} to {now}, and changed no code")

    def _leak(self, bead: Bead) -> Verdict | None:
        found = quality.security(bead, self._work(bead))
        return Verdict("failed", f"it has {found.detail}") if found.is_owed else None

    def close(self, bead: Bead, conflicts: list[str], reason: str = "") -> Verdict:
        """Commit, and close on the evidence. With a reviewer, doubts are left to it."""
        run, git = self._run, self._git
        tree = next(tree for tree in list_worktrees(git) if tree.path == os.path.realpath(git.directory))
        if tree.under_way not in ("", "merge"):
            return Verdict("failed", f"a {tree.under_way} is under way in its worktree; finish it or abort it")
        if tree.under_way:
            conflicts = [*conflicts, *git.names("diff", "--name-only", "-z", "--diff-filter=U")]
        if marked := branches.with_markers(git, list(dict.fromkeys(conflicts))):
            return Verdict("failed", f"conflict markers are left in {', '.join(marked)}")
        if leak := self._leak(bead):
            return leak
        run.show(bead, "checking")
        run.checking.add(bead.id)
        has_committed = False
        try:
            has_committed = branches.commit_all(git, one_line(bead.title))
            request = Closing(one_line(reason, 500), strict=not run.settings.reviewer)
            closed = finishing.close(self._there, bead.id, request, watch=run.watch(bead, doing="checking"))
        except (BdError, KeyboardInterrupt) as error:
            if has_committed:
                branches.uncommit(git)
            if isinstance(error, StorageError) or not isinstance(error, BdError):
                raise
            return self._refused(bead, error)
        if closed.bead.proof.get("uncommitted") and (left := unsaved_paths(git)):
            run.tell("warning", bead, f"the gates wrote {quality.some(left)}. Unless git ignores such files, they land")
        return self.close_by_agent(closed.bead) if closed.already or not has_code(closed.bead) else Verdict("closed")

    def _refused(self, bead: Bead, error: BdError) -> Verdict:
        if error.code in ("claim_lost", "already_claimed"):
            return Verdict("lost", error.message)
        if isinstance(error, EvidenceMissing) and error.failed_runs:
            self._look_at_target(bead, [facts.parse(GateRun, failed) for failed in error.failed_runs])
        return Verdict("failed", error.message)

    def _look_at_target(self, bead: Bead, failed: list[GateRun]) -> None:
        """Only once several beads have failed, since a bead may be meant to turn a red gate green."""
        run, target = self._run, self._target
        if not run.brakes.suspect("red", bead.id) or (tip := target.newest()) in run.green_tips:
            return
        if how := red_target.how_it_fails(self._ctx, target, tip, failed, run.watch(bead, doing=target.name)):
            hint = f"Mend {target.name} first; `bd run --id ID` runs a bead that does. No bead lost an attempt to this."
            run.brakes.acquit("red", Halt("target_red", f"{target.name} is red by itself:\n{how}", hint))
        else:
            run.green_tips.add(tip)
