from __future__ import annotations

from bd.api import opening, writing
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare, option
from bd.cli.input import words_or_file
from bd.cli.options import text_options
from bd.errors import InvalidInput
from bd.model.bead import Bead


@declare(
    bead_argument(),
    argument("words", many=True, metavar="[TEXT]..."),
    option("-k", "--kind", help="The evidence that this note is.", choices=writing.note_kinds()),
    option("--tick", repeat="refuse", metavar="N", help="Tick acceptance box N. The note says what shows it."),
    *text_options(),
)
def command(
    app: App, bead_id: str, words: tuple[str, ...], kind: str | None, tick: str | None, file: str | None, stdin: bool
) -> Bead:
    """Add a note for whoever comes next, or as evidence.

    With only a quoted sentence and no ID, it goes on the bead that you hold.
    """
    if tick is not None and kind:
        raise InvalidInput("--tick and --kind exclude each other", code="usage", hint="Write one note for each.")
    if len(bead_id.split()) > 1 and not (words or file or stdin):
        bead_id, words = opening.only_bead_in_hand(app.ctx), (bead_id,)
    text = words_or_file("the note", words, file, stdin)
    if tick is not None:
        return _tick(app, bead_id, tick, text)
    bead = writing.note(app.ctx, bead_id, text, kind=kind)
    app.touch(bead.id)
    app.confirm(f"✓ Noted the {kind} on {bead.id}" if kind else f"✓ Noted on {bead.id}")
    return bead


def _tick(app: App, bead_id: str, which: str, shown_by: str) -> Bead:
    from bd.api.ticking import tick
    from bd.model.criteria import open_criteria

    bead = tick(app.ctx, bead_id, which, shown_by)
    app.touch(bead.id)
    left = ", ".join(str(criterion.number) for criterion in open_criteria(bead.acceptance_criteria))
    app.confirm(f"✓ Ticked on {bead.id}; " + (f"still open: {left}" if left else "none is left open"))
    return bead
