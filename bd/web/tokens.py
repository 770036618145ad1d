"""The token in the board's address. It stays the same after a restart, so that an open page can carry on."""

from __future__ import annotations

import contextlib
import hmac
import os
import secrets
from collections.abc import Mapping

_KEY_BYTES = 32


def token_for(env: Mapping[str, str], home: str, *board: object) -> str:
    """`board` tells this board from any other, so that one's token opens no other."""
    folder = os.path.join(env.get("XDG_STATE_HOME") or os.path.join(home, ".local", "state"), "bd")
    return hmac.new(_key(os.path.join(folder, "board-key")), ascii(board).encode(), "sha256").hexdigest()[:32]


def _key(path: str) -> bytes:
    """Where no key can be kept, one serves for this run alone."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        if len(key := file.read()) == _KEY_BYTES:
            return key
    key = secrets.token_bytes(_KEY_BYTES)
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(key)
    return key
