from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import exchange, opening
from bd.cli.app import App
from bd.cli.declaring import argument, declare, ignored, option, switch
from bd.cli.input import read_source
from bd.errors import InvalidInput
from bd.views.trust import incoming_lines
from bd.views.upkeep import import_lines

if TYPE_CHECKING:
    from bd.api.results import ImportReport, Incoming


@declare(
    argument("file", required=False),
    option("-i", "--input", "named", repeat="refuse", metavar="PATH", help="Another way to give FILE."),
    switch("--dry-run", help="Say what would change, and write nothing."),
    switch("--dedup", help="Skip new beads whose title an unfinished bead already has."),
    switch("--skip-damaged", help="Name the lines that cannot be read, and import the others."),
    switch("--preview", help="Show what the events held aside would do; or those of the git revision FILE."),
    switch("--accept", help="Take those events in."),
    option("--orphan-handling", hidden=True),
    *ignored("--force", "--no-git-history", "--rename-on-import", "--resolve-collisions"),
)
def command(
    app: App,
    /,
    file: str | None,
    named: str | None,
    preview: bool,
    accept: bool,
    orphan_handling: str | None,
    **how: bool,
) -> ImportReport | Incoming:
    """Import a beads export, or the JSON of `gh issue list`.

    FILE may be - for standard input. Without it, the beads of .beads/issues.jsonl are copied into the log.
    """
    if file and named and file != named:
        raise InvalidInput("two files were given", code="usage", hint="Import one at a time.")
    if orphan_handling in ("strict", "skip"):
        app.warn(f"--orphan-handling {orphan_handling} does nothing: a child is kept, and its missing parent is named")
    path = file or named
    if preview or accept:
        found = exchange.incoming(app.open_tracker(), path, accept=accept and not (preview or how["dry_run"]))
        app.show(incoming_lines(found))
        return found
    outcome = exchange.import_beads(app.ctx, read_source(path) if path == "-" else path, **how)
    if outcome.is_empty:
        app.warn(f"{outcome.source} holds no records")
    app.warn(*opening.notices(app.ctx))
    said = opening.warnings(app.ctx)
    app.warn(*(warning for line in outcome.left_out if (warning := f"left out {line}") not in said))
    app.confirm(import_lines(outcome))
    return outcome
