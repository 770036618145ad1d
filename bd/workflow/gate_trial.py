"""Tries gates in a scratch copy: first on the code as it is, then with faults planted in it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Mapping

from bd.errors import InvalidFile
from bd.git.fingerprint import fingerprint, source_files
from bd.git.run import Git
from bd.model.checked_gate import CheckedGate, Problem
from bd.model.facts import GateRun
from bd.model.gate import Gate
from bd.text.secrets import redact
from bd.tracker.context import Context
from bd.workflow.checkout import WorkingCopy
from bd.workflow.detect import programs
from bd.workflow.detect.choosing import can_fail
from bd.workflow.detect.folder import Folder
from bd.workflow.detect.following import follow
from bd.workflow.detect.shell import Step
from bd.workflow.modes import STANDARD_GATES
from bd.workflow.plants import Plant, broken_source, fitting_plants
from bd.workflow.runner import Watch, run_gates
from bd.workflow.scratch import Scratch, SetupFailed, scratch_copy

_SHOWN_LINES = 8
_INTERPRETER = re.compile(r"(.*/)?(python[\d.]*|node|sh|bash|ruby|php|perl|tsx)(\.exe)?")
_LOAD_FAILURE = re.compile(r"\w+error\b|\d+ errors?\b|error:", re.IGNORECASE)  # there are tests, and they cannot load
_SETUP_HINT = "set `setup` in .beads/config.yaml, or list the ignored files that it needs under `worktree.copy`"


def try_gates(ctx: Context, gates: Mapping[str, Gate], watch: Watch | None) -> dict[str, CheckedGate]:
    try:
        with scratch_copy(ctx, set_up=False, watch=watch) as scratch:
            of_setup = _set_up(scratch)
            tried = [_Trial(ctx, scratch, name, gate, watch).result() for name, gate in gates.items()]
            return {gate.name: gate._replace(problems=[*of_setup, *gate.problems]) for gate in tried}
    except SetupFailed as failure:
        detail = f"cannot run in a fresh copy: {failure.cause}"
        problem = Problem("not_fresh", detail, "correct `setup` in .beads/config.yaml", _last_lines(failure.run))
        return {name: CheckedGate(name, redact(gate.run or ""), [problem], [], []) for name, gate in gates.items()}


def _set_up(scratch: Scratch) -> list[Problem]:
    before = fingerprint(scratch.git)
    scratch.set_up()
    left = {path for path in fingerprint(scratch.git).changed_from(before) if "__pycache__" not in path}
    return [_leaving("`setup` leaves", left)] if left else []


def _leaving(subject: str, paths: set[str]) -> Problem:
    detail = f"{subject} {_some(paths)} behind, which would land with each bead's code"
    return Problem("leaves_files", detail, "have git ignore what it writes, or commit it")


def _last_lines(run: GateRun) -> str:
    return "\n".join(run.tail.splitlines()[-_SHOWN_LINES:])


def _some(paths: set[str]) -> str:
    names = sorted(paths)
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _outcome(run: GateRun) -> str:
    return {"timeout": "ran out of time", "error": "could not be run"}.get(run.status, f"exited with status {run.exit}")


class _Trial:
    def __init__(self, ctx: Context, scratch: Scratch, name: str, gate: Gate, watch: Watch | None) -> None:
        self._ctx, self._scratch, self._name, self._gate, self._watch = ctx, scratch, name, gate, watch
        self._own = WorkingCopy(ctx)
        self._project = self._own.git.relative(self._own.directory) or "."
        self._rewritten: set[str] = set()
        self._left: set[str] = set()
        self._caught: list[str] = []
        self._missed: list[str] = []
        self._steps = self._follow()
        serves = [kind for kind in STANDARD_GATES if self._runs(programs.CHECKERS[kind])]
        self._kind = name if name in STANDARD_GATES else next(iter(serves), None)
        self._is_known_checker = self._kind in serves

    def _follow(self) -> list[Step]:
        try:
            return follow(self._gate.run or "", Folder(self._scratch.root).at(self._project).at(self._gate.dir))
        except InvalidFile:
            return []  # running the gate reports it

    def _runs(self, names: str) -> bool:
        return any(programs.runs(step, names) for step in self._steps)

    def result(self) -> CheckedGate:
        run = self._run_in_copy("in a fresh copy")
        left = set(self._left)  # what only a failing run leaves never lands
        if run.tests == 0 and (run.status == "pass" or not _LOAD_FAILURE.search(run.tail)):
            problems = [Problem("no_tests", "runs no tests", "add a test, or correct the command", _last_lines(run))]
        else:
            problems = self._plant_faults() if run.status == "pass" else [self._why_red(run)]
        if self._rewritten:
            detail = f"rewrites {_some(self._rewritten)}"
            problems.append(Problem("rewrites_files", detail, "use a command that only checks"))
        if left and run.status == "pass":
            problems.append(_leaving("leaves", left))
        return CheckedGate(self._name, run.command, problems, self._caught, self._missed)

    def _run(self, git: Git, directory: str, label: str) -> tuple[GateRun, list[str]]:
        """The run, and the files that it changed or removed."""
        before = fingerprint(git)
        run = run_gates(self._ctx, {self._name: self._gate}, directory, watch=self._watch, label=label)[self._name]
        touched = fingerprint(git).changed_from(before)
        self._left.update(path for path in touched if path not in before.files and "__pycache__" not in path)
        changed = [path for path in touched if path in before.files]
        # What an earlier run left in the copy, such as a cache, is not the project's.
        changed = [path for path in changed if os.path.lexists(os.path.join(self._own.git.directory, path))]
        self._rewritten.update(path for path in changed if "__pycache__" not in path)
        return run, changed

    def _run_in_copy(self, label: str) -> GateRun:
        run, changed = self._run(self._scratch.git, self._scratch.directory, label)
        self._scratch.take(changed)
        return run

    def _why_red(self, run: GateRun) -> Problem:
        """Only a run in the user's checkout tells a red gate from a copy that lacks something."""
        red = Problem("red", f"is red: it {_outcome(run)}", "mend the code or the command", _last_lines(run))
        if run.status == "timeout":
            return red._replace(hint="see that it does not watch or wait, or raise its timeout")
        if run.status == "error":
            red = red._replace(hint="install its program, or correct the command")
        if self._rewritten or any(next(programs.flaws(step, self._name), None) for step in self._steps):
            return red._replace(detail=f"{red.detail} in a fresh copy", hint=f"{red.hint}; or {_SETUP_HINT}")
        here, _ = self._run(self._own.git, self._own.directory, "here")
        if here.status != "pass":
            return red._replace(detail=f"is red: it {_outcome(here)}", output=_last_lines(here))
        return Problem("not_fresh", f"passes here, but {_outcome(run)} in a fresh copy", _SETUP_HINT, red.output)

    def _plant_faults(self) -> list[Problem]:
        paths = self._checked_files()
        if self._kind:
            self._plant(fitting_plants(self._kind, self._scratch.root, paths))
        # A linter may have the planted rule turned off. A test runner or type checker has no such excuse.
        if not self._caught and not (self._missed and self._is_known_checker and self._kind != "lint"):
            self._plant(broken_source(sorted(set(paths) - self._own_scripts())))
        is_hollow = bool(self._steps) and not can_fail(self._steps)
        if self._caught or not (is_hollow or (self._kind and self._missed)):
            return []
        why = f"it passes with {' and with '.join(self._missed)}" if self._missed else "it runs no check"
        return [Problem("cannot_fail", f"cannot fail: {why}", f'bd gates set {self._name} "COMMAND"')]

    def _plant(self, plants: Iterable[Plant]) -> None:
        for plant in plants:
            for path, data in plant.files.items():
                mode = os.stat(os.path.join(self._scratch.root, path)).st_mode
                self._scratch.write(path, data)
                os.chmod(os.path.join(self._scratch.root, path), mode)
            run = self._run_in_copy(f"with {plant.fault}")
            (self._missed if run.status == "pass" else self._caught).append(plant.fault)
            self._scratch.take(plant.files)

    def _checked_files(self) -> list[str]:
        """The project's files that the gate is meant to cover, from the top of the checkout."""
        folder = posixpath.normpath(posixpath.join(self._project, self._gate.dir))
        return [
            path
            for path, _ in source_files(self._own.git)
            if (folder == "." or path.startswith(f"{folder}/"))
            and self._gate.covers([posixpath.relpath(path, self._project)])
            and os.path.isfile(copy := os.path.join(self._scratch.root, path))
            and not os.path.islink(copy)
        ]

    def _own_scripts(self) -> set[str]:
        """The scripts that make up the gate. It would fail with one of them broken, whatever it checks."""
        scripts = {name for step in self._steps for name in step.called_through}
        for step in self._steps:
            words = [word for word in step.arguments if not word.startswith("-")]
            scripts.update(
                step.folder.named(word) for word in words[: 2 if words and _INTERPRETER.fullmatch(words[0]) else 1]
            )
        return scripts
