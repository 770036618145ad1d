"""Reports of a sync, an import and an examination, as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bd.text.display import counted, one_line

if TYPE_CHECKING:
    from bd.doctor.report import Check
    from bd.tracker.importing import ImportReport
    from bd.tracker.sync import SyncReport

_MARKS = {"ok": "✓", "warning": "!", "error": "✗"}
_MOST_DETAILS = 20


def sync_lines(report: SyncReport, *, exchanged: bool) -> list[str]:
    place = f"{report.remote}/{report.branch}"
    traffic = f"sent {report.sent}, received {report.received}" if exchanged else "as of the last fetch"
    if report.status == "local":
        return [f"Nothing was shared, because {report.reason}. {counted(report.unshared, 'event')} in this clone only."]
    if report.status == "synced":
        lines = [f"✓ Synced with {place}: {traffic}." if exchanged else f"{place} has every event, {traffic}."]
    else:
        lines = [f"{counted(report.unshared, 'event')} not yet on {place} ({report.reason or traffic})."]
        lines += [f"They concern {', '.join(report.unshared_beads)}."] if report.unshared_beads else []
    lines += [f"Claims confirmed: {', '.join(report.confirmed)}"] if report.confirmed else []
    return lines + ([f"Claims still provisional: {', '.join(report.provisional)}"] if report.provisional else [])


def import_lines(outcome: ImportReport) -> list[str]:
    what = counted(len(outcome.changed), "new or changed bead")
    what += f" and {outcome.memories:,} {'memory' if outcome.memories == 1 else 'memories'}" if outcome.memories else ""
    lines = [f"{'Would import' if outcome.dry_run else '✓ Imported'} {what} from {outcome.source}"]
    lines += [f"  Already here: {outcome.unchanged:,}"] if outcome.unchanged else []
    for heading, ids in (
        ("Skipped, since the bead here is newer", outcome.stale),
        ("Skipped, since a bead has the same title", outcome.duplicates),
        ("Depended on, but not in this tracker", outcome.missing_targets),
    ):
        more = f" and {len(ids) - 10:,} more (--json lists them)" if len(ids) > 10 else ""
        lines += [f"  {heading}: {one_line(', '.join(ids[:10]))}{more}"] if ids else []
    return lines


def check_lines(check: Check, *, everything: bool) -> Iterator[str]:
    found = check.finding
    yield f"{_MARKS[found.status]} {check.name}: {found.message}"
    shown = found.details if everything else found.details[:_MOST_DETAILS]
    yield from (f"    {one_line(line)}" for line in (*check.repaired, *shown))
    if rest := len(found.details) - len(shown):
        yield f"    ... and {rest:,} more, which --verbose lists"
    if found.fix:
        yield f"    → {found.fix}"
