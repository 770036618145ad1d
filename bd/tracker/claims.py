"""One bead, one holder: the rules for taking a claim and for ending one."""

from __future__ import annotations

from typing import NamedTuple

from bd.errors import AlreadyClaimed, Refused
from bd.model.bead import Bead
from bd.model.change import NO_CLAIM, Authority
from bd.model.claim import Agent
from bd.text.times import MINUTE, describe_span, format_time
from bd.tracker import leases
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction


class NotClaimable(Refused):
    code = "not_claimable"

    def __init__(self, bead: Bead) -> None:
        hint = f"Run `bd reopen {bead.id}` first, or take another bead with `bd ready --claim`."
        message = f"{bead.id} is not claimable: its status is {bead.status}"
        super().__init__(message, hint=hint, status=bead.status, id=bead.id)


class Claiming(NamedTuple):
    """How a bead is to be taken: for this agent, or for an `assignee`.

    `takeover` takes one whose lease ran out, and `force` any. `any_status` is for `--status in_progress`, which
    upstream lets anyone set. `only_if_free` refuses even this agent's own, which a twin process may have been given.
    """

    assignee: str | None = None
    takeover: bool = False
    force: bool = False
    any_status: bool = False
    only_if_free: bool = False


def _silence_allowed_until(ctx: Context, bead: Bead) -> int:
    """An assignment without a claim, as an import brings, ages from the bead's last change."""
    if claim := bead.claim:
        return leases.lease_end(ctx, claim)
    active = max(bead.instant("updated_at") or 0, leases.last_seen(ctx, Agent(bead.assignee)) or 0)
    return active + int(ctx.config.lease_minutes * MINUTE)


def refusal(ctx: Context, bead: Bead, *, takeover: bool = False) -> AlreadyClaimed:
    claim, take_it = bead.claim, f"Take it over with `bd update {bead.id} --claim --takeover`."
    if claim and leases.is_checkout_gone(ctx, claim.holder):
        return AlreadyClaimed(bead, bead.assignee, " in a checkout that is gone", take_it)
    where = leases.whereabouts(ctx, claim.holder) if claim else ""
    overdue = ctx.now() - _silence_allowed_until(ctx, bead)
    if overdue >= 0:
        why = f"{where}, whose lease ran out {describe_span(overdue)} ago"
        return AlreadyClaimed(bead, bead.assignee, why, take_it)
    if takeover:
        hint = "Wait until then, or pass --force if you know that its holder has stopped."
        return AlreadyClaimed(bead, bead.assignee, f"{where}, whose lease ends in {describe_span(-overdue)}", hint)
    hint = "If that was you and it has stopped, add --force to `bd update --claim`; else run `bd ready --claim`."
    return AlreadyClaimed(bead, bead.assignee, where, hint if where else "")


def _acts_for(ctx: Context, bead: Bead) -> bool:
    """The holder; or whoever gives no actor name, in the checkout of the claim or the one that opened its worktree."""
    claim, agent = bead.claim, ctx.agent
    if claim is None or claim.holder.same_as(agent):
        return True
    if claim.holder.is_other_session(agent) and claim.holder.checkout == agent.checkout:
        return leases.is_left_behind(ctx, claim.holder)
    is_near = agent.checkout == claim.holder.checkout or has_opened(ctx, bead)
    return not agent.named and is_near and not leases.lost_claim(ctx, bead)


def has_opened(ctx: Context, bead: Bead) -> bool:
    """Whether this agent, or a session of its checkout that has ended, opened the worktree that holds the bead."""
    facts = [fact for fact in bead.facts("branch") if bead.claim and fact.get("checkout") == bead.claim.holder.checkout]
    if not facts or facts[-1].get("opened_from") != ctx.agent.checkout:
        return False
    opener = Agent(ctx.actor, ctx.agent.checkout, named=False, session=str(facts[-1].get("opened_by", "")))
    return not opener.is_other_session(ctx.agent) or leases.is_left_behind(ctx, opener)


def authority(ctx: Context, bead: Bead, *, force: bool = False) -> Authority:
    """What an op that ends a claim must carry. Refuses an agent that does not hold the bead."""
    lost = leases.lost_claim(ctx, bead)
    if not force and (not _acts_for(ctx, bead) or (bead.status == "closed" and lost)):
        if lost:
            hint = f"Pass on what you did with `bd note {bead.id} TEXT`, then run `bd ready`."
            message = leases.describe_loss(bead, lost)
            raise Refused(message, code="claim_lost", hint=hint, holder=bead.assignee, id=bead.id)
        error = refusal(ctx, bead)
        error.hint = f"Only its holder ends a claim; --force overrides that. {error.hint}"
        raise error
    if (claim := bead.claim) is None:
        return NO_CLAIM
    return Authority(claim.id, by=None if claim.holder.same_as(ctx.agent) else ctx.actor)


def is_open(ctx: Context, bead: Bead) -> bool:
    until = bead.instant("defer_until")
    is_due = bead.status == "deferred" and until is not None and until <= ctx.now()
    return is_due or bead.status in ctx.config.open_statuses


def _is_anothers(ctx: Context, bead: Bead, holder: Agent, how: Claiming) -> bool:
    if bead.claim:
        return True
    if bead.assignee in ("", holder.name) or bead.status == "closed":
        return False
    # Other tools reopen a bead without clearing the name that its last claim left on it.
    is_left_over = any(lost.how_lost == "reopened" and lost.holder.name == bead.assignee for lost in bead.lost_claims)
    return not (is_open(ctx, bead) and (is_left_over or how.any_status))


def stage_claim(tx: Transaction, bead: Bead, how: Claiming) -> bool:
    """False, and no op, if that agent holds the bead already."""
    holder = tx.agent if how.assignee in (None, tx.actor) else Agent(str(how.assignee))
    claim = bead.claim
    if how.only_if_free and (claim or bead.blocked):
        raise NotClaimable(bead)
    if claim and claim.holder.same_as(holder):
        return False
    if bead.status == "closed" and not how.any_status:
        raise NotClaimable(bead)

    taken_from = seen = None
    if _is_anothers(tx, bead, holder, how):
        taken_from = bead.assignee
        is_left = claim is not None and leases.is_left_behind(tx, claim.holder)
        if not (how.force or is_left or (how.assignee is not None and _acts_for(tx, bead))):
            if not how.takeover or tx.now() < _silence_allowed_until(tx, bead):
                raise refusal(tx, bead, takeover=how.takeover)
            seen = format_time(claim.renewed) if claim else None
    elif not (how.any_status or how.takeover or how.force or is_open(tx, bead) or bead.status == "in_progress"):
        raise NotClaimable(bead)

    if bead.status == "closed":
        tx.change.set(bead.id, {"status": "open"})
    after = bead.last_claim.id if bead.last_claim else None
    tx.change.claim(bead.id, holder, after=after, lease_minutes=tx.config.lease_minutes, takeover=taken_from, seen=seen)
    return True
