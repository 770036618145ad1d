"""What an agent must do before it stops, so that the next one can carry on."""

from __future__ import annotations

from typing import NamedTuple

from bd.model.bead import Bead
from bd.model.vocabulary import MODE_NOTE
from bd.text.display import counted
from bd.text.jsonl import Json
from bd.text.times import parse_time
from bd.tracker import leases
from bd.tracker.consent import is_shared as is_shared
from bd.tracker.consent import why_not_push
from bd.tracker.context import Context

_RECENT_CLOSES = 20


class Duty(NamedTuple):
    """`kind` is note, land or sync."""

    kind: str
    bead: str | None
    message: str
    command: str

    def __str__(self) -> str:
        return f"{self.message} -> {self.command}"

    def to_json(self) -> Json:
        return self._asdict()


def check(ctx: Context, *, sync: bool = True) -> list[Duty]:
    """An empty list means that the agent may stop. It uses no network. `sync=False` leaves sharing out."""
    sync = sync and not ctx.env.get("BEADS_BEAD")  # `bd run` lands and shares its agents' work by itself
    duties = [
        Duty("note", bead.id, f"{bead.id}: {lapse}", f'bd note {bead.id} "Progress: ... Evidence: ... Next: ..."')
        for bead in leases.held(ctx)
        if (lapse := _unnoted(ctx, bead))
    ]
    duties += _landing_duties(ctx) if sync and ctx.home == ctx.workspace.usual_home else []
    if sync and (unshared := _unshared_changes(ctx)):
        duties += _sharing_duty(ctx, f"{counted(unshared, 'change')} not shared")
    return duties


def _landing_duties(ctx: Context) -> list[Duty]:
    """Only where landing is in use, and for what this agent could land now."""
    from bd.model.delivery import recorded, work_branch

    is_expected = bool(ctx.config.text("land.target"))
    closed = ctx.select(assignee=[ctx.actor]).maybe_unlanded().page(limit=_RECENT_CLOSES, sort="closed")
    mine = [bead for bead in closed if bead.last_claim and bead.last_claim.holder.same_as(ctx.agent)]
    due = [bead for bead in mine if (is_expected or work_branch(bead)) and not recorded(bead, "proposed")]
    if not due:
        return []
    from bd.api.locating import codes
    from bd.workflow.reviews import owed

    found, policy = codes(ctx, due), ctx.config.choice("land.review")
    waiting = [bead for bead in due if bead.id in found and found[bead.id].state in ("committed", "uncommitted")]
    return [
        Duty("land", bead.id, f"{bead.id}: its code is {found[bead.id]}", f"bd land {bead.id}")
        for bead in waiting
        if not owed(bead, policy)
    ]


def _unshared_changes(ctx: Context) -> int:
    """The changes that a sync from here would send. There are none without a remote, or with pushing off."""
    from bd.tracker.sync import sync_status

    if why_not_push(ctx) or ctx.home != ctx.workspace.usual_home:
        return 0
    status = sync_status(ctx)
    return status.unshared_changes if status.status == "unshared" else 0


def _sharing_duty(ctx: Context, message: str) -> list[Duty]:
    branch = ctx.sharing.branch
    if not ctx.replica.get("push_refused"):
        if not is_shared(ctx):
            message += f" (a first sync pushes the branch {branch}; `bd config set no-push true` opts out)"
        return [Duty("sync", None, message, "bd sync")]
    from bd.git.provenance import is_published

    if is_published(ctx.git, ctx.workspace.log_dir):
        return []
    message += (
        f", and the remote refuses {branch}. Commit and push .beads/log/ with the code,"
        " or set `sync.log-branch` to a name that it allows, or `no-push` to true"
    )
    return [Duty("sync", None, message, "git add .beads && git commit && git push")]


def _unnoted(ctx: Context, bead: Bead) -> str:
    from bd.workflow.checkout import WorkingCopy
    from bd.workflow.work import Work

    times = [note.at for note in bead.note_entries if note.kind != MODE_NOTE]
    times += [comment["created_at"] for comment in bead.comments]
    times += [fact["at"] for fact in bead.facts() if fact["kind"] in ("step", "handoff")]
    written = max(map(parse_time, times), default=0)
    if bead.claim and written < bead.claim.since:
        return "no progress noted since you claimed it"
    if Work(WorkingCopy(ctx), bead).last_edit() > written:
        return "files have changed since the last note"
    return ""
