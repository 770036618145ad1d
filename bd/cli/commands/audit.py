from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import finishing
from bd.cli.app import App
from bd.cli.declaring import declare, option, switch
from bd.errors import Refused
from bd.text.display import counted
from bd.views.loop import audit_lines, audit_markdown

if TYPE_CHECKING:
    from bd.api.results import Audit


@declare(
    option("--since", metavar="REF", help="Only the closes that this branch adds to a revision, such as origin/main."),
    switch("--strict", help="Also fail on a doubt that no reviewer has settled."),
    option("--format", "form", choices=("text", "markdown"), help="markdown gives each close's receipt."),
)
def command(app: App, since: str | None, strict: bool, form: str | None) -> Audit:
    """Find closes that were unproved or waived; exit 1 if any.

    It also finds those that were proved by weaker gate commands than the config's, and lists doubts. A close that a
    reviewer approved passes.
    """
    result = finishing.audit(app.ctx, since, strict=strict)
    app.show(audit_markdown(result) if form == "markdown" else audit_lines(result))
    if result.findings:
        failed = len({finding.id for finding in result.findings})
        raise Refused(
            f"{failed:,} of {counted(result.closed, 'close')} failed the audit",
            code="audit_failed",
            hint="Have another agent or a person accept each with `bd review ID`, or `bd reopen ID` and prove it.",
            **result.to_json(),
        )
    if form != "markdown":
        app.confirm(f"✓ {counted(result.closed, 'close')} audited, with no finding.")
    return result
