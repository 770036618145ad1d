from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import argument, declare
from bd.cli.listing import rows, show_page
from bd.cli.options import filters, order_options, read_filters, single
from bd.errors import InvalidInput

if TYPE_CHECKING:
    from bd.model.shapes import Row


@declare(
    argument("words", many=True, metavar="TEXT..."),
    single("--query", hidden=True),
    *filters(),
    single("--external-contains", help="Its external reference has this text."),
    *order_options(),
)
def command(app: App, /, words: tuple[str, ...], query: str | None, long: bool, **given: Any) -> list[Row]:
    """Find text in beads, notes and comments included."""
    if query and words:
        raise InvalidInput("the text is given twice", code="usage", hint="Leave out --query.")
    page = finding.search(app.ctx, query or " ".join(words), **read_filters(given))
    unfinished = "No unfinished beads match. `--status all` also searches closed ones."
    show_page(app, page, empty="No beads match." if given["status"] else unfinished, long=long)
    return rows(app, page, edges=False)
