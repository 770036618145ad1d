from __future__ import annotations

from bd.api import opening, writing
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare, option
from bd.cli.input import words_or_file
from bd.cli.options import text_options
from bd.model.bead import Bead


@declare(
    bead_argument(),
    argument("words", many=True, metavar="[TEXT]..."),
    option("-k", "--kind", help="The evidence that this note is.", choices=writing.note_kinds()),
    *text_options(),
)
def command(app: App, bead_id: str, words: tuple[str, ...], kind: str | None, file: str | None, stdin: bool) -> Bead:
    """Add a note for whoever comes next, or as evidence.

    With only a quoted sentence and no ID, it goes on the bead that you hold.
    """
    if len(bead_id.split()) > 1 and not (words or file or stdin):
        bead_id, words = opening.only_bead_in_hand(app.ctx), (bead_id,)
    bead = writing.note(app.ctx, bead_id, words_or_file("the note", words, file, stdin), kind=kind)
    app.touch(bead.id)
    app.confirm(f"✓ Noted the {kind} on {bead.id}" if kind else f"✓ Noted on {bead.id}")
    return bead
