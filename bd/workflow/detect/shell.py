"""Splits a shell script into its simple commands, well enough to see which programs it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from bd.workflow.detect.folder import Folder

_TOKEN = re.compile(
    r"""\#[^\n]*|(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|\$\([^()\n]*+\)|>&|&>|[^\s;&|()])++|&&|\|\||[;|&\n()]"""
)
_OPERATORS = frozenset(("&&", "||", ";", "|", "&", "\n", "(", ")"))
_KEYWORDS = frozenset(("if", "then", "else", "elif", "fi", "do", "done", "while", "!", "{", "}", "esac"))
_ASSIGNMENT = re.compile(r"\w+=")
_SUCCESS = re.compile(r"(true|:|exit 0|echo)( |$)")


class Step(NamedTuple):
    """`words` are as written. A failure of an `ignored` step is lost. A `plain` one can be run by itself.

    `called_through` are the shell scripts that led to it.
    """

    words: tuple[str, ...]
    folder: Folder
    ignored: bool = False
    plain: bool = True
    called_through: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[str]:
        """The program and its arguments, without quotes, keywords or the variables that are set for it."""
        words = list(self.words)
        while words and (words[0] in _KEYWORDS or _ASSIGNMENT.match(words[0])):
            del words[0]
        bare = [re.sub(r"""^\$\{\w+\}(?=\w)|["']""", "", word) for word in words]
        return [word for word in bare if word]

    @property
    def line(self) -> str:
        return " ".join(self.arguments)


def split_script(script: str, folder: Folder, *, stops_on_error: bool = True) -> Iterator[Step]:
    """Each command, with the folder that `cd` has led to by then."""
    commands = _commands(script)
    bare = _commands(re.sub(r"(?m)\|\| *(true|:|exit 0|echo [^;&|\n]*) *$", "", script))
    is_plain = not any(after in ("||", "|", "&") or _KEYWORDS.intersection(words) for words, after in bare)
    outer: list[Folder] = []
    for index, (words, after) in enumerate(commands):
        step = Step(words, folder, plain=is_plain and not re.search(r"[$`]|\{\{|\{\w*args|^export ", " ".join(words)))
        if step.arguments[:1] in (["cd"], ["pushd"]):
            folder = folder.at(step.arguments[-1]) if "$" not in step.line else folder
        elif step.arguments or not step.plain:
            yield step._replace(ignored=_is_lost(commands[index : index + 20], stops_on_error))
        if after == "(":
            outer.append(folder)
        elif after == ")" and outer:
            folder = outer.pop()


def _commands(script: str) -> list[tuple[tuple[str, ...], str]]:
    """The words of each command, and the operator that follows it."""
    commands: list[tuple[tuple[str, ...], str]] = []
    words: list[str] = []
    for token in [*_TOKEN.findall(script.replace("\\\n", " ")), "\n"]:
        if token in _OPERATORS:
            commands.append((tuple(words), token))
            words = []
        elif not token.startswith("#"):
            words.append(token)
    return commands


def _is_lost(commands: list[tuple[tuple[str, ...], str]], stops_on_error: bool) -> bool:
    """Whether `|| true` or `; exit 0` hides a failure of the first command."""
    for index, (_, after) in enumerate(commands[:-1]):
        ends_group = after == "\n" and commands[index + 1] == ((), ")")
        if after not in ("&&", ")") and not ends_group:
            rest = [" ".join(words) for words, _ in commands[index + 1 : index + 5] if words]
            is_passed_over = after == "||" or (after == ";" and not stops_on_error)
            is_kept = any(re.match(r"exit [^0]|false", line) for line in rest)
            return is_passed_over and bool(rest and _SUCCESS.match(rest[0])) and not is_kept
    return False
