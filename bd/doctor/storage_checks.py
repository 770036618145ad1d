"""Reads every line of the clone's journal, compares the index with it, and mends either from the other."""

from __future__ import annotations

from bd.doctor.report import Finding
from bd.errors import StorageError
from bd.ledger.clock import TOLERANCE
from bd.store.commits import ahead_of, unknown_among
from bd.store.intake import Progress
from bd.store.integrity import index_differences
from bd.store.mending import Reading
from bd.store.mishaps import Mishap
from bd.text.display import counted
from bd.text.times import format_time
from bd.tracker.context import Context


def check_journal(ctx: Context) -> Finding:
    if not (journal := ctx.replica.journal):
        fix = "Allow writing to the working tree, and free some disk space."
        return Finding("warning", "nothing can be written here, so the tracker can only be read", fix=fix)
    with ctx.replica.locked():
        reading = Reading(journal)
        if reading.unreadable or reading.tail:  # as any command would have, had it come across them
            ctx.replica.rebuild()
    if (mishap := Mishap.of(journal)) is None:
        return Finding("ok", f"{counted(len(reading.sound), 'event')}, all intact")
    if lost := mishap.lost(lambda event_ids: unknown_among(ctx.replica, event_ids)):
        message = (
            f"it was damaged, and {counted(len(lost), 'event')} cannot be found in the index, the log or the branch"
        )
        fix = (
            "`bd sync`, or a branch or backup that has their log files, brings them back."
            f" To give them up, delete {ctx.workspace.display(mishap.path)}."
        )
        return Finding("error", message, [*mishap.done, *(f"lost: event {event_id}" for event_id in lost)], fix)

    def dismiss() -> list[str]:
        assert mishap
        mishap.dismiss()
        return mishap.done

    fix = "Check the disk. `bd doctor --fix` ends this report."
    return Finding("error", "it was damaged, and has been mended with nothing lost", mishap.done, fix, dismiss)


def check_index(ctx: Context, progress: Progress | None = None) -> Finding:
    if not (journal := ctx.replica.journal):
        return Finding("ok", "built in memory for each command")
    try:
        differences = index_differences(journal, ctx.replica.lock, progress)
    except StorageError as error:
        return Finding("warning", error.message, fix=error.hint)
    if not differences:
        return Finding("ok", f"{counted(ctx.select().count(), 'bead')}, the same as in one built afresh")

    def rebuild() -> list[str]:
        ctx.replica.rebuild()
        return ["Rebuilt the index"]

    return Finding(
        "error", "it differs from one built afresh", differences, "`bd doctor --fix` builds it again.", rebuild
    )


def check_clocks(ctx: Context) -> Finding:
    if not (wild := ahead_of(ctx.replica, ctx.now() + TOLERANCE)):
        return Finding("ok", "no event is dated in the future")
    details = [f"{bead_id}: by {actor}, dated {format_time(time)[:10]}" for bead_id, actor, time in wild]
    fix = "Correct that clock, or this one. Later edits with bd count all the same; those from issues.jsonl do not."
    return Finding("warning", f"a clock or a date was far ahead on {counted(len(wild), 'bead')}", details, fix)
