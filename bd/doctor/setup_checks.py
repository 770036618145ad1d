"""Checks on what lies around the events: the config, git's ignore rules, the remote, and upstream's leftovers."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bd.doctor.report import Finding
from bd.errors import BdError
from bd.git.layout import children
from bd.ledger.logfiles import new_file_name
from bd.store.snapshot import SNAPSHOT_FILES
from bd.text.display import counted
from bd.text.files import read_bytes, write_atomically
from bd.tracker.consent import why_not_push
from bd.tracker.context import load_config
from bd.tracker.sync import TIMEOUT, choose_remote, sync_status

if TYPE_CHECKING:
    from bd.tracker.context import Context

_KEEP_LOG = b"!/log/\n!/log/**\n"
_DOLT_FOLDERS = ("dolt", "embeddeddolt")


def check_config(ctx: Context) -> Finding:
    workspace = ctx.workspace
    try:
        # The file is validated as it is read; a variable that overrides it, only when it is used.
        config = load_config(workspace, ctx.env)
        for name in ("json", "no_push", "no_git_ops", "export.auto", "create.require_description"):
            config.flag(name)
        ctx.sharing.is_off  # noqa: B018
        config.number("sync.timeout", TIMEOUT)
        config.lease_minutes  # noqa: B018
        choose_remote(ctx)
    except BdError as error:
        return Finding("error", error.message, fix=error.hint)
    if not os.path.exists(workspace.config_path):
        return Finding("ok", "there is no config.yaml, so the defaults apply")
    return Finding("ok", f"{workspace.display(workspace.config_path)} is valid")


def _ignoring_rule(ctx: Context, path: str) -> tuple[str, str, str] | None:
    """The file, line and pattern by which git would ignore `path`."""
    name = ctx.git.relative(path)
    answer = ctx.git.query("check-ignore", "--no-index", "-v", "-z", "--stdin", stdin=os.fsencode(f"./{name}\0"))
    fields = [os.fsdecode(field) for field in answer.stdout.split(b"\0")]
    # With -v, git also names a pattern that keeps the path.
    return (fields[0], fields[1], fields[2]) if len(fields) > 3 and not fields[2].startswith("!") else None


def check_ignored(ctx: Context) -> Finding:
    workspace = ctx.workspace
    if not workspace.checkout:
        return Finding("warning", "this is no git repository, so beads stay in this folder", fix="Run `git init`.")
    if not (rule := _ignoring_rule(ctx, os.path.join(workspace.log_dir, new_file_name(ctx.now())))):
        return Finding("ok", "git sees the log, so it travels with the code")
    source, line, pattern = rule
    own_file = os.path.join(workspace.beads_dir, ".gitignore")
    origin = os.path.realpath(os.path.join(ctx.git.directory, source))
    if origin == os.path.realpath(own_file) and pattern == "/log/":
        return Finding("ok", "the log is kept off code branches, as by `bd init --branch-only`")
    private = origin == os.path.realpath(os.path.join(workspace.checkout.common_dir, "info", "exclude"))
    if private and pattern.rstrip("/").endswith(os.path.basename(workspace.beads_dir)):
        return Finding("ok", "the tracker is hidden from git, as by `bd init --stealth`")
    message, details = "git ignores the log, so beads do not travel with the code", [f"{source}:{line}: {pattern}"]
    if_meant = "If you mean it, add `/log/` to .beads/.gitignore."
    if _ignoring_rule(ctx, workspace.beads_dir):  # git reads no rule inside a folder that it ignores
        return Finding("error", message, details, "Remove that line, or hide the tracker with `bd init --stealth`.")

    def repair() -> list[str]:
        # At the end, since the last matching pattern wins.
        content = read_bytes(own_file) if os.path.exists(own_file) else b""
        line_end = b"\n" if content and not content.endswith(b"\n") else b""
        write_atomically(own_file, content + line_end + _KEEP_LOG)
        return [f"Added an exception for the log to {workspace.display(own_file)}"]

    return Finding("error", message, details, f"`bd doctor --fix` adds an exception for it. {if_meant}", repair)


def check_unshared(ctx: Context) -> Finding:
    report = sync_status(ctx)
    if report.status == "local":
        return Finding("ok", f"nothing is shared, because {report.reason}")
    place = f"{report.remote}/{report.branch}"
    if not report.unshared:
        return Finding("ok", f"{place} had every event at the last fetch")
    details = [f"about {', '.join(report.unshared_beads)}"] if report.unshared_beads else []
    details += [f"the claim on {bead} is provisional" for bead in report.provisional]
    fix = f"Commit .beads/log/, since {why}." if (why := why_not_push(ctx)) else "Run `bd sync`."
    return Finding("warning", f"{counted(report.unshared, 'event')} not yet on {place}", details, fix)


def leftover_files(ctx: Context) -> list[str]:
    """Upstream's SQLite databases, with the files that belong to them."""
    folder = ctx.workspace.beads_dir
    names = (name for name in children(folder) if name.endswith((".db", ".db-wal", ".db-shm", ".db-journal")))
    return [path for name in names if os.path.isfile(path := os.path.join(folder, name))]


def check_leftovers(ctx: Context) -> Finding:
    workspace, files = ctx.workspace, leftover_files(ctx)
    present = children(workspace.beads_dir)
    unread = [*files, *(os.path.join(workspace.beads_dir, name) for name in _DOLT_FOLDERS if name in present)]
    exported = any(name in present for name in SNAPSHOT_FILES) or ctx.select().count()
    if unread and not exported:
        fix = "Run upstream's `bd export -o .beads/issues.jsonl` once; bd then reads that file."
        return Finding("error", "the beads are only in upstream's database", [*map(workspace.display, unread)], fix)
    if not files:
        return Finding("ok", "no database of upstream's is in the way")
    return Finding(
        "warning",
        "bd does not use upstream's database, and beads-ui shows no live updates while it is there",
        [*map(workspace.display, files)],
        "Once upstream has exported it, move it away with `bd doctor --check=artifacts --clean`;"
        " or start beads-ui with BEADS_DB set to .beads/issues.jsonl.",
    )


def move_leftovers(ctx: Context) -> str:
    """Into the clone's home, and not the bin: the database may hold what was never exported."""
    import shutil
    import tempfile

    ctx.require_writable()
    with ctx.replica.locked():
        folder = tempfile.mkdtemp(prefix="upstream-", dir=ctx.home)
        for path in leftover_files(ctx):
            shutil.move(path, folder)
    return folder
