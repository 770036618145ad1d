from __future__ import annotations

from bd.cli.app import App
from bd.cli.commands import sync
from bd.cli.declaring import Group, argument
from bd.cli.leftovers import nothing_to_do
from bd.errors import InvalidInput

command = Group(
    "`bd dolt push` and `bd dolt pull` run `bd sync`. There is no Dolt.",
    {
        "push": sync.command,
        "pull": sync.command,
        "commit": nothing_to_do("Does nothing.", "Every change is written at once; `bd sync` shares it."),
    },
    hidden=True,
)


@command.add(
    "default",
    argument("words", many=True),
    hidden=True,
    takes_anything=True,
    no_schema="apart from push, pull and commit, it only fails",
)
def other(app: App, words: tuple[str, ...]) -> None:
    name = next((word for word in words if not word.startswith("-")), "")
    raise InvalidInput(
        f"`{f'bd dolt {name}'.strip()}` is not supported",
        code="unsupported",
        hint="There is no Dolt. `bd sync` shares beads through the git remote, and `bd sync --status` reports.",
    )
