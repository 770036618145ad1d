from __future__ import annotations

from typing import TypedDict

from bd.api import project
from bd.api.project import CheckedGate, DetectedGate, ListedGate
from bd.cli.app import App
from bd.cli.declaring import Group, argument, commas, option, switch
from bd.errors import Refused
from bd.views.gates import checked_lines, detected_lines, gate_line, setup_line


class Checked(TypedDict):
    ok: bool
    gates: list[CheckedGate]


command = Group("List, detect, check or set the commands that prove work done.")


@command.add("list")
def list_gates(app: App) -> list[ListedGate]:
    """List the gates, and the modes that owe each."""
    gates = project.list_gates(app.ctx)
    if app.ctx.config.gates is not None:
        app.show(map(gate_line, gates))
        if setup := app.ctx.config.setup:
            app.show(setup_line(setup))
    else:
        app.show("No gates are configured, so beads close unverified. Run `bd gates detect`.")
    return gates


command.commands["default"] = list_gates.alias(help=command.help, hidden=True)


@command.add("detect", switch("--dry-run", help="Say what is found, and write nothing."))
def detect(app: App, dry_run: bool) -> list[DetectedGate]:
    """Find the project's gates, and write those not yet set."""
    app.show(detected_lines(report := project.adopt_detected(app.ctx, dry_run=dry_run)))
    return report


@command.add("check", argument("name", required=False))
def check(app: App, name: str | None) -> Checked:
    """Run each gate in a scratch copy, and prove that it can fail.

    It exits 1 if a gate is red, cannot fail, rewrites files, runs no tests or cannot run in a fresh copy.
    """
    gates = project.check_gates(app.ctx, name, watch=app.watch_gate)
    app.show(checked_lines(gates))
    if unfit := [gate.name for gate in gates if gate.problems]:
        hint = "Deal with each, then run `bd gates check` again."
        raise Refused(
            f"gates that cannot be trusted: {', '.join(unfit)}", code="gates_unfit", hint=hint, ok=False, gates=gates
        )
    return {"ok": True, "gates": gates}


@command.add(
    "set",
    argument("name"),
    argument("run", metavar="COMMAND"),
    option("--timeout", type=int, metavar="SECONDS", help="Stop it after this long.", within=(1, 1_000_000)),
    commas("--mode", "--modes", "in_modes", help="Modes that owe it, besides those whose files name it."),
)
def set_gate(app: App, name: str, run: str, timeout: int | None, in_modes: list[str] | None) -> ListedGate:
    """Set a gate's command; `none` says that it does not apply."""
    gate = project.set_gate(app.ctx, name, run, timeout=timeout, in_modes=[*filter(None, in_modes or ())])
    app.confirm(f"✓ {gate_line(gate)}")
    return gate
