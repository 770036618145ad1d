from __future__ import annotations

from typing import TypedDict

from bd.api import tidiness
from bd.cli.app import App
from bd.cli.declaring import commas, declare, switch
from bd.cli.options import read_filters
from bd.text.display import counted, one_line
from bd.views.words import row


class OrphanJson(TypedDict):
    issue_id: str
    title: str
    status: str
    latest_commit: str
    latest_commit_message: str


@declare(
    switch("--details", help="Show each commit."),
    commas("-l", "--label", "labels", help="Only beads with all of these labels."),
    commas("--label-any", "labels_any", help="Only beads with any of these labels."),
    switch("-f", "--fix", help="Ask, then close each on its evidence."),
)
def command(app: App, details: bool, fix: bool, **given: list[str] | None) -> list[OrphanJson]:
    """List open beads that a commit's subject names, as in "Fix it (ID)"."""
    found = tidiness.orphans(app.ctx, **read_filters(given))
    for bead, commit, subject in found:
        app.show([row(bead), *([f"  {commit} {one_line(subject)}"] if details else [])])
    if not found:
        app.show("No open bead is named in a commit.")
    elif fix:
        _close(app, {orphan.bead.id: orphan.commit for orphan in found})
    return [
        OrphanJson(issue_id=bead.id, title=bead.title, status=bead.status, latest_commit=at, latest_commit_message=text)
        for bead, at, text in found
    ]


def _close(app: App, commits: dict[str, str]) -> None:
    from bd.api import finishing
    from bd.cli.clicking import agrees
    from bd.cli.commands.close import show_closed

    if not (app.interactive and agrees(f"Close {counted(len(commits), 'bead')}?")):
        app.warn(f"nothing was closed, since nobody agreed at a terminal. Run `bd close {' '.join(commits)}`")
        return

    def close(bead_id: str) -> None:
        show_closed(app, finishing.close(app.ctx, bead_id, finishing.Closing(f"Implemented in {commits[bead_id]}")))

    app.each(list(commits), close)
