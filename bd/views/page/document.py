"""Assembles the page: one document that holds its style and its script, and may load nothing from elsewhere."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from string import Template
from typing import NamedTuple

from bd.text.files import read_text
from bd.text.jsonl import Json

_ASSETS = os.path.join(os.path.dirname(__file__), "assets")
_STYLES = ("base", "frame", "needs", "board", "bead", "change", "graph", "figures")
_SCRIPTS = (
    *("dom", "parts", "address", "words", "prose", "forms", "change", "needs", "board", "editor", "bead"),
    *("graph", "agents", "trends", "frame", "main"),
)


class Document(NamedTuple):
    html: str
    policy: str


def served_document() -> Document:
    """It holds no bead, and asks the server for each part."""
    return _document("served", {}, "; connect-src 'self'; require-trusted-types-for 'script'")


def file_document(snapshot: Json) -> str:
    """While it is watched, its script may load the file of news that lies beside it."""
    return _document("saved", snapshot, " 'strict-dynamic'" if "watch" in snapshot else "").html


def _document(source: str, data: Json, rest_of_policy: str) -> Document:
    """Stored text goes in only as JSON without a `<`, and the script puts it on the page only as text."""
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in (source, *_SCRIPTS))
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'{rest_of_policy}"
    )
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Document(
        Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, data=text), policy
    )


def _asset(name: str) -> str:
    return read_text(os.path.join(_ASSETS, name))


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
