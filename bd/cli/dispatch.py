"""Finds the command that a line names, reads its flags, runs it and prints its JSON."""

from __future__ import annotations

from typing import Any

from bd.cli import table
from bd.cli.app import App
from bd.cli.arguments import Arguments
from bd.cli.declaring import Command, Group
from bd.errors import BdError


def dispatch(app: App, arguments: Arguments) -> None:
    name = arguments.command_name()
    if name == "help":
        arguments.switches["help"] = True
        name = arguments.command_name()
    name = name or ("version" if arguments.switches.get("version") else None)
    if name is None:
        from bd.cli.root import root_help

        return app.show_text(root_help())
    if (found := table.load(name)) is None:
        from bd.cli.root import unknown_command

        raise unknown_command(name, [*table.names(), *table.ALIASES])
    app.path = f"bd {name}"
    if isinstance(found, Group):
        found = _subcommand(app, arguments, found)
    return _show_help(app, found) if isinstance(found, Group) else _run(app, arguments, found)


def _subcommand(app: App, arguments: Arguments, group: Group) -> Command | Group:
    """The group itself, if its help is wanted."""
    word, default = arguments.command_name(), group.commands.get("default")
    if word in group.commands:
        app.path += f" {word}"
        return group.commands[word]
    if word is None:
        return group if default is None or arguments.switches.get("help") else default
    if default is None:
        from bd.cli.root import unknown_command

        raise unknown_command(word, sorted(group.commands), app.path)
    arguments.put_back(word)
    return default


def _show_help(app: App, declared: Command | Group) -> None:
    from bd.cli.clicking import help_text

    app.show_text(help_text(app.path, declared))


def _run(app: App, arguments: Arguments, command: Command) -> None:
    options, words = arguments.for_command(app.path, command)
    if arguments.switches.get("help"):
        return _show_help(app, command)
    keywords: dict[str, Any] = {}
    try:
        if (given := command.read(options, words)) is None:
            from bd.cli import clicking

            given = clicking.read(app.path, command, options, words)
        keywords = {one.name: one.value(values) for one, values in given.items() if one.name}
        app.enter_directory()
        result = command.run(app, **keywords)
        if result is not None and app.json:
            app.print_json(result)
    except Exception as error:
        if not isinstance(error, BdError | OSError | UnicodeEncodeError) and (cause := app.explain(error)) is not error:
            raise cause from None
        if command.on_error:
            raise command.on_error(app, error, keywords) from None
        raise
    return None
