"""The project's gates: which there are, and which modes owe them."""

from collections.abc import Mapping
from typing import NamedTuple

from bd.errors import InvalidFile, InvalidInput
from bd.model.gate import GATE_TIMEOUT, Gate
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.workflow.modes import STANDARD_GATES, Mode, find_mode, modes

_CODE_MODES = ("IMPLEMENT", "REFACTOR")


def gates_by_mode(ctx: Context, known: Mapping[str, Mode]) -> dict[str, list[str]]:
    """Each mode's gates. One that nothing places goes to IMPLEMENT and REFACTOR, so that none is silently idle."""
    owed = {name: list(mode.gates) for name, mode in known.items()}
    placed = {gate for gates in owed.values() for gate in gates}
    for gate, spec in ctx.config.all_gates.items():
        for name in [name.upper() for name in spec.modes] or (() if gate in placed else _CODE_MODES):
            if name not in owed:
                raise InvalidFile(
                    ctx.workspace.display(ctx.workspace.config_path),
                    f"gates.{gate}.modes: there is no mode {name}",
                    hint=f"The modes are {', '.join(known)}.",
                )
            if gate not in owed[name]:
                owed[name].append(gate)
    return owed


class ListedGate(NamedTuple):
    """`run` is None for a gate that does not apply, or is not configured."""

    name: str
    configured: bool
    run: str | None
    timeout: float | None
    modes: list[str]


class DetectedGate(NamedTuple):
    name: str
    run: str | None
    source: str | None
    written: bool


def list_gates(ctx: Context) -> list[ListedGate]:
    """Every gate that is configured or that a mode owes."""
    owed, configured = gates_by_mode(ctx, modes(ctx)), ctx.config.all_gates
    found = []
    for name in dict.fromkeys([*STANDARD_GATES, *(gate for gates in owed.values() for gate in gates), *configured]):
        spec, owing = configured.get(name), [mode for mode, gates in owed.items() if name in gates]
        found.append(
            ListedGate(name, spec is not None, spec.run if spec else None, spec.timeout if spec else None, owing)
        )
    return found


def set_gate(
    ctx: Context, name: str, command: str, *, timeout: int | None = None, in_modes: list[str] | None = None
) -> ListedGate:
    """Write a gate to the config. A timeout and modes that are not given are kept."""
    from bd.tracker.settings import change_settings

    name = name.strip().lower()
    if not name.replace("-", "").replace("_", "").isalnum():
        raise InvalidInput(f"invalid gate name {name!r}", hint="Use letters, digits and hyphens, as in e2e.")
    if not command.strip():
        raise InvalidInput("the command is empty", hint="Give a command, or `none` if the gate does not apply.")
    modes(ctx)  # a broken mode file is refused before anything is written
    listed = [find_mode(ctx, mode).name for mode in in_modes or ()]
    change_settings(ctx, {f"gates.{name}": _setting(ctx, name, command, timeout, listed)})
    return next(gate for gate in list_gates(ctx) if gate.name == name)


def _setting(ctx: Context, name: str, command: str, timeout: int | None, in_modes: list[str]) -> Json | str:
    present = ctx.config.gate(name) or Gate(None)
    spec: Json = {"run": command}
    if (seconds := timeout or present.timeout) != GATE_TIMEOUT:
        spec["timeout"] = int(seconds) if seconds == int(seconds) else seconds
    if listed := in_modes or present.modes:
        spec["modes"] = listed
    return spec if len(spec) > 1 else command


def adopt_detected(ctx: Context, *, dry_run: bool = False) -> list[DetectedGate]:
    """Detect the standard gates, and write those that have no command yet.

    Where some are found the rest become `none`. Where none is found nothing is written, and closes stay unverified.
    """
    from bd.tracker.settings import change_settings
    from bd.workflow.detect import detect_gates

    found, report = detect_gates(ctx.workspace.work_root), []
    for name in STANDARD_GATES if found else ():
        run, source = found.get(name, (None, None))
        present = ctx.config.gate(name)
        is_wanted = present is None or bool(run and not present.run)
        report.append(DetectedGate(name, run, source, written=is_wanted and not dry_run))
    if written := [gate for gate in report if gate.written]:
        change_settings(ctx, {f"gates.{g.name}": _setting(ctx, g.name, g.run or "none", None, []) for g in written})
    return report
