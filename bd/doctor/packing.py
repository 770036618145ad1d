"""Joins each old day's log files into one, since a clone's first read and every checkout pay for each file.

It cannot conflict with another branch, or another clone's packing. Files are only removed and added, every folder
stays, and git is kept from taking the new file for an old one, renamed.
"""

from __future__ import annotations

import os
from collections import defaultdict
from typing import NamedTuple

from bd.errors import Refused
from bd.git import provenance
from bd.git.history import current_branch
from bd.ledger.events import Damage, read_events
from bd.ledger.logfiles import FILE_BYTES, in_files, new_file_name, unlike
from bd.text.files import read_bytes, write_atomically
from bd.text.times import DAY
from bd.tracker.context import Context

YOUNGEST_DAYS = 30


class Packed(NamedTuple):
    """How many log files were, or would be, replaced by how many."""

    removed: int
    added: int


def pack_log(ctx: Context, *, dry_run: bool = False) -> Packed:
    """The change is staged, so that `git commit -a` cannot take the removals without the new files."""
    _require_the_teams_files(ctx)
    if not dry_run:
        ctx.require_writable()
    removed: list[str] = []
    added: list[str] = []
    for folder, paths in _old_committed_files(ctx).items():
        originals, lines = _sound_files(ctx, paths)
        contents = list(in_files(lines))
        if 0 < len(contents) < len(originals):
            removed += originals
            for content in contents:
                added.append(os.path.join(folder, new_file_name(ctx.now()).rpartition("/")[2]))
                if not dry_run:
                    write_atomically(added[-1], unlike(originals.values(), content))
    if added and not dry_run:
        # The new files first, so that a failure between the two leaves every event in git's index.
        _update_index(ctx, "--add", added)
        _update_index(ctx, "--force-remove", removed)
        for path in removed:
            os.unlink(path)
    return Packed(len(removed), len(added))


def _update_index(ctx: Context, action: str, paths: list[str]) -> None:
    listing = b"".join(os.fsencode(ctx.git.relative(path)) + b"\0" for path in paths)
    ctx.git.output("update-index", action, "-z", "--stdin", stdin=listing)


def _require_the_teams_files(ctx: Context) -> None:
    """An outsider's events would pass for the user's own once they were in an uncommitted file."""
    ctx.replica.refresh()
    checkout = ctx.workspace.checkout
    if not checkout or provenance.is_changing(checkout) or not current_branch(ctx.git):
        raise Refused("the log is packed only on a branch, with git at rest", hint="Finish any merge or rebase first.")
    if ctx.replica.held():
        raise Refused("this branch has events that are held aside", hint="Pack the log on the default branch.")


def _old_committed_files(ctx: Context) -> dict[str, list[str]]:
    """By folder. bd's own names start with the date, and a file of any other name is left alone."""
    git, log = ctx.git, ctx.git.relative(ctx.workspace.log_dir)
    newest = f"{log}/{new_file_name(ctx.now() - YOUNGEST_DAYS * DAY)}"
    edited = provenance.uncommitted_in(git, log)
    by_folder = defaultdict(list)
    for name in git.names("ls-files", "-z", "--", f":(literal){log}"):
        path = os.path.join(git.directory, *name.split("/"))
        is_dated = name[len(log) + 1 :][:4].isdecimal()
        if is_dated and name < newest and name.endswith(".jsonl") and name not in edited and not os.path.islink(path):
            by_folder[os.path.dirname(path)].append(path)
    return by_folder


def _sound_files(ctx: Context, paths: list[str]) -> tuple[dict[str, bytes], list[bytes]]:
    """The small, undamaged files with their contents, and each of their events once."""
    redactions = ctx.replica.redactions()
    originals, lines = {}, []
    for path in paths:
        damage: list[Damage] = []
        events = list(read_events(data := read_bytes(path), path, damage.append))
        if not damage and len(data) < FILE_BYTES // 2:
            originals[path] = data
            lines += [(redactions.event(event) if redactions else event).line for event in events]
    return originals, list(dict.fromkeys(lines))
