from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import reading
from bd.cli.app import App
from bd.cli.commands import comment
from bd.cli.declaring import Group, argument, bead_argument, ignored
from bd.errors import InvalidInput
from bd.views.detail import comments, entry_lines

if TYPE_CHECKING:
    from bd.model.shapes import Comment

command = Group("`bd comments ID` lists a bead's comments.", {"add": comment.command})


@command.add(
    "default", bead_argument(), argument("extra", many=True, metavar=""), *ignored("--local-time"), hidden=True
)
def list_comments(app: App, bead_id: str, extra: tuple[str, ...]) -> list[Comment]:
    """List a bead's comments, oldest first."""
    if extra or bead_id == "list":
        hint = "Run `bd comments ID`, or `bd comment ID TEXT`."
        raise InvalidInput("`bd comments` takes one id", code="usage", hint=hint)
    bead = reading.get(app.ctx, bead_id)
    app.show(entry_lines(comments(bead)) or f"{bead.id} has no comments.")
    return bead.comments
