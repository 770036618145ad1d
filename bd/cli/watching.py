"""Shows the board again whenever there is news, and waits out any failure."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from bd.api import opening
from bd.api.watching import Pulse, hide_from_closes
from bd.cli.app import App
from bd.errors import BdError, InvalidInput
from bd.views.board import STILL_WATCHING

if TYPE_CHECKING:
    from bd.model.arguments import Filters

_PAUSE = 0.5
_HEARTBEAT = 5.0  # seconds between two signs to a watched page that its watch is alive


def watch_page(app: App, ctx: opening.Context, path: str, wanted: Filters) -> None:
    from bd.views.page import document, saving, snapshot

    saving.require_replaceable(path)
    if hide_from_closes(ctx, path) == "exposed":
        raise InvalidInput(
            f"git cannot be told to ignore {path}, so each rewrite would count as changed code",
            hint="Name a file that git does not track, or one outside the project.",
        )
    edition, told, told_at = "", ("", ""), 0.0

    def write(_: bool) -> None:
        nonlocal edition
        watch = {"edition": os.urandom(8).hex(), "news": os.path.basename(saving.news_path(path))}
        saving.save_page(path, document.file_document(snapshot.board_snapshot(ctx, wanted) | {"watch": watch}))
        edition = watch["edition"]
        app.confirm(f"Wrote {path}.")

    def tell_page(problem: str) -> None:
        nonlocal told, told_at
        if (edition, problem) != told or time.monotonic() - told_at > _HEARTBEAT:
            with contextlib.suppress(OSError):  # the page then says that it is no longer watched
                saving.save_news(path, edition, ctx.now(), problem)
            told, told_at = (edition, problem), time.monotonic()

    try:
        repeat_on_news(app, ctx, write, tell_page)
    finally:
        saving.remove_news(path)


def repeat_on_news(
    app: App, ctx: opening.Context, show: Callable[[bool], object], after: Callable[[str], None] = lambda _: None
) -> None:
    """`show` is told whether this is the first time, and `after` of any problem that is being waited out."""
    pulse, shown, problem = Pulse(ctx), None, ""
    while sys.stdout.writable():  # until the reader has gone
        try:
            if (latest := pulse.read()) != shown or problem:
                show(shown is None)
                sys.stdout.flush()
            shown, problem = latest, ""
        except BdError as error:
            if error.message != problem:
                app.notice(f"Error: {error.message}\n{STILL_WATCHING}")
            problem = error.message
        after(problem)
        pause(app)


def pause(app: App) -> None:
    app.end_progress()
    time.sleep(_PAUSE)
