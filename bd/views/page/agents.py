"""Who is working, and what each has lately finished."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bd.text.jsonl import Json
from bd.views.page.cards import holder, link, moment

if TYPE_CHECKING:
    from bd.api.surveying import Worker

_WORST_FIRST = ("stuck", "silent", "working")


def agents(workers: Sequence[Worker]) -> list[Json]:
    """Those in trouble come first, and then those who hold work."""
    ranks = {condition: rank for rank, condition in enumerate(_WORST_FIRST)}
    return sorted(map(_agent, workers), key=lambda agent: ranks.get(agent["condition"], len(ranks)))


def _agent(worker: Worker) -> Json:
    profile = worker.profile
    return {
        "name": profile.name,
        "role": profile.role,
        "condition": min((held.condition for held in worker.holds), key=_WORST_FIRST.index, default=profile.state),
        "seen": moment(profile.last_seen),
        "holds": [link(held.bead) | {"holder": holder(held)} for held in worker.holds],
        "reserved": [reservation.scope for reservation in profile.reserved],
        "closed": worker.closed,
        "runs": worker.runs,
        "passed": worker.passed,
    }
