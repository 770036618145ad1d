"""A run as text: its news, its summary, and what it would do."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bd.text.display import counted, one_line
from bd.views.asked import place_lines, reason_lines

if TYPE_CHECKING:
    from bd.api.running.results import Entry, News, Preview, Report

WORDS = {
    "started": "◐ Started",
    "failed": "✗ Failed",
    "reviewing": "◐ Reviewing",
    "closed": "✓ Closed",
    "landed": "✓ Landed",
    "proposed": "✓ Proposed",
    "set_aside": "? Set aside",
    "unfinished": "○ Not finished",
    "waiting": "○ Waiting for",
    "warning": "Warning:",
}
_BRIEF = ("started", "closed", "landed", "proposed")
_LISTED = 20


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def news_lines(news: News) -> list[str]:
    if not news.id or news.kind == "warning":
        first, *rest = news.text.splitlines()
        return [f"{WORDS[news.kind]} {first}", *(f"  {line}" for line in rest)]
    head = f"{WORDS[news.kind]} {one_line(news.id)} {one_line(news.title, 60)}"
    return [f"{head} ({news.text})"] if news.kind in _BRIEF else [head, *reason_lines(news.text)]


def report_lines(report: Report) -> Iterator[str]:
    yield ""
    for heading, entries in (("Set aside for a person", report.set_aside), ("Not finished", report.unfinished)):
        if entries:
            yield f"{heading}:"
            yield from (f"  {line}" for entry in entries for line in _entry_lines(entry))
    yield from _listed("Still blocked", report.blocked)
    counts = {
        "closed without code": report.closed,
        "proposed": report.proposed,
        "set aside": report.set_aside,
        "not finished": report.unfinished,
        "still blocked": report.blocked,
        "not started": report.not_started,
    }
    parts = [f"{len(report.landed)} landed on {report.target}"]
    parts += [f"{len(entries)} {name}" for name, entries in counts.items() if entries]
    yield f"{', '.join(parts)}. Time: {clock(report.seconds)}. Cost: {_cost(report)}."
    if report.landed and not report.local:
        yield "`git pull` brings that into this checkout."
    if report.outcome == "capped" and report.stopped:
        yield f"Stopped, since {report.stopped.reason}."


def _cost(report: Report) -> str:
    if report.cost is not None:
        return f"${report.cost:.2f}"
    return f"unknown, at least ${report.known_cost:.2f}" if report.known_cost else "unknown"


def _entry_lines(entry: Entry) -> list[str]:
    details = reason_lines(entry.reason) + place_lines(entry.branch, entry.log)
    return [_row(entry), *details, *([f"  Next: {entry.next}"] if entry.next else [])]


def _row(entry: Entry) -> str:
    return f"{one_line(entry.id)} {one_line(entry.title, 60)}"


def _listed(heading: str, entries: list[Entry]) -> Iterator[str]:
    if entries:
        yield f"{heading}:"
    for entry in entries[:_LISTED]:
        yield f"  {_row(entry)}" + (f": {one_line(entry.reason, 200)}" if entry.reason else "")
    if len(entries) > _LISTED:
        yield f"  and {len(entries) - _LISTED} more; --json lists all"


def preview_lines(preview: Preview) -> Iterator[str]:
    yield f"Agent: {preview.command}"
    if preview.reviewer:
        yield f"Reviewer: {preview.reviewer}"
    attempts = f"{counted(preview.attempts, 'attempt')} of {clock(preview.timeout)} each"
    yield f"{preview.jobs} at a time, {attempts}, landing on {preview.target}"
    yield from _listed("Closed already, and would land", preview.would_land)
    for number, entries in enumerate(preview.rounds, start=1):
        yield from _listed(f"Round {number}", entries)
    yield from _listed("Would not start", preview.blocked)
    if not (preview.rounds or preview.would_land):
        yield "Nothing would run."
