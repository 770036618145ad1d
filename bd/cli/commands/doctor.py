from __future__ import annotations

import contextlib
from typing import TypedDict

from bd.api import checkup, writing
from bd.api.checkup import Packed, Report
from bd.api.opening import Context
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option, switch
from bd.errors import BdError, InvalidInput, Refused
from bd.model.vocabulary import Time
from bd.text.display import counted, one_line
from bd.views.upkeep import check_lines


class Trial(TypedDict):
    id: str
    title: str
    created_at: Time


class Pollution(TypedDict):
    polluted_count: int
    issues: list[Trial]
    deleted: bool


@declare(
    argument("path", required=False, default="."),
    switch("--fix", help="Repair what can be repaired. Nothing is discarded."),
    switch("--dry-run", help="Say what --fix, --clean or --pack would do."),
    option(
        "--check",
        "only",
        help="Only the data, trial beads, neglected beads or upstream's leftovers.",
        choices=("validate", "pollution", "conventions", "artifacts"),
    ),
    switch("--clean", help="Delete the trial beads, or move the leftovers away."),
    switch("--pack", help="Join each day's log files into one, for days over a month ago."),
    switch("-y", "--yes", help="Clean without asking."),
)
def command(
    app: App, path: str, fix: bool, dry_run: bool, only: str | None, clean: bool, pack: bool, yes: bool
) -> Report | Pollution | Packed:
    """Check every line of the tracker, and say what to do."""
    if clean and only not in ("pollution", "artifacts"):
        hint = "Add --check=pollution or --check=artifacts. To repair damage, use --fix."
        raise InvalidInput("--clean needs to know what to clean", code="usage", hint=hint)
    if pack and (fix or only):
        raise InvalidInput("--pack goes without --fix and --check", code="usage", hint="Run them one after the other.")
    if pack:
        return _pack(app, app.open_tracker(path), dry_run=dry_run)
    if isinstance(found := checkup.admit(path, progress=app.progress, **app.opening), Report):
        return _show(app, found, dry_run=False)
    with contextlib.suppress(BdError):  # for the config's `json` setting; the checks report a broken config
        app.open_tracker(path)
    with found as ctx:
        if only == "pollution":
            return _pollution(app, ctx, clean=clean and not dry_run, yes=yes)
        moved, display = [], ctx.workspace.display
        if clean and not dry_run and (files := checkup.leftover_files(ctx)):
            _ask(app, f"Move {', '.join(map(display, files))} out of the way", yes)
            moved = [f"Moved upstream's database to {display(checkup.move_leftovers(ctx))}"]
        report = checkup.examine_tracker(ctx, only=only, fix=fix and not dry_run, progress=app.progress)
        report.checks[0].repaired = moved or report.checks[0].repaired
        return _show(app, report, dry_run=dry_run)


def _pack(app: App, ctx: Context, *, dry_run: bool) -> Packed:
    packed = checkup.pack_log(ctx, dry_run=dry_run)
    change = f"{counted(packed.removed, 'log file')} into {packed.added:,}"
    if not packed.removed:
        app.show("No day of over a month ago has log files to join.")
    else:
        app.show(f"Would pack {change}." if dry_run else f"✓ Packed {change}. The change is staged; commit it now.")
    return packed


def _ask(app: App, action: str, yes: bool) -> None:
    from bd.cli.clicking import agrees

    if not (yes or (app.interactive and agrees(f"{action}?"))):
        raise Refused("nothing was cleaned", code="needs_confirmation", hint=f"{action} by adding --yes.")


def _pollution(app: App, ctx: Context, *, clean: bool, yes: bool) -> Pollution:
    if not (beads := checkup.polluted(ctx)):
        app.show("✓ No bead looks like a trial.")
        return {"polluted_count": 0, "issues": [], "deleted": False}
    app.show([f"{counted(len(beads), 'trial bead')}:", *(f"  {b.id} {one_line(b.title, 70)}" for b in beads)])
    if clean:
        _ask(app, f"Delete {counted(len(beads), 'bead')}", yes)
        writing.delete(ctx, [bead.id for bead in beads], reason="a trial bead")
    app.show("✓ Deleted. `bd restore ID` brings one back." if clean else "Delete them with --clean.")
    issues = [Trial(id=bead.id, title=bead.title, created_at=bead.created_at) for bead in beads]
    return {"polluted_count": len(beads), "issues": issues, "deleted": clean}


def _show(app: App, report: Report, *, dry_run: bool) -> Report:
    checks = [c for c in report.checks if c.finding.status != "ok" or not app.switches.get("quiet")]
    app.show(line for check in checks for line in check_lines(check, everything=app.switches.get("verbose", False)))
    if dry_run:
        fixable = ", ".join(check.name for check in report.checks if check.finding.repair)
        app.show(f"Nothing was changed. --fix would repair: {fixable}." if fixable else "Nothing was changed.")
    if not report.ok:
        app.exit_code = 1
        if app.json:  # clients show only stderr when a command fails
            app.say(line for c in checks if c.finding.status == "error" for line in check_lines(c, everything=False))
    return report
