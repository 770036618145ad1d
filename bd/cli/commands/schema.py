from __future__ import annotations

from typing import Any

from bd.cli.app import App
from bd.cli.declaring import argument, declare, ignored
from bd.cli.table import ALIASES
from bd.errors import NotFound
from bd.model.values import did_you_mean


@declare(argument("words", many=True, metavar="[COMMAND]..."), *ignored("--format="))
def command(app: App, words: tuple[str, ...]) -> dict[str, Any] | None:
    """Print the JSON Schema of a command's --json output.

    `bd schema error` and `bd schema agent error` describe failures. A flag that changes the whole output has a name of
    its own, as in `bd schema ready explain`. With no command, it lists the names; with --json, it prints every schema.
    An outermost object may also have `schema_version`, and a later release may add fields.
    """
    from bd.cli.outputs import outputs, without_schema
    from bd.views.schemas import json_schemas

    name, known = " ".join([ALIASES.get(words[0], words[0]), *words[1:]]) if words else "", outputs()
    app.versioned = False
    if name in known:
        app.print_json(json_schemas({name: known[name]})[name])
    elif reason := without_schema().get(name):
        raise NotFound(f"`bd {name}` has no schema: {reason}", hint=f"See `bd {name} --help`.")
    elif below := [other for other in known if other.startswith(f"{name} ")]:
        raise NotFound(f"each subcommand of `bd {name}` has its own schema", hint=f"Name one: {', '.join(below)}.")
    elif name not in ("", "all"):
        raise NotFound(f"there is no schema for {name!r}", hint=f"{did_you_mean(name, known)}`bd schema` lists them.")
    elif app.json or name:
        app.print_json(json_schemas(known))
    else:
        app.say(["`bd schema NAME` prints the schema of one of these:", *(f"  {other}" for other in sorted(known))])
    return None
