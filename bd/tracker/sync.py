"""`bd sync`: fetch the shared branch, take in its news, push what it lacks. The push also confirms claims."""

from __future__ import annotations

import contextlib
import os
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from bd.errors import BdError, InvalidInput, SyncFailed
from bd.git import repository
from bd.git.branch import RemoteError, RemoteTimeout, SharedBranch
from bd.git.remotes import read_remotes
from bd.git.run import complaint
from bd.ledger.events import Event
from bd.ledger.logfiles import in_files, new_file_name
from bd.model.change import Change
from bd.store import commits
from bd.store.intake import Intake
from bd.store.sources import follow_branch
from bd.text.jsonl import Json
from bd.text.times import SECOND

if TYPE_CHECKING:
    from bd.git.process import Finished
    from bd.tracker.context import Context

TIMEOUT = 20  # seconds for one network call; `sync.timeout` changes it
_CLAIM_TIMEOUT = 10  # a claim has a good answer without the network, so it waits less
_RACE_SECONDS = 60
_REST_SECONDS = 60
_MOST_STUCK = 10  # refusals in a row while the branch stands still, as when the remote has a stale lock
_LOCK_SIGNS = ("cannot lock ref", "failed to update ref", "failed to lock")
_RACE_SIGNS = (*_LOCK_SIGNS, "fetch first", "non-fast-forward")


@dataclass
class SyncReport:
    """`status` is `synced` only when the remote has every event; else `unshared`, or `local` without a remote."""

    status: str = "local"
    remote: str | None = None
    branch: str = ""
    sent: int = 0
    received: int = 0
    unshared: int = 0
    unshared_changes: int = 0  # without adopted records and lease renewals, which are nobody's work
    retries: int = 0
    confirmed: list[str] = field(default_factory=list)
    provisional: list[str] = field(default_factory=list)
    unshared_beads: list[str] = field(default_factory=list)
    reason: str = ""

    def to_json(self) -> Json:
        return asdict(self)


def choose_remote(ctx: Context) -> str | None:
    """The configured remote, else the one that has the branch, else the usual one. None if there is none to use."""
    ctx.replica.refresh()
    names = ctx.replica.remotes()
    if ctx.config.local_only or not names:
        return None
    # Upstream keeps a Dolt address under this key, which means nothing to git.
    if (configured := ctx.config.text("sync.remote")) and ":" not in configured:
        if configured not in names:
            raise InvalidInput(
                f"sync.remote is {configured!r}, which is not a git remote", hint=f"Use one of: {', '.join(names)}."
            )
        return configured
    for candidates in (ctx.replica.remotes("synced"), ctx.replica.remotes("with_branch")):
        if candidates:
            return "origin" if "origin" in candidates else str(min(candidates))
    if usual := repository.usual_remote(ctx.git):
        return usual
    raise InvalidInput(
        f"cannot tell which remote to use: {', '.join(names)}", hint="Run `bd config set sync.remote NAME`."
    )


def sync_status(ctx: Context, report: SyncReport | None = None) -> SyncReport:
    """What is unshared, as of the last fetch. It uses no network."""
    report = report or SyncReport(remote=choose_remote(ctx))
    ctx.replica.refresh()
    report.branch = ctx.workspace.branch
    report.unshared, report.unshared_changes, report.unshared_beads = commits.unshared(ctx.replica, report.remote)
    report.provisional = ctx.beads.provisionally_held()
    report.status = "local" if report.remote is None else "unshared" if report.unshared else "synced"
    if report.remote is None:
        report.reason = "the config turns sharing off" if ctx.config.local_only else "there is no git remote"
    return report


def sync(ctx: Context, *, push: bool = True, pull: bool = True) -> SyncReport:
    report = SyncReport(remote=choose_remote(ctx))
    if report.remote is not None:
        may_push = push and not ctx.config.flag("no_push")
        timeout = ctx.config.number("sync.timeout", TIMEOUT)
        try:
            _Exchange(ctx, report, timeout).run(push=may_push, pull=pull)
        except (RemoteError, SyncFailed) as error:
            sync_status(ctx, report).status = "unshared"
            raise SyncFailed(
                f"{error.message}; {report.unshared} events are still unshared",
                hint=error.hint or "They are safe here. Check the remote and run `bd sync` again.",
                code=error.code,
                **report.to_json(),
            ) from None
        report.reason = "" if may_push else "pushing is turned off"
        if report.received and ctx.config.flag("export.auto"):
            from bd.tracker.exporting import auto_export

            auto_export(ctx)
    return sync_status(ctx, report)


def try_sync(ctx: Context, *, push: bool = True, pull: bool = True, until: Callable[[], bool] | None = None) -> bool:
    """A quick sync on a claim's behalf, which stops as soon as `until` holds. False if it failed.

    After the remote has hung it is left alone for a minute, so that local work stays quick.
    """
    try:
        remote = choose_remote(ctx)
        if 0 < ctx.replica.get("hung_until", 0) - time.time() <= _REST_SECONDS:
            return False
        timeout = ctx.config.number("sync.timeout", _CLAIM_TIMEOUT)
        _Exchange(ctx, SyncReport(remote=remote), timeout, until).run(push=push, pull=pull)
    except RemoteTimeout:
        ctx.replica.remember("hung_until", time.time() + _REST_SECONDS)
        return False
    except BdError:
        return False
    return True


class _Exchange:
    def __init__(
        self, ctx: Context, report: SyncReport, timeout: float, until: Callable[[], bool] | None = None
    ) -> None:
        workspace = ctx.workspace
        if not (report.remote and workspace.checkout and ctx.home and ctx.home == workspace.usual_home):
            raise SyncFailed(
                "git's directory is read-only here",
                code="read_only",
                hint="Run `bd sync` outside the sandbox, or commit .beads/log/ along with the code.",
            )
        if (remote := read_remotes(ctx.git).get(report.remote)) is None:
            raise SyncFailed(f"git no longer has the remote {report.remote}", hint="Check `git remote -v`.")
        self._ctx = ctx
        self._report = report
        self._remote = remote
        self._home = ctx.home
        self._common_dir = workspace.checkout.common_dir
        self._timeout = timeout
        self._until = until or (lambda: False)
        self._branch = SharedBranch(ctx.git, workspace.branch, workspace.own_refs)

    def run(self, *, push: bool, pull: bool) -> None:
        with self._turn():
            if self._until():
                return  # the sync that we waited for did our work
            self._branch.release_stale_lock(self._remote.name, self._common_dir)
            followed, tip = self._ctx.replica.followed()
            if pull or followed != self._remote.address:
                tip = self._pull()
            deadline = time.monotonic() + _RACE_SECONDS
            last_tip, stuck = None, 0
            while push and not self._until() and (problem := self._push(tip)):
                stuck = stuck + 1 if tip == last_tip else 0
                if time.monotonic() > deadline or stuck > _MOST_STUCK:
                    raise SyncFailed(f"could not get a push through to {self._remote.name}: {problem}")
                last_tip = tip
                self._report.retries += 1
                time.sleep(random.uniform(0, min(0.02 * 2 ** min(self._report.retries, 6), 1)))
                tip = self._pull()

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """One sync at a time in a clone. This is not the write lock: other writers go on meanwhile."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(os.path.join(self._home, "sync.lock")).acquire(timeout=3 * self._timeout, poll_interval=0.01):
                yield
        except Timeout:
            raise SyncFailed("another sync in this clone is still running") from None

    def _pull(self) -> str | None:
        before = self._ctx.replica.events_seen()
        tip = self._branch.fetch(self._remote, self._timeout)
        self._follow(tip)
        self._report.received += self._ctx.replica.events_seen() - before
        return tip

    def _follow(self, tip: str | None, confirmation: Event | None = None) -> None:
        def follow(intake: Intake) -> None:
            follow_branch(intake, self._branch, self._remote, tip)
            intake.index.set("fetched", True)
            intake.index.set("hung_until", 0)
            if confirmation:  # the next write logs it, so that it also travels with the code
                intake.owe_to_log(confirmation.id)

        self._ctx.replica.take(follow)

    def _push(self, tip: str | None) -> str | None:
        """Returns git's complaint if another clone pushed first."""
        ctx, remote = self._ctx, self._remote
        with ctx.replica.locked():
            lines = commits.unshared_lines(ctx.replica)
            confirmation, confirmed = self._confirmation()
            # A push decides nothing until it is known to land where the fetch looks, and not, say, in a fork.
            decides = not remote.may_push_elsewhere or ctx.replica.get("proven_route") == remote.route
        if tip and not lines and not confirmation:
            return None
        now = ctx.now()
        content = [*lines, confirmation.line] if confirmation and decides else lines
        files = ((_branch_path(now), part) for part in in_files(content))
        commit = self._branch.commit(tip, files, f"Add {len(content)} events", max(now // SECOND, 0))
        result = self._branch.push(remote, commit, self._timeout)
        if decides and not result.code:
            self._branch.note_tip(remote, commit)
            latest: str | None = commit
        elif decides and _says(result, _RACE_SIGNS):
            return complaint(result)
        else:  # it may have landed all the same, if only the answer was lost
            latest = self._branch.fetch(remote, self._timeout)
            if not (latest and self._branch.contains(latest, commit)):
                if result.code and (latest != tip or _says(result, _LOCK_SIGNS)):
                    return complaint(result)
                raise self._failure(result)
        self._follow(latest, confirmation if decides else None)
        self._report.sent += len(lines)
        if not decides:
            ctx.replica.remember("proven_route", remote.route)
            return self._push(latest)
        self._report.confirmed += confirmed
        return None

    def _failure(self, push: Finished) -> BdError:
        """Why a push is not on a branch that nobody else has moved."""
        remote, branch = self._remote.name, self._branch.name
        if push.timed_out:
            return RemoteTimeout(f"cannot push to {remote}")
        if not push.code or _says(push, _RACE_SIGNS):
            return SyncFailed(
                f"{remote} pushes to another repository than the one that it fetches from",
                code="push_elsewhere",
                hint="Add a remote for the repository that holds the beads, then `bd config set sync.remote NAME`.",
            )
        return SyncFailed(
            f"{remote} did not accept the push to {branch}: {complaint(push)}",
            code="push_refused",
            hint=f"Allow pushes to {branch}, or commit .beads/log/ along with the code.",
        )

    def _confirmation(self) -> tuple[Event | None, list[str]]:
        """Whoever pushes has seen all that the remote has, so it may confirm every claim that is winning."""
        ctx = self._ctx
        change = Change()
        beads = ctx.beads.unconfirmed()
        for bead in beads:
            for claim, after in bead.unconfirmed_claims:
                change.confirm(bead.id, claim, after)
        confirmation = commits.seal(ctx.replica, change.ops, ctx.actor, ctx.now()) if beads else None
        return confirmation, [bead.id for bead in beads if bead.claim]


def _says(push: Finished, signs: tuple[str, ...]) -> bool:
    return any(sign in complaint(push) for sign in signs)


def _branch_path(now: int) -> str:
    """With a folder for each hour, so that the trees in a push stay small."""
    month, day, name = new_file_name(now).split("/")
    return f"log/{month}/{day}/{name[:2]}/{name}"
