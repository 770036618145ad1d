"""The page as a file, and the file of news by which an open page learns that it has been written again."""

from __future__ import annotations

import contextlib
import json
import os

from bd.errors import InvalidInput
from bd.text.files import write_atomically

_MARK = b'<meta name="generator" content="bd">'


def require_replaceable(path: str) -> None:
    """Only an earlier page, or an empty file, is replaced."""
    if not path or path.startswith("--") or (os.path.exists(path) and not os.path.isfile(path)):
        raise InvalidInput(f"{path!r} is not a file to write the page to", hint="Name one, as in --html board.html.")
    if os.path.exists(path):
        with open(path, "rb") as file:
            start = file.read(1000)
        if start and _MARK not in start:
            raise InvalidInput(
                f"{path} exists and is not a page that bd wrote", hint="Remove it, or name another file."
            )


def save_page(path: str, page: str) -> None:
    require_replaceable(path)
    write_atomically(path, page)


def news_path(path: str) -> str:
    return f"{path}.news.js"


def save_news(path: str, edition: str, now: int, problem: str = "") -> None:
    """It is a script, since a browser lets a file load nothing else that it can read."""
    news = {"edition": edition, "at": now // 1000, "problem": problem}
    write_atomically(news_path(path), f"window.news = {json.dumps(news)};\n")


def remove_news(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(news_path(path))
