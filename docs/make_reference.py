"""Writes docs/commands.md from the commands themselves. Run it with `make docs`."""

from collections.abc import Iterator
from pathlib import Path

import click

from bd.cli import table
from bd.cli.clicking import to_click

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Command reference

This page is generated from the code by `make docs`.

These flags may stand anywhere on the command line:

| Flag | Meaning |
| --- | --- |
| `--json` | Print exactly one JSON value, with [a few exceptions](switching.md). `bd schema` describes it. |
| `--brief` | With `--json`, leave out long texts. |
| `--actor NAME` | Act as this agent. |
| `-C DIR` | Run as if started in `DIR`. |
| `--db PATH` | Use the tracker in this `.beads` folder. |
| `--readonly` | Refuse every write. |
| `-q`, `--quiet` | Print no confirmations. |

Every failure exits with 1 and prints its cause and a hint on stderr. Under `--json`, stdout then holds
`{"error", "code", "hint"}`.
"""


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def describe(path: str, command: click.Command) -> Iterator[str]:
    context = click.Context(command, info_name=path, help_option_names=[])
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (found := command.get_command(context, name)) and (name == "default" or not found.hidden):
                yield from describe(path if name == "default" else f"{path} {name}", found)
        return
    words = [path, *filter(None, command.collect_usage_pieces(context)[1:])]
    yield f"\n### `{' '.join(words)}`\n"
    yield "\n\n".join(" ".join(part.split()) for part in (command.help or "").replace("\b", "").split("\n\n"))
    options = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
    if rows := [f"| `{_cell(record[0])}` | {_cell(record[1])} |" for record in options if record]:
        yield from ("", "| Option | Meaning |", "| --- | --- |", *rows)


def reference() -> str:
    lines = [INTRODUCTION.rstrip()]
    for title, names in table.SECTIONS.items():
        lines.append(f"\n## {title}")
        lines += [line for name in names for line in describe(f"bd {name}", to_click(name, table.load(name)))]
    listed = {name for names in table.SECTIONS.values() for name in names}
    lines += ["\n## Other commands\n", "`bd --help` leaves these out. Each has its own `--help`.\n"]
    lines += ["| Command | Meaning |", "| --- | --- |"]
    lines += [
        f"| `bd {name}` | {_cell(to_click(name, table.load(name)).get_short_help_str(200))} |"
        for name in table.names()
        if name not in listed
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
