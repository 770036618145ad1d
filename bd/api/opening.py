"""Opening a tracker, and what goes with every visit to it: warnings, a sign of life, and the bead last touched."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bd.errors import InvalidInput, StorageError
from bd.ledger.clock import Clock, wall_clock
from bd.store.workspace import find_workspace
from bd.tracker import identity, leases
from bd.tracker.context import Context as Context
from bd.tracker.health import notices as notices
from bd.tracker.health import warnings as warnings
from bd.tracker.leases import mark_present as mark_present
from bd.tracker.leases import mark_touched as mark_touched

if TYPE_CHECKING:
    from bd.store.intake import Progress


def open_tracker(
    path: str = ".",
    *,
    env: Mapping[str, str],
    actor: str | None = None,
    store: str | None = None,
    readonly: bool = False,
    clock: Clock = wall_clock,
    progress: Progress | None = None,
    in_session: bool = True,
) -> Context:
    """The tracker at or above `path`, or the one that `store` names. `in_session` reads the host's from `env`."""
    workspace = find_workspace(path, env, store)
    ctx = Context(workspace, env=env, actor=actor, clock=clock, progress=progress, readonly=readonly)
    if in_session and (identity.sessions_named_in(env) or identity.UNNAMING_HOST in env) and not ctx.agent.named:
        from bd.api.sessions import join

        join(ctx)
    return ctx


def init_tracker(
    path: str = ".",
    *,
    env: Mapping[str, str],
    prefix: str | None = None,
    branch_only: bool = False,
    stealth: bool = False,
    actor: str | None = None,
    store: str | None = None,
    readonly: bool = False,
    clock: Clock = wall_clock,
    progress: Progress | None = None,
) -> Context:
    """Create a tracker, or adopt the one that is there."""
    from bd.store.workspace import named_folder
    from bd.tracker import initialise

    initialise.check_request(prefix, readonly=readonly)
    workspace = initialise.workspace_to_create(path, env, store)
    is_new = not os.path.isdir(workspace.beads_dir)
    ctx = Context(workspace, env=env, actor=actor, clock=clock, progress=progress)
    with contextlib.ExitStack() as on_failure:
        on_failure.enter_context(ctx)
        if not (is_new or named_folder(env, store, path)):
            initialise.refuse_changes_from_below(ctx, path, prefix, hides=branch_only or stealth)
        initialise.initialise(ctx, prefix=prefix, branch_only=branch_only, stealth=stealth)
        on_failure.pop_all()
    return ctx


def attend(ctx: Context) -> list[str]:
    """Show that this agent is alive, which extends its leases. Returns, once each, the claims that it has lost."""
    leases.mark_present(ctx)
    if not ctx.readonly and leases.due_for_renewal(ctx):
        from bd.tracker.transaction import transaction

        with contextlib.suppress(StorageError), transaction(ctx, log=False) as tx:
            for bead_id, claim_id in leases.due_for_renewal(tx):
                tx.change.renew(bead_id, claim_id)
    losses = leases.lost_claims(ctx, unannounced=True)
    for _, claim in losses:
        leases.mark_announced(ctx, claim)
    return [leases.describe_loss(bead, claim) for bead, claim in losses]


def explain_by_damage(ctx: Context, error: Exception) -> Exception:
    """For an error that looks like our bug: if a damaged index is behind it, rebuild that and say so instead."""
    from bd.store.integrity import index_differences

    with contextlib.suppress(Exception):  # whatever goes wrong here, the first error is the one to see
        if (journal := ctx.replica.journal) and index_differences(journal, ctx.replica.lock, None):
            ctx.replica.rebuild()
            hint = "Nothing is lost. Run the command again; if it was a write, first see whether it went through."
            return StorageError("the index was damaged, and has been rebuilt", hint=hint)
    return error


def bead_in_hand(ctx: Context) -> str | None:
    """The bead that "the one I hold" means, to every command."""
    bead = leases.in_hand(ctx)
    return bead.id if bead else None


def only_bead_in_hand(ctx: Context) -> str:
    """The same bead, for a write that cannot be taken back. That is not guessed at, so it must be the only one."""
    held, bead_id = [bead.id for bead in leases.held(ctx)], bead_in_hand(ctx)
    if bead_id is None or len(held) > 1:
        why = f"you hold several: {', '.join(held)}" if held else "you hold none"
        raise InvalidInput(f"no bead was named, and {why}", hint="Give its id as the first argument.")
    return bead_id


def last_touched(ctx: Context) -> str:
    if (bead_id := leases.last_touched(ctx)) is None:
        raise InvalidInput("no id was given, and you have touched no bead yet", hint="Name the bead.")
    return bead_id
