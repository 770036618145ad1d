"""When everyday work may use the remote. Each call here is quick, and work goes on without an answer."""

from __future__ import annotations

from bd.tracker.context import Context


def why_local(ctx: Context) -> str:
    """Why no command may use the network; empty if they may."""
    if ctx.sharing.is_off:
        return "the config turns sharing off"
    team = ctx.replica.team()
    if team.get("remote") and not team["was_chosen"]:
        from bd.tracker.config_layers import is_hidden

        if is_hidden(ctx.workspace):
            return "git is told to hide this tracker; `bd config set sync.remote NAME` shares it all the same"
    return ""


def why_not_push(ctx: Context) -> str:
    sharing = ctx.sharing
    if sharing.config.flag("no_push"):
        return "pushing is turned off"
    if sharing.is_routed_elsewhere(ctx.git_user.get("beads.role", "")):
        return "upstream beads was set up to keep your beads out of this project; `no-push: false` shares them"
    return ""


def could_share(ctx: Context) -> bool:
    """Whether `bd sync` has anywhere to go."""
    team = ctx.replica.team()
    return bool(team.get("remote") or team.get("problem")) and not why_local(ctx)


def is_shared(ctx: Context) -> bool:
    """Only once the team's shared branch is known here, so that nothing is pushed, and no push is advised, unasked."""
    ctx.replica.refresh()
    if not ctx.replica.team().get("has_branch") or ctx.home != ctx.workspace.usual_home:
        return False
    return not (why_local(ctx) or why_not_push(ctx))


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
