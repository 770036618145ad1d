"""Reads every line of the clone's journal, compares the index with it, and mends either from the other."""

from __future__ import annotations

from bd.doctor.aside import set_aside
from bd.doctor.report import Finding
from bd.errors import StorageError
from bd.store.intake import Progress
from bd.store.integrity import index_differences, only_in_index, read_journal
from bd.text.display import counted
from bd.text.files import write_atomically
from bd.tracker.context import Context


def check_journal(ctx: Context) -> Finding:
    if not (journal := ctx.replica.journal):
        fix = "Allow writing to the working tree, and free some disk space."
        return Finding("warning", "nothing can be written here, so the tracker can only be read", fix=fix)
    with ctx.replica.locked():
        size = journal.size()
    damage: list[str] = []
    source = ctx.workspace.display(journal.path)
    events = read_journal(journal, size, lambda at, _, cause: damage.append(f"{source}, at byte {at}: {cause}"))
    count = sum(1 for _ in events)
    if not damage:
        return Finding("ok", f"{counted(count, 'event')}, all intact")
    fix = "`bd doctor --fix` sets them aside, and restores their events from the index, the log and the shared branch."
    return Finding("error", f"{counted(len(damage), 'line')} cannot be read", damage, fix, lambda: rebuild(ctx))


def check_index(ctx: Context, progress: Progress | None = None) -> Finding:
    if not (journal := ctx.replica.journal):
        return Finding("ok", "built in memory for each command")
    try:
        differences = index_differences(ctx.replica, journal, progress)
    except StorageError as error:
        return Finding("warning", error.message, fix=error.hint)
    if not differences:
        return Finding("ok", f"{counted(ctx.select().count(), 'bead')}, the same as in one built afresh")
    fix = "`bd doctor --fix` builds it again."
    return Finding("error", "it differs from one built afresh", differences, fix, lambda: rebuild(ctx))


def rebuild(ctx: Context) -> list[str]:
    """Make the journal whole, from the index if need be, and only then build the index again from it."""
    replica = ctx.replica
    done = []
    with replica.locked():
        assert replica.journal
        unreadable: list[bytes] = []
        events = read_journal(replica.journal, replica.journal.size(), lambda _, line, __: unreadable.append(line))
        lines = {event.id: event.line for event in events}
        restored = [event.line for event in only_in_index(replica, lines)]
        if unreadable:
            place = set_aside(replica.journal.path, b"\n".join(unreadable) + b"\n")
            done.append(f"Set {counted(len(unreadable), 'line')} aside in {ctx.workspace.display(place)}")
        if restored:
            done.append(f"Restored {counted(len(restored), 'event')} from the index")
        if unreadable or restored:
            write_atomically(replica.journal.path, b"".join(line + b"\n" for line in (*lines.values(), *restored)))
        replica.rebuild()
    return [*done, "Rebuilt the index"]
