"""Holds a page's request until there is news. With no page open, nothing runs."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bd.api.deciding import digest
from bd.api.opening import Context
from bd.api.watching import Pulse
from bd.errors import BdError

_PAUSE = 0.25
_LONGEST_WAIT = 10.0  # the page gives up on a server that says nothing for much longer


class News:
    def __init__(self, open_tracker: Callable[[], Context], is_stopping: Callable[[], bool]) -> None:
        self._open_tracker = open_tracker
        self._is_stopping = is_stopping
        self._thread = ThreadPoolExecutor(1)  # a context keeps to one thread
        self._pulse: Pulse | None = None
        self._mark, self._read_at = "", 0.0

    async def after(self, seen: str) -> str:
        """The tracker's mark, as soon as it is not `seen`, or after a while."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while True:
            if time.monotonic() - self._read_at >= _PAUSE:  # all pages share one reading
                self._read_at = time.monotonic()
                self._mark = await asyncio.get_running_loop().run_in_executor(self._thread, self._read)
            if self._mark != seen or self._is_stopping() or time.monotonic() > deadline:
                return self._mark
            await asyncio.sleep(_PAUSE)

    def _read(self) -> str:
        """A failure is news too, and so is its end."""
        try:
            self._pulse = self._pulse or Pulse(self._open_tracker())
            return digest(self._pulse.read())
        except (BdError, OSError) as error:
            return digest(str(error))
