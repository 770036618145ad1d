from __future__ import annotations

from typing import Required, TypedDict, cast

from bd.api import exchange, finding
from bd.cli.app import App
from bd.cli.declaring import declare, ignored, switch
from bd.errors import BdError
from bd.views.upkeep import sync_lines


class Synced(TypedDict, total=False):
    """`status` is synced, unshared or local. With --flush-only or --import-only: flushed, not_flushed or imported."""

    status: Required[str]
    remote: str | None
    branch: str
    sent: int
    received: int
    unshared: int
    unshared_changes: int
    retries: int
    confirmed: list[str]
    provisional: list[str]
    unshared_beads: list[str]
    reason: str
    path: str
    issue_count: int


@declare(
    switch("--status", "--dry-run", "status", help="Say what is unshared, without using the network."),
    switch("--check", hidden=True),
    switch("--no-push", help="Only receive."),
    switch("--no-pull", help="Receive only if the push needs it."),
    switch("--flush-only", help="Only write issues.jsonl, for teammates on upstream beads."),
    switch("--import-only", "--import", "import_only", help="Only read issues.jsonl."),
    *ignored("--from-main", "--squash", "--merge", "--force", "--full", "--resolve", "--ours", "--theirs"),
    *ignored("--manual", "--rename-on-import", "--no-git-history", "--accept-rebase", "-m/--message=", "--set-mode="),
)
def command(
    app: App, status: bool, check: bool, no_push: bool, no_pull: bool, flush_only: bool, import_only: bool
) -> Synced:
    """Exchange beads with the git remote. Your code and branches are not touched."""
    if check:
        app.warn("--check only says what is unshared. `bd doctor` checks the data")
        status = True
    if flush_only and not status:
        return _flush(app)
    if import_only:
        count = finding.count(app.ctx)
        app.show("✓ Upstream's files are read.")
        return Synced(status="imported", issue_count=count)
    if status:
        report = exchange.sync_status(app.ctx)
    else:
        report = exchange.sync(ctx := app.open_tracker(), push=not no_push, pull=not no_pull)
        app.tell_news(ctx)  # only now, since the exchange may settle its warnings
    app.show(sync_lines(report, exchanged=not status))
    return cast("Synced", report.to_json())


def _flush(app: App) -> Synced:
    try:
        path = exchange.flush(app.ctx)
    except BdError as error:
        if "GIT_INDEX_FILE" not in app.env:
            raise
        # Git sets that for a pre-commit hook. Upstream's calls this, and a failure would stop the commit.
        app.warn(f"{error.message}. {error.hint}")
        return {"status": "not_flushed", "reason": error.message}
    app.show(f"✓ Wrote {path}")
    return {"status": "flushed", "path": path}
