"""The top-level group, which only help, completion and unknown commands need."""

from __future__ import annotations

import click

from bd.cli import table
from bd.cli.clicking import to_click
from bd.cli.unsupported import unsupported_command, unsupported_flag, unsupported_subcommand
from bd.errors import InvalidInput
from bd.model.values import did_you_mean

_GLOBAL_FLAGS = (
    ("--json", "Print one JSON value; add --brief to drop long texts."),
    ("--actor NAME", "Act as this agent (or set BEADS_ACTOR)."),
    ("-C DIR", "Run as if started in DIR."),
    ("--readonly", "Refuse every write."),
)


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return table.names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        declared = table.load(cmd_name)
        return to_click(cmd_name, declared) if declared else None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in table.SECTIONS.items():
            with formatter.section(title):
                everyday = [name for name in names if name not in table.OCCASIONAL]
                commands = ((name, self.get_command(ctx, name) or click.Command(name)) for name in everyday)
                formatter.write_dl([(f"{name:9}", found.get_short_help_str(66)) for name, found in commands])
        with formatter.section("Less often"):
            formatter.write_text(", ".join(table.OCCASIONAL))
        with formatter.section("Flags for every command"):
            formatter.write_dl(_GLOBAL_FLAGS)


root = Root(
    "bd",
    help="Shared memory and a workflow for coding agents, kept in git.",
    epilog="New here? Run `bd quickstart`. For one command, run `bd COMMAND --help`. The commands of beads work too.",
)


def root_help() -> str:
    return click.Context(root, info_name="bd").get_help()


def unknown_command(name: str, choices: list[str], parent: str = "bd") -> InvalidInput:
    if name.startswith("-"):
        usage = InvalidInput(f"unknown flag {name}", code="usage", hint=f"See `{parent} --help`.")
        return unsupported_flag(name.partition("=")[0]) or usage
    if refusal := unsupported_command(name) if parent == "bd" else unsupported_subcommand(parent, name):
        return refusal
    return InvalidInput(
        f"unknown command `{parent} {name}`",
        code="usage",
        hint=f"{did_you_mean(name, choices)}`{parent} --help` lists the commands.",
    )
