"""A bar for long work, which leaves nothing behind."""

from __future__ import annotations

import contextlib
import time
from typing import TYPE_CHECKING

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from bd.views.terminal.style import single_line, text

if TYPE_CHECKING:
    from rich.console import Console


class Bar:
    """A `total` of 0 is unknown. With a `log`, the file's last line is shown in place of the counts."""

    def __init__(self, console: Console, label: str, *, log: str = "", command: str = "") -> None:
        self.label = label
        self._done = self._total = 0
        self._log, self._command = log, command
        self._started = time.monotonic()
        self._live = Live(
            console=console,
            get_renderable=self._frame,
            transient=True,
            refresh_per_second=8,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def update(self, done: int = 0, total: int = 0) -> None:
        self._done, self._total = done, total
        self._live.start(refresh=True)

    def stop(self) -> None:
        self._live.stop()

    def _frame(self) -> Table:
        counts = f"{self._done:,}" + (f" of {self._total:,}" if self._total else "")
        words = (last_line(self._log) or self._command) if self._log else counts
        bar = ProgressBar(self._total or None, self._done, width=20, complete_style="blue", pulse_style="blue")
        frame = Table.grid(padding=(0, 1), expand=True)
        for ratio in (None, None, 1):
            frame.add_column(ratio=ratio, no_wrap=True)
        elapsed = text(f"{time.monotonic() - self._started:.0f}s")
        frame.add_row(text(self.label, "bold", 30), bar, single_line(elapsed, text(words, "dim", 200)))
        return frame


def last_line(log: str) -> str:
    from bd.workflow.runner import output_tail

    with contextlib.suppress(OSError), open(log, "rb") as file:
        return output_tail(file, window=4096).rpartition("\n")[2]
    return ""
