"""Reads every line of this checkout's log, and repairs damaged files.

A repair is the one time that bd changes a file which git has. It stays free of conflicts because the result depends
only on the committed content: that content, less its unreadable lines. Whatever else is recovered goes to a new file.
The file is never removed or renamed, since git would take that for a move and could find it in conflict with another.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from bd.doctor.aside import separate, set_aside
from bd.doctor.report import Finding
from bd.errors import InvalidFile
from bd.git.run import line_of
from bd.ledger.events import Damage, Event, claimed_id, read_events
from bd.store.commits import held_aside, unknown_among
from bd.store.integrity import log_again, read_again
from bd.store.team import Team
from bd.text.display import counted
from bd.text.files import read_bytes, write_atomically
from bd.text.jsonl import numbered_lines

if TYPE_CHECKING:
    from bd.tracker.context import Context


def _files(ctx: Context) -> Iterator[str]:
    for folder, _, names in sorted(os.walk(ctx.workspace.log_dir)):
        yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl"))


def _read(data: bytes, source: str = "") -> tuple[list[Event], list[Damage]]:
    damage: list[Damage] = []
    return list(read_events(data, source, damage.append)), damage


def check_log(ctx: Context) -> Finding:
    problems: list[str] = []
    repairable: list[str] = []
    files = lines = 0
    for path in _files(ctx):
        source = ctx.workspace.display(path)
        try:
            events, damage = _read(read_bytes(path), source)
        except InvalidFile as error:
            problems += [f"{source}: {error.cause}"] if os.path.lexists(path) else []
            continue
        files, lines = files + 1, lines + len(events) + len(damage)
        found = [*map(str, damage)]
        if missed := _not_taken_in(ctx, events):
            found.append(f"{source}: was changed in place, and has {counted(missed, 'event')} that bd has not read")
        problems += found
        if found and not os.path.islink(path):  # a link may lead to a file that is not ours to change
            repairable.append(path)
    if not problems:
        return Finding("ok", f"{counted(lines, 'line')} in {counted(files, 'file')}, all intact")
    message = f"{counted(len(problems), 'problem')} in the log"
    if not repairable:
        return Finding("error", message, problems, "Make each a plain file that you can read.")
    fix = (
        "`bd doctor --fix` sets the lines aside and recovers the originals from the journal and git's history."
        " To change a bead, use `bd update`."
    )
    return Finding("error", message, problems, fix, lambda: [_repair(ctx, path) for path in repairable])


def _admitted(ctx: Context, events: list[Event]) -> list[Event]:
    """As the store would take them in: redacted, and less those that it holds aside."""
    held = {event_id for event_ids in held_aside(ctx.replica).values() for event_id in event_ids}
    if redactions := ctx.replica.redactions():
        events = [*map(redactions.event, events)]
    return [event for event in events if event.id not in held]


def _not_taken_in(ctx: Context, events: list[Event]) -> int:
    unknown = partial(unknown_among, ctx.replica, [event.id for event in _admitted(ctx, events)])
    if ctx.home and unknown():
        with ctx.replica.locked():  # a writer logs its event just before it commits the index
            return len(unknown())
    return len(unknown())


def _in_git(ctx: Context, path: str) -> tuple[bytes | None, list[bytes]]:
    """The file as HEAD has it, and as every commit of the team's that changed it left it."""
    if not ctx.workspace.checkout:
        return None, []
    git = ctx.git
    name = git.relative(path)
    tips = Team(ctx.workspace, git, ctx.sharing).branches.tips or ["--all"]
    commits = line_of(git.query("rev-list", *tips, "--full-history", "--", f":(literal){name}")) or ""
    head, *earlier = (git.query("cat-file", "blob", f"{commit}:{name}") for commit in ("HEAD", *commits.split()))
    return None if head.code else head.stdout, [found.stdout for found in earlier if not found.code]


def _repair(ctx: Context, path: str) -> str:
    committed, history = _in_git(ctx, path)
    display = ctx.workspace.display
    read_again(ctx.replica, path)
    with ctx.replica.locked():
        data = read_bytes(path)
        events, damage = _read(data)
        if not damage:
            return f"Read {display(path)} again"
        base = data if committed is None else committed
        staying, unreadable = _read(base)
        # A blank line, because bd keeps watch on an empty file as one that is still being written.
        content = (separate(base, {line.line for line in unreadable})[0] or b"\n") if unreadable else base
        numbers = {line.line for line in damage}
        place = set_aside(path, separate(data, numbers)[1])
        found = _admitted(ctx, [*events, *(event for version in history for event in _read(version)[0])])
        claimed = [claimed_id(line) for number, line in numbered_lines(data) if number in numbers]
        recovered = log_again(ctx.replica, path, found, claimed, {event.id for event in staying})
        write_atomically(path, content)
        ctx.replica.take(lambda intake: intake.clear_damage(path))
    done = f"Set {counted(len(damage), 'line')} aside in {display(place)}"
    if content == committed:
        done += ", and put the file back as it was committed"
    return done + (f"; wrote {counted(recovered, 'event')} to a new log file" if recovered else "")


def check_branch(ctx: Context) -> Finding:
    branch = ctx.sharing.branch
    if damage := [str(Damage(*row)) for row in ctx.replica.damage(branch)]:
        fix = (
            f"Revert the commit that changed them on {branch}, then run `bd sync` in each clone to send what it lacks."
        )
        return Finding("warning", f"{counted(len(damage), 'line')} on {branch} cannot be read", damage, fix)
    return Finding("ok", f"no damage in what was fetched of {branch}")
