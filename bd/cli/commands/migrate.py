from __future__ import annotations

from typing import TypedDict

from bd.api import finding, opening, project
from bd.cli.app import App
from bd.cli.declaring import declare, ignored
from bd.text.display import counted


class StorageState(TypedDict):
    schema_version: str
    issue_count: int


class Migrations(TypedDict):
    registered_migrations: list[str]
    current_state: StorageState
    warnings: list[str]


@declare(*ignored("--inspect", "--dry-run", "--yes/-y"), hidden=True)
def command(app: App) -> Migrations:
    """Confirm that the tracker can be read. It never needs a migration."""
    state = StorageState(schema_version=project.format_version(), issue_count=finding.count(app.ctx))
    app.show(f"No migration is needed: {counted(state['issue_count'], 'bead')} can be read as they are.")
    return {"registered_migrations": [], "current_state": state, "warnings": opening.warnings(app.ctx)}
