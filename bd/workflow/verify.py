"""Runs the gates and checks that a bead owes, and records each run. No lock is held while a gate runs."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, NamedTuple, NotRequired, TypedDict, cast

from bd.errors import Refused, StorageError
from bd.model import facts
from bd.model.bead import Bead
from bd.model.doubt import Doubt
from bd.model.facts import Baseline, GateRun, RunStatus
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.tracker.transaction import transaction
from bd.workflow import quality, standing
from bd.workflow.checkout import WorkingCopy
from bd.workflow.evidence import Item, judge
from bd.workflow.modes import is_enforced
from bd.workflow.runner import GateRunner
from bd.workflow.standing import Owed
from bd.workflow.work import Work

# Called with a gate's name, its command and the path of its growing log; the context lasts as long as the run.
Watch = Callable[[str, str, str], AbstractContextManager[object]]
_NAMED_CHANGES = 10
_PASS_TAIL = 300


class RunReport(TypedDict):
    """A gate's run, with the path of its `log` if it was made just now."""

    gate: str
    command: str
    status: RunStatus
    exit: int | None
    seconds: float
    tail: str
    content: str
    changed: NotRequired[list[str]]
    reused: NotRequired[bool]
    folder: NotRequired[str]
    tests: NotRequired[int]
    failed: NotRequired[list[str]]
    flaky: NotRequired[bool]
    was_red: NotRequired[bool]
    log: NotRequired[str]


class VerificationJson(TypedDict):
    id: str | None
    passed: bool
    content: str
    evidence: list[Annotated[Json, Item]]
    runs: list[RunReport]
    warnings: list[str]
    doubts: list[Annotated[Json, Doubt]]
    receipt: Json | None


class Verification(NamedTuple):
    """`runs` has each gate's latest run."""

    bead: str | None
    content: str
    items: list[Item]
    runs: dict[str, RunReport]
    warnings: list[str]
    doubts: Sequence[Doubt] = ()
    receipt: Json | None = None

    @property
    def failures(self) -> list[Item]:
        """Gates and checks only: a note that is still to be written is no failure of the code."""
        return [item for item in self.items if item.is_owed and item.kind != "record"]

    @property
    def failed_runs(self) -> list[RunReport]:
        return [run for run in self.runs.values() if run["status"] != "pass"]

    def next_command(self, tracker: Context) -> str:
        """`tracker` may also be a `Tracker`, which has its context under that name."""
        ctx: Context = getattr(tracker, "context", tracker)
        if owed := [item.command for item in self.items if item.is_owed]:
            return owed[0]
        return standing.final_command(ctx, ctx.beads.get(self.bead)) if self.bead else ""

    def to_json(self) -> VerificationJson:
        return {
            "id": self.bead,
            "passed": not self.failures,
            "content": self.content,
            "evidence": [item._asdict() for item in self.items],
            "runs": list(self.runs.values()),
            "warnings": self.warnings,
            "doubts": [doubt._asdict() for doubt in self.doubts],
            "receipt": self.receipt,
        }


def verify(ctx: Context, bead: Bead | None, *, fresh: bool = False, watch: Watch | None = None) -> Verification:
    """Without a bead, run every configured gate."""
    gates = ctx.config.all_gates
    if not gates and not (bead and is_enforced(ctx, bead)):
        raise Refused(
            "this project has no gates, so there is nothing to verify",
            code="no_gates",
            hint='Run `bd gates detect`, or `bd gates set test "COMMAND"`.',
        )
    if bead:
        return verify_bead(ctx, bead, fresh=fresh, watch=watch)
    runs = _Runs(ctx, None, watch)
    runs.settle(list(gates), fresh=fresh)
    items = [standing.judge_gate(gate, spec, runs.latest.get(gate), "bd verify") for gate, spec in gates.items()]
    return Verification(None, runs.content.digest, items, runs.reports(), [])


def verify_bead(
    ctx: Context, bead: Bead, *, reason: str = "", fresh: bool = False, watch: Watch | None = None
) -> Verification:
    ctx.require_writable()
    runs = _Runs(ctx, bead, watch)
    due = standing.owed(ctx, bead, runs.content.digest)
    leak = quality.security(bead, Work(runs.copy, bead)) if "security" in due.checks else None
    if not (leak and leak.is_owed):  # a gate might print the secret or send it somewhere
        runs.settle(due.gates, fresh=fresh)

    # The bead that was given may have notes that have not landed yet; only the runs are news.
    bead, content = bead.with_facts_of(ctx.beads.get(bead.id)), runs.content.digest
    work = Work(runs.copy, bead)
    items = recorded_items(ctx, bead, due, content) + quality.check_quality(ctx, bead, due, work, reason)
    result = Verification(bead.id, content, items, runs.reports(), [])
    return result if result.failures else result._replace(warnings=_warnings(bead, due, work, content))


def run_gates(ctx: Context, bead: Bead, names: Sequence[str], *, watch: Watch | None = None) -> list[Item]:
    """Run and record gates whether or not the bead owes them."""
    runs = _Runs(ctx, ctx.beads.get(bead.id), watch)
    runs.settle(names, fresh=False)
    return [standing.gate_item(ctx, ctx.beads.get(bead.id), gate, runs.content.digest) for gate in names]


def recorded_items(ctx: Context, bead: Bead, due: Owed, content: str) -> list[Item]:
    records = [judge(ctx, bead, kind) for kind in due.records]
    return records + [standing.gate_item(ctx, bead, gate, content) for gate in due.gates]


def _warnings(bead: Bead, due: Owed, work: Work, content: str) -> list[str]:
    if "fix" in due.records and "test" in due.gates and not quality.changed_a_test(work):
        return ["no test changed; add one that fails without the fix"]
    baselines = facts.fresh(bead, Baseline)
    is_inquiry = "finding" in due.records and not due.gates
    if due.mode and is_inquiry and baselines and baselines[-1].content != content:
        return [f"files changed under {due.mode.name}, which runs no gates on them"]
    return []


class _Runs:
    """The gate runs of one verification."""

    def __init__(self, ctx: Context, bead: Bead | None, watch: Watch | None) -> None:
        if ctx.home is None:
            raise StorageError("there is nowhere to keep a gate's log", hint="Run this where .beads/ can be written.")
        self._ctx = ctx
        self._bead = bead
        self._watch: Watch = watch or (lambda *_: nullcontext())
        self._specs = ctx.config.all_gates
        self.copy = WorkingCopy(ctx)
        self._runner = GateRunner(self.copy.directory, self.copy.git.env, os.path.join(ctx.home, "gates"))
        self.content = self.copy.content()
        self.latest: dict[str, GateRun] = {}
        self._logs: dict[str, str] = {}

    def reports(self) -> dict[str, RunReport]:
        reports = {gate: cast("RunReport", facts.stored(run)) for gate, run in self.latest.items()}
        for gate, log in self._logs.items():
            reports[gate]["log"] = log
        return reports

    def settle(self, gates: Sequence[str], *, fresh: bool) -> None:
        """A first run often leaves caches behind, so passes that it spoiled get one more try."""
        commands = {gate: spec.run for gate in gates if (spec := self._specs.get(gate)) and spec.run}
        for gate, command in commands.items():
            if fresh or not self._reuse(gate, command):
                self._run(gate, command)
        if all(run.status == "pass" for run in self.latest.values()):
            for gate, command in commands.items():
                if self.latest[gate].changed or self.latest[gate].content != self.content.digest:
                    self._run(gate, command)

    def _reuse(self, gate: str, command: str) -> bool:
        """Take over a pass for this content, unless the gate has also been seen to fail on it since."""
        digest = self.content.digest
        on_bead = standing.last_run(self._bead, gate, command, digest) if self._bead else None
        known = [run for run in (on_bead, self._runner.last_run(gate, command, digest)) if run]
        if not known or not all(run.holds for run in known):
            return False
        self.latest[gate] = known[0]._replace(reused=True)
        if not on_bead:
            self._record(self.latest[gate])
        return True

    def _run(self, gate: str, command: str) -> None:
        before, log = self.content, self._runner.new_log()
        with self._watch(gate, command, log):
            run = self._runner.run(gate, command, self._specs[gate].timeout, before.digest, log)
        self.content = self.copy.content()
        changed = self.content.changed_from(before)[:_NAMED_CHANGES]
        run = run._replace(changed=[path.encode(errors="replace").decode() for path in changed])
        if run.status == "pass" and len(run.tail) > _PASS_TAIL:
            run = run._replace(tail=run.tail[-_PASS_TAIL:].partition("\n")[2])
        self._runner.remember(run, command)
        self._record(run)
        self.latest[gate], self._logs[gate] = run, log

    def _record(self, run: GateRun) -> None:
        """At once and in an event of its own, so that a long run outlasts a close that is refused or killed."""
        if self._bead:
            with transaction(self._ctx) as tx:
                tx.change.record(self._bead.id, run)
