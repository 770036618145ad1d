"""Gates as text: those that are configured, detected and checked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.text.display import one_line

if TYPE_CHECKING:
    from bd.api.project import CheckedGate, DetectedGate, ListedGate


def gate_line(gate: ListedGate) -> str:
    run = one_line(gate.run, 200) if gate.run else "n/a" if gate.configured else "not configured"
    options = {
        "dir": gate.dir,
        "paths": ", ".join(gate.paths),
        "retries": gate.retries,
        "junit": gate.junit,
        "no-new-failures": gate.no_new_failures and "true",
    }
    shown = "; ".join(f"{key}: {value}" for key, value in options.items() if value)
    return f"{gate.name:<10} {run}  [{', '.join(gate.modes)}]" + (f"  ({one_line(shown, 200)})" if shown else "")


def setup_line(command: str) -> str:
    return f"A fresh copy is set up with: {one_line(command, 200)}"


def detected_lines(report: list[DetectedGate]) -> list[str]:
    lines = []
    is_any_found = any(gate.run for gate in report)
    for gate in report:
        if gate.unsure:
            lines.append(f'  {gate.name}: could not tell. Choose with `bd gates set {gate.name} "COMMAND"`, or `none`.')
        elif is_any_found:
            found = f"{gate.run}  (from {gate.source})" if gate.run else "none found, so n/a"
            lines.append(_found_line(gate.name, found, gate.written))
        lines += [f"    note: {one_line(note, 400)}" for note in gate.notes]
    if not is_any_found:
        return [*lines, 'No gates were detected. Add one with `bd gates set test "COMMAND"`.']
    if setup := report[0].setup:
        lines.append(_found_line("setup", f"{setup.run}  (from {setup.source})", setup.written))
    return [*lines, "Nothing was run. `bd gates check` proves that each gate passes and can fail."]


def _found_line(name: str, found: str, written: bool) -> str:
    return f"  {name}: {found}" if written else f"  {name}: {found}  [not written]"


def checked_lines(gates: list[CheckedGate]) -> list[str]:
    lines = []
    for gate in gates:
        for problem in gate.problems:
            lines.append(f"✗ {gate.name}: {problem.detail} -> {problem.hint}")
            lines += [f"  | {line}" for line in problem.output.splitlines()]
        if gate.run is None and not gate.problems:
            lines.append(f"- {gate.name}: n/a")
        elif gate.caught and not gate.problems:
            lines.append(f"✓ {gate.name}: passes, and fails on {' and on '.join(gate.caught)}")
            lines += [f"    note: it does not notice {fault}" for fault in gate.missed]
        elif not gate.problems:
            lines.append(f"? {gate.name}: passes, but no fault is known that would show that it can fail")
    return lines
