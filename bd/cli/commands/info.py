from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.api import finding, project
from bd.cli.app import App
from bd.cli.declaring import declare, switch
from bd.text.display import one_line


class Info(TypedDict):
    database_path: str
    mode: str
    issue_count: int
    config: NotRequired[dict[str, str]]
    schema: NotRequired[project.Storage]


@declare(switch("--schema", help="Add the event format and the index's tables."))
def command(app: App, schema: bool) -> Info:
    """Show where the tracker is, its size and its settings."""
    ctx, settings = app.ctx, project.all_settings(app.ctx)
    info: Info = {"database_path": ctx.workspace.beads_dir, "mode": "direct", "issue_count": finding.count(ctx)}
    app.show([f"Tracker: {info['database_path']}", f"Beads: {info['issue_count']:,}", f"Prefix: {ctx.prefix}"])
    app.show(one_line(f"Setting {key}: {value}") for key, value in settings.items())
    if settings:
        info["config"] = settings
    if schema:
        info["schema"] = storage = project.storage(ctx)
        app.show([f"Event format: {storage.schema_version}", f"Index tables: {', '.join(storage.tables)}"])
    return info
