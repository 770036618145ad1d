"""Follows a command through the tasks and shell scripts that it calls, down to the programs that really run."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterator

from bd.workflow.detect.folder import Folder
from bd.workflow.detect.members import declared_members
from bd.workflow.detect.shell import Step, split_script
from bd.workflow.detect.tasks import RUNNERS, read_tasks

_MOST_CALLS = 300
_DEEPEST = 20
_SCRIPT_LISTERS = ("run-s", "run-p", "npm-run-all", "concurrently")
_MONOREPO_TOOLS = ("turbo", "lerna", "nx")
_RUNNER_OF = {runner: runner for runner in RUNNERS if runner != "scripts"} | dict.fromkeys(
    ("pnpm", "yarn", "bun", *_SCRIPT_LISTERS, *_MONOREPO_TOOLS), "npm"
)
_TAKE_SEVERAL = ("make", "just", "task", "rake", "tox", "nox", *_SCRIPT_LISTERS, *_MONOREPO_TOOLS)
_LAUNCHER = re.compile(r"-.*|\w+=.*|env|cross-env|time|exec|npx|bunx|uvx?|run|poetry|pipenv|bundle|python3?")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_FILTER_OPTIONS = ("--filter", "-F", "--workspace", "-w", "workspace", "--scope")
_EVERY_MEMBER = frozenset(("-r", "--recursive", "--workspaces", "-ws", "workspaces", *_MONOREPO_TOOLS))
_VERBS = ("run", "run-script", "task", "foreach", "run-many", "affected")
# These are the program's own commands, even where a task has the same name.
_BUILT_IN = {
    "bun": ("test", "build"),
    "deno": ("test", "lint", "check", "fmt", "run", "publish"),
    "npm": ("ci", "publish"),
}
# These keep the tools in an environment of their own, so a step of theirs cannot be run by itself.
_ISOLATING = ("tox", "nox", "hatch", "pixi", "mise", "rake")


def follow(command: str, folder: Folder) -> list[Step]:
    return list(_Follower().script(command, folder))


class _Follower:
    def __init__(self) -> None:
        self._seen: set[tuple[str, ...]] = set()
        self._depth = 0

    def script(self, text: str, folder: Folder, *, stops_on_error: bool = True) -> Iterator[Step]:
        for step in split_script(text, folder, stops_on_error=stops_on_error):
            inner = self._called_by(step) if self._depth < _DEEPEST else None
            for found in [step] if inner is None else inner:
                is_plain = found.plain and step.plain and (found is step or step.words[0] == step.arguments[0])
                yield found._replace(ignored=found.ignored or step.ignored, plain=is_plain)

    def _called_by(self, step: Step) -> list[Step] | None:
        self._depth += 1
        steps = self._shell_script(step)
        steps = self._tasks(step) if steps is None else steps
        self._depth -= 1
        return steps

    def _is_new(self, *call: str) -> bool:
        is_new = call not in self._seen and len(self._seen) < _MOST_CALLS
        self._seen.add(call)
        return is_new

    def _shell_script(self, step: Step) -> list[Step] | None:
        words = step.arguments
        is_shell = words[:1] in (["sh"], ["bash"], ["source"], ["."])
        if is_shell and "-c" in words[:-1]:
            return list(self.script(" ".join(words[words.index("-c") + 1 :]), step.folder, stops_on_error=False))
        name = next((word for word in words[is_shell:] if not word.startswith("-")), "")
        if not (is_shell or "/" in name) or os.path.isabs(name) or name.endswith(("gradlew", "mvnw")):
            return None
        text = step.folder.text(name) if os.path.splitext(name)[1] in ("", ".sh", ".bash") else ""
        if not text or not (is_shell or re.match(r"#!.*sh\b", text)) or "/bin/" in name:
            return None
        steps = self.script(text, step.folder) if self._is_new(step.folder.named(name)) else ()
        return [
            one._replace(plain=False, called_through=(step.folder.named(name), *one.called_through)) for one in steps
        ]

    def _tasks(self, step: Step) -> list[Step] | None:
        """None unless the step calls tasks that can be read."""
        words = step.arguments
        for index, word in enumerate(words):
            if (program := word.rpartition("/")[2]) in _RUNNER_OF:
                if (found := self._call(program, words[index + 1 :], step.folder)) is not None:
                    return found
            elif not _LAUNCHER.fullmatch(word):
                break
        return None

    def _call(self, program: str, words: list[str], folder: Folder) -> list[Step] | None:
        runner = _RUNNER_OF[program]
        if words and words[0] in _BUILT_IN.get(program, ()):
            return None
        places, words = _places(program, words, folder)
        named = [word for word in words if not word.startswith("-") and "=" not in word and word not in _VERBS]
        if program in _TAKE_SEVERAL:
            wanted, passed = [name.removeprefix("npm:") for word in named for name in word.split(",")], []
        else:
            wanted = named[:1]
            passed = [word for word in words[words.index(named[0]) + 1 :] if word != "--"] if named else []
        steps: list[Step] | None = None
        for place in places:
            scripts = read_tasks(place, runner).scripts
            for name in (name for pattern in wanted for name in _matching(pattern, scripts)):
                steps = steps or []
                if self._is_new(place.path, runner, name, *passed):
                    script = " ".join([scripts[name].rstrip(), *passed])
                    found = self.script(script, place, stops_on_error=False)
                    steps += [one._replace(plain=one.plain and runner not in _ISOLATING) for one in found]
        return steps


def _matching(pattern: str, scripts: dict[str, str]) -> list[str]:
    if len(pattern) > 2 and pattern[0] == pattern[-1] == "/":  # pnpm takes a regular expression
        pattern = pattern[1:-1].strip("^$").replace(".*", "*").replace(".+", "*").rstrip("*") + "*"
    return [pattern] if pattern in scripts else fnmatch.filter(scripts, pattern) if "*" in pattern else []


def _places(program: str, words: list[str], folder: Folder) -> tuple[list[Folder], list[str]]:
    """The folders in which a runner looks for its task, and the words that are left."""
    is_node = _RUNNER_OF[program] == "npm"
    filters, rest, pending = [], [], iter(words)
    for word in pending:
        option, _, value = word.partition("=")
        if option in _FOLDER_OPTIONS:
            folder = folder.at(value or next(pending, "."))
        elif is_node and option in _FILTER_OPTIONS and (program, option) != ("pnpm", "-w"):
            filters.append(value or next(pending, ""))
        else:
            rest.append(word)
    if not (is_node and (filters or _EVERY_MEMBER.intersection([program, *rest]))):
        return [folder], rest
    wanted = [name.strip(".{}^").removeprefix("/") for name in filters if not name.startswith("!")] or ["*"]
    members = [
        member
        for member in declared_members(folder)
        for names in [(member.path, os.path.basename(member.path), str(member.value("package.json", "name")))]
        if any(fnmatch.filter(names, pattern) for pattern in wanted)
    ]
    return members, [word for word in rest if word not in _EVERY_MEMBER]
