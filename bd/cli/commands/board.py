from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, cast

from bd.api import opening, overview
from bd.cli.app import App
from bd.cli.declaring import declare, option, switch
from bd.cli.options import basic_filters, read_filters
from bd.errors import InvalidInput
from bd.views.board import BoardJson, board_json
from bd.views.plain import board_lines

if TYPE_CHECKING:
    from bd.model.arguments import Filters

_CARDS = 8
_CARDS_TO_FILL_A_SCREEN = 40
_EXCLUSIVE = (
    *(("--html -", "--watch"), ("--html -", "--json"), ("--watch", "--json")),
    *(("--serve", "--html"), ("--serve", "--watch"), ("--serve", "--json")),
)


class PageWritten(TypedDict):
    path: str
    bytes: int


@declare(
    switch("--serve", help="Serve a live board to your browser, where you can answer, approve and edit."),
    option("--port", type=int, metavar="N", help="The port for --serve; 0 picks a free one."),
    switch("--open", "opens", help="With --serve, open the browser."),
    switch("-w", "--watch", help="Keep it up to date until interrupted."),
    option("--html", metavar="FILE", help="Write that board as a read-only page; - prints it."),
    *basic_filters(),
    option("--parent", "under", repeat="list", metavar="ID", help="Only its descendants."),
    option("-n", "--limit", type=int, metavar="N", help=f"At most N in a column ({_CARDS}); 0 shows all."),
)
def command(
    app: App,
    /,
    serve: bool,
    port: int | None,
    opens: bool,
    watch: bool,
    html: str | None,
    limit: int | None,
    **given: Any,
) -> BoardJson | PageWritten | None:
    """Show what is ready, in progress, blocked and done.

    --serve needs the `web` extra.
    """
    wanted = cast("Filters", read_filters(given))
    ctx = _as_onlooker(app) if serve or watch or html is not None else app.ctx
    flags = {
        "--serve": serve,
        "--watch": watch,
        "--json": app.json,
        "--html": html is not None,
        "--html -": html == "-",
    }
    if serve and "json" not in app.switches:
        flags["--json"] = False  # a config that asks for JSON means results, and a server has none
    for first, second in _EXCLUSIVE:
        if flags[first] and flags[second]:
            raise InvalidInput(f"{first} and {second} exclude each other", code="usage", hint="Leave one of them out.")
    if not serve and (opens or port is not None):
        raise InvalidInput("--port and --open belong to --serve", code="usage", hint="Run `bd board --serve`.")
    if limit is None:
        limit = _CARDS_TO_FILL_A_SCREEN if watch and app.terminal else _CARDS
    load = partial(overview.board, ctx, limit=limit, **wanted)
    if not (serve or watch):
        return _show(app, load()) if html is None else _write_page(app, ctx, html, wanted)

    from bd.cli import serving, watching

    load()  # a mistake in a filter ends the command, while any later failure is waited out
    with contextlib.suppress(KeyboardInterrupt):  # the usual way to leave, and so no failure
        if serve:
            serving.serve(app, ctx, wanted, port, opens=opens)
        elif html is not None:
            watching.watch_page(app, ctx, html, wanted)
        elif app.terminal:
            from bd.views.terminal.board import watch as fill_screen

            fill_screen(app.console, load, partial(watching.pause, app))
        else:
            watching.repeat_on_news(app, ctx, partial(_show_again, app, load))
    return None


def _as_onlooker(app: App) -> opening.Context:
    """Looking is no sign of life, or a dead agent that went by the same name would seem alive."""
    ctx = app.open_tracker()
    app.warn(*opening.warnings(ctx))
    return ctx


def _show(app: App, found: overview.Board) -> BoardJson:
    if app.terminal:
        from bd.views.terminal.board import BoardView

        app.draw(BoardView(found))
    else:
        app.show(board_lines(found))
    return board_json(found)


def _show_again(app: App, load: Callable[[], overview.Board], is_first: bool) -> None:
    found = load()
    app.say([] if is_first else [""])
    _show(app, found)


def _write_page(app: App, ctx: opening.Context, path: str, wanted: Filters) -> PageWritten | None:
    from bd.api.watching import hide_from_closes
    from bd.views.page import document, saving, snapshot

    page = document.file_document(snapshot.board_snapshot(ctx, wanted))
    if path == "-":
        app.say(page)
        return None
    saving.require_replaceable(path)
    is_ignored = hide_from_closes(ctx, path) == "ignored"
    saving.save_page(path, page)
    app.confirm(f"Wrote {path}. It holds the beads' text and latest diffs, so share it as you would the repository.")
    app.confirm(["Git ignores it in this clone, so that it is no change to the code."] if is_ignored else [])
    return {"path": path, "bytes": len(page.encode())}
