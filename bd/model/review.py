"""Requests for review and their answers, as facts on a bead. Each names the change that it is about."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bd.model.bead import Bead
from bd.model.shapes import DoubtJson
from bd.text.jsonl import Json

KIND = "review"
Action = Literal["requested", "approved", "rejected"]


class Review(NamedTuple):
    """A request says where the change is and what was found in it. An approval `accepts` what no digest covers."""

    action: Action = "requested"
    change: str = ""
    text: str = ""
    accepts: Sequence[str] = ()
    base: str | None = None
    commit: str | None = None
    branch: str | None = None
    buried: Sequence[Sequence[str | None]] = ()
    checkout: str = ""
    receipt: Json | None = None
    doubts: Sequence[DoubtJson] = ()
    actor: str = ""
    at: str = ""

    def stored(self) -> Json:
        return {name: value for name, value in self._asdict().items() if value and name not in ("actor", "at")}

    def __str__(self) -> str:
        return f"{'review requested' if self.action == 'requested' else self.action} by {self.actor}"


def reviews_of(bead: Bead, *, fresh: bool = False) -> list[Review]:
    """Oldest first. They outlast a reopening, unless only the `fresh` ones are asked for."""
    return [_parse(fact) for fact in bead.facts(KIND, fresh=fresh)]


def _parse(fact: Json) -> Review:
    return Review(**{name: fact[name] for name in Review._fields if name in fact})


def answer_to(bead: Bead, change: str) -> Review | None:
    """The last word on a change."""
    answer = bead.last_answer(change)
    return _parse(answer) if answer else None


def standing_rejections(bead: Bead) -> list[Review]:
    """What reviewers asked for since the last approval, while the bead is still to be closed."""
    standing: list[Review] = []
    for review in reviews_of(bead) if bead.status != "closed" else ():
        if review.action == "approved":
            standing.clear()
        elif review.action == "rejected":
            standing.append(review)
    return standing
