"""Says when an answer may be incomplete, so that the tracker never poses as whole or as empty."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bd.errors import Refused
from bd.interop.backend import event_hooks, is_kept_in_dolt
from bd.text.display import counted

if TYPE_CHECKING:
    from bd.tracker.context import Context

_MOST_SHOWN = 12


def damaged_lines(ctx: Context) -> list[str]:
    """`file:line: cause` for this checkout's files, the journal and the shared branch."""
    ctx.replica.refresh()
    workspace, journal = ctx.workspace, ctx.replica.journal
    rows = ctx.replica.damage(_branch(ctx), journal.path if journal else "", within=workspace.beads_dir)
    return [f"{source}:{line}: {cause}" for source, line, cause in rows]


def _branch(ctx: Context) -> str:
    return str(ctx.replica.team().get("setting", ["", ctx.workspace.branch])[1])


def notices(ctx: Context) -> list[str]:
    """What there is to say about writes that went through, each said once."""
    found = list(dict.fromkeys(ctx.replica.notices))
    ctx.replica.notices.clear()
    return found


def warnings(ctx: Context) -> list[str]:
    damage = damaged_lines(ctx)
    found = [f"left out {line}" for line in damage[:_MOST_SHOWN]]
    if len(damage) > _MOST_SHOWN:
        found.append(f"left out {len(damage) - _MOST_SHOWN} more lines; `bd doctor` lists them")
    if damage and ctx.config.flag("export.auto") and (halt := _export_halt(ctx)):
        found.append(halt)
    if version := ctx.replica.get("later_format"):
        found.append(f"some events are in format {version}. They are kept and passed on; upgrade bd to see them")
    if stale := stale_export(ctx):
        found.append(stale)
    found += filter(None, (unrun_hooks(ctx), _held_aside(ctx), _journal_damage(ctx), _git_refusal(ctx)))
    if _may_be_unfetched(ctx):
        found.append("this clone has not fetched the shared beads, if there are any; `bd sync --no-push` does")
    return found + notices(ctx)


def unrun_hooks(ctx: Context) -> str | None:
    """A script that comes with a checkout must not run unasked, and whoever relies on one must hear of that."""
    if not (hooks := event_hooks(ctx.workspace.beads_dir)) or not ctx.config.flag("hooks.warn", default=True):
        return None
    return (
        f"upstream's scripts in .beads do not run here: {', '.join(hooks)}. Call them from your own script,"
        " and end this warning with `bd config set hooks.warn false`"
    )


def _held_aside(ctx: Context) -> str | None:
    if not ctx.replica.held():
        return None
    from bd.store.commits import held_aside

    count = len({event_id for event_ids in held_aside(ctx.replica).values() for event_id in event_ids})
    if not count:
        return None
    return (
        f"held aside {counted(count, 'event')} from commits that are on none of the team's branches."
        " `bd import --preview` shows them; merging them, or `bd import --accept`, takes them in"
    )


def _journal_damage(ctx: Context) -> str | None:
    """Said once if all was recovered, and otherwise until it is."""
    journal = ctx.replica.journal
    if not (journal and os.path.exists(journal.mishap_path)):
        return None
    from bd.store.commits import unknown_among
    from bd.store.mishaps import Mishap

    if (mishap := Mishap.of(journal)) is None:
        return None
    if lost := mishap.lost(lambda event_ids: unknown_among(ctx.replica, event_ids)):
        return (
            f"the journal was damaged, and {counted(len(lost), 'event')} cannot be found. `bd doctor` says what to do"
        )
    mishap.dismiss()
    return f"the journal was damaged, and has been mended. {'. '.join(mishap.done)}".rstrip(". ")


def _git_refusal(ctx: Context) -> str | None:
    message, hint = ctx.replica.team().get("refusal", ("", ""))
    is_absent = message.startswith("git cannot be run")  # an adopted tracker works without it
    return f"the team's remote is unknown, since {message}. {hint}" if message and not is_absent else None


def _export_halt(ctx: Context) -> str | None:
    from bd.tracker.exporting import refuse_to_overwrite_damage, snapshot_path

    try:
        refuse_to_overwrite_damage(ctx, snapshot_path(ctx))
    except Refused as error:
        return f"export.auto is paused, so as not to overwrite those lines. {error.hint}"
    return None


def stale_export(ctx: Context) -> str | None:
    """Upstream's Dolt releases write the JSONL file only on request, so it may lag behind what their users see."""
    folder, config = ctx.workspace.beads_dir, ctx.config
    exported = any(os.path.exists(os.path.join(folder, name)) for name in ("issues.jsonl", "beads.jsonl"))
    if not is_kept_in_dolt(folder):
        if exported or not os.path.exists(os.path.join(folder, "beads.db")) or ctx.replica.events_seen():
            return None
        return "any beads are only in upstream's beads.db. Run its `bd export -o .beads/issues.jsonl` once"
    if config.text("dolt.warn_stale") and not config.flag("dolt.warn_stale"):
        return None
    return (
        "upstream beads kept this tracker in Dolt, which bd does not read, and "
        + ("its JSONL export may be stale" if exported else "there is no JSONL export")
        + ". Refresh it with upstream's `bd export --all -o .beads/issues.jsonl`,"
        " then end this warning with `bd config set dolt.warn-stale false`"
    )


def _may_be_unfetched(ctx: Context) -> bool:
    team = ctx.replica.team()
    if not (team.get("remote") or team.get("problem")) or team["has_branch"]:
        return False
    shallow = ctx.workspace.checkout and os.path.exists(os.path.join(ctx.workspace.checkout.common_dir, "shallow"))
    if ctx.replica.get("fetched"):
        return False
    return (bool(shallow) or not ctx.replica.events_seen()) and not ctx.sharing.is_off
