from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, commas, declare, option

if TYPE_CHECKING:
    from bd.model.arguments import Draft


@declare(
    argument("words", many=True, metavar="TITLE...", required=True),
    option("-p", "--priority", metavar="0-4", help="0 is the most urgent."),
    option("-t", "--type", "issue_type", help="task, bug, feature and so on."),
    commas("-l", "--labels", "--label", "labels", help="Labels."),
    no_schema="it prints the bare id, even under --json",
)
def command(
    app: App, words: tuple[str, ...], priority: str | None, issue_type: str | None, labels: list[str] | None
) -> None:
    """Create a bead and print only its id, even under --json."""
    draft: Draft = {"title": " ".join(words), "priority": priority, "issue_type": issue_type, "labels": labels or ()}
    (bead,) = writing.create_many(app.ctx, [draft])
    app.touch(bead.id)
    sys.stdout.write(f"{bead.id}\n")
