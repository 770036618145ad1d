"""Holds a page's request until there is news. With no page open, nothing runs."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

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
        self._mark = ""
        self._waiting: asyncio.Future[None] | None = None

    async def after(self, seen: str) -> str:
        """The tracker's mark, as soon as it is not `seen`, or after a while. All pages share one wait."""
        in_thread = partial(asyncio.get_running_loop().run_in_executor, self._thread)
        if self._waiting is None or self._waiting.done():
            await in_thread(self._read)
        if self._mark == seen:
            if self._waiting is None or self._waiting.done():
                self._waiting = in_thread(partial(self._wait, seen))
            await asyncio.shield(self._waiting)
        return self._mark

    def _wait(self, seen: str) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while self._mark == seen and not self._is_stopping() and time.monotonic() < deadline:
            time.sleep(_PAUSE)
            self._read()

    def _read(self) -> None:
        """A failure is news too, and so is its end."""
        try:
            self._pulse = self._pulse or Pulse(self._open_tracker())
            self._mark = digest(self._pulse.read())
        except (BdError, OSError) as error:
            self._mark = digest(str(error))
