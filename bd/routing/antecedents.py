"""Which of an agent's recent requests a follow-up means."""

from collections.abc import Sequence
from typing import NamedTuple

from bd.routing.classifier.labels import UNKNOWN
from bd.routing.log import settled
from bd.text.jsonl import Json
from bd.text.times import DAY
from bd.text.words import terms


class Task(NamedTuple):
    request: str
    category: str
    mode: str
    confidence: float
    time: int
    bead: str | None = None


def tasks_in(recent: Sequence[Json], now: int) -> list[Task]:
    """Logged decisions that a follow-up could mean. Nobody says "the same again" about last week."""
    return [
        Task(row["request"], row["category"], row["mode"], row["confidence"], row["time"], row.get("bead"))
        for row in map(settled, recent)
        if row["category"] != UNKNOWN and now - row["time"] < DAY
    ]


def antecedent(text: str, tasks: Sequence[Task]) -> Task | None:
    """The task that a follow-up shares most words with; failing that, the latest."""
    own = set(terms(text))
    return max(tasks, key=lambda task: (len(own.intersection(terms(task.request))), task.time), default=None)


def only_resumes(follow_up: str) -> bool:
    """True for "continue" or "keep going", which name no new piece of work."""
    resuming = "continue continua proceed resume retry try keep going go ahead carry ok okay yes segue seguir prossiga"
    own = set(terms(follow_up))
    return bool(own) and own <= set(terms(resuming))
