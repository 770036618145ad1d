from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.cli.app import App
from bd.cli.declaring import declare

_MEANINGS = {
    "task": "Any piece of work; the default",
    "bug": "Something that is wrong",
    "feature": "Something new for users",
    "chore": "Upkeep",
    "epic": "A parent of other work",
    "decision": "A choice, with its reasons",
    "spike": "A short enquiry",
    "story": "A need, as a user would tell it",
    "milestone": "A point that other work leads to",
    "note": "Something to know, and not to do",
}


class TypeJson(TypedDict):
    name: str
    description: str


class Types(TypedDict):
    core_types: list[TypeJson]
    custom_types: NotRequired[list[str]]


@declare()
def command(app: App) -> Types:
    """List the types of bead."""
    custom = ctx.config.words("types.custom") if (ctx := app.optional_ctx) else []
    app.show(
        f"{name:<11} {meaning}" for name, meaning in (dict.fromkeys(custom, "This project's own") | _MEANINGS).items()
    )
    found = Types(core_types=[{"name": name, "description": meaning} for name, meaning in _MEANINGS.items()])
    return found | {"custom_types": custom} if custom else found
