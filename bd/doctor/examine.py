"""Runs the checks, and their repairs when asked."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from bd.doctor import graph_checks, habit_checks, log_checks, setup_checks, snapshot_checks, storage_checks, work_checks
from bd.doctor.report import Check, Finding, Report
from bd.errors import BdError, InvalidFile, InvalidInput
from bd.ledger.lock import LockTimeout, long_lock
from bd.model.config import Config
from bd.store.workspace import Workspace
from bd.tracker.context import NO_CONFIG, Context, load_config

if TYPE_CHECKING:
    from bd.store.intake import Progress

Examination = Callable[[Context], Finding]

_PATIENCE = 600.0  # seconds; the other repair may be rebuilding a large index

# What `--check` selects. Without it, all but the conventions, which are a matter of taste.
_SELECTIONS = {
    None: ("Setup", "Storage", "Beads", "Sharing", "Leftovers"),
    "validate": ("Storage", "Beads"),
    "conventions": ("Conventions",),
    "artifacts": ("Leftovers",),
}


def lenient_config(workspace: Workspace, env: Mapping[str, str]) -> Config:
    """A broken config is one finding, and must not keep the other checks from running."""
    try:
        return load_config(workspace, env)
    except InvalidFile:
        return Config(NO_CONFIG, env)


def _checks(progress: Progress | None) -> list[tuple[str, str, Examination]]:
    """Each repair relies on those before it: the log's draws on the journal, and the beads are read from the index."""
    return [
        ("Config", "Setup", setup_checks.check_config),
        ("Journal", "Storage", storage_checks.check_journal),
        ("Index", "Storage", partial(storage_checks.check_index, progress=progress)),
        ("Log", "Storage", log_checks.check_log),
        ("Snapshots", "Storage", snapshot_checks.check_snapshots),
        ("Shared branch", "Storage", log_checks.check_branch),
        ("Waiting events", "Beads", graph_checks.check_waiting),
        ("Id collisions", "Beads", graph_checks.check_collisions),
        ("Dangling edges", "Beads", graph_checks.check_edges),
        ("Cycles", "Beads", graph_checks.check_cycles),
        ("Double claims", "Beads", work_checks.check_double_claims),
        ("Leases", "Beads", work_checks.check_leases),
        ("Clocks", "Beads", storage_checks.check_clocks),
        ("Ignore rules", "Sharing", setup_checks.check_ignored),
        ("Unshared events", "Sharing", setup_checks.check_unshared),
        ("Upstream database", "Leftovers", setup_checks.check_leftovers),
        ("Upstream hooks", "Leftovers", habit_checks.check_hooks),
        ("Sections", "Conventions", habit_checks.check_sections),
        ("Orphans", "Conventions", habit_checks.check_orphans),
        ("Finished epics", "Conventions", work_checks.check_finished_epics),
        ("Stale beads", "Conventions", work_checks.check_stale),
    ]


def _run(ctx: Context, name: str, category: str, examination: Examination, *, fix: bool) -> Check:
    """One check that cannot finish must not hide what the others find."""
    repaired: list[str] = []
    try:
        ctx.replica.refresh()
        finding = examination(ctx)
        if fix and finding.repair:
            repaired = finding.repair()
            ctx.replica.refresh()
            finding = examination(ctx)
    except BdError as error:
        finding = Finding("error", error.message, fix=error.hint)
    return Check(name, category, finding, repaired)


@contextlib.contextmanager
def _turn_to_repair(ctx: Context) -> Iterator[None]:
    """Two that find the same fault would both repair it. This is not the write lock: other writers go on meanwhile."""
    from filelock import Timeout

    if ctx.home is None:  # there is nowhere to put a lock, and the journal's check says so
        yield
        return
    try:
        with long_lock(os.path.join(ctx.home, "doctor.lock"), timeout=_PATIENCE):
            yield
    except Timeout:
        raise LockTimeout(
            "another `bd doctor --fix` in this clone is still running", hint="Let it finish, then try again."
        ) from None


def examine_tracker(
    ctx: Context, *, only: str | None = None, fix: bool = False, progress: Progress | None = None
) -> Report:
    """It uses no network. With `fix`, each finding is the one after its repair."""
    if only not in _SELECTIONS:
        raise InvalidInput(f"there is no check {only!r}", hint="Use validate, pollution, conventions or artifacts.")
    if fix:
        ctx.require_writable()
    chosen = [check for check in _checks(progress) if check[1] in _SELECTIONS[only]]
    with _turn_to_repair(ctx) if fix else contextlib.nullcontext():
        return Report(ctx.workspace.root, [_run(ctx, *check, fix=fix) for check in chosen])
