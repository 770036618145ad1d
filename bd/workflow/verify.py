"""Runs the gates and checks that a bead owes, and records each run. No lock is held while a gate runs."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, NotRequired, TypedDict, cast

from bd.errors import Refused
from bd.model import facts
from bd.model.bead import Bead
from bd.model.doubt import Doubt
from bd.model.facts import Baseline, RunStatus
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.workflow import quality, standing
from bd.workflow.evidence import Item, judge
from bd.workflow.modes import is_enforced
from bd.workflow.runner import Watch as Watch
from bd.workflow.settling import Settling
from bd.workflow.standing import Owed
from bd.workflow.whereabouts import where_work_is
from bd.workflow.work import Work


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
    new_failures: NotRequired[list[str]]
    after_red: NotRequired[bool]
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
    ctx = where_work_is(ctx, bead).ctx if bead else ctx
    gates = ctx.config.all_gates
    if not gates and not (bead and is_enforced(ctx, bead)):
        raise Refused(
            "this project has no gates, so there is nothing to verify",
            code="no_gates",
            hint='Run `bd gates detect`, or `bd gates set test "COMMAND"`.',
        )
    if bead:
        return verify_bead(ctx, bead, fresh=fresh, watch=watch)
    runs = Settling(ctx, None, watch)
    runs.settle(list(gates), fresh=fresh)
    items = [standing.judge_gate(gate, spec, runs.latest.get(gate), "bd verify") for gate, spec in gates.items()]
    return Verification(None, runs.content.digest, items, _reports(runs), [])


def verify_bead(
    ctx: Context, bead: Bead, *, reason: str = "", fresh: bool = False, watch: Watch | None = None
) -> Verification:
    ctx.require_writable()
    ctx, notices = where_work_is(ctx, bead)
    runs = Settling(ctx, bead, watch)
    due = standing.owed(ctx, bead, runs.content.digest)
    leak = quality.security(bead, Work(runs.copy, bead)) if "security" in due.checks else None
    if not (leak and leak.is_owed):  # a gate might print the secret or send it somewhere
        runs.settle(due.gates, fresh=fresh)

    # The bead that was given may have notes that have not landed yet; only the runs are news.
    bead, content = bead.with_facts_of(ctx.beads.get(bead.id)), runs.content.digest
    work = Work(runs.copy, bead)
    items = recorded_items(ctx, bead, due, content) + quality.check_quality(ctx, bead, due, work, reason)
    result = Verification(bead.id, content, items, _reports(runs), notices)
    return result if result.failures else result._replace(warnings=notices + _warnings(bead, due, work, content))


def run_gates(ctx: Context, bead: Bead, names: Sequence[str], *, watch: Watch | None = None) -> list[Item]:
    """Run and record gates whether or not the bead owes them."""
    runs = Settling(ctx, ctx.beads.get(bead.id), watch)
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


def _reports(runs: Settling) -> dict[str, RunReport]:
    reports = {gate: cast("RunReport", facts.stored(run)) for gate, run in runs.latest.items()}
    for gate, log in runs.logs.items():
        reports[gate]["log"] = log
    return reports
