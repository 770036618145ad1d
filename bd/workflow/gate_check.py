"""Checks the gates themselves: each must pass in a fresh copy, leave its files alone, and fail on a planted fault."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.errors import NotFound, Refused
from bd.model.checked_gate import CheckedGate, Problem
from bd.tracker.context import Context
from bd.workflow.gates import list_gates

if TYPE_CHECKING:
    from bd.workflow.runner import Watch


def check_gates(ctx: Context, name: str | None = None, *, watch: Watch | None = None) -> list[CheckedGate]:
    """Every gate, or the one named. Faults are planted only in a scratch copy."""
    from bd.workflow.gate_trial import try_gates

    configured = ctx.config.all_gates
    if not any(gate.run for gate in configured.values()):
        raise Refused("no gate has a command", code="no_gates", hint="Run `bd gates detect`, or `bd gates set`.")
    names = [gate.name for gate in list_gates(ctx) if gate.configured or gate.modes]
    if name is not None:
        if name.strip().lower() not in names:
            raise NotFound(f"there is no gate {name!r}", hint=f"The gates are {', '.join(names)}.")
        names = [name.strip().lower()]
    runnable = {gate: configured[gate] for gate in names if gate in configured and configured[gate].run}
    tried = try_gates(ctx, runnable, watch) if runnable else {}
    return [tried.get(gate) or _not_run(gate, gate in configured) for gate in names]


def _not_run(name: str, is_configured: bool) -> CheckedGate:
    missing = Problem("not_configured", "a mode owes it, but it has no command", f'bd gates set {name} "COMMAND"')
    return CheckedGate(name, None, [] if is_configured else [missing], [], [])
