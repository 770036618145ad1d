"""Lets the caller settle a request that the router was unsure of, without sending it again."""

from __future__ import annotations

from collections.abc import Sequence

from bd.errors import NotFound
from bd.routing.classifier.follow_up import is_follow_up
from bd.routing.classifier.labels import REQUEST, UNKNOWN
from bd.routing.classifier.tokens import words_of
from bd.routing.classifier.vocabulary import look_up
from bd.routing.log import RoutingLog
from bd.text.jsonl import Json
from bd.text.words import terms

_RARE = 4.0  # in Zipf units: once in a hundred thousand words


def commands(decision: str, candidates: Sequence[Json], *, start: bool) -> list[str]:
    opening = f"bd route --confirm {decision}" + (" --start" if start else "")
    return [f"{opening} --category {one['category']} --mode {one['mode']}" for one in candidates]


def unsettled(log: RoutingLog, decision: str) -> Json:
    for row in reversed(log.all()):
        if row["id"] == decision.strip() and row["category"] == UNKNOWN:
            return row
    raise NotFound(
        f"this clone's log has no unsure request {decision[:40]!r}",
        hint='Give the request itself: bd route "REQUEST" --category NAME',
    )


def is_worth_learning(request: str, turn: str) -> bool:
    """What "yes" or "fix it" meant today says nothing of tomorrow. A project's jargon means the same every time."""
    if len(terms(request)) < 2 or is_follow_up(request):
        return False
    return turn == REQUEST or any(look_up(word).zipf < _RARE for word in words_of(request))
