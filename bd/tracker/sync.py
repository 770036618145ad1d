"""`bd sync`, and the quick syncs that claims and messages make on their own. The push also confirms claims."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from bd.errors import BdError, InvalidInput, SyncFailed
from bd.git.branch import RemoteError, RemoteTimeout
from bd.git.run import GitError
from bd.store import commits
from bd.store.team import Team
from bd.text.jsonl import Json
from bd.tracker import consent, pacing
from bd.tracker.context import Context
from bd.tracker.pushing import Exchange

TIMEOUT = 20  # seconds for one network call; `sync.timeout` changes it
_CLAIM_TIMEOUT = 10  # a claim has a good answer without the network, so it waits less
_PAUSES = (2, 6)  # seconds before each new try, when a host wants fewer pushes and does not say for how long
_LONGEST_PAUSE = 30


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
    """The name of the team's remote. None if there is none to use, and an error if it cannot be told."""
    ctx.replica.refresh_all()
    known = ctx.replica.team()
    if consent.why_local(ctx):
        return None
    if refusal := known.get("refusal"):
        raise GitError(refusal[0], hint=refusal[1])
    if problem := known.get("problem"):
        raise InvalidInput(problem[0], hint=problem[1])
    return known.get("remote")


def sync_status(ctx: Context, report: SyncReport | None = None) -> SyncReport:
    """What is unshared, as of the last fetch. It uses no network."""
    report = report or SyncReport(remote=choose_remote(ctx))
    ctx.replica.refresh()
    report.branch = ctx.sharing.branch
    report.unshared, report.unshared_changes, report.unshared_beads = commits.unshared(ctx.replica)
    report.provisional = ctx.beads.provisionally_held()
    report.status = "local" if report.remote is None else "unshared" if report.unshared else "synced"
    if report.remote is None:
        report.reason = consent.why_local(ctx) or "there is no git remote"
    return report


def find_team(ctx: Context) -> Team | None:
    """Asks git afresh, since what is about to leave the machine must not go by a remembered answer."""
    ctx.replica.refresh_all()
    if not ctx.workspace.checkout or consent.why_local(ctx):
        return None
    team = Team(ctx.workspace, ctx.git, ctx.sharing)
    if team.problem:
        raise team.problem
    return team if team.remote else None


def sync(ctx: Context, *, push: bool = True, pull: bool = True) -> SyncReport:
    if (team := find_team(ctx)) is None:
        return sync_status(ctx, SyncReport())
    assert team.remote
    report = SyncReport(remote=team.remote.shown)
    held_back = consent.why_not_push(ctx) if push else "pushing is turned off"
    try:
        exchange = Exchange(ctx, team, ctx.config.number("sync.timeout", TIMEOUT))
        _refuse_to_guess(team, exchange)
        _with_pauses(ctx, lambda: exchange.run(push=not held_back, pull=pull))
    except (RemoteError, SyncFailed) as error:
        sync_status(ctx, report).status = "unshared"
        raise SyncFailed(
            f"{error.message}; {report.unshared} events are still unshared",
            hint=error.hint or "They are safe here. Check the remote and run `bd sync` again.",
            code=error.code,
            **report.to_json(),
        ) from None
    team.note_use(team.remote)
    report.sent, report.received, report.retries = exchange.sent, exchange.received, exchange.retries
    report.confirmed, report.reason = exchange.confirmed, held_back
    if report.received and ctx.config.flag("export.auto"):
        from bd.tracker.exporting import auto_export

        auto_export(ctx)
    return sync_status(ctx, report)


def _refuse_to_guess(team: Team, exchange: Exchange) -> None:
    """Where only another remote has the branch, the team may be there, or that may be some other project."""
    if team.was_chosen or team.tips() or not (others := team.others_with_branch()):
        return
    with exchange.turn():
        if exchange.pull() is None:
            raise InvalidInput(
                f"{exchange.remote.shown} has no {team.branch.name}, but {', '.join(others)} has",
                hint=f"Say where your team's beads are: `bd config set sync.remote {others[0]}` to join those,"
                f" or `bd config set sync.remote {exchange.remote.shown}` to keep yours apart.",
            )


def _with_pauses(ctx: Context, exchange: Callable[[], None]) -> None:
    for usual in (*_PAUSES, None):
        try:
            return exchange()
        except (RemoteError, SyncFailed) as error:
            if not pacing.asks_for_rest(error.message):
                raise
            asked = pacing.rest_asked(error.message)
            if usual is None or (asked or 0) > _LONGEST_PAUSE:
                pacing.rest(ctx, asked or pacing.REST_SECONDS)
                raise
            time.sleep(asked or usual)
    return None


def try_sync(
    ctx: Context,
    *,
    push: bool = True,
    pull: bool = True,
    until: Callable[[], bool] = lambda: False,
    can_wait: bool = False,
) -> bool:
    """A quick sync, which stops as soon as `until` holds. False if it failed, or it `can_wait` and had better.

    A remote that has hung, or asked for fewer requests, is left alone for a while, so that local work stays quick.
    """
    try:
        if pacing.is_resting(ctx) or not ((team := find_team(ctx)) and team.remote and team.tips()):
            return False
        if can_wait and pacing.has_had_enough(ctx, team.remote):
            return False
        Exchange(ctx, team, ctx.config.number("sync.timeout", _CLAIM_TIMEOUT)).run(push=push, pull=pull, until=until)
    except BdError as error:
        if isinstance(error, RemoteTimeout) or pacing.asks_for_rest(error.message):
            pacing.rest(ctx, pacing.rest_asked(error.message) or pacing.REST_SECONDS)
        return False
    return True
