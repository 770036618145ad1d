"""Starts the live board, and says where it is."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from bd.api import opening
from bd.cli.app import App
from bd.errors import BdError

if TYPE_CHECKING:
    from bd.model.arguments import Filters


def serve(app: App, ctx: opening.Context, wanted: Filters, port: int | None, *, opens: bool) -> None:
    try:
        from bd.web.server import Board, listen
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("starlette", "uvicorn"):
            raise
        raise BdError(
            "the live board needs starlette and uvicorn, which are not installed",
            code="missing_extra",
            hint="Add them where bd is installed: pip install starlette uvicorn, or pipx inject bd-workflow starlette"
            " uvicorn. `bd board --html FILE` needs neither.",
        ) from None
    from bd.web.tokens import token_for

    with listen(port) as listener:
        port = listener.getsockname()[1]
        token = token_for(app.env, app.user_home, ctx.workspace.beads_dir, port, ctx.actor, ctx.readonly)
        board = Board(partial(opening.open_tracker, os.getcwd(), **app.opening), wanted, port, token)
        print(board.address, flush=True)
        acting = "It is read-only" if ctx.readonly else f"Whoever has this address acts as {ctx.actor}"
        app.notice(f"{acting}. Ctrl-C stops the board.")
        if opens:
            import threading
            import webbrowser

            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[board.address_for_once], daemon=True).start()
        board.serve(listener)
