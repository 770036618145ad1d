"""One exchange with the team's remote: fetch the shared branch, take in its news, push what it lacks."""

from __future__ import annotations

import contextlib
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import BdError, SyncFailed
from bd.git.authorship import Authorship, read_authorship
from bd.git.branch import ADDRESSES, NO_DEPLOYMENT, README, VERCEL_FILE, RemoteTimeout
from bd.git.run import GitError, complaint
from bd.ledger.events import Event
from bd.ledger.lock import long_lock
from bd.ledger.logfiles import in_files, new_file_name
from bd.model.change import Change
from bd.store import commits
from bd.store.following import Follower
from bd.store.intake import Intake
from bd.store.team import Team, recall
from bd.text.display import counted
from bd.text.times import SECOND
from bd.tracker import pacing
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.git.process import Finished

_RACE_SECONDS = 60
_MOST_STUCK = 10  # refusals in a row while the branch stands still, as when the remote has a stale lock
_LOCK_SIGNS = ("cannot lock ref", "failed to update ref", "failed to lock")
_RACE_SIGNS = (*_LOCK_SIGNS, "fetch first", "non-fast-forward")
_SECRET_SIGNS = ("secret", "credential", "push protection", "leak")


class Exchange:
    """It counts what it `sent` and `received`, its `retries`, and the beads whose claims it `confirmed`."""

    def __init__(self, ctx: Context, team: Team, timeout: float) -> None:
        workspace = ctx.workspace
        if not (team.remote and workspace.checkout and ctx.home and ctx.home == workspace.usual_home):
            raise SyncFailed(
                "git's directory is read-only here",
                code="read_only",
                hint="Run `bd sync` outside the sandbox, or commit .beads/log/ along with the code.",
            )
        self.sent = self.received = self.retries = 0
        self.confirmed: list[str] = []
        self.remote = team.remote
        self.branch = team.branch
        self._ctx = ctx
        self._home = ctx.home
        self._common_dir = workspace.checkout.common_dir
        self._timeout = timeout

    def run(self, *, push: bool, pull: bool, until: Callable[[], bool] = lambda: False) -> None:
        """It stops as soon as `until` holds."""
        with self.turn():
            if until():
                return  # the sync that we waited for did our work
            followed, tip = self._ctx.replica.followed()
            if pull or followed != self.remote.address:
                tip = self.pull()
            deadline = time.monotonic() + _RACE_SECONDS
            last_tip, stuck = None, 0
            while push and not until() and (problem := self._push(tip)):
                stuck = stuck + 1 if tip == last_tip else 0
                if time.monotonic() > deadline or stuck > _MOST_STUCK:
                    raise SyncFailed(f"could not get a push through to {self.remote.shown}: {problem}")
                last_tip = tip
                self.retries += 1
                time.sleep(random.uniform(0, min(0.02 * 2 ** min(self.retries, 6), 1)))
                tip = self.pull()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """One sync at a time in a clone. This is not the write lock: other writers go on meanwhile."""
        from filelock import Timeout

        try:
            lock = long_lock(os.path.join(self._home, "sync.lock"))
            with lock.acquire(timeout=3 * self._timeout, poll_interval=0.01):
                self.branch.release_stale_lock(self.remote, self._common_dir)
                yield
        except Timeout:
            raise SyncFailed("another sync in this clone is still running") from None

    def pull(self) -> str | None:
        before = self._ctx.replica.events_seen()
        tip = self.branch.fetch(self.remote, self._timeout)
        self._follow(tip)
        self.received += max(self._ctx.replica.events_seen() - before, 0)
        return tip

    def _follow(self, tip: str | None, confirmation: Event | None = None, *, pushed: bool = False) -> None:
        ctx = self._ctx

        def follow(intake: Intake) -> None:
            Follower(ctx.workspace, intake, self.branch).follow(self.remote, tip)
            intake.index.set("fetched", True)
            intake.index.set("rest_until", 0)
            if pushed:
                intake.index.set("pushes", [*pacing.recent_pushes(ctx), time.time()])
                intake.index.set("push_refused", False)
            if confirmation:  # the next write logs it, so that it also travels with the code
                intake.owe_to_log(confirmation.id)

        ctx.replica.take(follow)

    def _push(self, tip: str | None) -> str | None:
        """Returns git's complaint if another clone pushed first."""
        ctx, remote = self._ctx, self.remote
        with ctx.replica.locked():
            lines = commits.unshared_lines(ctx.replica)
            confirmation, confirmed = self._confirmation()
            # A push decides nothing until it is known to land where the fetch looks, and not, say, in a fork.
            decides = not remote.may_push_elsewhere or ctx.replica.get("proven_route") == remote.route
            extras = ctx.replica.get("extras", [])
        if tip and not lines and not confirmation:
            return None
        if tip and "README" not in extras:
            hint = "Choose a branch that is bd's alone, with `bd config set sync.log-branch NAME`."
            raise SyncFailed(f"{self.branch.name} on {remote.shown} is not a branch that bd made", hint=hint)
        content = [*lines, confirmation.line] if confirmation and decides else lines
        files = [(_branch_path(ctx.now()), part) for part in in_files(content)]
        files += self._missing_extras(extras, decides=decides)
        commit = self.commit(tip, files, f"Add {counted(len(content), 'event')}")
        result = self.branch.push(remote, commit, self._timeout)
        if decides and not result.code:
            self.branch.note_tip(remote, commit)
            latest: str | None = commit
        elif decides and _says(result, _RACE_SIGNS):
            return complaint(result)
        elif result.code and pacing.asks_for_rest(complaint(result)):
            raise self._failure(result)
        else:  # it may have landed all the same, if only the answer was lost
            latest = self.branch.fetch(remote, self._timeout)
            if not (latest and self.branch.contains(latest, commit)):
                if result.code and (latest != tip or _says(result, _LOCK_SIGNS)):
                    return complaint(result)
                raise self._failure(result)
        self._follow(latest, confirmation if decides else None, pushed=True)
        self.sent += len(lines)
        if not decides:
            ctx.replica.remember("proven_route", remote.route)
            return self._push(latest)
        self.confirmed += confirmed
        return None

    def replace(self, tip: str, files: Iterable[tuple[str, bytes]], kept: Mapping[str, str]) -> bool:
        """Give the branch a new history. The one forced push: False if the branch is no longer at `tip`."""
        commit = self.commit(None, files, "Start afresh, without a redacted text", kept)
        result = self.branch.push(self.remote, commit, self._timeout, replacing=tip)
        if result.code and _says(result, ("stale info", *_LOCK_SIGNS)):
            return False
        if result.code:
            hint = f"Allow one forced push to {self.branch.name}, and run the command again."
            raise SyncFailed(f"{self.remote.shown} refused: {complaint(result)}", code="push_refused", hint=hint)
        self.branch.note_tip(self.remote, commit)
        self._follow(commit, pushed=True)
        return True

    def _missing_extras(self, present: list[str], *, decides: bool) -> list[tuple[str, bytes]]:
        wanted = {"README": README}
        if VERCEL_FILE not in present:  # Vercel looks in each project's own folder
            projects = self._ctx.git.names("ls-files", "-z", "--", f":(glob)**/{VERCEL_FILE}")
            wanted |= dict.fromkeys([VERCEL_FILE, *projects], NO_DEPLOYMENT)
        if decides:
            addresses = [self.remote.address, *recall(self._ctx.workspace).get("addresses", [])]
            wanted |= {ADDRESSES + address: b"" for address in addresses}
        return [(path, content) for path, content in wanted.items() if path not in present]

    @cached_property
    def _authorship(self) -> Authorship:
        config = self._ctx.sharing.config
        return read_authorship(
            self._ctx.git, author=config.text("git.author"), may_sign=not config.flag("git.no_gpg_sign")
        )

    def commit(
        self, parent: str | None, files: Iterable[tuple[str, bytes]], message: str, kept: Mapping[str, str] = {}
    ) -> str:
        seconds, by = max(self._ctx.now() // SECOND, 0), self._authorship
        commit = self.branch.commit(parent, files, message, seconds, by, kept)
        if not by.signed:
            return commit
        try:
            return self.branch.sign(commit, parent, message, seconds, by, self._timeout)
        except GitError as error:  # a key that needs a person must not stop an agent; the host has the last word
            self._ctx.replica.notices.append(
                f"{error.message}. It goes unsigned; `git.no-gpg-sign: true` stops the tries"
            )
            self._authorship = by._replace(signed=False)
            return commit

    def _failure(self, push: Finished) -> BdError:
        """Why a push is not on a branch that nobody else has moved."""
        remote, branch, said = self.remote.shown, self.branch.name, complaint(push)
        if push.timed_out:
            return RemoteTimeout(f"cannot push to {remote}")
        if not push.code or _says(push, _RACE_SIGNS):
            return SyncFailed(
                f"{remote} pushes to another repository than the one that it fetches from",
                code="push_elsewhere",
                hint="Add a remote for the repository that holds the beads, then `bd config set sync.remote NAME`.",
            )
        if pacing.asks_for_rest(said):
            hint = "Wait a minute, then run `bd sync`. It sends all that is pending in one push."
        elif any(sign in said.lower() for sign in _SECRET_SIGNS):
            hint = "If a bead holds a secret, run `bd redact` before you commit .beads/log/, and then `bd sync`."
        else:
            hint = f"Allow pushes to {branch}, set `sync.log-branch`, or commit .beads/log/ along with the code."
            self._ctx.replica.remember("push_refused", True)
        return SyncFailed(f"{remote} did not accept the push to {branch}: {said}", code="push_refused", hint=hint)

    def _confirmation(self) -> tuple[Event | None, list[str]]:
        """Whoever pushes has seen all that the remote has, so it may confirm every claim that is winning."""
        ctx, sharing = self._ctx, self._ctx.sharing
        change = Change()
        beads = [bead for bead in ctx.beads.unconfirmed() if not sharing.keeps_private(bead)]
        for bead in beads:
            for claim, after in bead.unconfirmed_claims:
                change.confirm(bead.id, claim, after, self.remote.address)
        confirmation = commits.seal(ctx.replica, change.ops, ctx.actor, ctx.now()) if beads else None
        return confirmation, [bead.id for bead in beads if bead.claim]


def _says(push: Finished, signs: tuple[str, ...]) -> bool:
    return any(sign in complaint(push) for sign in signs)


def _branch_path(now: int) -> str:
    """With a folder for each hour, so that the trees in a push stay small."""
    month, day, name = new_file_name(now).split("/")
    return f"log/{month}/{day}/{name[:2]}/{name}"
