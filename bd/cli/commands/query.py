from typing import TYPE_CHECKING, Any, TypedDict

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import argument, declare, switch
from bd.cli.listing import rows, show_page
from bd.cli.options import order_options
from bd.views.words import more_text

if TYPE_CHECKING:
    from bd.model.shapes import Row


class ParsedQuery(TypedDict):
    query: str


@declare(
    argument("words", many=True, metavar="EXPRESSION...", required=True),
    switch("-a", "--all", "everything", help="Include closed beads."),
    switch("--comments", help="Add each bead's comments."),
    switch("--parse-only", help="Only show how the expression is understood."),
    *order_options(),
)
def command(
    app: App, /, words: tuple[str, ...], everything: bool, comments: bool, parse_only: bool, long: bool, **order: Any
) -> "list[Row] | ParsedQuery":
    """Find beads by an expression: "type=bug AND priority<2".

    Join comparisons with AND, OR, NOT and brackets. The fields are status, type, priority, assignee, owner, label,
    title, description, notes, id, spec, parent, created, updated, closed, started, due, defer, pinned, ephemeral,
    template, mol_type, has_metadata_key and metadata.KEY. `updated>7d` means within the last week.
    """
    if parse_only:
        app.show(understood := finding.restate(" ".join(words)))
        return {"query": understood}
    page = finding.query(app.ctx, " ".join(words), include_closed=everything, **order)
    if comments and page and not app.json:
        from bd.views.detail import commented_lines

        app.say([*commented_lines(page, long=long), *more_text(len(page), page.total)])
    else:
        empty = "No beads match." if everything else "No beads match. `--all` also looks at closed ones."
        show_page(app, page, empty=empty, long=long)
    found = rows(app, page)
    for entry, bead in zip(found, page, strict=False) if comments else ():
        entry["comments"] = bead.comments
    return found
