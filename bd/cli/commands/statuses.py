from __future__ import annotations

from typing import NamedTuple, NotRequired, TypedDict

from bd.cli.app import App
from bd.cli.declaring import declare


class BuiltInStatus(NamedTuple):
    name: str
    category: str
    icon: str
    description: str


class CustomStatus(NamedTuple):
    name: str
    category: str


class Statuses(TypedDict):
    built_in_statuses: list[BuiltInStatus]
    custom_statuses: NotRequired[list[CustomStatus]]


_BUILT_IN = [
    BuiltInStatus("open", "active", "○", "Ready, unless something blocks it"),
    BuiltInStatus("in_progress", "wip", "◐", "Claimed"),
    BuiltInStatus("blocked", "wip", "●", "Held back by hand"),
    BuiltInStatus("deferred", "frozen", "◌", "Put off"),
    BuiltInStatus("closed", "done", "✓", "Done or dropped"),
    BuiltInStatus("pinned", "frozen", "◌", "Kept for reference"),
    BuiltInStatus("hooked", "wip", "◌", "On an agent's hook"),
]


@declare()
def command(app: App) -> Statuses:
    """List the statuses. Only a bead in an active one can be ready."""
    configured = ctx.config.custom_statuses if (ctx := app.optional_ctx) else {}
    custom = [CustomStatus(name, category or "unspecified") for name, category in configured.items()]
    app.show(f"{one.name:<12} {one.category:<7} {one.description}" for one in _BUILT_IN)
    app.show(f"{one.name:<12} {one.category:<7} This project's own" for one in custom)
    found = Statuses(built_in_statuses=_BUILT_IN)
    return found | {"custom_statuses": custom} if custom else found
