"""How well routing is doing, from its log. A measure with nothing behind it has no value, rather than a perfect one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import median
from typing import TypedDict

from bd.routing.classifier.labels import UNKNOWN
from bd.text.jsonl import Json

_LATENCY_MS = 100


class Measure(TypedDict):
    value: float | None
    of: int
    target: float
    met: bool | None


class Share(Measure):
    count: int


class Compliance(Share):
    compressed: int


class Latency(Measure):
    median: float | None


class RoutingMetrics(TypedDict):
    decisions: int
    classification_accuracy: Share
    chain_execution_success: Share
    clarification_rate: Share
    budget_compliance: Compliance
    routing_latency_ms: Latency


def measure(decisions: Sequence[Json], chain_finished: Callable[[str], bool | None]) -> RoutingMetrics:
    """`chain_finished(bead)` is None while the work is still going on."""
    # A request that came with its answer says nothing about the classifier.
    unaided = [decision for decision in decisions if not decision.get("answered")]
    sure = [decision for decision in unaided if decision["category"] != UNKNOWN]
    started = {decision["bead"]: decision for decision in decisions if "bead" in decision}
    ended = [
        finished and not decision.get("faults")
        for bead, decision in started.items()
        if (finished := chain_finished(bead)) is not None
    ]
    times = sorted(decision["ms"] for decision in decisions)
    slow = times[(95 * len(times) - 1) // 100] if times else None
    return {
        "decisions": len(decisions),
        "classification_accuracy": _share([not _was_wrong(decision) for decision in sure], 0.9),
        "chain_execution_success": _share(ended, 1.0),
        "clarification_rate": _share([decision["category"] == UNKNOWN for decision in unaided], 0.1, at_most=True),
        "budget_compliance": {
            **_share([decision["tokens"] <= decision["budget"] for decision in decisions], 1.0),
            "compressed": sum(bool(decision.get("compressions")) for decision in decisions),
        },
        "routing_latency_ms": {
            "value": slow,
            "median": round(median(times), 1) if times else None,
            "of": len(times),
            "target": _LATENCY_MS,
            "met": None if slow is None else slow < _LATENCY_MS,
        },
    }


def _was_wrong(decision: Json) -> bool:
    return any(decision[key] != value for key, value in decision.get("correction", {}).items())


def _share(outcomes: Sequence[bool], target: float, *, at_most: bool = False) -> Share:
    value = sum(outcomes) / len(outcomes) if outcomes else None
    return {
        "value": None if value is None else round(value, 3),
        "count": sum(outcomes),
        "of": len(outcomes),
        "target": target,
        "met": None if value is None else value <= target if at_most else value >= target,
    }
