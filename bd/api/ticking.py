"""Ticking an acceptance criterion."""

from bd.model import criteria
from bd.model.bead import Bead
from bd.model.values import required_text
from bd.text.display import one_line
from bd.tracker.context import Context
from bd.tracker.transaction import transaction


def tick(ctx: Context, bead_id: str, which: str, shown_by: str) -> Bead:
    """Tick a box, given its number or words that only it has, and note what shows that it is met."""
    shown_by = required_text("what shows that the criterion is met", shown_by)
    with transaction(ctx) as tx:
        bead = tx.editable(bead_id)
        criterion = criteria.find_criterion(bead.acceptance_criteria, which)
        tx.change.set(bead.id, {"acceptance_criteria": criteria.ticked(bead.acceptance_criteria, criterion)})
        tx.change.note(bead.id, f"{one_line(criterion.text, 80)}: {shown_by}", kind="criterion")
    return ctx.beads.get(bead.id)
