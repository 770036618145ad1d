"""Hands a page of beads, or a new claim, to the view that suits the output."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bd.cli.app import App
from bd.model.bead import Bead, Page
from bd.views.words import more_text, page_lines

if TYPE_CHECKING:
    from bd.model.shapes import Row


def show_page(
    app: App, page: Page, *, empty: str = "No beads match.", long: bool = False, remarks: Mapping[str, str] = {}
) -> None:
    """It says so if the page was cut short, under --json too. `remarks` follow their rows."""
    if page and app.terminal:
        from bd.views.terminal.tables import bead_table

        app.draw(bead_table(page, remarks, long=long))
    elif not app.json:
        app.say(page_lines(page, remarks, long=long) or empty)
    app.say(more_text(len(page), page.total))


def rows(app: App, beads: list[Bead], *, edges: bool = True) -> list[Row]:
    """Empty unless JSON is wanted, since the counts cost queries."""
    if not app.json:
        return []
    from bd.api import reading

    return reading.rows(app.ctx, beads, edges=edges)


def show_claim(app: App, bead: Bead, heading: str) -> None:
    from bd.api.claiming import news_of
    from bd.views.claimed import claim_lines, must_read_lines

    news = news_of(app.ctx, bead)
    app.say(must_read_lines(news))
    app.confirm([heading, *claim_lines(news)])
