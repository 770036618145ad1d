"""Builds click's commands from our declarations, for help, completion and the lines that need explaining."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click
from click.shell_completion import CompletionItem

from bd.cli.declaring import Command, Group, Parameter
from bd.cli.unsupported import unsupported_flag, unsupported_subcommand
from bd.errors import BdError, InvalidInput
from bd.text.display import one_line


class _DeclaredOrder(click.Group):
    """click would sort the subcommands by name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def to_click(name: str, declared: Command | Group) -> click.Command:
    if isinstance(declared, Group):
        commands = {word: to_click(word, command) for word, command in declared.commands.items()}
        return _DeclaredOrder(name, commands, help=declared.help, hidden=declared.hidden)
    parameters = [_parameter(f"p{place}", one) for place, one in enumerate(declared.parameters)]
    settings = {"ignore_unknown_options": declared.takes_anything}
    return click.Command(name, settings, params=parameters, help=declared.help, hidden=declared.hidden)


def _parameter(spare_name: str, one: Parameter) -> click.Parameter:
    name, is_many = one.name or spare_name, one.repeat != "last"
    shared: dict[str, Any] = {"metavar": one.metavar, "required": one.required}
    if one.names_beads:
        shared["shell_complete"] = _complete_ids
    if not one.flags:
        return click.Argument([name], type=_type(one), nargs=-1 if is_many else 1, **shared)
    flags = [f"{one.flags[0]}/{one.off}"] if one.off else one.flags
    kind: dict[str, Any] = (
        {"is_flag": True, "default": None} if one.is_switch else {"type": _type(one), "multiple": is_many}
    )
    return click.Option([*flags, name], help=one.help or None, hidden=one.hidden, **kind, **shared)


def _type(one: Parameter) -> Any:
    if one.choices:
        return click.Choice(one.choices, case_sensitive=False)
    return click.IntRange(*one.within) if one.within else one.type


def _complete_ids(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    """Outside a workspace there are none."""
    import os

    from bd.api import opening, reading

    try:
        with opening.open_tracker(env=os.environ) as ctx:
            beads = reading.completions(ctx, typed)
    except BdError:
        return []
    return [CompletionItem(bead.id, help=one_line(bead.title, 60)) for bead in beads if bead.id.isprintable()]


def help_text(path: str, declared: Command | Group) -> str:
    return click.Context(to_click(path, declared), info_name=path).get_help()


def read(
    path: str, command: Command, options: Sequence[tuple[str, str | None]], words: Sequence[str]
) -> dict[Parameter, list[Any]]:
    """As `Command.read`, but for any line. click's errors come out as ours."""
    built = to_click(path, command)
    line = [word for option in options for word in option if word is not None]
    try:
        # Without its own help option, click never loads its translations.
        found = built.make_context(path, [*line, "--", *words] if words else line, help_option_names=[]).params
    except click.ClickException as error:
        usage = InvalidInput(error.format_message(), code="usage", hint=f"See `{path} --help`.")
        # Upstream has subcommands where bd has a plain command, as in `bd audit record`.
        refusal = unsupported_subcommand(path, words[0]) if words else None
        raise (
            refusal or (isinstance(error, click.NoSuchOption) and unsupported_flag(error.option_name)) or usage
        ) from None
    values = (found[parameter.name or ""] for parameter in built.params)
    return {
        one: list(value) if isinstance(value, tuple) else [] if value is None else [value]
        for one, value in zip(command.parameters, values, strict=True)
    }


def ask(question: str) -> str:
    try:
        return str(click.prompt(question, "", show_default=False)).strip()
    except click.Abort:
        raise KeyboardInterrupt from None


def agrees(question: str, *, default: bool = False) -> bool:
    try:
        return click.confirm(question, default=default)
    except click.Abort:
        raise KeyboardInterrupt from None
