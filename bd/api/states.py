"""One value for each dimension of a bead, kept as the label `DIMENSION:VALUE`."""

from __future__ import annotations

from typing import NamedTuple

from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.tracker import editing
from bd.tracker.context import Context
from bd.tracker.transaction import transaction


class StateChange(NamedTuple):
    bead_id: str
    old: str | None
    changed: bool


def states_of(bead: Bead) -> dict[str, str]:
    pairs = (label.partition(":") for label in bead.labels)
    return {dimension: value for dimension, _, value in pairs if dimension and value}


def set_state(ctx: Context, bead_id: str, dimension: str, value: str, reason: str = "") -> StateChange:
    """The reason becomes a comment."""
    if not (dimension and value) or ":" in dimension:
        raise InvalidInput("a state needs a dimension and a value", code="usage", hint="Write it as in review=done.")
    label = f"{dimension}:{value}"
    with transaction(ctx) as tx:
        bead = tx.editable(bead_id)
        others = [one for one in bead.labels if one.startswith(f"{dimension}:") and one != label]
        if changed := bool(others) or label not in bead.labels:
            editing.stage_parts(tx, bead, {"add_labels": [label], "remove_labels": others})
            if reason.strip():
                tx.change.comment(bead.id, f"{dimension} is now {value}: {reason}")
    return StateChange(bead.id, states_of(bead).get(dimension), changed)
