"""Taking a bead: a test-and-set under the clone's lock, which a push then confirms across clones."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Unpack

from bd.errors import AlreadyClaimed, NotFound
from bd.model.bead import Bead
from bd.model.facts import Withdrawal
from bd.tracker import claims, consent, leases, network
from bd.tracker.claims import Claiming as Claiming
from bd.tracker.claims import NotClaimable
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, rehearsal, transaction
from bd.workflow.checkout import WorkingCopy
from bd.workflow.transitions import stage_baseline

if TYPE_CHECKING:
    from bd.model.arguments import Filters

Then = Callable[[Transaction, Bead], None]  # it is given the bead as claimed


class ClaimNews(NamedTuple):
    """What a new holder is told, by whichever way it claimed. `can_confirm`: a sync could make it exclusive."""

    bead: Bead
    blockers: list[str]
    can_confirm: bool


def news_of(ctx: Context, bead: Bead) -> ClaimNews:
    return ClaimNews(bead, ctx.beads.blockers(bead.id) if bead.blocked else [], consent.could_share(ctx))


def stage_taking(tx: Transaction, copy: WorkingCopy, bead_id: str, how: Claiming) -> Bead:
    """Add the claim, with the content that work begins on, and return the bead as claimed."""
    bead = tx.editable(bead_id)
    if claims.stage_claim(tx, bead, how):
        stage_baseline(tx, copy, bead)
    return tx.beads.get(bead.id)


def take(
    ctx: Context,
    bead_id: str,
    how: Claiming,
    *,
    then: Then | None = None,
    online: bool | None = None,
    copy: WorkingCopy | None = None,
) -> Bead:
    """Claim here, then confirm on the remote if it answers. `online` says that a fetch was just tried.

    What `then` adds lands only if the claim wins: in the same event, unless a remote has yet to have its say.
    """
    ctx.require_writable()
    try:
        bead = ctx.beads.get(bead_id)
    except NotFound:  # another clone may have filed it since the last sync
        if online is not None or not network.fetch_first(ctx):
            raise
        bead, online = ctx.beads.get(bead_id), True
    copy = copy or WorkingCopy(ctx)
    # What looks taken may have been released since the last sync.
    held_from_afar = bead.claim is not None and leases.last_seen(ctx, bead.claim.holder) is None
    fetched = online is not None or how.takeover or held_from_afar or bead.status == "closed"
    if online is None:
        online = network.fetch_first(ctx) if fetched else consent.is_shared(ctx)

    draft = rehearsal(ctx)  # so that bad input leaves no claim behind
    claimed = stage_taking(draft, copy, bead.id, how)
    if then:
        then(draft, claimed)

    with transaction(ctx) as tx:
        claimed = stage_taking(tx, copy, bead.id, how)
        if (mine := claimed.claim) is None:
            raise NotClaimable(claimed)
        is_decided = not online or mine.confirmed
        if then and is_decided:
            then(tx, claimed)
    leases.mark_present(ctx)
    if is_decided:
        return ctx.beads.get(bead.id, deleted=True)

    network.confirm(ctx, bead.id, mine.id, fetched=fetched)
    bead = ctx.beads.get(bead.id)
    if bead.claim and bead.claim.id == mine.id:
        if then:
            with transaction(ctx) as tx:
                then(tx, tx.beads.get(bead.id))
        return ctx.beads.get(bead.id, deleted=True)
    _withdraw(ctx, bead, mine.id)
    if bead.claim:
        raise claims.refusal(ctx, bead)
    if claims.is_open(ctx, bead):  # it lost to a claim that has since been released
        return take(ctx, bead.id, how, then=then, online=online, copy=copy)
    raise NotClaimable(bead)


def _withdraw(ctx: Context, bead: Bead, claim_id: str) -> None:
    """Put on record a claim that lost at once, so that nobody takes it for work done twice."""
    for lost in bead.lost_claims:
        if lost.id == claim_id:
            leases.mark_announced(ctx, lost, settled=True)
            if lost.how_lost == "outraced":
                with transaction(ctx) as tx:
                    tx.change.record(bead.id, Withdrawal(claim_id))


def claim_next(
    ctx: Context,
    *,
    sort: str | None = None,
    include_deferred: bool = False,
    include_ephemeral: bool = False,
    then: Then | None = None,
    copy: WorkingCopy | None = None,
    **filters: Unpack[Filters],
) -> Bead | None:
    """Claim the first ready bead that is unassigned, moving on when a race is lost. None if nothing is left."""
    from bd.api.finding import best_ready

    ctx.require_writable()
    online = network.fetch_first(ctx)
    filters["unassigned"] = True
    while found := best_ready(
        ctx, sort=sort, include_deferred=include_deferred, include_ephemeral=include_ephemeral, **filters
    ):
        with contextlib.suppress(AlreadyClaimed, NotClaimable):
            return take(ctx, found, Claiming(only_if_free=True), then=then, online=online, copy=copy)
    return None
