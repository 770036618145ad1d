"""When everyday work may use the remote. Each call here is quick, and work goes on without an answer."""

from __future__ import annotations

from bd.tracker.context import Context


def is_shared(ctx: Context) -> bool:
    """Only once the shared branch is known here, so that nothing is pushed, and no push is advised, unasked."""
    ctx.replica.refresh()
    if not ctx.replica.remotes("with_branch") or ctx.home != ctx.workspace.usual_home:
        return False
    return not (ctx.config.local_only or ctx.config.flag("no_push"))


def fetch_first(ctx: Context) -> bool:
    """Catch up with the remote before judging a claim. False if claims stay local or the remote does not answer."""
    if not is_shared(ctx):
        return False
    from bd.tracker.sync import try_sync

    return try_sync(ctx, push=False)


def publish(ctx: Context) -> bool:
    """Push now. False leaves the events for the next `bd sync`."""
    if not is_shared(ctx):
        return False
    from bd.tracker.sync import try_sync

    return try_sync(ctx)


def confirm(ctx: Context, bead_id: str, claim_id: str, *, fetched: bool) -> None:
    """Push until the claim is confirmed or has lost."""

    def is_settled() -> bool:
        claim = ctx.beads.get(bead_id, deleted=True).claim
        return claim is None or claim.id != claim_id or claim.confirmed

    if not is_settled():
        from bd.tracker.sync import try_sync

        try_sync(ctx, pull=not fetched, until=is_settled)
