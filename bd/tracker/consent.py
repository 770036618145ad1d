"""Whether the user has allowed beads to leave this clone, and if not, why."""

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
