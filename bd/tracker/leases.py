"""What an agent holds, for how long, and what it has lost.

Presence is a file's time in the clone's home; only an occasional renewal becomes an event.
"""

from __future__ import annotations

import contextlib
import os

from bd.model.bead import Bead
from bd.model.claim import Agent, Claim
from bd.text.files import make_folders, shared, write_atomically
from bd.text.times import DAY
from bd.tracker.context import Context
from bd.tracker.identity import has_checkout

_RENEWALS_PER_LEASE = 3
_RECENT_LOSSES = 20


def held(ctx: Context) -> list[Bead]:
    """The beads that this agent holds, the latest claim first."""
    ctx.replica.refresh()
    beads = ctx.beads.held_under(ctx.actor)
    mine = [(claim.since, bead) for bead in beads if (claim := bead.claim) and claim.holder.same_as(ctx.agent)]
    return [bead for _, bead in sorted(mine, key=lambda pair: -pair[0])]


def in_hand(ctx: Context) -> Bead | None:
    """The bead that a command without an id means: the latest claim, else work that another tool gave this agent."""
    if mine := held(ctx):
        return mine[0]
    given = ctx.select(assignee=[ctx.actor]).in_statuses(("in_progress", "hooked")).page(sort="status", reverse=True)
    return next((bead for bead in given if not bead.claim), None)


def _presence_file(home: str, agent: Agent) -> str:
    key = agent.key.encode(errors="replace")
    return os.path.join(home, "presence", f"{key[:40].hex()}-{int.from_bytes(key) % 0xFFFFFFFB:x}")


def _store(path: str, text: str, instant: int) -> None:
    with contextlib.suppress(OSError):
        try:
            with open(path, "rb") as file:
                same = file.read() == os.fsencode(text)
        except FileNotFoundError:
            make_folders(os.path.dirname(path))
            same = False
        if not same:
            with open(path, "wb", opener=shared) as file:
                file.write(os.fsencode(text))
        times = (instant * 1000, instant * 1000)
        try:
            os.utime(path, ns=times)
        except PermissionError:  # only its owner may set a file's time, and a group may share the clone
            write_atomically(path, os.fsencode(text))
            os.utime(path, ns=times)


def mark_present(ctx: Context, agent: Agent | None = None) -> None:
    if ctx.home:
        _store(_presence_file(ctx.home, agent or ctx.agent), ctx.checkout.token, ctx.now())
    if (agent or ctx.agent).session:
        from bd.tracker import sessions

        sessions.mark_seen(ctx)


def last_seen(ctx: Context, agent: Agent) -> int | None:
    """When the agent last ran a command in this clone, inside a sandbox or not."""
    if agent.session:  # or any other session in its checkout would keep it alive
        from bd.tracker import sessions

        if seen := sessions.last_seen(ctx, agent):
            return seen
    homes = [
        ctx.workspace.usual_home,
        *(os.path.join(folder, "local") for folder in ctx.workspace.sibling_dirs()),
    ]
    times = []
    for home in filter(None, homes):
        with contextlib.suppress(OSError):
            times.append(os.stat(_presence_file(home, agent)).st_mtime_ns // 1000)
    return max(times, default=None)


def is_checkout_gone(ctx: Context, holder: Agent) -> bool:
    """An agent without a name is known by its checkout, so nobody can act as one whose worktree was removed."""
    if holder.named or holder.checkout == ctx.agent.checkout or not ctx.home:
        return False
    try:
        with open(_presence_file(ctx.home, holder), encoding="utf-8", errors="replace") as file:
            token = file.read()
    except OSError:  # it works in another clone
        return False
    return bool(token) and not has_checkout(ctx.workspace, token)


def is_left_behind(ctx: Context, holder: Agent) -> bool:
    """Whether the holder is another session of this checkout that has ended, so that this one may carry on."""
    if (holder.name, holder.checkout) != (ctx.actor, ctx.agent.checkout) or not holder.is_other_session(ctx.agent):
        return False
    from bd.tracker.sessions import is_over

    return is_over(ctx, holder.session)


def whereabouts(ctx: Context, holder: Agent) -> str:
    """What sets a holder apart from this agent, when both have one name."""
    if holder.name != ctx.actor or holder.same_as(ctx.agent):
        return ""
    return " in another session" if holder.checkout == ctx.agent.checkout else " in another checkout"


def lease_end(ctx: Context, claim: Claim) -> int:
    last_sign = max(claim.last_heard(ctx.now()), last_seen(ctx, claim.holder) or 0)
    return min(last_sign, ctx.now()) if is_checkout_gone(ctx, claim.holder) else last_sign + claim.lease


def due_for_renewal(ctx: Context) -> list[tuple[str, str]]:
    """Bead and claim for each of this agent's leases that is a third used."""
    now = ctx.now()
    claims = ((bead.id, bead.claim) for bead in held(ctx))
    return [(bead, c.id) for bead, c in claims if c and now - c.last_heard(now) > c.lease // _RENEWALS_PER_LEASE]


def lost_claim(ctx: Context, bead: Bead) -> Claim | None:
    """This agent's claim on the bead, if it lost it and has not won the bead since."""
    return next((claim for claim in reversed(bead.lost_claims) if claim.holder.same_as(ctx.agent)), None)


def describe_loss(bead: Bead, claim: Claim) -> str:
    if claim.how_lost == "reopened":
        taken = f", and {bead.claim.holder.name} holds it" if bead.claim else ""
        return f"your work on {bead.id} was reopened: it is now {bead.status}{taken}"
    if winner := bead.claim:
        verb = "took it over" if claim.how_lost == "taken over" else "holds it"
        return f"you lost your claim on {bead.id}: {winner.holder.name} {verb}"
    return f"you lost your claim on {bead.id} ({claim.how_lost}): it is now {bead.status}"


def lost_claims(ctx: Context, *, unannounced: bool = False) -> list[tuple[Bead, Claim]]:
    """Losses that are news: those not yet announced and, unless `unannounced`, those announced within a day."""
    ctx.replica.refresh()
    news = []
    for bead in ctx.beads.lost_by(ctx.actor, _RECENT_LOSSES):
        if claim := lost_claim(ctx, bead):
            try:
                age = ctx.now() - os.stat(_announcement(ctx, claim)).st_mtime_ns // 1000
            except OSError:
                age = None
            if age is None or (not unannounced and age < DAY and bead.status != "closed"):
                news.append((bead, claim))
    return news


def _announcement(ctx: Context, claim: Claim) -> str:
    name = claim.id.encode().hex()[:64] + ("-reopened" if claim.how_lost == "reopened" else "")
    return os.path.join(ctx.home or os.devnull, "announced", name)


def mark_announced(ctx: Context, claim: Claim, *, settled: bool = False) -> None:
    """A `settled` loss is one that its agent never worked under, so it needs no reminder."""
    _store(_announcement(ctx, claim), "", ctx.now() - DAY if settled else ctx.now())


def last_touched(ctx: Context) -> str | None:
    """The bead that this agent last created, changed or showed."""
    try:
        with open(_touched_file(ctx), encoding="utf-8") as file:
            return file.read() or None
    except (OSError, ValueError):
        return None


def mark_touched(ctx: Context, bead_id: str) -> None:
    if ctx.home:
        _store(_touched_file(ctx), bead_id, ctx.now())


def _touched_file(ctx: Context) -> str:
    home, agent = ctx.home or os.devnull, ctx.agent
    own = os.path.join(home, "sessions", agent.checkout, agent.session)
    return (own if agent.session else _presence_file(home, agent)) + ".touched"
