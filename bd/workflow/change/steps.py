"""Follows a gate's command through recipes and scripts, down to the programs that do the checking."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bd.git.changes import Side
from bd.workflow.change import recipes, shell
from bd.workflow.change.documents import read_settings
from bd.workflow.change.recipes import Line, Task
from bd.workflow.change.source import Source
from bd.workflow.change.tools import CHORE, HAS_SUBCOMMANDS, KINDS, LAUNCHER, OPTIONS_WITH_VALUE

_MOST_CALLS = 500
_ALIASES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle", "_mocha": "mocha"}
_OPTION_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS", "RUSTFLAGS", "NODE_OPTIONS", "MAVEN_ARGS")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
# How a program that is itself the gate can fail.
_WAYS_TO_FAIL = re.compile(
    r"\b(?:exit|SystemExit)\((?!\s*0?\s*\))|\bexitCode *= *(?!0)|\bcheck *= *True|\bcheck_(?:call|output)\("
    r"|\bassert\w*\b|\b(?:raise|throw)\b(?! SystemExit)|\bunittest\.main\((?![^)]*exit *= *False)|\bexec(?:File)?Sync\("
)
_LEAVES_EARLY = re.compile(r"^(?:\w+\.)?(?:_?exit|raise SystemExit)\(0?\)", re.MULTILINE)


class Step(NamedTuple):
    """One run of a program. `trail` has the place of each call that leads to it, and last its own."""

    tool: str
    arguments: list[str]
    folder: str
    trail: tuple[str, ...]
    unseen: str | None
    is_conditional: bool


class _Context(NamedTuple):
    folder: str
    trail: tuple[str, ...] = ()
    unseen: str | None = None
    is_conditional: bool = False
    options: tuple[str, ...] = ()


class Follower:
    """Reads the recipes on one side of a change."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._calls = 0
        self._open: set[tuple[str, str]] = set()

    def steps(self, command: str, folder: str, path: str, line: int) -> list[Step]:
        """The steps of a command that is written at `path` and `line`, and runs in `folder`."""
        self._calls = 0
        return list(self._script(Line(command, line), path, _Context(folder)))

    def _find(self, folder: str, *names: str) -> str | None:
        paths = [posixpath.normpath(posixpath.join(folder, name)) for name in names]
        return next((path for path in paths if path in self._side.blobs), None)

    def _script(self, line: Line, path: str, outer: _Context) -> Iterator[Step]:
        variables: dict[str, str] = {}
        folder = outer.folder
        for command in shell.commands(line.text):
            words = [part for word in command.words for part in _expanded(word, variables) if part]
            while words and (
                (assigned := _ASSIGNMENT.fullmatch(words[0])) or words[0] in ("export", "env", "cross-env")
            ):
                variables |= {assigned[1]: assigned[2]} if assigned else {}
                words = words[1:]
            if words[:1] == ["cd"] and len(words) == 2 and "$" not in words[1]:
                folder = posixpath.normpath(posixpath.join(folder, words[1]))
                folder = "" if folder == "." else folder
            options = (option for name in _OPTION_VARIABLES for option in variables.get(name, "").split())
            context = _Context(
                folder,
                (*outer.trail, f"{path}:{line.number + command.line}"),
                outer.unseen or command.unseen or ("has its failure ignored" if line.ignores_errors else None),
                outer.is_conditional or command.is_conditional,
                (*outer.options, *options),
            )
            self._calls += 1
            if words and self._calls < _MOST_CALLS:
                yield from self._command(words, context)

    def _command(self, words: list[str], context: _Context) -> Iterator[Step]:
        program, arguments = _program(words[0]), words[1:]
        text = " ".join([program, *arguments])
        inner = self._delegated(program, words, context)
        if inner is not None:
            yield from inner
        elif (launcher := LAUNCHER.match(text)) and "-c" not in arguments[:1]:
            if launched := _after_options(words[len(launcher[0].split()) :]):
                yield from self._command(launched, context)
        elif program in KINDS or not CHORE.match(text):
            subcommand = next((word for word in arguments if word[:1] not in "-+"), "")
            subcommand = "--test" if program == "node" and "--test" in arguments else subcommand
            if (program in HAS_SUBCOMMANDS or subcommand == "--test") and subcommand:
                program, arguments = f"{program} {subcommand}", [word for word in arguments if word != subcommand]
            arguments = [
                word for word in (*arguments, *context.options) if not re.fullmatch(r"\$[@*]|\$[({]\w+[)}]", word)
            ]
            yield Step(program, arguments, context.folder, context.trail, context.unseen, context.is_conditional)

    def _delegated(self, program: str, words: list[str], context: _Context) -> Iterator[Step] | None:
        """The steps of a command that runs a recipe or a script of the project's; None for any other."""
        arguments = words[1:]
        if program in ("sh", "bash", "zsh", "dash") and len(arguments) > 1 and re.fullmatch(r"-\w*c", arguments[0]):
            path, _, line = context.trail[-1].rpartition(":")
            script = ("set -e; " if "e" in arguments[0] else "") + arguments[1]
            return self._script(Line(script, int(line)), path, context._replace(trail=context.trail[:-1]))
        if program in ("make", "gmake"):
            return self._make(arguments, context)
        if program in (*_PACKAGE_MANAGERS, "run-s", "run-p", "npm-run-all", "concurrently"):
            return self._package_scripts(program, arguments, context)
        if program == "just" and (found := self._find(context.folder, "justfile", "Justfile", ".justfile")):
            tasks = recipes.just_tasks(self._side.text(found))
            return self._tasks(tasks, _plain(arguments) or list(tasks)[:1], found, context)
        if program in ("tox", "nox"):
            return self._sessions(program, arguments, context)
        if program in ("poe", "pdm") and (found := self._find(context.folder, "pyproject.toml")):
            table = ("tool", program, "tasks" if program == "poe" else "scripts")
            tasks = recipes.script_tasks(read_settings(found, self._side.text(found)), *table)
            if names := [name for name in _plain(arguments)[:2] if name in tasks]:
                return self._tasks(tasks, names, found, context)
        is_interpreter = (
            program in ("sh", "bash", "zsh", "dash", ".", "source", "node", "tsx") and "--test" not in arguments
        )
        named = _plain(arguments)[:1] if is_interpreter else words[:1] if "/" in words[0] or "." in program else []
        found = self._find(context.folder, *named) if program not in KINDS else None
        return self._file(found, is_interpreter and "-e" in arguments, context) if found else None

    def _file(self, path: str, stops_on_error: bool, context: _Context) -> Iterator[Step]:
        source = Source(path, self._side.text(path))
        if source.syntax.name == "shell" or re.match(r"#!.*sh\b", source.text) or source.syntax.name == "plain":
            script = ("set -e; " if stops_on_error else "") + source.text
            yield from self._tasks({"": Task([], [Line(script, 1)])}, [""], path, context)
            return
        way_to_fail, leaving = _WAYS_TO_FAIL.search(source.shape), _LEAVES_EARLY.search(source.shape)
        is_cut_short = leaving and (not way_to_fail or leaving.start() < way_to_fail.start())
        unseen = context.unseen or ("always exits with 0" if is_cut_short else None)
        trail = (*context.trail, source.place(leaving.start() if leaving else 0))
        yield Step(posixpath.basename(path), [], context.folder, trail, unseen, context.is_conditional)
        if way_to_fail:
            yield Step(f"the verdict of {posixpath.basename(path)}", [], context.folder, trail, unseen, False)

    def _tasks(
        self, tasks: dict[str, Task], names: Sequence[str], path: str, context: _Context, extra: Sequence[str] = ()
    ) -> Iterator[Step]:
        for name in names:
            if name in tasks and (path, name) not in self._open:
                self._open.add((path, name))
                yield from self._tasks(tasks, tasks[name].needs, path, context)
                for line in tasks[name].lines:
                    yield from self._script(line._replace(text=" ".join([line.text, *extra])), path, context)
                self._open.discard((path, name))

    def _make(self, arguments: list[str], context: _Context) -> Iterator[Step] | None:
        given = {flag: value for flag, value in pairwise(arguments) if flag in ("-C", "-f")}
        folder = posixpath.normpath(posixpath.join(context.folder, given["-C"])) if "-C" in given else context.folder
        path = self._find(folder, *([given["-f"]] if "-f" in given else ["GNUmakefile", "makefile", "Makefile"]))
        if not path:
            return None
        text = self._side.text(path)
        for name in " ".join(re.findall(r"^-?include +(.*)", text, re.MULTILINE)).split():
            text += "\n" + self._side.text(self._find(folder, name))
        tasks = recipes.make_tasks(text, dict(word.split("=", 1) for word in _plain(arguments) if "=" in word))
        goals = [word for word in _plain(arguments) if "=" not in word and word not in given.values()]
        goals = goals or [name for name in tasks if not name.startswith(".")][:1]
        phony = tasks.get(".PHONY", Task([], [])).needs
        # Make has nothing to do for a file that exists and depends on nothing.
        goals = [
            goal
            for goal in goals
            if goal in phony or not (goal in tasks and not tasks[goal].needs and self._exists(folder, goal))
        ]
        if {"-i", "-n", "--ignore-errors", "--dry-run", "--just-print", "-t"} & set(arguments):
            context = context._replace(unseen="has its failure ignored")
        return self._tasks(tasks, goals, path, context._replace(folder=folder))

    def _exists(self, folder: str, name: str) -> bool:
        inside = posixpath.join(folder, name, "")
        return bool(self._find(folder, name)) or any(path.startswith(inside) for path in self._side.blobs)

    def _package_scripts(self, program: str, arguments: list[str], context: _Context) -> Iterator[Step] | None:
        words = [word.removeprefix("npm:") for word in _plain(arguments) if word not in ("run", "run-script")]
        if not words or words[0] == "exec" or (program == "bun" and arguments[0] == "test"):
            return None
        is_manager = program in _PACKAGE_MANAGERS
        extra = (
            [word for word in arguments[arguments.index(words[0]) + 1 :] if word != "--"]
            if words[0] in arguments
            else []
        )
        extra = extra if is_manager and (program != "npm" or "--" in arguments) else []
        manifests = [path] if (path := self._find(context.folder, "package.json")) else []
        if {"-r", "--recursive", "--workspaces", "-ws"} & set(arguments):
            inside = posixpath.join(context.folder, "*/package.json")
            manifests = fnmatch.filter(self._side.blobs, inside)
            self._side.load(manifests)
        runs = []
        for path in manifests:
            tasks = recipes.script_tasks(read_settings(path, self._side.text(path)), "scripts")
            inner = context._replace(folder=posixpath.dirname(path))
            for name in (name for word in words[: 1 if is_manager else None] for name in fnmatch.filter(tasks, word)):
                runs += [
                    self._tasks(tasks, [f"pre{name}"], path, inner),
                    self._tasks(tasks, [name], path, inner, extra),
                ]
                runs += [self._tasks(tasks, [f"post{name}"], path, inner)]
        if not runs and is_manager and program != "npm" and words[0] in KINDS:
            return self._command(arguments[arguments.index(words[0]) :], context)
        return (step for run in runs for step in run) if runs or "--if-present" in arguments else None

    def _sessions(self, program: str, arguments: list[str], context: _Context) -> Iterator[Step] | None:
        path = self._find(
            context.folder, *(("tox.ini", "tox.toml", "pyproject.toml") if program == "tox" else ("noxfile.py",))
        )
        if not path:
            return None
        text = self._side.text(path)
        tasks = recipes.tox_tasks(path, text) if program == "tox" else recipes.nox_tasks(Source(path, text))
        named = [name for word in _plain(arguments) if word != "run" for name in word.split(",")]
        chosen = [name if name in tasks else "" for name in named] or list(tasks)
        return self._tasks(tasks, list(dict.fromkeys(chosen)), path, context)


def _expanded(word: str, variables: dict[str, str]) -> list[str]:
    text = re.sub(r"\$\{?(\w+)\}?", lambda name: variables.get(name[1], name[0]), word)
    return text.split() if word.startswith("$") and text != word else [text]


def _program(word: str) -> str:
    name = re.sub(r"^\$[({](\w+)[)}]$", lambda found: found[1].lower(), word) if word[:1] == "$" else word
    name = posixpath.basename(name.replace("\\", "/")).removesuffix(".exe")
    return _ALIASES.get(name, name)


def _plain(arguments: Sequence[str]) -> list[str]:
    return [word for word in arguments if not word.startswith("-")]


def _after_options(words: list[str]) -> list[str]:
    """The command that a launcher starts, past the launcher's own options."""
    while words and (words[0].startswith("-") or _ASSIGNMENT.fullmatch(words[0])):
        words = words[2:] if words[0] != "-m" and words[0].lstrip("-") in OPTIONS_WITH_VALUE | {"X"} else words[1:]
    return words
