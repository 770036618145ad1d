from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import finishing
from bd.cli.app import App
from bd.cli.declaring import declare, option
from bd.errors import Refused
from bd.text.display import counted
from bd.views.loop import audit_lines

if TYPE_CHECKING:
    from bd.api.results import Audit


@declare(option("--since", metavar="REF", help="Only closes that this git revision lacks, such as origin/main."))
def command(app: App, since: str | None) -> Audit:
    """Find closes that were unproved or waived; exit 1 if any.

    It also finds those that were proved by other gate commands than the config's.
    """
    result = finishing.audit(app.ctx, since)
    if result.findings:
        app.show(audit_lines(result))
        failed = len({finding.id for finding in result.findings})
        raise Refused(
            f"{failed:,} of {counted(result.closed, 'close')} failed the audit",
            code="audit_failed",
            hint="Review each with `bd show ID`; `bd reopen ID` and a new close supply the proof.",
            **result._asdict(),
        )
    app.confirm(f"✓ {counted(result.closed, 'close')} audited, with no finding.")
    return result
