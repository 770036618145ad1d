"""A decision that has been made: a bead with its rationale, linked to the work that it settles."""

from __future__ import annotations

from bd.errors import InvalidInput
from bd.model import values
from bd.model.bead import Bead
from bd.model.facts import ModeChoice
from bd.tracker.context import Context
from bd.tracker.creating import stage_drafts
from bd.tracker.transaction import Transaction


def stage_decision(tx: Transaction, title: str, why: str, for_id: str | None = None) -> Bead:
    why = values.required_text("the rationale", why)
    deps = [f"related:{tx.beads.resolve(for_id)}"] if for_id else []
    (decision,) = stage_drafts(tx, [{"title": title, "issue_type": "decision", "description": why, "deps": deps}])
    tx.change.record(decision, ModeChoice("DESIGN"))
    tx.change.note(decision, why, kind="rationale")
    return tx.beads.get(decision)


def earlier_decision(ctx: Context, bead_id: str) -> Bead:
    earlier = ctx.beads.get(bead_id)
    if earlier.issue_type != "decision":
        hint = "Find the earlier one with `bd list --type decision --all`."
        raise InvalidInput(f"{earlier.id} is a {earlier.issue_type}, not a decision", hint=hint)
    return earlier
