"""What each command prints under --json, read off the return type of its function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypedDict

from bd.cli import table
from bd.cli.app import Text
from bd.cli.declaring import Command, Group
from bd.cli.envelope import FailedReply
from bd.views.schemas import alternatives, hints


class Error(TypedDict):
    """What any command prints when it fails. Some codes add fields, such as `holder` or `missing`."""

    error: str
    code: str
    hint: str


def commands() -> Iterator[tuple[str, Command]]:
    """Every command under its words. A group's default goes by the group's name."""
    for name in table.names():
        found = table.load(name)
        if isinstance(found, Group):
            yield from ((name if word == "default" else f"{name} {word}", one) for word, one in found.commands.items())
        elif found:
            yield name, found


def outputs() -> dict[str, list[Any]]:
    """By the name that `bd schema` takes: the types, any one of which the output has."""
    found: dict[str, list[Any]] = {"error": [Error], "agent error": [FailedReply], "help": [Text]}
    for name, command in commands():
        if not command.no_schema:
            kinds = [kind for kind in alternatives(hints(command.run)["return"]) if kind is not type(None)]
            for word, type_name in command.variants.items():
                found[f"{name} {word}"] = [kind for kind in kinds if kind.__name__ == type_name]
            found[name] = [kind for kind in kinds if kind.__name__ not in command.variants.values()]
    return found


def without_schema() -> dict[str, str]:
    """The commands that have none, and why."""
    return {name: command.no_schema for name, command in commands() if command.no_schema}
