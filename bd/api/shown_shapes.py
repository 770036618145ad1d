"""The shapes of `show --json` and `close --json`. They stand apart, so that `show` need not build them."""

from typing import Any, TypedDict

from bd.model.delivery import Code
from bd.model.handoff import Handoff
from bd.model.shapes import Detail, Issue
from bd.workflow.standing import StandingJson


class AbsentCode(TypedDict):
    """The work of a closed blocker that this checkout lacks."""

    blocker: str
    branch: str | None
    commit: str | None
    uncommitted: bool
    message: str


class ShownJson(Detail, total=False):
    handoff: Handoff
    workflow: StandingJson
    proof: dict[str, Any]
    absent_code: list[AbsentCode]
    code: Code


class ClosedJson(Issue, total=False):
    proof: dict[str, Any]
