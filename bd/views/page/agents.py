"""Who is working, and what each has lately finished."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from bd.api.overview import Survey
from bd.api.teamwork import Profile
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.text.times import DAY, describe_span, parse_time
from bd.views.page.trends import gate_runs

if TYPE_CHECKING:
    from bd.views.board import Remark

_RECENT = 30 * DAY


def agents(survey: Survey, place: dict[str, int]) -> list[Json]:
    """Those who hold work come first. A close is credited to the bead's assignee."""
    beads, since = survey.web.beads, survey.now - _RECENT
    closed = Counter(
        bead.assignee for bead in beads if bead.assignee and bead.verdict and (bead.instant("closed_at") or 0) > since
    )
    runs = [run for bead in beads for run in gate_runs(bead) if parse_time(run.at) > since]
    ran = Counter(run.actor for run in runs)
    passed = Counter(run.actor for run in runs if run.status == "pass")
    profiles = {name: Profile(name) for name in (*closed, *ran)} | {one.name: one for one in survey.agents}
    return [
        {
            "name": one_line(name),
            "role": one_line(profile.role),
            "remarks": _remarks(profile),
            "holds": [place[bead.id] for bead in profile.held if bead.id in place],
            "reserved": [one_line(reservation.scope) for reservation in profile.reserved],
            "closed": closed[name],
            "runs": ran[name],
            "passed": passed[name],
        }
        for name, profile in sorted(profiles.items(), key=lambda pair: (not pair[1].held, pair[0]))
    ]


def _remarks(profile: Profile) -> list[Remark]:
    """Silence is a warning only from one who holds work."""
    tone = "" if not profile.held else "ok" if profile.liveness == "active" else "warning"
    seen = [(f"seen {describe_span(profile.silence)} ago", tone)] if profile.last_seen else []
    return [(one_line(profile.state), ""), *seen]
