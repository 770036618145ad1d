from __future__ import annotations

from typing import TypedDict

from bd.api.linting import lint
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option
from bd.text.display import counted
from bd.views.words import row


class Lacking(TypedDict):
    id: str
    title: str
    type: str
    missing: list[str]
    warnings: int


class LintReport(TypedDict):
    total: int
    issues: int
    results: list[Lacking]


@declare(
    bead_argument("bead_ids", many=True),
    option("-s", "--status", default="open", help="Beads in this status, or all. The default is open."),
    option("-t", "--type", "issue_type", help="Only beads of this type."),
)
def command(app: App, bead_ids: tuple[str, ...], status: str, issue_type: str | None) -> LintReport:
    """List beads that lack a section which their type calls for, such as acceptance criteria."""
    found = lint(app.ctx, bead_ids, status=status, issue_type=issue_type)
    app.warn(*found.skipped)
    lines = [f"{row(bead)}  (lacks {', '.join(missing)})" for bead, missing in found.lacking]
    app.show(lines or f"No section is missing in {counted(found.checked, 'bead')}.")
    app.exit_code = int(bool(lines) and not app.json)  # upstream's scripts read the JSON under `set -e`
    app.versioned = False
    results = [
        Lacking(id=bead.id, title=bead.title, type=bead.issue_type, missing=missing, warnings=len(missing))
        for bead, missing in found.lacking
    ]
    return LintReport(total=sum(one["warnings"] for one in results), issues=len(results), results=results)
