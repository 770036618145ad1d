from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypedDict

from bd.api import opening, overview
from bd.cli.app import App
from bd.cli.declaring import declare, option, switch
from bd.cli.options import basic_filters, read_filters
from bd.errors import InvalidInput
from bd.views.board import BoardJson, board_json
from bd.views.plain import board_lines

_CARDS = 8
_CARDS_TO_FILL_A_SCREEN = 40
_PAUSE = 1.0


class PageWritten(TypedDict):
    path: str
    bytes: int


@declare(
    switch("-w", "--watch", help="Keep it up to date until interrupted."),
    option("--html", metavar="FILE", help="Write a self-contained page; - prints it."),
    *basic_filters(),
    option("--parent", "under", repeat="list", metavar="ID", help="Only its descendants."),
    option("-n", "--limit", type=int, metavar="N", help=f"At most N in a column ({_CARDS}); 0 shows all."),
)
def command(
    app: App, /, watch: bool, html: str | None, limit: int | None, **given: Any
) -> BoardJson | PageWritten | None:
    """Show what is ready, in progress, blocked and done."""
    ctx, wanted = app.ctx, read_filters(given)
    if (watch and app.json) or (html == "-" and (watch or app.json)):
        pair = "--html - and " + ("--watch" if watch else "--json") if html == "-" else "--watch and --json"
        raise InvalidInput(f"{pair} exclude each other", code="usage", hint="Leave one of them out.")
    if limit is None:
        limit = _CARDS_TO_FILL_A_SCREEN if watch and app.terminal else _CARDS
    load = partial(overview.board, ctx, limit=limit, **wanted)

    def show() -> BoardJson | PageWritten | None:
        return _show(app, load()) if html is None else _write_page(app, html, overview.survey(ctx, **wanted))

    if not watch:
        return show()
    with contextlib.suppress(KeyboardInterrupt):  # the usual way to leave, and so no failure
        if app.terminal and html is None:
            from bd.views.terminal.board import watch as fill_screen

            fill_screen(app.console, load, partial(_pause, app))
        else:
            _repeat_on_news(app, show)
    return None


def _show(app: App, found: overview.Board) -> BoardJson:
    if app.terminal:
        from bd.views.terminal.board import BoardView

        app.draw(BoardView(found))
    else:
        app.show(board_lines(found))
    return board_json(found)


def _write_page(app: App, path: str, survey: overview.Survey) -> PageWritten | None:
    from bd.views.page.document import board_page, save_page

    page = board_page(survey)
    if path == "-":
        app.say(page)
        return None
    save_page(path, page)
    app.confirm(f"Wrote {path}. It holds the text of the beads, so share it as you would the tracker.")
    return {"path": path, "bytes": len(page.encode())}


def _repeat_on_news(app: App, show: Callable[[], object]) -> None:
    shown = None
    while sys.stdout.writable():  # until the reader has gone
        if (latest := opening.events_seen(app.ctx)) != shown:
            app.say([] if shown is None else [""])
            show()
            sys.stdout.flush()
            shown = latest
        _pause(app)


def _pause(app: App) -> None:
    app.end_progress()
    time.sleep(_PAUSE)
