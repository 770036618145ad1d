from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, ignored
from bd.cli.listing import rows, show_page
from bd.cli.options import LIST_LIMIT, limit_option

if TYPE_CHECKING:
    from bd.model.shapes import Row


@declare(bead_argument(), limit_option(), *ignored("--pretty"))
def command(app: App, bead_id: str, limit: int | None) -> list[Row]:
    """List a bead's children, closed ones included."""
    hidden_too = ("closed", "templates", "gates", "infra")
    page = finding.listed(app.ctx, parent=[bead_id], include=hidden_too, limit=LIST_LIMIT if limit is None else limit)
    show_page(app, page, empty="No children.")
    return rows(app, page)
