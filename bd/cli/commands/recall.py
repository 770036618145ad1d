from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import learning
from bd.api.learning import MemoryJson, Recalled
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option
from bd.cli.input import long_text
from bd.errors import InvalidInput


class Found(MemoryJson):
    found: Literal[True]


class Unknown(TypedDict):
    key: str
    value: Literal[""]
    found: Literal[False]


@declare(
    argument("key", required=False),
    option(
        "--about",
        repeat="join",
        metavar="TEXT",
        help="Instead of a key: what fits this request or error (`-` reads stdin).",
    ),
)
def command(app: App, key: str | None, about: str | None) -> Found | Unknown | list[Recalled]:
    """Print one memory, or those that fit a request or an error."""
    if (key is None) == (about is None):
        raise InvalidInput("give either a key or --about TEXT", hint="`bd memories` lists the keys.")
    if key is None:
        found = learning.recall(app.ctx, long_text("the request", about) or "")
        app.show(learning.describe(found))
        return found
    if memory := learning.memory(app.ctx, key):
        app.show(memory.value)
        return Found(**memory.to_json(), found=True)
    app.fail(learning.unknown_key(app.ctx, key), as_json=False)
    return Unknown(key=key, value="", found=False)
