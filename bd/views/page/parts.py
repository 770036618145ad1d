"""The parts of the page by name, each read when the script asks for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import dossier, finding, outlines, overview, surveying
from bd.api.opening import Context
from bd.api.overview import Column
from bd.text.jsonl import Json
from bd.views.page import graphs
from bd.views.page.agents import agents
from bd.views.page.cards import card, link
from bd.views.page.change import change
from bd.views.page.frame import frame
from bd.views.page.sheet import sheet
from bd.views.page.trends import trends

if TYPE_CHECKING:
    from bd.model.arguments import Filters

_HOLDUPS = 3


class Parts:
    """A `limit` is the most that a list holds."""

    def __init__(self, ctx: Context, filters: Filters) -> None:
        self._ctx = ctx
        self._filters = filters

    def frame(self, limit: int | None = None, bead: str = "") -> Json:
        return frame(surveying.heading(self._ctx, **self._filters), self._filters, limit, bead)

    def board(self, limit: int) -> Json:
        board = overview.board(self._ctx, limit=limit, **self._filters)
        others = overview.others(self._ctx, limit=limit, **self._filters) if board.others else Column("other", 0, [])
        columns = {
            name: {"total": total, "cards": [*map(card, cards)]} for name, total, cards in (*board.columns, others)
        }
        return {"columns": columns, "holdups": self.holdups()}

    def holdups(self) -> list[Json]:
        worst = overview.holdups(self._ctx, **self._filters)[:_HOLDUPS]
        return [link(bead) | {"waiting": waiting} for bead, waiting in worst]

    def search(self, text: str, limit: int) -> Json:
        """The hits of `bd search`, and apart from them those that it leaves out for being closed."""
        unfinished = finding.search(self._ctx, text, limit=limit, **self._filters)
        closed = finding.search(self._ctx, text, limit=limit, **self._filters | {"status": "closed"})
        return {
            name: {"total": page.total, "cards": [*map(card, overview.cards(self._ctx, page))]}
            for name, page in {"unfinished": unfinished, "closed": closed}.items()
        }

    def bead(self, bead: str) -> Json:
        return sheet(dossier.dossier(self._ctx, bead))

    def change(self, bead: str) -> Json:
        return change(dossier.change(self._ctx, bead))

    def graph(self, around: str) -> Json:
        every = outlines.outlines(self._ctx, **self._filters)
        chosen = [one] if (one := graphs.best_for(around, every)) else every[:1]
        shown = (graphs.outline_drawing(chosen[0], *parts) for parts in outlines.drawn(self._ctx, chosen))
        return {"choices": [*map(graphs.choice, every)], "drawing": next(shown, None)}

    def agents(self) -> Json:
        return {"agents": agents(surveying.workers(self._ctx))}

    def trends(self) -> Json:
        return trends(surveying.every_bead(self._ctx, **self._filters), self._ctx.now())
