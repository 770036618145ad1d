"""Joins what the root and its members declare into one command for each gate."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from bd.errors import InvalidFile
from bd.workflow.detect import programs
from bd.workflow.detect.choosing import Candidate, Choice, choose, task_candidates
from bd.workflow.detect.ecosystems import Ecosystem, ecosystems_of
from bd.workflow.detect.folder import Detected, Folder
from bd.workflow.detect.members import folders_below, is_aside
from bd.workflow.detect.shell import Step
from bd.workflow.detect.tasks import read_tasks
from bd.workflow.modes import STANDARD_GATES

_MOST_PARTS = 12
_TASK_RUNNERS = {"make": "make", "just": "just", "task": "task", "mise": "mise run", "pixi": "pixi run"}
# Run in a folder with no path given, these check the projects inside it too.
_REACH_DOWN = r"ruff|flake8|eslint|oxlint|biome|xo|rubocop|vitest|jest|tsc (-b|--build)"
_STANDS_FOR = {"gotestsum": "go test", "ginkgo": "go test", "nextest": "cargo test", "minitest": "rails test"}


class Survey(NamedTuple):
    """`notes` say, for each gate, what was passed over. An `unsure` gate exists, but no fit command was found."""

    gates: dict[str, Detected]
    notes: dict[str, list[str]]
    unsure: set[str]
    setup: Detected | None


class _Project(NamedTuple):
    folder: Folder
    ecosystems: list[Ecosystem]


def survey(root: str, ignored: Collection[str] = ()) -> Survey:
    """`ignored` are folders that git ignores. A broken build file at the root is an `InvalidFile`."""
    projects = list(_projects(Folder(root), ignored))
    asides = [project.folder.path for project in projects if is_aside(project.folder) and _has_manifest(project)]
    projects = [project for project in projects if not is_aside(project.folder)]
    gates, notes, unsure, gated = {}, {}, set(), set()
    for gate in STANDARD_GATES:
        parts, notes[gate] = _parts(projects, gate)
        gated |= {folder for folder, _ in parts} | {step.folder for _, choice in parts for step in choice.steps}
        if parts:
            gates[gate] = _joined([(folder, Detected(str(part.command), part.source)) for folder, part in parts])
        elif notes[gate]:
            unsure.add(gate)
    if gates and "test" not in gates and (tests := projects[0].folder.first("test/*", "tests/*", "spec/*")):
        notes["test"].append(f"there are tests, such as {tests}, but no command was found that runs them")
        unsure.add("test")
    if asides:
        notes["test"].append(f"not gated, as they seem to be examples, docs or the like: {_listed(asides)}")
    steps = [found for project in projects if project.folder in gated for found in _setup(project)]
    return Survey(gates, notes, unsure, _joined(list(dict.fromkeys(steps))) if steps else None)


def _has_manifest(project: _Project) -> bool:
    return any(project.folder.first(*ecosystem.manifests) for ecosystem in project.ecosystems)


def _setup(project: _Project) -> list[tuple[Folder, Detected]]:
    try:
        return [found for ecosystem in project.ecosystems if (found := ecosystem.setup(project.folder))]
    except InvalidFile:
        if project.folder.path == ".":
            raise
        return []


def _projects(root: Folder, ignored: Collection[str]) -> Iterator[_Project]:
    found = [_Project(root, ecosystems_of(root))]
    yield found[0]
    for folder in folders_below(root, ignored):
        outer = [project for project in found if project.folder.holds(folder)]
        own = [one for one in ecosystems_of(folder) if not _is_built_from(outer, one, folder)]
        if own:
            found.append(_Project(folder, own))
            yield found[-1]


def _is_built_from(outer: list[_Project], ecosystem: Ecosystem, folder: Folder) -> bool:
    for project in outer:
        has_manifest = project.folder.first(*ecosystem.manifests)
        is_flutter_host = project.folder.find("pubspec.yaml") and ecosystem.nests
        try:
            if is_flutter_host or (has_manifest and ecosystem.is_built_by(project.folder, folder)):
                return True
        except InvalidFile:
            return True  # the outer build reads the same file, and its gates will report it
    return False


def _parts(projects: list[_Project], gate: str) -> tuple[list[tuple[Folder, Choice]], list[str]]:
    parts: list[tuple[Folder, Choice]] = []
    notes: list[str] = []
    left_out: list[str] = []
    spoken_for: list[Folder] = []
    for project in projects:
        folder = project.folder
        try:
            task, choices = _choices(project, gate)
        except InvalidFile as error:
            if folder.path == ".":
                raise
            notes.append(f"{folder.path} is not gated: {error.message}")
            continue
        has_task = bool(task and task.command)
        for choice in [task, *choices] if task else choices:
            earlier = [step for place, part in parts for step in part.steps if place is not folder or has_task]
            if _is_covered(folder, gate, choice, earlier):
                continue
            if len(parts) >= _MOST_PARTS or any(place.holds(folder) for place in spoken_for):
                left_out += [choice.source] if choice.command else []
                continue
            notes += choice.notes
            if choice.command:
                parts.append((folder, choice))
                spoken_for += [folder] if choice is task else []
            elif folder.path != "." and choice is not task:
                notes.append(f"{folder.path} is not gated")
    if left_out:
        notes.append(f"not gated, as far as can be seen: the {gate} of {_listed(left_out)}")
    return parts, list(dict.fromkeys(notes))


def _choices(project: _Project, gate: str) -> tuple[Choice | None, list[Choice]]:
    """A task runner's target, which is the project's own word for all that it holds; and each ecosystem's command."""
    folder = project.folder
    tasks = chain.from_iterable(task_candidates(folder, name, gate, call) for name, call in _TASK_RUNNERS.items())
    task = choose(folder, gate, tasks)
    choices = [found for one in project.ecosystems if (found := choose(folder, gate, one.candidates(folder, gate)))]
    if not task and not choices:
        task = choose(folder, gate, _last_resorts(folder, gate))
    return task, choices


def _last_resorts(folder: Folder, gate: str) -> Iterator[Candidate]:
    yield from task_candidates(folder, "scripts", gate, "")
    if hooks := folder.mentions(rf"id: *({programs.CHECKERS[gate]})", ".pre-commit-config.yaml"):
        yield Candidate("pre-commit run --all-files", folder.named(hooks))
    targets = read_tasks(folder, "make")
    if gate == "test" and "check" in targets.scripts:  # GNU's name for the tests
        yield Candidate("make check", targets.source)


def _is_covered(folder: Folder, gate: str, choice: Choice, earlier: list[Step]) -> bool:
    """Whether a command that is already chosen checks this folder too."""
    own = _checkers(choice.steps, gate)
    for step in earlier:
        theirs = _checkers([step], gate)
        if programs.is_idle(step) or not step.folder.holds(folder):
            continue
        if step.folder is folder:
            if own & theirs or not own or not theirs:
                return True
            continue
        paths = [step.folder.at(word) for word in step.arguments[1:] if re.fullmatch(r"[\w./][\w./-]*", word)]
        paths = [path for path in paths if path is not step.folder and path.find("*")]
        if any(folder.holds(path) or (path.holds(folder) and own & theirs) for path in paths):
            return True
        if not paths and own & theirs and programs.runs(step, _REACH_DOWN):
            return True
    return False


def _checkers(steps: list[Step], gate: str) -> set[str]:
    found = (re.search(rf"\b(?:{programs.CHECKERS[gate]})\b", step.line) for step in steps)
    return {_STANDS_FOR.get(program[0], program[0]) for program in found if program}


def _joined(parts: list[tuple[Folder, Detected]]) -> Detected:
    commands = [part.command if folder.path == "." else _inside(folder, part.command) for folder, part in parts]
    return Detected(" && ".join(commands), ", ".join(dict.fromkeys(part.source for _, part in parts)))


def _inside(folder: Folder, command: str) -> str:
    if sys.platform == "win32":  # brackets make no subshell in cmd
        return f'pushd "{folder.path}" && {command} && popd'
    return f"(cd {shlex.quote(folder.path)} && {command})"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
