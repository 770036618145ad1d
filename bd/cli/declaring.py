"""How a command is declared, once: its flags, its help and, as its function's return type, its JSON.

Loading click takes longer than an everyday command does. So a well-formed line is read straight from these
declarations, and click, built from the same ones, gives help, completion and the reason why a line is wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from bd.errors import InvalidInput

# What it means to give an option twice. `list` and `commas` collect values, and `join` makes paragraphs of them.
Repeat = Literal["last", "refuse", "join", "list", "commas"]
Function = Callable[..., Any]


class Parameter:
    """An option has `flags`; an argument has none. `name` is its keyword, or None if the function is not given it."""

    def __init__(
        self,
        name: str | None,
        flags: Sequence[str] = (),
        *,
        is_switch: bool = False,
        off: str | None = None,
        help: str = "",
        metavar: str | None = None,
        hidden: bool = False,
        required: bool = False,
        default: object = None,
        repeat: Repeat = "last",
        type: Callable[[str], object] = str,
        choices: Sequence[str] = (),
        within: tuple[int, int | None] | None = None,
        bare: str | None = None,
        names_beads: bool = False,
    ) -> None:
        self.name = name
        self.flags = flags
        self.is_switch = is_switch
        self.off = off  # the flag that turns a switch off
        self.help = help
        self.metavar = metavar
        self.hidden = hidden
        self.required = required
        self.default = default
        self.repeat = repeat
        self.type = type
        self.choices = choices
        self.within = within
        self.bare = bare  # the value of an option that no number follows
        self.names_beads = names_beads  # so that the shell can complete it

    def convert(self, text: str) -> object:
        """ValueError for a value that click should explain."""
        if self.choices:
            return self.choices[[choice.lower() for choice in self.choices].index(text.lower())]
        value = self.type(text)
        if self.within and isinstance(value, int) and not self.within[0] <= value <= (self.within[1] or value):
            raise ValueError(text)
        return value

    def value(self, given: Sequence[Any]) -> object:
        """What the function gets, from all that the line gave."""
        if self.repeat == "list":
            return tuple(given) if given or not self.flags else self.default
        if not given:
            return self.default
        if self.repeat == "commas":
            words = [word.strip() for entry in given for word in entry.split(",") if word.strip()]
            return words or [""]  # given, and empty: that is for the command to judge
        if self.repeat == "join" and len(given) > 1 and "-" not in given:
            return "\n\n".join(filter(None, given))
        if self.repeat != "last" and len(set(given)) > 1:
            hint = "Give it once, since one of the values would be lost."
            raise InvalidInput(f"{max(self.flags, key=len)} is given twice", code="usage", hint=hint)
        return given[-1]


def option(*words: str, **settings: Any) -> Parameter:
    """`words` are its flags, then its keyword, if that is not the first long flag's name."""
    flags = [word for word in words if word.startswith("-")]
    named = next((word for word in words if not word.startswith("-")), None)
    return Parameter(named or next(flag[2:] for flag in flags if flag[1] == "-").replace("-", "_"), flags, **settings)


def switch(*words: str, **settings: Any) -> Parameter:
    return option(*words, **{"is_switch": True, "default": False, **settings})


def commas(*words: str, **settings: Any) -> Parameter:
    """An option that may be repeated, and whose values are split on commas."""
    return option(*words, **{"repeat": "commas", "metavar": "A,B", **settings})


def ignored(*spellings: str) -> list[Parameter]:
    """Obsolete flags of upstream. One that ends in `=` takes a value."""
    return [
        Parameter(None, spelling.rstrip("=").split("/"), is_switch=not spelling.endswith("="), hidden=True)
        for spelling in spellings
    ]


def argument(name: str, *, many: bool = False, required: bool | None = None, **settings: Any) -> Parameter:
    """It is required unless it takes `many` words."""
    return Parameter(
        name, repeat="list" if many else "last", required=not many if required is None else required, **settings
    )


def bead_argument(name: str = "bead_id", *, many: bool = False, **settings: Any) -> Parameter:
    shown = "ID..." if many else "ID"
    settings.setdefault("metavar", shown if settings.get("required", not many) else f"[{shown}]")
    return argument(name, many=many, names_beads=True, **settings)


class Command:
    """`variants` names the parts of its JSON that have a schema of their own, as `ready explain` does.

    One that `takes_anything` is given unknown flags as words. `on_error` may reword an error, a usage error too.
    """

    def __init__(
        self,
        run: Function,
        parameters: Sequence[Parameter],
        *,
        help: str | None = None,
        hidden: bool = False,
        takes_anything: bool = False,
        variants: dict[str, str] | None = None,
        no_schema: str = "",
        on_error: Callable[..., Exception] | None = None,
    ) -> None:
        self.run = run
        self.parameters = parameters
        self.help = help or run.__doc__ or ""
        self.hidden = hidden
        self.takes_anything = takes_anything
        self.variants = variants or {}
        self.no_schema = no_schema  # why it has none
        self.on_error = on_error

    def alias(self, *, help: str | None = None, hidden: bool = False) -> Command:
        return Command(self.run, self.parameters, help=help or self.help, hidden=hidden, on_error=self.on_error)

    def options(self) -> dict[str, Parameter]:
        """By each of their flags."""
        return {flag: one for one in self.parameters for flag in (*one.flags, one.off) if flag}

    def read(
        self, options: Sequence[tuple[str, str | None]], words: Sequence[str]
    ) -> dict[Parameter, list[Any]] | None:
        """The values that a line gives each parameter. None for a line that is left to click."""
        known = self.options()
        given: dict[Parameter, list[Any]] = {one: [] for one in self.parameters}
        rest = list(words)
        try:
            for flag, text in options:
                one = known[flag]
                given[one].append(flag != one.off if text is None else one.convert(text))
            for one in self.parameters:
                if not one.flags:
                    taken = len(rest) if one.repeat == "list" else 1
                    given[one], rest = [*map(one.convert, rest[:taken])], rest[taken:]
        except (KeyError, ValueError):
            return None
        return None if rest or any(one.required and not values for one, values in given.items()) else given


def declare(*parameters: Parameter, **settings: Any) -> Callable[[Function], Command]:
    """The function is called with the `App` and a keyword for each parameter. Its docstring is the help."""
    return lambda run: Command(run, parameters, **settings)


class Group:
    """A subcommand called `default` takes whatever is no subcommand, as in `bd comments ID`."""

    def __init__(self, help: str, commands: dict[str, Command] | None = None, *, hidden: bool = False) -> None:
        self.help = help
        self.commands = commands or {}
        self.hidden = hidden

    def add(self, name: str, *parameters: Parameter, **settings: Any) -> Callable[[Function], Command]:
        def register(run: Function) -> Command:
            self.commands[name] = Command(run, parameters, **settings)
            return self.commands[name]

        return register
