"""The project's gates: listing, setting and detecting them."""

from collections.abc import Sequence
from typing import NamedTuple

from bd.errors import InvalidInput
from bd.model.gate import GATE_TIMEOUT, Gate
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.workflow.modes import STANDARD_GATES, find_mode, gates_by_mode, modes


class ListedGate(NamedTuple):
    """`run` is None for a gate that does not apply, or is not configured."""

    name: str
    configured: bool
    run: str | None
    timeout: float | None
    modes: list[str]
    paths: Sequence[str] = ()
    dir: str = ""
    retries: int = 0
    junit: str = ""
    no_new_failures: bool = False


class DetectedSetup(NamedTuple):
    run: str
    source: str
    written: bool


class DetectedGate(NamedTuple):
    """An `unsure` gate exists, but no fit command was found for it. `setup` is the same for every gate."""

    name: str
    run: str | None
    source: str | None
    written: bool
    unsure: bool = False
    notes: Sequence[str] = ()
    setup: DetectedSetup | None = None


def list_gates(ctx: Context) -> list[ListedGate]:
    """Every gate that is configured or that a mode owes."""
    owed, configured = gates_by_mode(ctx, modes(ctx)), ctx.config.all_gates
    found = []
    for name in dict.fromkeys([*STANDARD_GATES, *(gate for gates in owed.values() for gate in gates), *configured]):
        spec, owing = configured.get(name), [mode for mode, gates in owed.items() if name in gates]
        if spec is None:
            found.append(ListedGate(name, False, None, None, owing))
        else:
            options = spec.paths, spec.dir, spec.retries, spec.junit, spec.no_new_failures
            found.append(ListedGate(name, True, spec.run, spec.timeout, owing, *options))
    return found


def set_gate(
    ctx: Context, name: str, command: str, *, timeout: int | None = None, in_modes: list[str] | None = None
) -> ListedGate:
    """Write a gate to the config. Whatever is not given is kept."""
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
    spec |= {key: value for key, value in present._asdict().items() if value and key not in ("run", "timeout", "modes")}
    return spec if len(spec) > 1 else command


def adopt_detected(ctx: Context, *, dry_run: bool = False) -> list[DetectedGate]:
    """Detect the standard gates and `setup`, and write those that have no command yet.

    Where some gates are found the rest become `none`, unless there is a sign that one exists. Where none is found
    nothing is written, and closes stay unverified.
    """
    from bd.tracker.settings import change_settings
    from bd.workflow.detect import survey

    found, report = survey(ctx.workspace.work_root, _ignored_folders(ctx)), []
    setup = None
    if found.gates and found.setup:
        setup = DetectedSetup(*found.setup, written=not dry_run and not ctx.config.text("setup"))
    for name in STANDARD_GATES if found.gates or any(found.notes.values()) else ():
        run, source = found.gates.get(name, (None, None))
        present, is_unsure = ctx.config.gate(name), name in found.unsure
        is_wanted = bool(found.gates) and not is_unsure and (present is None or bool(run and not present.run))
        report.append(DetectedGate(name, run, source, is_wanted and not dry_run, is_unsure, found.notes[name], setup))
    changes = {f"gates.{g.name}": _setting(ctx, g.name, g.run or "none", None, []) for g in report if g.written}
    if setup and setup.written:
        changes["setup"] = setup.run
    if changes:
        change_settings(ctx, changes)
    return report


def _ignored_folders(ctx: Context) -> set[str]:
    from bd.git.run import Git

    if not ctx.workspace.checkout:
        return set()
    git = Git(ctx.workspace.work_root, ctx.env)
    names = git.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {name.rstrip("/") for name in names}
