from __future__ import annotations

from typing import Literal, NotRequired, TypedDict

from bd.api import learning
from bd.cli.app import App
from bd.cli.declaring import argument, declare
from bd.text.display import one_line


class Forgotten(TypedDict):
    """Upstream's values here are strings."""

    key: str
    deleted: NotRequired[Literal["true"]]
    found: NotRequired[Literal["false"]]


@declare(argument("key"))
def command(app: App, key: str) -> Forgotten:
    """Stop recalling a memory, in every clone."""
    if memory := learning.forget(app.ctx, key):
        app.confirm(f"✓ Forgot [{key}]: {one_line(memory.value, 300)}")
        return {"key": key, "deleted": "true"}
    app.fail(learning.unknown_key(app.ctx, key), as_json=False)
    return {"key": key, "found": "false"}
