"""The shape of what `bd route` prints. It names the briefing, which plain routing must not pay to load."""

from typing import NotRequired, TypedDict

from bd.api.briefing import BriefingJson
from bd.learning.recall import RecalledJson
from bd.routing.decision import Advice


class RelatedBead(TypedDict):
    id: str
    title: str
    status: str


class RouteJson(Advice):
    """`bead` and `briefing` come with --start; `request`, `bead` and `corrected_from` with --correct."""

    related: list[RelatedBead]
    memories: list[RecalledJson]
    bead: NotRequired[str | None]
    briefing: NotRequired[BriefingJson]
    request: NotRequired[str]
    corrected_from: NotRequired[str | None]
