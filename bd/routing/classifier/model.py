"""Runs the trained model: a probability for each reading, and the chance that the best one is right."""

from collections.abc import Mapping
from functools import cache
from math import exp
from operator import mul
from typing import NamedTuple, TypeVar

from bd.routing.classifier.features import Features
from bd.routing.classifier.labels import OUTPUTS, READINGS, REQUEST, TURNS, Reading, work_of
from bd.routing.classifier.layers import read_layers
from bd.routing.classifier.tables import Table, shipped

_Key = TypeVar("_Key")

Odds = dict[Reading, float]
"""A probability for each reading."""


class Belief(NamedTuple):
    odds: Odds
    """Supposing that some work is wanted."""
    turns: dict[str, float]
    """A probability for each kind of turn."""


# These were chosen on people's turns, and not on the training rows: see docs/classifier.md.
_COMMONEST = ("new_feature", "bug", "debug", "question")
_WEIGHT_OF_THE_REST = 0.6  # the rows cover every kind of work well, and people ask for four kinds most of the time
_ODDS_SCALE = 1.25

ROW_ONE = 64
"""The value in a row of the weights table that stands for 1."""


class Model:
    """Two small networks whose scores are averaged, since they err on different requests.

    One sums the features of the whole request. The other reads it three tokens at a time, and so sees word order.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        self._bag_in, self._bag_out, self._token_in, self._window, self._window_out = read_layers(table.layers)

    def belief(self, features: Features) -> Belief:
        scores = [(one + two) / 2 for one, two in zip(self._bag(features), self._sequence(features), strict=True)]
        top = max(scores)
        weights = [exp(score - top) for score in scores]
        odds, turns = dict.fromkeys(READINGS, 0.0), dict.fromkeys(TURNS, 0.0)
        for (turn, reading), weight in zip(OUTPUTS, weights, strict=True):
            turns[turn] += weight
            if reading:
                odds[reading] += weight * (1.0 if reading[0] in _COMMONEST else _WEIGHT_OF_THE_REST)
        return Belief(_shares(odds), _shares(turns))

    def _bag(self, features: Features) -> list[float]:
        hidden = self._add_rows(self._bag_in(features.meaning), features.named)
        return self._bag_out([max(value, 0.0) for value in hidden])

    def _sequence(self, features: Features) -> list[float]:
        edge = [0.0] * self._table.width
        tokens = [
            self._add_rows(self._token_in(step.meaning), dict.fromkeys(step.names, 1.0)) for step in features.steps
        ]
        padded = [edge, *tokens, edge]
        windows = [self._window(padded[at] + token + padded[at + 2]) for at, token in enumerate(tokens)]
        units = [[value for value in unit if value > 0] for unit in zip(*windows, strict=True)]
        return self._window_out(
            [max(unit, default=0.0) for unit in units] + [sum(unit) / len(tokens) for unit in units]
        )

    def _add_rows(self, start: list[float], named: Mapping[str, float]) -> list[float]:
        found = [(row, value / ROW_ONE) for name, value in named.items() if (row := self._table.get(name)) is not None]
        values = [1.0, *(value for _, value in found)]
        return [sum(map(mul, column, values)) for column in zip(start, *(row for row, _ in found), strict=True)]


def _shares(weights: dict[_Key, float]) -> dict[_Key, float]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


@cache
def shipped_model() -> Model:
    return Model(shipped("weights"))


def rank(odds: Mapping[Reading, float]) -> list[tuple[Reading, float]]:
    """Best first. Readings that lead to the same work pool their probability under the likeliest of them."""
    pools: dict[Reading, list[Reading]] = {}
    for category, mode in odds:
        pools.setdefault((work_of(category), mode), []).append((category, mode))
    pooled = [(max(pool, key=odds.__getitem__), sum(odds[reading] for reading in pool)) for pool in pools.values()]
    return sorted(pooled, key=lambda entry: -entry[1])


def confidence_of(belief: Belief) -> float:
    """The chance that the turn is a request, and that its best reading starts the right work."""
    ranked = rank(belief.odds)
    (_, mode), share = ranked[0]
    in_mode = sum(other for (_, its_mode), other in ranked if its_mode == mode)
    chance = belief.turns[REQUEST] * (share + in_mode) / 2
    return _ODDS_SCALE * chance / (_ODDS_SCALE * chance + 1 - chance)
