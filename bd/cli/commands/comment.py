from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare, option, switch
from bd.cli.input import words_or_file

if TYPE_CHECKING:
    from bd.model.shapes import Comment


@declare(
    bead_argument(),
    argument("words", many=True, metavar="[TEXT]..."),
    option("-a", "--author", help="Who says it, if not you."),
    option("-m", "--message", repeat="join", hidden=True),
    option("-f", "--file", repeat="refuse", metavar="PATH", help="Read the text from a file."),
    switch("--stdin", help="Read the text from standard input."),
)
def command(
    app: App,
    bead_id: str,
    words: tuple[str, ...],
    author: str | None,
    message: str | None,
    file: str | None,
    stdin: bool,
) -> Comment:
    """Add a comment to a bead."""
    text = words_or_file("the comment", (*words, message) if message else words, file, stdin)
    comment = writing.comment(app.ctx, bead_id, text, author=author)
    app.confirm(f"✓ Comment added to {comment['issue_id']}")
    return comment
