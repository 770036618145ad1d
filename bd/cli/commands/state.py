from __future__ import annotations

from typing import TypedDict

from bd.api import reading
from bd.api.states import states_of
from bd.cli.app import App
from bd.cli.declaring import Group, argument, bead_argument
from bd.text.display import one_line

command = Group("Read what `bd set-state` set: `bd state ID DIMENSION`.")


class State(TypedDict):
    issue_id: str
    dimension: str
    value: str | None


class States(TypedDict):
    issue_id: str
    states: dict[str, str]


@command.add("default", bead_argument(), argument("dimension"), hidden=True)
def get(app: App, bead_id: str, dimension: str) -> State:
    """Print the value of one dimension."""
    value = states_of(bead := reading.get(app.ctx, bead_id)).get(dimension)
    app.show(value or f"(no {dimension} state set)")
    return {"issue_id": bead.id, "dimension": dimension, "value": value}


@command.add("list", bead_argument())
def list_states(app: App, bead_id: str) -> States:
    """List a bead's dimensions, with their values."""
    states = states_of(bead := reading.get(app.ctx, bead_id))
    app.show([one_line(f"{dimension}: {value}") for dimension, value in states.items()] or f"{bead.id} has no state.")
    return {"issue_id": bead.id, "states": states}
