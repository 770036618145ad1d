"""Splits a command line as upstream's parser would: flags stand anywhere, and text may start with a dash."""

from __future__ import annotations

from bd.cli.declaring import Command
from bd.errors import InvalidInput

# Flags that may stand anywhere, unless the command has one of the same name.
_SWITCHES = {
    **{f"--{name}": name for name in ("json", "brief", "readonly", "quiet", "verbose", "help", "version")},
    "-q": "quiet",
    "-v": "verbose",
    "-h": "help",
    "-V": "version",
    **dict.fromkeys(("--sandbox", "--no-auto-flush", "--no-auto-import", "--no-daemon", "--no-db"), "obsolete"),
    **dict.fromkeys(("--allow-stale", "--profile", "--ignore-schema-skew"), "obsolete"),
}
_SETTINGS = {
    "--actor": "actor",
    "--db": "db",
    "-C": "directory",
    "--directory": "directory",
    "--format": "format",
    **dict.fromkeys(("--lock-timeout", "--dolt-auto-commit"), "obsolete"),
}
_TRUTHS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


class Arguments:
    """Consumes `words` one command level at a time, collecting the global flags on the way."""

    def __init__(self, words: list[str]) -> None:
        self._words = words[::-1]
        self.switches: dict[str, bool] = {}
        self.settings: dict[str, str] = {}

    def command_name(self) -> str | None:
        """The next word that is not a global flag."""
        while self._words:
            word = self._words.pop()
            if not self._take_global(word):
                return word
        return None

    def put_back(self, word: str) -> None:
        self._words.append(word)

    def rest(self) -> list[str]:
        words, self._words = self._words[::-1], []
        return words

    def for_command(self, path: str, command: Command) -> tuple[list[tuple[str, str | None]], list[str]]:
        """All that remains: each flag with its value, or None if it takes none, and then the other words."""
        known = command.options()
        options: list[tuple[str, str | None]] = []
        words: list[str] = []
        while self._words:
            word = self._words.pop()
            flag, equals, value = word.partition("=")
            if word == "--":
                words += self.rest()
            elif (option := known.get(flag)) and not option.is_switch:
                value = value if equals else self._value_of(flag, option.bare, f"See `{path} --help`.")
                if (flag, value) == ("--format", "json"):
                    self.switches["json"] = True
                else:
                    options.append((flag, value))
            elif option:
                if not equals or _truth(flag, value):
                    options.append((flag, None))
                elif option.off:
                    options.append((option.flags[0] if flag == option.off else option.off, None))
            elif not self._take_global(word):
                if _is_text(word) or command.takes_anything:
                    words.append(word)
                else:
                    options.append((word, None))
        return options, words

    def _value_of(self, flag: str, bare: str | None = None, hint: str = "") -> str:
        if bare is not None and not (self._words and self._words[-1].isdigit()):
            return bare
        if not self._words:
            raise InvalidInput(f"{flag} needs a value", code="usage", hint=hint or f"Write {flag} VALUE.")
        return self._words.pop()

    def _take_global(self, word: str) -> bool:
        name, equals, value = word.partition("=")
        if name in _SWITCHES:
            self.switches[_SWITCHES[name]] = not equals or _truth(name, value)
        elif name in _SETTINGS:
            self.settings[_SETTINGS[name]] = value = value if equals else self._value_of(name)
            if name == "--format":
                if value not in ("json", "text"):
                    raise InvalidInput(f"unknown format {value!r}", code="usage", hint="Use --format json or text.")
                self.switches["json"] = value == "json"
        else:
            return False
        return True


def _is_text(word: str) -> bool:
    """Clients send a comment as one word, whatever it starts with; no flag has a space in it or starts with a digit."""
    return word[:1] != "-" or word == "-" or word[1].isdigit() or any(character.isspace() for character in word)


def _truth(name: str, value: str) -> bool:
    if value.lower() not in _TRUTHS:
        raise InvalidInput(f"{name} takes true or false, not {value!r}", code="usage", hint=f"Write {name} alone.")
    return _TRUTHS[value.lower()]
