from __future__ import annotations

from typing import Literal, TypedDict

from bd.cli.app import App
from bd.cli.declaring import declare, ignored


class Bootstrapped(TypedDict):
    action: Literal["none"]
    has_existing: Literal[True]
    beads_dir: str
    database: str
    reason: str


@declare(*ignored("-y/--yes", "--non-interactive", "--dry-run"))
def command(app: App) -> Bootstrapped:
    """Succeed if there is a tracker. A clone needs no set-up."""
    folder, reason = app.ctx.workspace.beads_dir, "A clone needs no set-up; `bd sync` fetches the shared beads."
    app.confirm(f"✓ The tracker is in {folder}. {reason}")
    return {"action": "none", "has_existing": True, "beads_dir": folder, "database": app.ctx.prefix, "reason": reason}
