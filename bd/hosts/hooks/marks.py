"""What one hook of a session leaves for a later one: empty files in the clone's home."""

from __future__ import annotations

import contextlib
import os
import time

from bd.text.files import make_folders, shared

_KEPT_SECONDS = 7 * 24 * 3600
_TWIN_SECONDS = 15


def _short(text: str) -> str:
    """A file name for any text. The modulus is prime."""
    return f"{int.from_bytes(text.encode(errors='replace')) % (2**61 - 1):x}"


class Marks:
    def __init__(self, home: str | None, session: str, kind: str) -> None:
        self._folder = os.path.join(home or os.devnull, "marks")
        self._prefix = f"{kind}-{_short(session)}-"

    def set(self, name: str = "") -> bool | None:
        """True for only one of several hooks that set it at once. None where nothing can be written."""
        try:
            make_folders(self._folder)
            self._sweep()
            os.close(shared(self._path(name), os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        except OSError:
            return False if os.path.exists(self._path(name)) else None
        return True

    def is_second(self, name: str) -> bool:
        """True for one of two hooks that run at once, and never for a hook that runs alone."""
        with contextlib.suppress(OSError):
            if time.time() - os.stat(self._path(name)).st_mtime > _TWIN_SECONDS:
                self.take(name)
        return self.set(name) is False and self.take(name)

    def take(self, name: str = "") -> bool:
        try:
            os.unlink(self._path(name))
        except OSError:
            return False
        return True

    def clear(self) -> None:
        for name in self._names():
            if name.startswith(self._prefix):
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(self._folder, name))

    def _names(self) -> list[str]:
        return os.listdir(self._folder) if os.path.isdir(self._folder) else []

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, self._prefix + _short(name))

    def _sweep(self) -> None:
        """No host reliably says when a session ends."""
        for name in self._names():
            with contextlib.suppress(OSError):
                if time.time() - os.stat(path := os.path.join(self._folder, name)).st_mtime > _KEPT_SECONDS:
                    os.unlink(path)
