"""Commands, flags and positional arguments. `<1>` is the first positional, and `<any>` any unknown flag."""

import click

from bd.cli.root import root
from tests.released.record import NEEDED

# click lists none of these, so each is tried, and counts only if it works. Add new ones here.
ALIASES = ("new", "view", "done", "stats", "daemons")
GLOBAL_SWITCHES = """--json --brief --readonly --quiet -q --verbose -v --help -h --version -V --sandbox --no-auto-flush
    --no-auto-import --no-daemon --no-db --allow-stale --profile --ignore-schema-skew"""
GLOBAL_SETTINGS = {
    "--actor": "ana",
    "--db": ".beads",
    "-C": ".",
    "--directory": ".",
    "--format": "json",
    "--lock-timeout": "5s",
    "--dolt-auto-commit": "on",
}


def probe(world):
    surface = {}
    for words, command in click_commands(root):
        # A group's `default` is what runs when no subcommand is named.
        subject = " ".join(["bd", *words]).removesuffix(" default")
        surface.setdefault(subject, [{}])[0].update(_parameters(command))
    return surface | {"every command": [_global_flags(world.project())]}


def click_commands(group, path=()):
    """The one place that looks inside the command line."""
    context = click.Context(group)
    for name in [*group.list_commands(context), *(() if path else ALIASES)]:
        if command := group.get_command(context, name):
            yield (*path, name), command
            if isinstance(command, click.Group):
                yield from click_commands(command, (*path, name))


def _parameters(command):
    shape = {"<any>": set()} if command.context_settings.get("ignore_unknown_options") else {}
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for place, argument in enumerate(arguments, start=1):
        shape[f"<{place}>"] = _value_traits(argument)
    for option in command.params:
        if isinstance(option, click.Option):
            for spellings in (option.opts, option.secondary_opts):
                shape |= {spelling: _option_traits(option, spelling, spellings) for spelling in spellings}
    return shape


def _option_traits(option, spelling, spellings):
    traits = {"switch"} if option.is_flag or option.count else _value_traits(option)
    return traits | {f"as {other}" for other in spellings if (len(other), other) > (len(spelling), spelling)}


def _value_traits(parameter):
    traits = {"value"}
    if parameter.required:
        traits.add(NEEDED)
    if parameter.multiple or parameter.nargs == -1:
        traits.add("repeats")
    if isinstance(parameter.type, click.Choice):
        return traits | {f"={choice}" for choice in parameter.type.choices}
    if not isinstance(parameter.type, click.types.IntParamType):
        traits.add("text")
    return traits


def _global_flags(repo):
    def works(*words):
        return repo.run(*words, "count").code == 0 and repo.run("count", *words).code == 0

    switches = {flag: {"switch"} for flag in GLOBAL_SWITCHES.split() if works(flag)}
    return switches | {flag: {"value"} for flag, value in GLOBAL_SETTINGS.items() if works(flag, value)}
