"""`bd import`: copies another tracker's records into the log, all of them or none."""

import os
from collections.abc import Iterator, Sequence
from typing import Required, TypedDict, cast

from bd.errors import InvalidFile, NotFound
from bd.interop.exports import records_in
from bd.interop.github import GithubIssue, is_github_issue, remembered
from bd.ledger.events import Damage, Event, parse_event
from bd.model.fold.applying import fold_bead
from bd.model.fold.ops import Op
from bd.model.origin import EVENT_PREFIX, split_origin
from bd.model.origin import KEY as ORIGIN_KEY
from bd.model.upstream import normalise
from bd.store import commits
from bd.store.snapshot import (
    DELETIONS_FILE,
    MEMORY_SPACE,
    SNAPSHOT_FILES,
    Repeated,
    event_line,
    read_deletions,
    read_records,
    under_true_ids,
)
from bd.text.display import counted
from bd.text.files import read_bytes
from bd.text.jsonl import Json
from bd.text.secrets import REDACTED
from bd.text.times import SECOND, parse_time
from bd.tracker.context import Context
from bd.tracker.exporting import auto_export, is_live_file, less_held


class Imported(TypedDict, total=False):
    source: Required[str]
    created: Required[int]
    skipped: Required[int]
    dedup_skipped: int
    memories: int
    ids: list[str]
    stale_skipped_ids: list[str]
    left_out: list[str]
    missing_targets: list[str]
    dry_run: bool


class ImportReport:
    """`changed` are the beads that are new or now differ; `left_out` names lines as `file:line: cause`."""

    def __init__(self, source: str, dry_run: bool) -> None:
        self.source = source
        self.dry_run = dry_run
        self.changed: list[str] = []
        self.unchanged = 0
        self.stale: list[str] = []
        self.duplicates: list[str] = []
        self.memories = 0
        self.left_out: list[str] = []
        self.missing_targets: list[str] = []
        self.is_empty = True

    def to_json(self) -> Imported:
        skipped = self.unchanged + len(self.stale) + len(self.duplicates) + len(self.left_out)
        optional = {
            "dedup_skipped": len(self.duplicates),
            "memories": self.memories,
            "ids": self.changed,
            "stale_skipped_ids": self.stale,
            "left_out": self.left_out,
            "missing_targets": self.missing_targets,
            "dry_run": self.dry_run,
        }
        counts = {"source": self.source, "created": len(self.changed), "skipped": skipped}
        return cast("Imported", counts | {name: value for name, value in optional.items() if value})


def import_file(
    ctx: Context,
    path: str | None = None,
    *,
    dry_run: bool = False,
    dedup: bool = False,
    skip_damaged: bool = False,
) -> ImportReport:
    """Without a path, this checkout's own upstream files. A tracker's `deletions.jsonl` comes along with it."""
    folder = os.path.dirname(path) if path else ctx.workspace.beads_dir
    names: tuple[str, ...] = () if path else SNAPSHOT_FILES
    names += (DELETIONS_FILE,) if not path or os.path.basename(path) in SNAPSHOT_FILES else ()
    paths = [*([path] if path else ()), *filter(os.path.exists, (os.path.join(folder, name) for name in names))]
    if not paths:
        raise NotFound("there is no .beads/issues.jsonl to import", hint="Name a file, or pass - for standard input.")
    files = [(read_bytes(found), ctx.workspace.display(found)) for found in paths]
    # Every command reads the live file and reports its damage, and old git hooks import it: that must not fail.
    is_live = is_live_file(ctx, paths[0])
    return import_data(ctx, files, dry_run=dry_run, dedup=dedup, skip_damaged=skip_damaged or is_live, is_live=is_live)


def import_data(
    ctx: Context,
    files: Sequence[tuple[bytes, str]],
    *,
    dry_run: bool = False,
    dedup: bool = False,
    skip_damaged: bool = False,
    is_live: bool = False,
) -> ImportReport:
    """Import each (content, name). Importing the same again writes nothing."""
    run = _Import(ctx, ImportReport(files[0][1], dry_run), skip_damaged=skip_damaged, is_live=is_live)
    if dry_run:
        ctx.replica.refresh()
        run.weigh(files, dedup=dedup)
        return run.report
    ctx.require_writable()
    stays = ctx.sharing.is_routed_elsewhere(ctx.git_user.get("beads.role", ""))
    with ctx.replica.locked():
        run.weigh(files, dedup=dedup)
        if run.lines:
            ctx.replica.append(run.lines, also_log=commits.unlogged_versions(ctx.replica, run.written), log=not stays)
        if run.masked:
            ctx.replica.notices.append(f"masked what looks like a secret in {counted(run.masked, 'record')}")
        if run.report.changed:
            auto_export(ctx)
    return run.report


class _Import:
    def __init__(self, ctx: Context, report: ImportReport, *, skip_damaged: bool, is_live: bool) -> None:
        self._is_live = is_live
        self._ctx = ctx
        self._skip_damaged = skip_damaged
        self.written: list[str] = []
        self._targets: set[str] = set()
        self._homes: dict[str, str] = {}
        self.report = report
        self.lines: list[bytes] = []
        self.masked = 0

    def _on_damage(self, damage: Damage) -> None:
        source, line, cause = damage
        if not (self._skip_damaged or isinstance(damage, Repeated)):
            hint = "Nothing was imported. Correct the line, or pass --skip-damaged to import the others."
            raise InvalidFile(source, cause, line=line, hint=hint)
        self.report.left_out.append(f"{source}:{line}: {cause}")

    def weigh(self, files: Sequence[tuple[bytes, str]], *, dedup: bool) -> None:
        """Decide which events to write, and fill in the report."""
        by_bead: dict[str, list[bytes]] = {}  # as lines, since parsed events take four times the memory
        for data, source in files:
            if os.path.basename(source) == DELETIONS_FILE:
                lines = read_deletions(data, source, self._on_damage)
            else:
                lines = read_records(under_true_ids(self._records(data, source), data), source, self._on_damage)
            self.report.is_empty &= not lines
            was_clean = REDACTED.encode() not in data
            # Upstream's git hooks import the live file on every checkout, which must not accept a pull request.
            for bead_id, line in less_held(self._ctx, lines) if self._is_live else lines:
                if was_clean and REDACTED.encode() in line:
                    self.masked += 1
                if bead_id is None:
                    self._weigh_record(parse_event(line))
                else:
                    by_bead.setdefault(bead_id, []).append(line)
        titles = {title.strip() for _, title in self._ctx.select().unfinished().titles()} if dedup else set()
        for bead_id, versions in by_bead.items():
            self._weigh_bead(bead_id, [*map(parse_event, versions)], titles)
        elsewhere = self._targets - set(self.written)
        known = {bead.id for bead in self._ctx.beads.load(elsewhere, deleted=True)}
        self.report.missing_targets = sorted(t for t in elsewhere - known if not t.startswith("external:"))

    def _weigh_bead(self, bead_id: str, events: list[Event], open_titles: set[str]) -> None:
        ops, report = self._ctx.beads.ops(bead_id), self.report
        before = folded[0] if ops and (folded := fold_bead(bead_id, ops)) else None
        known = {op.event[:EVENT_PREFIX] for op in ops}
        # An older record can bring a teammate's edit only if a still older one shows what it changed.
        floor = min((op.stamp for op in ops if op.do == "version"), default=None)
        updated = parse_time(before["updated_at"]) if before else None
        floor = updated if floor is None or updated is None else min(floor, updated)
        wanted = [
            event
            for event in events
            if event.id[:EVENT_PREFIX] in known
            or not (_is_older(event.stamp, floor) or _is_own_export(event.ops[0], known))
        ]
        fresh = [Op(e.stamp, e.id, 0, e.time, e.actor, e.ops[0]) for e in wanted if e.id[:EVENT_PREFIX] not in known]
        if not ops and len(fresh) == 1 and fresh[0].do == "version":  # the usual case, with nothing to fold it into
            after: Json | None = normalise(fresh[0].body["record"])
        else:
            after = folded[0] if fresh and (folded := fold_bead(bead_id, ops + fresh)) else before
        if after and not before and after["title"].casefold().strip() in open_titles:
            report.duplicates.append(bead_id)
            return
        if wanted := [e for e in wanted if not _is_own_export(e.ops[0], known)]:
            self.lines += [event.line for event in wanted]
            self.written.append(bead_id)
        if after and after != before:
            report.changed.append(bead_id)
            self._targets.update(edge["depends_on_id"] for edge in after.get("dependencies", ()))
        elif all(_is_older(event.stamp, updated) for event in events):
            report.stale.append(bead_id)
        else:
            report.unchanged += 1

    def _weigh_record(self, event: Event) -> None:
        op = event.ops[0]
        present = self._ctx.records.get(op["space"], op["key"])
        is_memory = op["space"] == MEMORY_SPACE
        same = present is not None and op["fields"].items() <= present.fields.items()
        seen = not commits.unknown_among(self._ctx.replica, [event.id])
        if present and present.actor != "import":
            if not same:
                self.report.left_out.append(f"{self.report.source}: the memory {op['key']!r} was rewritten here")
            return
        self.lines.append(event.line)
        if present and not same and not seen:  # a memory line has no time, so the later import wins
            self.lines.append(event_line(op, self._ctx.now()))
        if is_memory and not same and not seen:
            self.report.memories += 1

    def _records(self, data: bytes, source: str) -> Iterator[tuple[int, Json]]:
        for number, raw in records_in(data, source, self._on_damage):
            try:
                record = self._from_github(GithubIssue(raw)) if is_github_issue(raw) else raw
            except ValueError as error:
                self._on_damage(Damage(source, number, str(error)))
            else:
                yield number, record

    def _last_version(self, bead_id: str) -> Json:
        """What GitHub said last time. Lines that bd exported also hold the edits made here, so they do not count."""
        records = (op.body["record"] for op in sorted(self._ctx.beads.ops(bead_id), key=Op.order) if op.do == "version")
        found = [record for record in records if record.get("source_system") == "github" and ORIGIN_KEY not in record]
        return normalise(found[-1]) if found else {}

    def _from_github(self, issue: GithubIssue) -> Json:
        bead_id = f"{self._ctx.prefix}-gh{issue.number}"
        earlier = self._last_version(bead_id)
        home = self._homes.setdefault(bead_id, remembered(earlier, "github_url") or issue.url)
        if issue.url and home and home.lower() != issue.url.lower():  # the same number, in another repository
            place = "".join(c if c.isalnum() else "-" for c in issue.repository.lower())
            bead_id = f"{self._ctx.prefix}-{place}-gh{issue.number}"
            earlier = self._last_version(bead_id)
        return issue.record(bead_id, earlier, self._ctx.now())


def _is_older(stamp: int, than: int | None) -> bool:
    """Dolt keeps whole seconds, so such a time stands for any instant near it."""
    return than is not None and stamp + (SECOND if stamp % SECOND == 0 and than % SECOND else 0) < than


def _is_own_export(op: Json, known_events: set[str]) -> bool:
    origin = split_origin(op.get("record", {}))[1]
    return bool(origin) and known_events.issuperset(origin)
