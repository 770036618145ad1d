"""An export that upstream's programs can import, and that leaves alone the lines which need not change."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bd.git.lines import former_lines, in_conflict
from bd.git.run import GitError
from bd.interop import fitting
from bd.interop.backend import has_database, is_kept_in_dolt
from bd.interop.fitting import Audience
from bd.interop.present import Line, PresentFile, key_of, untaken
from bd.ledger.events import digest
from bd.model import stand_ins
from bd.model.bead import Bead
from bd.model.fold.comparison import changed_fields
from bd.model.fold.ops import Op
from bd.model.origin import EVENT_PREFIX, stamped
from bd.model.origin import KEY as ORIGIN_KEY
from bd.model.programs import CLASSIC, DOLT, PROGRAMS, RUST, Program, writer_of
from bd.model.upstream import in_upstream_order, normalise
from bd.model.vocabulary import STRONG_EDGES
from bd.store import edges
from bd.text.display import counted
from bd.text.jsonl import Json, compact
from bd.text.secrets import REDACTED

if TYPE_CHECKING:
    from bd.tracker.context import Context

_NAMED = 5


class UpstreamExport:
    """`programs` is None if nobody named them. `in_place` says that it replaces the `present` file.

    One that is `whole` tells upstream everything, as for going back, and not only what a teammate's import would take.
    """

    def __init__(
        self, ctx: Context, programs: Sequence[Program] | None, present: PresentFile, *, in_place: bool, whole: bool
    ) -> None:
        self._ctx = ctx
        self._present = present
        self._in_place = in_place
        self._whole = whole
        likely = (DOLT,) if is_kept_in_dolt(ctx.workspace.beads_dir) else PROGRAMS
        self._audience = Audience(programs or likely, ctx.config, ctx.prefix, is_guess=programs is None)
        # Whoever goes back with no database of upstream's will import into a new one, which knows nothing special.
        if programs is None or not whole or has_database(ctx.workspace.beads_dir):
            self._learn()
        self._aliases: dict[str, str] = {}
        self._refused_edges: dict[str, list[str]] = {}
        self._withheld: set[tuple[str, str, str]] = set()
        self._twins: set[str] = set()
        self._refs: set[str] = set()
        self._comment_ids: set[str] = set()
        self._cut: list[str] = []
        self._untaken: list[str] = []
        self._left_out: list[Json] = []
        self.notices: list[str] = []

    def _learn(self) -> None:
        audience, lines = self._audience, list(self._present.lines())
        for line in lines:
            if line.writer:
                audience.learn(line.record, line.writer)
        for line in lines:  # one of ours may hold what came from a teammate's
            if not line.writer and (audience.refuses_id(line.record["id"]) or audience.is_unusual(line.record)):
                for record in _teammates_versions(self._ctx.beads.ops(line.bead_id)):
                    audience.learn(record, writer_of(record) or CLASSIC)
        if audience.is_guess and self._present.true_ids:
            audience.keep_renaming()

    @property
    def loses_text(self) -> bool:
        return bool(self._cut or self._left_out)

    def plan(self, bead_ids: list[str], path: str) -> list[str]:
        """The beads to write, in order."""
        removed = self._removed_upstream(bead_ids, path) if self._in_place and not self._whole else set()
        if self._audience.is_only_dolt:  # it skips a tombstone, so every export of its own would take that out again
            removed |= self._ctx.beads.deleted_among(bead_ids) - self._present.beads.keys()
        bead_ids = [bead_id for bead_id in bead_ids if bead_id not in removed]
        self._aliases = self._audience.aliases(bead_ids)
        bead_ids.sort(key=lambda bead_id: self._aliases.get(bead_id, bead_id))
        if {CLASSIC, DOLT} & set(self._audience.programs):
            all_edges = edges.with_types(self._ctx.replica)
            loops = fitting.loop_edges(all_edges) if CLASSIC in self._audience.programs else set()
            self._refused_edges = fitting.refused_edges(all_edges, set(bead_ids), loops)
            # Classic skips whichever edge closes a loop, so one that blocks nothing must not get in first.
            self._withheld = {edge for edge in loops if edge[2] not in STRONG_EDGES and self._audience.has_classic}
        if {CLASSIC, RUST} & set(self._audience.programs):
            self._twins = fitting.twins(self._ctx.select().titles())
        if not self._aliases and (odd := [*filter(self._audience.refuses_id, bead_ids)]):
            self.notices.append(
                f"br, and perhaps beads 0.49, would refuse this file over the id of {_some(odd)}. Name your teammates'"
                " program, as in `bd config set export.for br`, and such a bead gets an id that it accepts"
            )
        return self._present.in_order(bead_ids) if self._in_place else bead_ids

    def _removed_upstream(self, bead_ids: list[str], path: str) -> set[str]:
        """Dolt deletes a bead by leaving its line out, and classic does that to old tombstones."""
        ctx, key = self._ctx, f"left_out:{path}"
        start, dropped = self._dropped_by_one_side(path)
        absent = [bead_id for bead_id in bead_ids if bead_id not in self._present.beads or bead_id in dropped]
        theirs = [bead for bead in ctx.beads.load(absent, deleted=True) if _teammates_versions(ctx.beads.ops(bead.id))]
        known = ctx.replica.get(key, {})
        removed = {bead.id: bead for bead in theirs if known.get(bead.id) == bead.updated_at}
        if len(removed) < len(theirs) and ctx.workspace.checkout:
            with contextlib.suppress(GitError):
                former = PresentFile(start + b"\n" + former_lines(ctx.git, path)).beads
                removed |= {bead.id: bead for bead in theirs if _was_removed(bead, former.get(bead.id, []))}
        if (times := {bead_id: bead.updated_at for bead_id, bead in removed.items()}) != known:
            ctx.replica.remember(key, times)
        if live := [bead_id for bead_id, bead in removed.items() if bead.status != "tombstone"]:
            self.notices.append(
                f"a teammate's export no longer has {_some(live)}, which is how beads 1.0 deletes, so this one has not"
                " either. `bd delete ID --force` agrees; any edit sends a bead again"
            )
        return set(removed)

    def _dropped_by_one_side(self, path: str) -> tuple[bytes, set[str]]:
        """The file that a conflict started from, and the beads that only one side's lines keep in it."""
        with contextlib.suppress(GitError):
            if self._present.has_conflict and (start := in_conflict(self._ctx.git, path)):
                ours, theirs = (PresentFile(in_conflict(self._ctx.git, path, side)).beads.keys() for side in (2, 3))
                return start, ours ^ theirs
        return b"", set()

    def line(self, bead: Bead) -> str:
        record, ref = bead.record, bead.record.get("external_ref", "")
        labels = [stand_ins.EDGE + target for target in self._refused_edges.get(bead.id, ())]
        labels += [stand_ins.ID + bead.id] if bead.id in self._aliases else []
        present = self._present.beads.get(bead.id, [])
        is_out = any(line.record["status"] != "tombstone" for line in present)
        if bead.status == "tombstone" and is_out and self._audience.is_only_dolt:  # a close, at least, it takes
            labels.append(stand_ins.label_for("status", "closed", bead.status))
            record = record | {"status": "closed", "closed_at": bead.updated_at, "close_reason": "Deleted"}
        if self._withheld and bead.edges:
            sent = [edge for edge in bead.edges if (bead.id, edge["depends_on_id"], edge["type"]) not in self._withheld]
            record = {name: value for name, value in (record | {"dependencies": sent}).items() if value != []}
        fitted = self._audience.fitted(record, ref_is_taken=ref in self._refs, labels=labels)
        fitted = stand_ins.renamed(fitted, self._aliases) if self._aliases else fitted
        self._number_comments(fitted)
        if self._in_place and (kept := self._line_to_keep(present, bead, fitted)):
            self._refs.add(kept.record.get("external_ref", ""))
            return kept.text
        self._refs.add(ref)
        if fitting.is_cut(fitted, record):
            self._cut.append(bead.id)
        if "source_system" not in fitted and (bead.id in self._twins or self._is_reopened(bead, present)):
            # Classic and br know a line by a digest of its content, which this field is part of.
            fitted["source_system"] = stand_ins.PREFIX + digest(f"{bead.id} {bead.updated_at}".encode())[:10]
        origin = bead.detail.get("origin", ())
        if not origin and fitted != bead.record:  # so that no clone takes the stand-ins for a teammate's edit
            origin = [max(self._ctx.beads.ops(bead.id), key=Op.order).event[:EVENT_PREFIX]]
        return compact(stamped(in_upstream_order(fitted), origin))

    def _number_comments(self, line: Json) -> None:
        """Each classic clone counts from 1, and Dolt refuses an id that it has."""
        for comment in line.get("comments", ()):
            if str(comment["id"]) in self._comment_ids and DOLT in self._audience.programs:
                comment["id"] = fitting.number_for(comment)
            self._comment_ids.add(str(comment["id"]))

    def _is_reopened(self, bead: Bead, present: list[Line]) -> bool:
        """Classic does not renew its digest at a close, so it takes a reopened bead's line for no news."""
        was_closed = any(line.record["status"] == "closed" or _has_marker(line.record) for line in present)
        return was_closed and bead.status != "closed" and CLASSIC in self._audience.programs

    def _line_to_keep(self, present: list[Line], bead: Bead, fitted: Json) -> Line | None:
        """Of the two that a conflict leaves, the nearer to the truth, and else the teammate's."""

        def faults(line: Line) -> tuple[int, bool]:
            return len(changed_fields(bead.record, self._present.meant(line, bead.record))), not line.writer

        candidates = sorted(present, key=faults) if len(present) > 1 else present
        return next((line for line in candidates if self._still_holds(line, bead, fitted)), None)

    def _still_holds(self, line: Line, bead: Bead, fitted: Json) -> bool:
        if _compared(line.record) == _compared(fitted):
            return line.is_standard or (self._audience.is_guess and not self._whole)
        if not line.writer or REDACTED in compact(bead.record) or not self._is_accepted(line, fitted):
            return False
        meant = self._present.meant(line, bead.record)
        if self._whole:
            return not changed_fields(fitted, line.record | {"source_system": fitted.get("source_system")})
        may_lack = (line.writer.unstored - {"started_at"}) & bead.record.keys()  # what another teammate could use
        if not (changed_fields(bead.record, meant) or may_lack):
            return True
        differences = untaken(line, meant, bead.record)
        if differences is None or not (line.is_as_new_as(bead.record) or self._was_sent(bead)):
            return False
        if {"labels", "dependencies", "due_at", "defer_until"}.intersection(differences):
            self._untaken.append(bead.id)
        return True

    def _was_sent(self, bead: Bead) -> bool:
        """Whether a flush has written the bead as it now is."""
        lines = (op.body["record"] for op in self._ctx.beads.ops(bead.id) if op.do == "version")
        return any(ORIGIN_KEY in line and line.get("updated_at") == bead.updated_at for line in lines)

    def _is_accepted(self, line: Line, fitted: Json) -> bool:
        """Unless the programs are named, a teammate's line is the team's own business."""
        record = line.record
        ids = {record["id"], *(edge["depends_on_id"] for edge in record.get("dependencies", ()))}
        if record["id"] != fitted["id"] or not ids.isdisjoint(self._aliases):
            return False
        if self._audience.is_guess and not self._whole:
            return True
        is_taken = record.get("external_ref") in self._refs
        return line.is_standard and self._audience.fitted(record, ref_is_taken=is_taken) == record

    def other_lines(self, records: Iterable[Json]) -> Iterator[str]:
        """Memories, and lines of a kind that bd does not know. Only Dolt reads the first, and none reads the rest."""
        audience, present = self._audience, self._present.others
        kinds: Collection[str] = {kind for kind, _ in present} if audience.is_guess else ()
        places = {key: place for place, key in enumerate(present)} if self._in_place else {}
        for raw in sorted(records, key=lambda raw: places.get(key_of(raw), len(places))):
            text, before = present.get(key := key_of(raw), ("", {}))
            if key[0] in kinds or (key[0] == "memory" and audience.is_only_dolt):
                yield text if self._in_place and raw.items() <= before.items() else compact(raw)
            else:
                self._left_out.append(raw)

    def finish(self) -> list[str]:
        """What the user should know."""
        if memories := sum(raw.get("_type") == "memory" for raw in self._left_out):
            self.notices.append(
                f"left out {counted(memories, 'memory line')}, since beads 0.49 and br import nothing from a file that"
                f" has one. `bd export --all --for {DOLT.name}` keeps them"
            )
        if others := len(self._left_out) - memories:
            self.notices.append(f"left out {counted(others, 'line')} of a kind that upstream cannot import")
        if self._cut:
            self.notices.append(f"cut short some text of {_some(self._cut)} to fit upstream. It is whole in bd")
        if self._untaken:
            self.notices.append(
                f"upstream's import does not take a removed label or edge, or a new date, so a teammate's copy of"
                f" {_some(self._untaken)} differs until they make that change too"
            )
        return self.notices


def _teammates_versions(ops: list[Op]) -> list[Json]:
    found = []
    for op in ops:
        if op.do == "version" and ORIGIN_KEY not in op.body["record"]:
            with contextlib.suppress(ValueError, OverflowError):
                found.append(normalise(op.body["record"]))
    return found


def _was_removed(bead: Bead, former: list[Line]) -> bool:
    """It was in a teammate's export, and has not changed since it went out of the file."""
    if not any(line.writer and (line.writer is DOLT or line.record["status"] == "tombstone") for line in former):
        return False
    return any(line.is_as_new_as(bead.record) for line in former)


def _has_marker(record: Json) -> bool:
    return bool(record.get("source_system", "").startswith(stand_ins.PREFIX))


def _compared(record: Json) -> Json:
    """A gate's run moves `updated_at`, and changes nothing that upstream could see."""
    ignored = ("updated_at", "source_system") if _has_marker(record) else ("updated_at",)
    return {name: value for name, value in record.items() if name not in ignored}


def _some(bead_ids: list[str]) -> str:
    return ", ".join(bead_ids[:_NAMED]) + (f" and {len(bead_ids) - _NAMED:,} more" if len(bead_ids) > _NAMED else "")
