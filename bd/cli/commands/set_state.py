from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import states
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare, option
from bd.text.display import one_line


class StateSet(TypedDict):
    """Upstream makes a bead of each change, and names it in `event_id`. Here the history holds it."""

    issue_id: str
    dimension: str
    old_value: str | None
    new_value: str
    event_id: None
    changed: Literal[True]


class StateKept(TypedDict):
    issue_id: str
    dimension: str
    value: str
    changed: Literal[False]


@declare(bead_argument(), argument("pair", metavar="DIMENSION=VALUE"), option("--reason", default="", help="Why."))
def command(app: App, bead_id: str, pair: str, reason: str) -> StateSet | StateKept:
    """Give a bead the label DIMENSION:VALUE, in place of that dimension's last."""
    dimension, _, value = map(str.strip, pair.partition("="))
    whole_id, old, changed = states.set_state(app.ctx, bead_id, dimension, value, reason)
    app.confirm(one_line(f"✓ {dimension} of {whole_id} is {'now' if changed else 'already'} {value}"))
    if not changed:
        return StateKept(issue_id=whole_id, dimension=dimension, value=value, changed=False)
    return StateSet(issue_id=whole_id, dimension=dimension, old_value=old, new_value=value, event_id=None, changed=True)
