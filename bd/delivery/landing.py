"""Lands beads on the target: a batch at a time, split when it fails, and begun again when the target moves."""

from __future__ import annotations

import contextlib
import random
import time
from collections.abc import Callable
from typing import Protocol

from bd.delivery import pull_requests
from bd.delivery.applying import Applier, Conflict
from bd.delivery.checking import Checked, Checker, describe
from bd.delivery.code_state import trailed
from bd.delivery.parcels import Held, Outcome, Parcel, Status
from bd.delivery.target import Target
from bd.git.run import Git
from bd.git.worktrees import list_worktrees
from bd.model.bead import Bead
from bd.model.delivery import close_mark
from bd.tracker.context import Context
from bd.workflow.runner import Watch
from bd.workflow.scratch import Scratch, SetupFailed

_MOST_RACES = 12
OUTRACED = f"moved {_MOST_RACES} times while it was being checked; try again"
WAY_OUT = "On its branch, commit, run"  # opens the last line of a failure
_NAMED_FILES = 10


class Settle(Protocol):
    """Told of each bead's outcome as soon as it is certain, with the gate runs behind it."""

    def __call__(self, bead: Bead, outcome: Outcome, checked: Checked) -> None: ...


class Lander:
    """`still_closed` is asked last thing before a push, since a reviewer may have sent a bead back meanwhile."""

    def __init__(
        self,
        ctx: Context,
        target: Target,
        scratch: Scratch,
        tip: str,
        settle: Settle,
        still_closed: Callable[[Bead], bool],
        watch: Watch | None,
    ) -> None:
        self._target = target
        self._scratch = scratch
        self._tip = tip
        self._rules = target.rules_at(tip)
        self._settle = settle
        self._still_closed = still_closed
        self._checker = Checker(ctx, scratch, watch)
        self._is_clean = True  # the copy holds the tip, and nothing has run in it
        self._arrived: dict[tuple[str, str], str] = {}  # what others have landed since we began
        self._landed: set[str] = set()
        self._stalled: list[tuple[Parcel, Outcome]] = []
        self._needs_new_checkout = False
        self.red_target = ""

    def land(self, parcels: list[Parcel]) -> None:
        is_by_request = self._rules.choice("land.via") == "pr"
        while parcels:
            landed_before, self._stalled, self.red_target = len(self._landed), [], ""
            batches = [[parcel] for parcel in parcels] if is_by_request else [parcels]
            while batches:
                batches[:1] = filter(None, self._try(batches[0]))
            # What has landed may have mended the target, or be what another waited for.
            parcels = [parcel for parcel, _ in self._stalled] if len(self._landed) > landed_before else []
        for parcel, outcome in self._stalled:
            self._settle(parcel.bead, outcome, Checked([]))

    def _try(self, batch: list[Parcel]) -> list[list[Parcel]]:
        """Returns the batches to try next."""
        for race in range(_MOST_RACES):
            applied, later, conflict = self._apply(batch)
            batch = [*(parcel for parcel, _ in applied), *later]
            if applied:
                commit = self._scratch.hand_back()
                checked = self._check(applied, commit)
                if checked.failed and len(applied) > 1:
                    parcels = [parcel for parcel, _ in applied]
                    return [parcels[: len(parcels) // 2], parcels[len(parcels) // 2 :], later]
                if self._conclude(applied, commit, checked):
                    return [later]
            elif conflict is None:
                return []
            elif not self._has_moved():
                self._send_back(later[0], conflict)
                return [later[1:]]
            time.sleep(random.uniform(0, min(0.05 * 2**race, 2)))
        for parcel in batch:
            self._end(parcel, "refused", f"{self._target.name} {OUTRACED}")
        return []

    def _apply(self, batch: list[Parcel]) -> tuple[list[tuple[Parcel, str]], list[Parcel], Conflict | None]:
        """Those that went on, with their commits; those left for later; and the first's conflict, if it had one."""
        applied: list[tuple[Parcel, str]] = []
        later: list[Parcel] = []
        applier = self._fresh_applier()
        for place, parcel in enumerate(batch):
            needs = [
                need
                for need in parcel.needs
                if need not in self._landed and all(need != other.bead.id for other, _ in applied)
            ]
            try:
                if commit := self._arrived.get((parcel.bead.id, close_mark(parcel.bead))):
                    raise Held("already_landed", commit=commit)
                if not self._still_closed(parcel.bead):
                    raise Held("refused", "it was reopened meanwhile")
                if any(other.bead.id in needs for other in later):
                    later.append(parcel)
                elif needs:
                    self._stall(parcel, "waiting", f"it needs {', '.join(needs)}, which has not landed")
                else:
                    applied.append((parcel, applier.apply(parcel)))
            except Conflict as conflict:
                if not applied:
                    return [], batch[place:], conflict
                later.append(parcel)  # with one of this batch, perhaps, which may yet fail
            except Held as held:
                if applied and held.commit == applied[-1][1]:
                    later.append(parcel)
                else:
                    self._end(parcel, held.status, held.reason, held.commit)
        return applied, later, None

    def _fresh_applier(self) -> Applier:
        applier = Applier(self._scratch.git, self._target.git, self._rules.choice("land.method"))
        if not self._is_clean:
            self._scratch.switch(self._tip, config=self._rules, set_up=False, network=True)
        self._is_clean = False
        self._needs_new_checkout = applier.has_hooks or bool(self._scratch.git.line("ls-files", "--", ".gitmodules"))
        if applier.has_hooks:  # they may need what `setup` installs
            with contextlib.suppress(SetupFailed):  # the check will report that, unless the change mends it
                self._scratch.set_up()
        return applier

    def _check(self, applied: list[tuple[Parcel, str]], commit: str) -> Checked:
        paths = [path for parcel, _ in applied for path in parcel.paths]
        label = applied[0][0].bead.id if len(applied) == 1 else f"{len(applied)} beads"
        return self._checker.check(
            self._rules,
            self._tip,
            paths,
            label=f"{label} on {self._target.name}",
            afresh=commit if self._needs_new_checkout else None,
        )

    def _conclude(self, applied: list[tuple[Parcel, str]], commit: str, checked: Checked) -> bool:
        """False if the target or a bead has changed, so that the batch must be tried again."""
        first = applied[0][0]
        if checked.failed:
            if red := self._checker.red_already(self._rules, self._tip, checked):
                self.red_target = describe(red)
                self._stall(
                    first, "target_red", f"{self._target.name} fails {', '.join(run.gate for run in red)} without it"
                )
                return True
            checked = self._checker.again(self._rules, commit, checked)
        if checked.failed:
            if self._has_moved():
                return False
            self._end(first, "reopened", self._failure(first, checked), checked=checked)
            return True
        if not all(self._still_closed(parcel.bead) for parcel, _ in applied):
            return False
        if self._rules.choice("land.via") == "pr":
            self._propose(first, commit, checked)
            return True
        if not self._target.advance(self._tip, commit):
            self._has_moved()
            return False
        remark = f"{', '.join(checked.flaky)} failed and then passed on the same content" if checked.flaky else ""
        for parcel, own_commit in applied:
            self._end(parcel, "landed", remark, own_commit, checked)
        self._tip, self._rules = commit, self._target.rules_at(commit)
        return True

    def _propose(self, parcel: Parcel, commit: str, checked: Checked) -> None:
        try:
            url = pull_requests.propose(self._target, parcel, self._tip, commit)
        except Held as held:
            return self._end(parcel, held.status, held.reason)
        return self._settle(parcel.bead, Outcome(parcel.bead.id, parcel.bead.title, "proposed", url=url), checked)

    def _failure(self, parcel: Parcel, checked: Checked) -> str:
        lines = [f"on top of {self._target.name} at {self._tip[:10]}, it fails:", describe(checked.failed)]
        for tree in list_worktrees(self._target.git):
            if (
                tree.exists
                and tree.branch
                and tree.branch == parcel.bead.proof.get("branch")
                and (extra := _left_out(Git(tree.path, self._target.git.env), parcel))
            ):
                lines.append(f"These are in {tree.path} but not in what was checked: {', '.join(extra)}")
        return "\n".join([*lines, self._way_out("mend it")])

    def _send_back(self, parcel: Parcel, conflict: Conflict) -> None:
        where = f"{self._target.name} at {self._tip[:10]}, in {', '.join(conflict.paths[:_NAMED_FILES])}"
        self._end(parcel, "reopened", f"it conflicts with {where}.\n{self._way_out('resolve that')}")

    def _way_out(self, step: str) -> str:
        target = self._target
        update = (
            f"git pull --rebase {target.remote.name} {target.name}"
            if target.remote and target.may_push
            else f"git rebase {target.name}"
        )
        return f"{WAY_OUT} `{update}`, {step}, and close it again."

    def _has_moved(self) -> bool:
        if (tip := self._target.newest()) == self._tip:
            return False
        self._arrived |= trailed(self._target.git, tip, self._tip)
        self._landed.update(bead_id for bead_id, _ in self._arrived)
        self._tip, self._rules = tip, self._target.rules_at(tip)
        return True

    def _stall(self, parcel: Parcel, status: Status, reason: str) -> None:
        self._stalled.append((parcel, Outcome(parcel.bead.id, parcel.bead.title, status, reason)))

    def _end(
        self, parcel: Parcel, status: Status, reason: str, commit: str | None = None, checked: Checked | None = None
    ) -> None:
        if status in ("landed", "already_landed"):
            self._landed.add(parcel.bead.id)
        self._settle(
            parcel.bead, Outcome(parcel.bead.id, parcel.bead.title, status, reason, commit), checked or Checked([])
        )


def _left_out(there: Git, parcel: Parcel) -> list[str]:
    """Ignored and untracked files, and edits, any of which may be why the gates passed there."""
    rows = there.names("status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal")
    paths = [row[3:] for row in rows if not (parcel.is_draft and row[:2] != "!!")]
    return [path for path in paths if ".beads" not in path and "__pycache__" not in path][:_NAMED_FILES]
