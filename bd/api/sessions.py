"""A host's session arrives in a checkout: it goes on record, and takes up what an ended session left."""

from __future__ import annotations

import contextlib

from bd.errors import BdError
from bd.text.times import DAY
from bd.tracker import identity, processes
from bd.tracker.context import Context
from bd.tracker.sessions import ENDED, Session, Sessions

# `resume` and the like open another session. Where a host runs one in a process, that replaces the one before.
_SWITCHES = ("resume", "fork", "compact")


def join(ctx: Context, host_id: str = "", *, is_called_by_host: bool = False) -> None:
    """Make an unnamed agent the session that its host names: in `host_id`, the environment, or an earlier hook."""
    if (sessions := _sessions(ctx)) is None:
        return
    named = {_digest(one): pid for one, pid in identity.sessions_named_in(ctx.env).items()}
    if host_id:
        named = {_digest(host_id): named.get(_digest(host_id), "")}
    elif identity.UNNAMING_HOST in ctx.env or (is_called_by_host and not named):
        named |= dict.fromkeys(_in_calling_host(sessions), "")
    if not named:
        return
    # Of nested hosts, the inner one began later.
    session_id = max(named, key=lambda one: sessions.known[one].since if one in sessions.known else 0)
    own, acting = sessions.known.get(session_id), sessions.acting_for(session_id)
    if own and acting and _goes_on(own, acting, named[session_id]):
        acting.seen = ctx.now()
        sessions.save(acting)
    else:
        acting = _arrive(ctx, sessions, session_id, _host_process(named[session_id], is_called_by_host))
    _act_as(ctx, sessions, acting)


def begin(ctx: Context, host_id: str, *, source: str = "", is_alone: bool = False) -> None:
    """For the hook at a session's start. `is_alone` says that its host runs one session in a process."""
    if sessions := _sessions(ctx):
        process = _host_process(identity.sessions_named_in(ctx.env).get(host_id, ""), is_called_by_host=True)
        replaces = source == "clear" or (is_alone and source in _SWITCHES)
        _act_as(ctx, sessions, _arrive(ctx, sessions, _digest(host_id), process, replaces=replaces))


def end(ctx: Context, host_id: str) -> None:
    """For a host whose process outlives its sessions. The claims stay, for the next session to take up."""
    if (sessions := _sessions(ctx)) and (session := sessions.known.get(_digest(host_id))):
        session.process, session.seen = ENDED, ctx.now()
        sessions.save(session)


def _sessions(ctx: Context) -> Sessions | None:
    return None if ctx.agent.named or ctx.env.get("BD_SESSION") == "none" else Sessions(ctx, ctx.agent.checkout)


def _digest(host_id: str) -> str:
    """What events call a session. The host's own id is the key to a conversation, so it is not shared."""
    return f"{int.from_bytes(host_id.encode(errors='replace')) % (2**61 - 1):x}"


def _act_as(ctx: Context, sessions: Sessions, session: Session) -> None:
    ctx.agent = ctx.agent._replace(session=session.id, inherited=sessions.inherited_by(session.id))


def _goes_on(own: Session, acting: Session, pid: str) -> bool:
    """False for a session that has come back. An MCP server keeps its first id after its host has cleared that."""
    if own.process == ENDED or (pid and own.process and not own.process.startswith(f"{pid}/")):
        return False
    return own is acting or own.process == acting.process != ""


def _in_calling_host(sessions: Sessions) -> list[str]:
    """The session of the nearest process above this one that has any. Among several there is no telling."""
    for process in processes.ancestors() if sessions.known else ():
        if found := [one for one in sessions.known.values() if one.process == process.mark and not one.heir]:
            return [found[0].id] if len(found) == 1 else []
    return []


def _host_process(pid: str, is_called_by_host: bool) -> str:
    host = processes.find(int(pid)) if pid.isdecimal() else None
    host = host or (processes.caller() if is_called_by_host else None)
    return host.mark if host else ""


def _arrive(ctx: Context, sessions: Sessions, session_id: str, process: str, *, replaces: bool = False) -> Session:
    """`replaces` says that it takes the place of the session that its process ran until now."""
    is_new = session_id not in sessions.known
    mine = Session(session_id, ctx.now(), since=ctx.now(), process=process)
    sessions.save(mine)  # with no heir, so a session that comes back has its own claims again
    beside = [one for one in sessions.known.values() if one is not mine and not one.heir and one.process == process]
    if replaces and process and beside:
        sessions.bequeath(max(beside, key=lambda one: one.seen), mine)
    elif is_new:
        with contextlib.suppress(BdError):  # a damaged store is for the command itself to report
            _take_stock(ctx, sessions, mine)
    return mine


def _take_stock(ctx: Context, sessions: Sessions, mine: Session) -> None:
    """Forget the sessions that are over and left nothing. If just one left work, this is taken for its restart."""
    ended = [one for one in sessions.known.values() if one is not mine and sessions.has_ended(one)]
    idle = [one for one in sessions.known.values() if one.seen < ctx.now() - DAY]
    if not (ended or idle):
        return
    holding = _holding(ctx)
    with_work = {one.heir or one.id for one in sessions.known.values() if one.id in holding}
    if len(left := [one for one in ended if not one.heir and one.id in with_work]) == 1:
        sessions.bequeath(left[0], mine)
    for one in {*ended, *idle}:
        if one.id not in holding and (one.heir or one.id not in with_work):
            sessions.forget(one)


def _holding(ctx: Context) -> set[str]:
    """The sessions that hold a bead, its worktree or a reservation."""
    ctx.replica.refresh()
    held = ctx.beads.held_under(ctx.actor)
    found = {bead.claim.holder.session for bead in held if bead.claim}
    found |= {fact.get("opened_by", "") for bead in held for fact in bead.facts("branch")[-1:]}
    if ctx.records.exists("reservation"):
        from bd.agents import reservations

        found |= {one.holder.session for one in reservations.standing(ctx)}
    return found
