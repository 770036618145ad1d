"""The tracker in figures."""

from typing import NotRequired, TypedDict

from bd.api.overview import Activity, Status, Summary
from bd.text.display import counted
from bd.text.times import HOUR, describe_span


class HoldupJson(TypedDict):
    id: str
    title: str
    holds_up: int


class StatusJson(TypedDict):
    summary: Summary
    holdups: list[HoldupJson]
    critical_path_length: int
    last_24_hours: NotRequired[Activity]


def status_json(status: Status) -> StatusJson:
    shown: StatusJson = {
        "summary": status.summary,
        "holdups": [{"id": bead.id, "title": bead.title, "holds_up": waiting} for bead, waiting in status.holdups],
        "critical_path_length": len(status.critical_path),
    }
    if status.last_day:
        shown["last_24_hours"] = status.last_day
    return shown


def status_counts(status: Status) -> dict[str, int]:
    """Ready and blocked beads are also open, so these do not add up to the total."""
    summary = status.summary
    return {
        "open": summary["open_issues"],
        "ready": summary["ready_issues"],
        "in progress": summary["in_progress_issues"],
        "blocked": summary["blocked_issues"],
        "deferred": summary["deferred_issues"],
        "closed": summary["closed_issues"],
    }


def status_remarks(status: Status) -> list[str]:
    lines = []
    if status.last_day and any(status.last_day):
        lines.append(f"Last 24 hours: {status.last_day.created:,} created, {status.last_day.closed:,} closed")
    if hours := status.summary["average_lead_time_hours"]:
        lines.append(f"Mean time from creation to close: {describe_span(int(hours * HOUR))}")
    if epics := status.summary["epics_eligible_for_closure"]:
        lines.append(f"{counted(epics, 'epic')} with every child closed: bd epic close-eligible")
    if path := status.critical_path:
        lines.append(f"Critical path: {counted(len(path), 'bead')}, see `bd graph {path[0]}`")
    return lines
