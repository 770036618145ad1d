"""What a bead owes before it may close, judged from what is recorded on it. Nothing here runs git or a gate."""

import os
from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypedDict

from bd.errors import InvalidInput
from bd.git.layout import enclosing_checkout
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Debt, GateRun, Route, Untouched
from bd.model.gate import Gate
from bd.model.vocabulary import MODE_NOTE
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.workflow.evidence import Item, judge
from bd.workflow.modes import Mode, gates_by_mode, is_enforced, modes

QUALITY_CHECKS = ("security", "completeness", "clarity")
RED_THEN_GREEN = "passed (red, then green)"
_NAMED_TESTS = 5
_QUALITY_GATES = {"style": "lint", "security": "security"}


class Owed(NamedTuple):
    """The names of what a close needs."""

    mode: Mode | None
    records: list[str]
    gates: list[str]
    checks: list[str]


class StandingJson(TypedDict):
    """Where a bead is in the loop, and what it owes before it can close."""

    mode: str | None
    step: str
    enforced: bool
    evidence: list[Annotated[Json, Item]]
    next: str


class Standing(NamedTuple):
    """`step` is the bead's place in the loop: read, work, write, verify, close or done."""

    mode: str | None
    step: str
    enforced: bool
    items: list[Item]
    next_command: str

    @property
    def missing(self) -> list[Item]:
        return [item for item in self.items if item.is_owed]

    def to_json(self) -> StandingJson:
        return {
            "mode": self.mode,
            "step": self.step,
            "enforced": self.enforced,
            "evidence": [item._asdict() for item in self.items],
            "next": self.next_command,
        }


def owed(ctx: Context, bead: Bead, content: str | None = None) -> Owed:
    """A debt from an earlier mode lapses only if `content` shows that the change was undone."""
    if not is_enforced(ctx, bead):
        return Owed(None, [], [], [])
    known, name = modes(ctx), facts.mode_name(bead)
    if name and name not in known:
        raise InvalidInput(
            f"{bead.id} is in mode {name}, which this checkout does not define",
            hint=f'Add .beads/workflows/{name.lower()}.md, or run `bd mode {bead.id} MODE --reason "..."`.',
        )
    gates = list(gates_by_mode(ctx, known)[name]) if name else []
    for debt in facts.fresh(bead, Debt):
        if debt.content != content:
            gates += debt.gates
    quality = [str(check).lower() for check in (facts.last_route(bead) or Route()).quality_gates]
    for check in quality:
        if check not in (*QUALITY_CHECKS, *_QUALITY_GATES):
            gates.append(check)
        elif ctx.config.gate(gate := _QUALITY_GATES.get(check, "")):
            gates.append(gate)
    mode = known[name] if name else None
    checks = [check for check in QUALITY_CHECKS if check in quality]
    return Owed(mode, mode.evidence if mode else [], list(dict.fromkeys(gates)), checks)


def standing(ctx: Context, bead: Bead) -> Standing:
    """Gates are judged by their last run here. Only `verify` and a close look at the present content."""
    name, enforced = facts.working_mode(bead), is_enforced(ctx, bead)
    if bead.status == "closed":
        return Standing(bead.proof.get("mode", name), "done", enforced, [], "")
    try:
        due = owed(ctx, bead)
    except InvalidInput as error:  # a teammate's mode must not make the bead unreadable
        item = Item("record", "mode", "missing", error.message, f'bd mode {bead.id} MODE --reason "..."')
        return Standing(name, "read", enforced, [item], item.command)
    records = [judge(ctx, bead, kind) for kind in due.records]
    gates = [gate_item(ctx, bead, gate) for gate in due.gates]
    checks = [Item("check", check, "missing", "checked at the close", f"bd verify {bead.id}") for check in due.checks]
    unwritten, unproved = ([item for item in items if item.is_owed] for items in (records, gates))
    is_proved = any(item.state == "ok" for item in records + gates)

    if bead.status != "in_progress" and name:
        step, command = "read", f"bd start {bead.id}"
    elif (unwritten or unproved or not is_proved) and _has_steps_due(bead):
        step, command = "work", f"bd step {bead.id}"
    elif unwritten or unproved:
        has_begun = facts.fresh(bead, GateRun) or any(note.kind != MODE_NOTE for note in bead.fresh_notes)
        step = "work" if not has_begun else "write" if unwritten else "verify"
        command = (unwritten + unproved if has_begun else unproved + unwritten)[0].command
    else:
        command = final_command(ctx, bead)
        step = "close" if enforced and command.startswith("bd close") else "work"
    return Standing(name, step, enforced, records + gates + checks, command)


def _has_steps_due(bead: Bead) -> bool:
    """A chain that nobody asked for is on offer, and leads the way only once its first step is taken."""
    is_taken_up = bool(facts.recorded(bead, Route) or facts.recorded(bead, facts.Step))
    return is_taken_up and bool(facts.pending_skills(bead))


def final_command(ctx: Context, bead: Bead) -> str:
    """What follows once the evidence is in. An epic cannot close before its children."""
    if bead.issue_type == "epic" and ctx.beads.open_children(bead.id):
        return f"bd ready --parent {bead.id}"
    return f'bd close {bead.id} --reason "..."'


def folder_of(ctx: Context, spec: Gate) -> str:
    """Where a gate runs, from the top of the checkout. The same command is another gate in another folder."""
    project = ctx.workspace.work_root
    checkout = enclosing_checkout(project)
    folder = os.path.relpath(os.path.join(project, spec.dir), checkout.root if checkout else project)
    return "" if folder == os.curdir else os.fsencode(folder.replace(os.sep, "/")).decode(errors="replace")


def runs_of(
    bead: Bead, gate: str, command: str, content: str | None = None, folder: str | None = None
) -> list[GateRun]:
    """The bead's runs of exactly this command, on exactly `content` and in `folder` where those are given."""
    runs = [
        run
        for run in facts.recorded(bead, GateRun)
        if run.gate == gate and content in (None, run.content) and folder in (None, run.folder)
    ]
    if runs and all(run.command != command for run in runs):
        from bd.text.secrets import redact

        command = redact(command)
    return [run for run in runs if run.command == command]


def last_run(
    bead: Bead, gate: str, command: str, content: str | None = None, folder: str | None = None
) -> GateRun | None:
    return next(reversed(runs_of(bead, gate, command, content, folder)), None)


def is_untouched(bead: Bead, gate: str, spec: Gate, content: str | None) -> bool:
    """Whether the gate was found to have nothing to check. Without `content`, at the bead's latest verification."""
    skips = [
        skip for skip in facts.fresh(bead, Untouched) if skip.gate == gate and list(skip.paths) == list(spec.paths)
    ]
    if skips and content is None:
        content = [fact.get("content") for fact in bead.facts(fresh=True) if "gate" in fact][-1]
    return any(skip.content == content for skip in skips)


def gate_item(ctx: Context, bead: Bead, gate: str, content: str | None = None) -> Item:
    spec, rerun = ctx.config.gate(gate), f"bd verify {bead.id}"
    if not (spec and spec.run):
        return judge_gate(gate, spec, None, rerun)
    if spec.paths and is_untouched(bead, gate, spec, content):
        return Item("gate", gate, "n/a", f"n/a (nothing changed in {', '.join(spec.paths)})")
    folder = folder_of(ctx, spec) if content else None
    item = judge_gate(gate, spec, last_run(bead, gate, spec.run, content, folder), rerun)
    if item.state == "missing" and (earlier := last_run(bead, gate, spec.run, folder=folder)):
        if earlier.changed:
            return judge_gate(gate, spec, earlier, rerun)
        return item._replace(detail="the files have changed since it ran")
    return item._replace(detail=f"{item.detail} when last run") if item.state == "ok" and content is None else item


def satisfies(run: GateRun, spec: Gate) -> bool:
    """A pass with failing tests counts only for as long as the config accepts old failures."""
    return run.holds and (spec.no_new_failures or not run.exit)


def judge_gate(gate: str, spec: Gate | None, run: GateRun | None, rerun: str) -> Item:
    if spec is None:
        detail = "no command is configured (`none` declares it n/a)"
        return Item("gate", gate, "missing", detail, f'bd gates set {gate} "COMMAND"')
    if spec.run is None:
        return Item("gate", gate, "n/a", "n/a")
    if run is None:
        return Item("gate", gate, "missing", "not run yet", rerun)
    if satisfies(run, spec):
        return Item("gate", gate, "ok", _describe_pass(run))
    return Item("gate", gate, "failed", _describe_failure(run, spec), rerun)


def _describe_pass(run: GateRun) -> str:
    if run.exit:
        return f"no new failures (already red at the baseline: {_some(run.failed)})"
    if run.flaky:
        return "passed (flaky: it also failed on these files)"
    return RED_THEN_GREEN if run.after_red else "passed"


def _describe_failure(run: GateRun, spec: Gate) -> str:
    if run.status == "pass" and run.changed:
        return f"files changed while it ran: {', '.join(run.changed)} (have git ignore a tool's output)"
    if run.status == "timeout":
        return f"`{run.command}` was stopped after {spec.timeout:g} s"
    if run.status == "error":
        return f"`{run.command}` could not be run" + (f" in {spec.dir}" if spec.dir else "")
    words = f"`{run.command}` failed with exit status {run.exit}"
    if run.was_red:
        words += "; it was already red at the baseline"
    if run.new_failures:
        words += f"; new failures: {_some(run.new_failures)}"
    elif spec.no_new_failures:
        words += f"; {_why_not_accepted(run, spec)}"
    return words


def _why_not_accepted(run: GateRun, spec: Gate) -> str:
    if not run.failed:
        return f"it wrote no failing test to {spec.junit}, so there is nothing to compare"
    if run.was_red:
        return "fewer tests ran than then, or it ended in another way"
    return f"not seen to fail at the baseline: {_some(run.failed)}"


def _some(tests: Sequence[str]) -> str:
    return ", ".join(tests[:_NAMED_TESTS]) + (" and more" if len(tests) > _NAMED_TESTS else "")
