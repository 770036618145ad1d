"""Runs the target's gates on what is about to land, and tells a bead's fault from the target's own."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple

from bd.model.config import Config
from bd.model.facts import GateRun
from bd.model.gate import Gate
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.workflow.runner import Watch, compared, run_gates
from bd.workflow.scratch import Scratch, SetupFailed

_SHOWN_LINES = 30


class Checked(NamedTuple):
    """Every run that was made on one commit, in order. A gate's last run decides."""

    runs: list[GateRun]

    @property
    def failed(self) -> list[GateRun]:
        return [run for run in {run.gate: run for run in self.runs}.values() if run.status != "pass"]

    @property
    def flaky(self) -> list[str]:
        failed = {run.gate for run in self.failed}
        return list(
            dict.fromkeys(
                run.gate for run in self.runs if (run.flaky or run.status != "pass") and run.gate not in failed
            )
        )

    def stored(self) -> list[Json]:
        return [
            {"gate": run.gate, "command": run.command, "status": run.status, "seconds": run.seconds, "flaky": run.flaky}
            for run in self.runs
        ]


def describe(runs: list[GateRun]) -> str:
    lines = []
    for run in runs:
        ending = {"timeout": "ran out of time", "error": "could not be run"}.get(
            run.status, f"failed with exit status {run.exit}"
        )
        if run.changed:
            ending = f"passed, but the gates changed {', '.join(run.changed)}"
        lines.append(f"{run.gate}: `{run.command}` {ending}")
        lines += [f"  | {line}" for line in run.tail.splitlines()[-_SHOWN_LINES:]]
    return "\n".join(lines)


class Checker:
    def __init__(self, ctx: Context, scratch: Scratch, watch: Watch | None) -> None:
        self._ctx = ctx
        self._scratch = scratch
        self._watch = watch
        self._on_target: dict[tuple[str, str], GateRun | None] = {}

    def check(self, rules: Config, tip: str, paths: list[str], *, label: str, afresh: str | None = None) -> Checked:
        """On the commit that the copy holds, or else on a new checkout of `afresh`. `paths` are what it changes."""
        folder = os.path.relpath(self._scratch.directory, self._scratch.root)
        changed = [os.path.relpath(path, folder).replace(os.sep, "/") for path in paths]
        runs = self._run(rules, rules.all_gates, afresh, label, changed)
        for place, run in enumerate(runs):
            if run.status == "fail" and (spec := rules.gate(run.gate)) and spec.no_new_failures:
                runs[place] = compared(run, spec, self._on(rules, tip, run.gate))
        return Checked(runs)

    def again(self, rules: Config, commit: str, checked: Checked) -> Checked:
        """One more try of what failed, before a bead is sent back. A gate with `retries` has had its tries."""
        gates = {
            run.gate: spec
            for run in checked.failed
            if run.status == "fail" and (spec := rules.gate(run.gate)) and not spec.retries
        }
        if len(gates) < len(checked.failed):
            return checked
        return Checked(checked.runs + self._run(rules, gates, commit, "once more"))

    def red_already(self, rules: Config, tip: str, checked: Checked) -> list[GateRun]:
        """The target's own failing runs, if it fails every gate that the change does and in the same tests."""
        pairs = [(run, self._on(rules, tip, run.gate)) for run in checked.failed]
        theirs = [
            before
            for run, before in pairs
            if before and before.status != "pass" and set(run.failed) <= set(before.failed)
        ]
        return theirs if len(theirs) == len(pairs) else []

    def _on(self, rules: Config, tip: str, gate: str) -> GateRun | None:
        if (tip, gate) not in self._on_target:
            spec = rules.gate(gate)
            runs = self._run(rules, {gate: spec} if spec else {}, tip, "on the target alone")
            self._on_target[tip, gate] = runs[-1] if runs else None
        return self._on_target[tip, gate]

    def _run(
        self, rules: Config, gates: Mapping[str, Gate], afresh: str | None, label: str, changed: list[str] | None = None
    ) -> list[GateRun]:
        scratch = self._scratch
        try:
            if afresh:
                scratch.switch(afresh, config=rules, network=True)
            else:
                scratch.set_up()
        except SetupFailed as failure:
            return [failure.run]
        before = self._edited()
        runs = list(
            run_gates(
                self._ctx, gates, scratch.directory, changed=changed, watch=self._watch, label=f"({label})"
            ).values()
        )
        if runs and all(run.status == "pass" for run in runs) and (edited := sorted(self._edited() - before)):
            runs[-1] = runs[-1]._replace(status="fail", changed=edited[:5])  # the pass is not for the commit
        return runs

    def _edited(self) -> set[str]:
        return {
            row[3:]
            for row in self._scratch.git.names("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        }
