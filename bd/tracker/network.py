"""When everyday work may use the remote. Each call here is quick, and work goes on without an answer."""

from __future__ import annotations

from bd.tracker.consent import is_shared
from bd.tracker.context import Context


def fetch_first(ctx: Context) -> bool:
    """Catch up with the remote before judging a claim. False if claims stay local or the remote does not answer."""
    if not is_shared(ctx):
        return False
    from bd.tracker.sync import try_sync

    return try_sync(ctx, push=False)


def publish(ctx: Context) -> bool:
    """Push now, unless the host has had its share of pushes. False leaves the events for the next one."""
    if not is_shared(ctx):
        return False
    from bd.tracker.sync import try_sync

    return try_sync(ctx, can_wait=True)


def confirm(ctx: Context, bead_id: str, claim_id: str, *, fetched: bool) -> None:
    """Push until the claim is confirmed or has lost."""

    def is_settled() -> bool:
        claim = ctx.beads.get(bead_id, deleted=True).claim
        return claim is None or claim.id != claim_id or claim.confirmed

    if not is_settled():
        from bd.tracker.sync import try_sync

        try_sync(ctx, pull=not fetched, until=is_settled)
