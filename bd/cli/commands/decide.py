from __future__ import annotations

from bd.api import finishing
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option
from bd.cli.input import long_text
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.views.words import titled


@declare(
    argument("title"),
    option("--why", repeat="join", metavar="TEXT", help="The rationale; `-` reads standard input. Required."),
    option("--why-file", repeat="refuse", metavar="PATH", help="The rationale, from a file."),
    option("--for", "for_id", repeat="refuse", metavar="ID", help="The bead that this settles.", names_beads=True),
    option("--supersedes", repeat="refuse", metavar="ID", help="The decision that this replaces.", names_beads=True),
)
def command(
    app: App, title: str, why: str | None, why_file: str | None, for_id: str | None, supersedes: str | None
) -> Bead:
    """Record a decision that has been made, with its rationale."""
    if (rationale := long_text("the rationale", why, why_file)) is None:
        raise InvalidInput("Missing option '--why'.", code="usage", hint="See `bd decide --help`.")
    bead = finishing.decide(app.ctx, title, rationale, for_id=for_id, supersedes=supersedes)
    app.confirm(titled("Decided", bead))
    return bead
