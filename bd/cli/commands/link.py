from __future__ import annotations

from bd.cli.commands.dep import add

command = add.alias(help="The same as `bd dep add`.")
