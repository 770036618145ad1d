from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import key_values
from bd.cli.app import App
from bd.cli.declaring import Group, argument
from bd.errors import NotFound
from bd.text.display import one_line

command = Group("Keep strings for scripts. They sync as beads do.")


class KeyValue(TypedDict):
    key: str
    value: str


class LookedUp(KeyValue):
    found: bool


class Cleared(TypedDict):
    key: str
    deleted: Literal["true"]


@command.add("set", argument("key"), argument("value"))
def set_value(app: App, key: str, value: str) -> KeyValue:
    """Set a value."""
    key_values.put(app.ctx, key, value)
    app.confirm(one_line(f"✓ Set {key}"))
    return {"key": key, "value": value}


@command.add("get", argument("key"))
def get(app: App, key: str) -> LookedUp:
    """Print a value; exit 1 if there is none."""
    if (value := key_values.get(app.ctx, key)) is None:
        app.fail(NotFound(f"{key[:80]!r} is not set", hint="`bd kv list` shows the keys."), as_json=False)
    else:
        app.show(value)
    return {"key": key, "value": value or "", "found": value is not None}


@command.add("clear", argument("key"))
def clear(app: App, key: str) -> Cleared:
    """Remove a value."""
    key_values.clear(app.ctx, key)
    app.confirm(one_line(f"✓ Cleared {key}"))
    return {"key": key, "deleted": "true"}


@command.add("list")
def list_values(app: App) -> dict[str, str]:
    """List the values, memories included."""
    found = key_values.everything(app.ctx)
    app.show([one_line(f"{key} = {value}") for key, value in found.items()] or "No value is set.")
    app.versioned = False
    return found
