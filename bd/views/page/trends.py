"""How much was closed, and how often gates passed, by day and by week."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import median
from typing import TYPE_CHECKING

from bd.model.facts import GateRun, recorded
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.text.times import format_time
from bd.views.words import local

if TYPE_CHECKING:
    from bd.model.bead import Bead

VERDICTS = ("verified", "unverified", "waived", "not done")

_PERIODS = {"day": (1, 30), "week": (7, 26)}  # the days in each, and how many are shown


def gate_runs(bead: Bead) -> list[GateRun]:
    """A pass that was taken over from an earlier run is no run."""
    return [run for run in recorded(bead, GateRun) if not run.reused]


def trends(beads: Sequence[Bead], now: int) -> Json:
    """The plots end at the latest activity, so that a tracker at rest still shows its past."""
    today = _day(format_time(now))
    closes = [(_day(bead.closed_at), bead.verdict) for bead in beads if bead.verdict and bead.closed_at]
    runs = [run for bead in beads for run in gate_runs(bead)]
    outcomes = [(_day(run.at), "passed" if run.status == "pass" else "failed") for run in runs]
    events = [(day, what) for day, what in (*closes, *outcomes) if date(1971, 1, 1) <= day <= today]
    end = max((day for day, _ in events), default=today)
    return {name: _series(events, end, *size) for name, size in _PERIODS.items()} | {"gates": _by_gate(runs)}


def _day(time: str) -> date:
    return local(time).date()


def _series(events: list[tuple[date, str]], end: date, days: int, periods: int) -> list[Json]:
    def start_of(day: date) -> date:
        return day - timedelta(days=day.weekday() % days)

    counts = Counter((start_of(day), what) for day, what in events)
    starts = [start_of(end) - timedelta(days=days * back) for back in reversed(range(periods))]
    return [
        {"start": start.isoformat()} | {what: counts[start, what] for what in (*VERDICTS, "passed", "failed")}
        for start in starts
    ]


def _by_gate(runs: list[GateRun]) -> list[Json]:
    by_name: dict[str, list[GateRun]] = {}
    for run in runs:
        by_name.setdefault(one_line(str(run.gate)), []).append(run)
    return [
        {
            "name": name,
            "runs": len(own),
            "passed": sum(run.status == "pass" for run in own),
            "seconds": median(run.seconds for run in own),
        }
        for name, own in sorted(by_name.items())
    ]
