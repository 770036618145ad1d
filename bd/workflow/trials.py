"""Puts a passing test gate to the test: does it fail on the old code, see the new code, and run as many tests?"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from bd.errors import BdError
from bd.model import facts
from bd.model.bead import Bead
from bd.model.doubt import Doubt
from bd.model.facts import Debt, GateRun
from bd.model.gate import Gate
from bd.tracker.context import Context
from bd.workflow import standing
from bd.workflow.change.reading import ChangeReading
from bd.workflow.runner import Watch
from bd.workflow.versions import BREAKAGE, NEW_CODE, Version, Versions
from bd.workflow.work import Work

MOST_RUNS = 3
_NAMED = 3
_TEST_GATE = re.compile(r"(?:^|[-_])tests?(?:$|[-_])")


class FailToPass(NamedTuple):
    """Whether a test fails on the old code and passes on the new."""

    state: Literal["confirmed", "no_failing_test", "not_checked"]
    why: str = ""


class Blindness(NamedTuple):
    """Whether the test gate fails when the changed source is broken."""

    state: Literal["sees_change", "blind", "not_checked"]
    why: str = ""


class Trials(NamedTuple):
    """`fail_to_pass` is None unless the bead is a bug fix. The counts are of tests that ran; None if unknown."""

    fail_to_pass: FailToPass | None = None
    blindness: Blindness = Blindness("not_checked")
    tests_before: int | None = None
    tests_after: int | None = None
    doubts: Sequence[Doubt] = ()


class _CannotTell(Exception):
    """A trial could not be made. The message says why."""


def run_trials(ctx: Context, bead: Bead, work: Work, reading: ChangeReading, *, watch: Watch | None = None) -> Trials:
    """Call it once the gates have passed. It records nothing, and never fails because a scratch copy does."""
    bead = bead.with_facts_of(ctx.beads.get(bead.id))
    content = work.copy.content()
    due = standing.owed(ctx, bead, content.digest)
    specs = {gate: spec for gate in due.gates if (spec := ctx.config.gate(gate)) and spec.run}
    runs = {
        gate: run
        for gate, spec in specs.items()
        if (run := standing.last_run(bead, gate, spec.run or "", content.digest, standing.folder_of(ctx, spec)))
    }
    passes = {gate: run for gate, run in runs.items() if run.holds and _TEST_GATE.search(gate)}
    modes = [facts.mode_name(bead), *(debt.mode for debt in facts.fresh(bead, Debt))]
    is_fix = "fix" in due.records or "DEBUG" in modes or (bead.issue_type == "bug" and bool(due.gates))

    if obstacle := _obstacle(work, passes):
        has_no_tests = not any(map(_TEST_GATE.search, specs))
        fail_to_pass = FailToPass("no_failing_test" if has_no_tests else "not_checked", obstacle)
        trials = Trials(fail_to_pass if is_fix else None, Blindness("not_checked", obstacle))
        doubts = [doubt for run in passes.values() for doubt in _count_doubts(run, None)]
    else:
        with Versions(work, bead, content, watch) as versions:
            trial = _Trial(ctx, work, versions, reading, {gate: specs[gate] for gate in passes}, passes)
            trials = Trials(trial.fail_to_pass() if is_fix else None)
            trials = trials._replace(blindness=trial.blindness(trials.fail_to_pass))
            before = {gate: trial.tests_before(gate) for gate, run in passes.items() if run.tests is not None}
        doubts = [doubt for gate, run in passes.items() for doubt in _count_doubts(run, before.get(gate))]
        trials = trials._replace(tests_before=_total(list(before.values())))

    if trials.fail_to_pass and trials.fail_to_pass.state == "no_failing_test":
        doubts.append(Doubt("no_failing_test", trials.fail_to_pass.why))
    if trials.blindness.state == "blind":
        doubts.append(Doubt("gate_blind", trials.blindness.why))
    doubts += [Doubt("flaky", f"{gate} both failed and passed on these files") for gate in runs if runs[gate].flaky]
    after = [run.tests for run in passes.values() if run.tests is not None]
    return trials._replace(tests_after=_total(after), doubts=doubts)


def _obstacle(work: Work, passes: dict[str, GateRun]) -> str:
    if not passes:
        return "no test gate passed on this change"
    if not work.copy.in_git:
        return "the project is not in git"
    return "" if work.base else "no commit holds the code from before the work"


def _total(counts: Sequence[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts and None not in counts else None


def _count_doubts(run: GateRun, before: int | None) -> list[Doubt]:
    if run.tests is not None and before is not None and run.tests < before:
        return [Doubt("tests_weakened", f"the number of tests that {run.gate} ran fell from {before} to {run.tests}")]
    if run.tests == 0:
        return [Doubt("gate_blind" if before == 0 else "tests_weakened", f"{run.gate} passed, but ran no tests")]
    return []


class _Trial:
    """The test gates of one close. Each gets at most `MOST_RUNS` runs in the scratch copy."""

    def __init__(
        self,
        ctx: Context,
        work: Work,
        versions: Versions,
        reading: ChangeReading,
        specs: dict[str, Gate],
        passes: dict[str, GateRun],
    ) -> None:
        self._versions = versions
        self._reading = reading
        self._specs = specs
        self._passes = passes
        self._root = work.copy.git.directory
        self._work = work
        self._used: dict[str, set[str]] = {gate: set() for gate in specs}
        self._no_copy = "" if ctx.config.scratch_runs else "scratch runs are turned off"

    def fail_to_pass(self) -> FailToPass:
        commands = (spec.run or "" for spec in self._specs.values())
        old_code = self._versions.old_code(commands, self._reading.test_paths)
        submodules = set(self._work.paths) - self._versions.changed
        if not old_code.old and not submodules:
            return FailToPass(
                "no_failing_test", "nothing but tests changed" if self._versions.changed else "nothing changed"
            )
        for gate, spec in self._specs.items():
            recorded = self._versions.recorded(gate, spec, old_code)
            if old_code.old and recorded and _has_more_failures(recorded, self._passes[gate]):
                return FailToPass("confirmed", f"{gate} was seen to fail on the old code with these tests")
        if self._reading.mixed_paths:
            return FailToPass("not_checked", f"tests share a file with the code: {_listed(self._reading.mixed_paths)}")
        obstacles = [f"part of the fix is in a submodule: {_listed(submodules)}"] if submodules else []
        for gate in self._specs:
            try:
                control = self._control(gate)
                if _has_more_failures(self._run(gate, old_code), control):
                    return FailToPass("confirmed", f"{gate} fails on the old code with the new tests")
            except _CannotTell as obstacle:
                obstacles.append(str(obstacle))
        if obstacles:
            return FailToPass("not_checked", obstacles[0])
        return FailToPass("no_failing_test", f"{_listed(self._specs)} also passes with the old {_listed(old_code.old)}")

    def blindness(self, fail_to_pass: FailToPass | None) -> Blindness:
        if fail_to_pass and fail_to_pass.state == "confirmed":
            return Blindness("sees_change", fail_to_pass.why)
        paths = [*self._reading.source_paths, *self._reading.mixed_paths]
        present = frozenset(path for path in paths if os.path.isfile(os.path.join(self._root, path)))
        if not present:
            return Blindness("not_checked", "no source file was added or edited")
        obstacles = []
        for gate in self._specs:
            try:
                run = self._run(gate, Version("changed source broken", broken=present))
                if not _has_more_failures(run, self._passes[gate]):
                    continue
                if BREAKAGE not in run.tail:  # it may have failed for want of a dependency
                    self._control(gate)
                return Blindness("sees_change", f"{gate} fails when the changed source is broken")
            except _CannotTell as obstacle:
                obstacles.append(str(obstacle))
        if obstacles:
            return Blindness("not_checked", obstacles[0])
        return Blindness("blind", f"{_listed(self._specs)} still passes with {_listed(present)} broken")

    def tests_before(self, gate: str) -> int | None:
        baseline = self._versions.baseline
        if not baseline.old:
            return self._passes[gate].tests
        try:
            run = self._versions.recorded(gate, self._specs[gate], baseline) or self._run(gate, baseline)
        except _CannotTell:
            return None
        # A suite that could not even be loaded has not said how many tests it has.
        return run.tests if run.status == "pass" or (run.status == "fail" and run.tests) else None

    def _control(self, gate: str) -> GateRun:
        """The new code must pass in the copy too, or a failure there says nothing about the code."""
        run = self._run(gate, NEW_CODE)
        if _has_more_failures(run, self._passes[gate]):
            last_words = run.tail.rpartition("\n")[2].strip()[:200] or run.status
            self._no_copy = f"{gate} does not pass in a scratch copy ({last_words}); see `setup` and `worktree.copy`"
            raise _CannotTell(self._no_copy)
        return run

    def _run(self, gate: str, version: Version) -> GateRun:
        if self._no_copy:
            raise _CannotTell(self._no_copy)
        # Cached outcomes count too, so that `bd verify` and the close that follows it give the same answer.
        self._used[gate].add(self._versions.digest(version))
        if len(self._used[gate]) > MOST_RUNS and not self._versions.known(gate, self._specs[gate], version):
            raise _CannotTell(f"{gate} has had its {MOST_RUNS} scratch runs")
        try:
            return self._versions.run(gate, self._specs[gate], version)
        except BdError as error:
            self._no_copy = error.message.partition("\n")[0]
            raise _CannotTell(self._no_copy) from None


def _has_more_failures(run: GateRun, passing: GateRun) -> bool:
    """`passing` may have had failures of its own, where a team accepts old ones."""
    if run.status == "fail" and run.failed and passing.failed:
        return bool(Counter(run.failed) - Counter(passing.failed))
    return run.status != "pass"


def _listed(names: Iterable[str]) -> str:
    ordered = [name.encode(errors="replace").decode() for name in sorted(names)]
    return ", ".join(ordered[:_NAMED]) + (f" and {len(ordered) - _NAMED} more" if len(ordered) > _NAMED else "")
