"""The live view of a run: a row for each bead in hand, beneath the news."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from bd.text.display import plain
from bd.views.runs import clock, news_lines
from bd.views.terminal.progress import last_line
from bd.views.terminal.style import ID, single_line, text

if TYPE_CHECKING:
    from bd.api.running.results import News, Progress

_TONES = {"landed": "green", "closed": "green", "proposed": "green", "failed": "red", "started": "dim"}


class LiveRun:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )

    def __enter__(self) -> LiveRun:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def tell(self, news: News) -> None:
        first, *rest = map(plain, news_lines(news))
        self._console.print(Text(first, _TONES.get(news.kind, "yellow")), *map(Text, rest), sep="\n")

    def show(self, progress: Progress) -> None:
        self._live.update(frame(progress), refresh=True)


def frame(progress: Progress) -> Group:
    rows = Table.grid(padding=(0, 2), expand=True)
    for ratio in (None, None, None, 1):
        rows.add_column(ratio=ratio, no_wrap=True)
    for one in progress.activities:
        last = last_line(one.log) if one.log else ""
        said = text("" if last.startswith("{") else last, "dim", 200)  # a host's events are not for reading
        elapsed = text(clock(time.monotonic() - one.since))
        rows.add_row(text(one.id, ID), text(one.doing, "yellow"), elapsed, single_line(text(one.title, limit=50), said))
    facts = [f"{progress.finished} of {progress.total} done", clock(progress.seconds)]
    facts += [f"{progress.set_aside} set aside"] if progress.set_aside else []
    facts += [f"${progress.known_cost:.2f}"] if progress.known_cost else []
    facts += [f"waiting for {progress.waiting}"] if progress.waiting else []
    footer = Table.grid(padding=(0, 1))
    bar = ProgressBar(max(progress.total, 1), progress.finished, width=20, complete_style="green")
    footer.add_row(bar, single_line(text(" · ".join(facts))))
    return Group(rows, footer)
