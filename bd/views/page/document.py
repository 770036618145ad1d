"""Assembles the page: one file that holds its style, its script and its data, and may load nothing else."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections.abc import Sequence
from string import Template
from typing import TYPE_CHECKING

from bd.errors import InvalidInput
from bd.text.files import read_text, write_atomically
from bd.text.jsonl import Json
from bd.views.page.content import board_content, graph_content

if TYPE_CHECKING:
    from bd.api.overview import Survey
    from bd.views.drawing import Graph

_ASSETS = os.path.join(os.path.dirname(__file__), "assets")
_SCRIPTS = ("base", "board", "detail", "graph", "agents", "trends", "main")
_MARK = b'<meta name="generator" content="bd">'


def board_page(survey: Survey) -> str:
    return _document(board_content(survey))


def graph_page(survey: Survey, graphs: Sequence[Graph]) -> str:
    return _document(graph_content(survey, graphs))


def _document(content: Json) -> str:
    """Stored text goes in only as JSON without a `<`, and the script puts it on the page only as text."""
    style = _asset("page.css")
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=style,
        script=script,
        data=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return read_text(os.path.join(_ASSETS, name))


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def save_page(path: str, page: str) -> None:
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
    write_atomically(path, page)
