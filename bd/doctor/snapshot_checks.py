"""Reads every line of upstream's `issues.jsonl` and `deletions.jsonl`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bd.doctor.aside import separate, set_aside
from bd.doctor.report import Finding
from bd.errors import InvalidFile
from bd.ledger.events import Damage
from bd.store.snapshot import DELETIONS_FILE, SNAPSHOT_FILES, read_deletions, read_snapshot
from bd.text.display import counted
from bd.text.files import read_bytes, write_atomically

if TYPE_CHECKING:
    from bd.tracker.context import Context


def _damage(data: bytes, source: str) -> list[Damage]:
    found: list[Damage] = []
    (read_deletions if source.endswith(DELETIONS_FILE) else read_snapshot)(data, source, found.append)
    return sorted(found)


def check_snapshots(ctx: Context) -> Finding:
    workspace = ctx.workspace
    paths = [os.path.join(workspace.beads_dir, name) for name in (*SNAPSHOT_FILES, DELETIONS_FILE)]
    present = [path for path in paths if os.path.lexists(path)]
    problems, repairable = [], []
    for path in present:
        try:
            damage = _damage(read_bytes(path), workspace.display(path))
        except InvalidFile as error:
            problems.append(f"{workspace.display(path)}: {error.cause}")
            continue
        problems += map(str, damage)
        if damage and not os.path.islink(path):
            repairable.append(path)
    if not problems:
        names = ", ".join(map(os.path.basename, present))
        return Finding("ok", f"every line of {names} can be read" if present else "there is no issues.jsonl")
    message = f"{counted(len(problems), 'problem')} in upstream's files"
    if not repairable:
        return Finding("error", message, problems, "Make each a plain file that you can read, and correct its lines.")
    fix = "Correct the lines, or let `bd doctor --fix` set them aside; `bd import FILE` takes them in once corrected."
    return Finding("error", message, problems, fix, lambda: [_repair(ctx, path) for path in repairable])


def _repair(ctx: Context, path: str) -> str:
    display = ctx.workspace.display
    with ctx.replica.locked():
        data = read_bytes(path)
        numbers = {damage.line for damage in _damage(data, path)}
        kept, taken = separate(data, numbers)
        place = set_aside(path, taken)
        write_atomically(path, kept)
    return f"Set {counted(len(numbers), 'line')} aside in {display(place)}"
