"""A close's receipt as Markdown, for a pull request or a job summary. Users' text stays text there."""

from __future__ import annotations

import re

from bd.model.bead import Bead
from bd.model.criteria import criteria_in
from bd.model.proof import Proof, proof_of
from bd.text.display import one_line

_SHOWN_NOTES = ("root-cause", "fix", "finding", "rationale", "criterion")


def literal(text: str, limit: int = 300) -> str:
    """As a code span, the one place where a host makes no link, mention, HTML or "Fixes #1" of it."""
    line = one_line(text, limit)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line or not line else f"`{line}`"


def receipt_markdown(bead: Bead) -> str:
    proof = proof_of(bead) or Proof()
    lines = [f"### {literal(bead.id)} {literal(bead.title)}", "", f"- **Verdict:** {literal(bead.verdict or 'open')}"]
    if proof.waiver:
        lines.append(f"- **Waiver:** {literal(proof.waiver)}")
    if receipt := proof.receipt:
        seconds = {run["gate"]: f" in {run['seconds']:.1f} s" for run in receipt.gates}
        lines.append(f"- **Change:** {literal(receipt.size())}")
        for gate, command in proof.gates.items():
            outcome = "had no new failures" if receipt.had_old_failures(gate) else "passed"
            lines += (
                [f"- **Gate** {literal(gate)}: {literal(command)} {outcome}{seconds.get(gate, '')}"] if command else []
            )
        lines += [f"- **{name.capitalize()}:** {literal(outcome)}" for name, outcome in receipt.trials().items()]
    notes = [note for note in bead.fresh_notes if note.kind in _SHOWN_NOTES]
    lines += [f"- **{note.kind.capitalize()}:** {literal(note.text)}" for note in notes]
    lines += [
        f"- **{'Met' if criterion.is_met else 'Not met'}:** {literal(criterion.text)}"
        for criterion in criteria_in(bead.acceptance_criteria)
    ]
    lines += [f"- **Doubt** {literal(doubt.code)}: {literal(doubt.detail)}" for doubt in proof.doubts]
    if proof.receipt and not proof.doubts:
        lines.append("- **Doubts:** none")
    if bead.approved_by:
        lines.append(f"- **Approved by:** {literal(bead.approved_by)}")
    return "\n".join(lines) + "\n"
