"""What a bead owes before it may close, judged from what is recorded on it. Nothing here runs git or a gate."""

from typing import Annotated, NamedTuple, TypedDict

from bd.errors import InvalidInput
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Debt, GateRun, Route
from bd.model.gate import Gate
from bd.model.vocabulary import MODE_NOTE
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.workflow.evidence import Item, judge
from bd.workflow.gates import gates_by_mode
from bd.workflow.modes import Mode, is_enforced, modes

QUALITY_CHECKS = ("security", "completeness", "clarity")
RED_THEN_GREEN = "passed (red, then green)"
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
    name, enforced = facts.mode_name(bead), is_enforced(ctx, bead)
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
    elif (unwritten or unproved or not is_proved) and facts.pending_skills(bead):
        step, command = "work", f"bd step {bead.id}"
    elif unwritten or unproved:
        has_begun = facts.fresh(bead, GateRun) or any(note.kind != MODE_NOTE for note in bead.fresh_notes)
        step = "work" if not has_begun else "write" if unwritten else "verify"
        command = (unwritten + unproved if has_begun else unproved + unwritten)[0].command
    else:
        command = final_command(ctx, bead)
        step = "close" if enforced and command.startswith("bd close") else "work"
    return Standing(name, step, enforced, records + gates + checks, command)


def final_command(ctx: Context, bead: Bead) -> str:
    """What follows once the evidence is in. An epic cannot close before its children."""
    if bead.issue_type == "epic" and ctx.beads.open_children(bead.id):
        return f"bd ready --parent {bead.id}"
    return f'bd close {bead.id} --reason "..."'


def last_run(bead: Bead, gate: str, command: str, content: str | None = None) -> GateRun | None:
    """The bead's latest run of exactly this command, on exactly `content` if that is given."""
    runs = [run for run in facts.recorded(bead, GateRun) if run.gate == gate and content in (None, run.content)]
    if runs and all(run.command != command for run in runs):
        from bd.text.secrets import redact

        command = redact(command)
    return next((run for run in reversed(runs) if run.command == command), None)


def gate_item(ctx: Context, bead: Bead, gate: str, content: str | None = None) -> Item:
    spec = ctx.config.gate(gate)
    run = last_run(bead, gate, spec.run, content) if spec and spec.run else None
    item = judge_gate(gate, spec, run, f"bd verify {bead.id}")
    if item.state == "missing" and spec and spec.run and (earlier := last_run(bead, gate, spec.run)):
        if earlier.changed:
            return judge_gate(gate, spec, earlier, item.command)
        return item._replace(detail="the files have changed since it ran")
    if run and item.state == "ok" and _went_red_first(bead, run):
        item = item._replace(detail=RED_THEN_GREEN)
    return item._replace(detail=f"{item.detail} when last run") if item.state == "ok" and content is None else item


def judge_gate(gate: str, spec: Gate | None, run: GateRun | None, rerun: str) -> Item:
    if spec is None:
        detail = "no command is configured (`none` declares it n/a)"
        return Item("gate", gate, "missing", detail, f'bd gates set {gate} "COMMAND"')
    if spec.run is None:
        return Item("gate", gate, "n/a", "n/a")
    if run is None:
        return Item("gate", gate, "missing", "not run yet", rerun)
    if run.holds:
        return Item("gate", gate, "ok", "passed")
    detail = {
        "pass": f"files changed while it ran: {', '.join(run.changed)} (have git ignore a tool's output)",
        "timeout": f"`{run.command}` was stopped after {spec.timeout:g} s",
        "error": f"`{run.command}` could not be run",
    }.get(run.status, f"`{run.command}` failed with exit status {run.exit}")
    return Item("gate", gate, "failed", detail, rerun)


def _went_red_first(bead: Bead, green: GateRun) -> bool:
    """Whether the test gate failed on other content before it passed. Both on the same content is only flakiness."""
    return green.gate == "test" and any(
        (run.gate, run.status, run.command) == ("test", "fail", green.command) and run.content != green.content
        for run in facts.fresh(bead, GateRun)
    )
