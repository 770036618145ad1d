"""Chooses, among the commands that could be a gate, the first that only checks."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from bd.text.display import one_line
from bd.workflow.detect import programs
from bd.workflow.detect.folder import Folder
from bd.workflow.detect.following import follow
from bd.workflow.detect.programs import CHECKERS
from bd.workflow.detect.shell import Step
from bd.workflow.detect.tasks import read_tasks

# In order of preference. `:`, `-` and `_` count as one.
_NAMES = {
    "typecheck": ("typecheck", "type-check", "check-types", "types-check", "typecheck-ci", "mypy", "pyright"),
    "lint": ("lint", "lint-check", "check-lint", "lint-ci", "ci-lint", "lint-nofix"),
    "test": ("test", "tests", "test-ci", "ci-test", "test-run", "test-once", "test-unit", "unit-test", "unit-tests"),
}
_GROUP = r"((test|check|lint|ci|static|qa|types?|typing|style|code|dev)-)?"
# A name that could mean something else counts only if the task runs a known checker for the gate.
_LOOSE_NAMES = {
    "typecheck": rf"{_GROUP}(types?|typing|typecheck|tsc|ts|mypy|phpstan|analy[sz]e|check)(-check)?",
    "lint": rf"{_GROUP}(lint|linting|eslint|ruff|flake8|clippy|rubocop|style|cs|phpcs|check)(-(js|ts|code|py|check))?",
    "test": r"py|spec|unit|unittest|pytest|jest|vitest|phpunit|check|tests?-(all|test|spec|js|node)",
}
_MOST_STEPS = 5


class Candidate(NamedTuple):
    """`launch` runs one of a task's programs by itself. A `loose` candidate must show that it serves the gate."""

    command: str
    source: str
    launch: Callable[[str], str] = str
    loose: bool = False


class Choice(NamedTuple):
    """`command` is None where every candidate was unfit. The notes say why."""

    command: str | None
    source: str
    steps: list[Step]
    notes: list[str]


def task_candidates(
    folder: Folder, runner: str, gate: str, call: str, launch: Callable[[str], str] = str
) -> Iterator[Candidate]:
    """The runner's tasks whose names suit the gate, each called as `call NAME`."""
    tasks = read_tasks(folder, runner)
    spelled = {re.sub("[:_]", "-", name.lower()): name for name in reversed(tasks.scripts)}
    loose = sorted((name for name in spelled if re.fullmatch(_LOOSE_NAMES[gate], name)), key=_vaguest_last)
    for key in dict.fromkeys([*_NAMES[gate], *loose]):
        if (name := spelled.get(key)) and "no test specified" not in tasks.scripts[name]:  # from `npm init`
            script = tasks.scripts[name]
            command, source = (f"{call} {shlex.quote(name)}", tasks.source) if call else (script, folder.named(script))
            yield Candidate(command, source, launch, loose=key not in _NAMES[gate])


def _vaguest_last(name: str) -> tuple[bool, int]:
    return name == "check", len(name)


def choose(folder: Folder, gate: str, candidates: Iterable[Candidate]) -> Choice | None:
    """A fit task wins over a mended one of the same file. None where nothing serves the gate."""
    notes: list[str] = []
    mended: Choice | None = None
    for candidate in candidates:
        if mended and mended.source != candidate.source:
            break
        steps = follow(candidate.command, folder)
        checkers = [step for step in steps if programs.runs(step, CHECKERS[gate])]
        found = [flaw for step in steps for flaw in programs.flaws(step, gate)]
        if candidate.loose and (not checkers or (gate != "test" and _runs_tests(steps))):
            continue
        if not found and can_fail(checkers or steps):
            if any(map(programs.watches_outside_ci, steps)):
                notes.append(f"`{candidate.command}` would watch in a terminal; gates set CI, so it runs once")
            return Choice(candidate.command, candidate.source, steps, notes)
        why = f"{found[0].kind} (`{one_line(found[0].step.line, 60)}`)" if found else "checks nothing, or cannot fail"
        if found and found[0].step.line == candidate.command:
            why = f"{found[0].kind}, as it is configured"
        notes.append(f"passed over `{candidate.command}` from {candidate.source}: it {why}")
        if not mended and checkers and (command := _mend(folder, gate, steps, candidate.launch)):
            mended = Choice(command, candidate.source, steps, notes)
    return mended or (Choice(None, "", [], notes) if notes else None)


def _runs_tests(steps: list[Step]) -> bool:
    return any(programs.runs(step, CHECKERS["test"]) for step in steps)


def can_fail(steps: list[Step]) -> bool:
    return any(not step.ignored and not programs.is_idle(step) for step in steps)


def _mend(folder: Folder, gate: str, steps: list[Step], launch: Callable[[str], str]) -> str | None:
    """The task's own programs, run directly and without their flaws."""
    if len(steps) > _MOST_STEPS or not all(step.plain and step.folder is folder for step in steps):
        return None
    commands = []
    for step in steps:
        found = list(programs.flaws(step, gate))
        if not all(flaw.cure for flaw in found):
            return None
        if not re.match(r"(echo|true|:|exit)( |$)", step.line):
            command = (found[-1].cure if found else None) or " ".join(step.words)
            commands += [part if programs.is_idle(step) else launch(part) for part in command.split(" && ")]
    return " && ".join(commands)
