"""Remembers how a bead of an unattended run failed before it landed, so that the next does not fail that way."""

from __future__ import annotations

from bd.learning.library import Library
from bd.learning.memory import Memory
from bd.learning.remembering import stage_memory
from bd.learning.signatures import error_lines
from bd.model.attempts import attempts_of, failures
from bd.model.bead import Bead
from bd.text.display import counted, one_line
from bd.tracker.transaction import Transaction

_CHARACTERS = 500
_MOST_ERRORS = 3
_FEWEST_WORDS = 3
_OUTPUT = "| "  # a gate's own lines are quoted so


def stage_setback(tx: Transaction, bead: Bead) -> Memory | None:
    """Only a gate's failure teaches anything about the project. Returns the bead's fix, however it was recorded."""
    if own := Library(tx).get(bead.id):
        return own
    reasons = failures(bead, ever=True)
    if not (output := next(filter(None, map(_gate_output, reversed(reasons))), "")):
        return None
    if not (errors := _telling_lines(output)):
        return None
    symptom = one_line(f"{one_line(bead.title, 120)} failed with: {'; '.join(errors)}", _CHARACTERS)
    worker = bead.last_claim.holder.name if bead.last_claim else ""
    said = next((one.said for one in reversed(attempts_of(bead)) if one.agent == worker and one.stage == "closed"), "")
    files = ", ".join(bead.proof.get("files", ()))
    fix = f"it passed after {counted(len(reasons), 'failure')}, with changes to {files}"
    fix = one_line(f"{fix}. Its agent said: {said}" if said else fix, _CHARACTERS)
    memory = Memory(bead.id, f"{symptom}. Fix: {fix} ({bead.id})", "fix", bead.id, "", symptom, "", fix, tuple(errors))
    stage_memory(tx.change, memory)
    return memory


def _telling_lines(output: str) -> list[str]:
    """A runner often ends on a bare word, such as FAIL."""
    for lines in (error_lines(output, of_failure=True), output.splitlines()[-2 * _MOST_ERRORS :]):
        if telling := [line for line in lines if len(line.split()) >= _FEWEST_WORDS]:
            return telling[:_MOST_ERRORS]
    return []


def _gate_output(reason: str) -> str:
    lines = (line.strip() for line in reason.splitlines())
    return "\n".join(line.removeprefix(_OUTPUT) for line in lines if line.startswith(_OUTPUT))
