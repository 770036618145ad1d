"""A bead in the middle of being folded."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from bd.model.fold.comparison import changed_fields, comment_key, likeliest_base
from bd.model.fold.ops import Op
from bd.model.fold.versions import Version
from bd.model.origin import EVENT_PREFIX
from bd.model.stand_ins import restored, uncut, with_whole_texts
from bd.model.upstream import ALIASES, CLOSING_FIELDS, DELETION_FIELDS
from bd.text.jsonl import Json
from bd.text.times import SECOND, format_time, parse_time

if TYPE_CHECKING:
    from bd.model.fold.hearsay import Hearsay

_COLLECTIONS = ("labels", "dependencies", "comments", "notes")
_LAST_INSTANT = 253_402_300_799_999_999  # the end of the year 9999


class BeadState:
    def __init__(self, bead_id: str) -> None:
        self.hearsay: Hearsay | None = None  # needed only where a version follows another op
        self.id = bead_id
        self.exists = False
        self.deleted = False
        self.fields: Json = {"id": bead_id, "title": "", "status": "open", "priority": 2, "issue_type": "task"}
        self.labels: set[str] = set()
        self.edges: dict[tuple[str, str], Json] = {}
        self.comments: list[Json] = []
        self.notes: list[Json] = []
        self.facts: list[Json] = []
        self.proof: Json | None = None
        self.spent: Json = {}  # the evidence that an earlier close used, which a reopened bead cannot use again
        self.updated: int | None = None
        self._checkpoints: dict[str, Json] = {}
        self._versions_remain = True
        self._edited_here = False
        self._imported_comments: list[Json] = []
        self._previous: Json | None = None  # what the last version meant

    def checkpoint(self, event: str) -> None:
        """Remember the bead as one of our own events left it, since it may have been exported just then."""
        if event and self._versions_remain:
            self._edited_here = True
            record = self._checkpoints.setdefault(event[:EVENT_PREFIX], self.record())
            if self.hearsay:
                self.hearsay.saw_state(record)

    def assign(self, name: str, value: object) -> None:
        if value is None:
            self.fields.pop(name, None)
        else:
            self.fields[name] = value
        self.forget_aliases(name)

    def forget_aliases(self, name: str) -> None:
        for alias in ALIASES.get(name, ()):
            self.fields.pop(alias, None)

    def move_to(self, status: str, op: Op) -> None:
        """Change the status, and the fields that follow from it."""
        if status != "closed":
            self._drop_proof()
            for name in CLOSING_FIELDS:
                self.assign(name, None)
        elif self.fields["status"] != "closed":
            self.fields["closed_at"] = format_time(op.time)
        if status == "in_progress":
            self.fields.setdefault("started_at", format_time(op.time))
        if status != "pinned":
            self.fields.pop("pinned", None)
        self.fields["status"] = status

    def _drop_proof(self) -> None:
        # A waived close spends nothing, or reopening would shed what it still owes.
        if self.proof and self.proof.get("verdict") in ("verified", "unverified"):
            self.spent = {"notes": [note["at"] for note in self.notes], "facts": len(self.facts)}
        self.proof = None

    def add_note(self, text: str, op: Op, kind: str = "") -> None:
        note = {"text": text, "actor": op.actor, "at": format_time(op.time)}
        self.notes.append(note | {"kind": kind} if kind else note)

    def add_comment(self, comment: Json) -> None:
        """Classic takes a comment without moving `updated_at`, so its copy of this one can come first in the fold."""
        for copy in self._imported_comments:
            if comment_key(copy | {"text": uncut(copy["text"], comment["text"])}) == comment_key(comment):
                self._imported_comments.remove(copy)
                self.comments.remove(copy)
                break
        self.comments.append(comment)

    def revive(self) -> None:
        self.deleted = False
        for name in DELETION_FIELDS:
            self.fields.pop(name, None)

    def record(self) -> Json:
        """The bead as upstream would write it."""
        record = dict(self.fields)
        if self.deleted:
            record["status"] = "tombstone"
        if notes := self._notes_text():
            record["notes"] = notes
        if self.labels:
            record["labels"] = sorted(self.labels)
        if self.edges:
            record["dependencies"] = list(self.edges.values())
        if self.comments:
            record["comments"] = sorted(self.comments, key=lambda comment: parse_time(comment["created_at"]))
        return record

    def _notes_text(self) -> str:
        return "\n".join(note["text"] for note in self.notes)

    def apply_version(self, version: Version) -> None:
        """Apply what the version changed against its base, so that an old copy undoes nothing."""
        first = not self.exists
        base, record = ({}, restored(version.record)) if first else self._reading_of(version)
        self.exists, self._previous = True, record
        self._checkpoints, self._versions_remain = {}, not version.is_last
        for name in record if first else changed_fields(base, record):
            if name == "status":
                self._take_status(record, base.get("status"))
            elif name == "metadata" and isinstance(record.get(name, {}), dict) and isinstance(base.get(name, {}), dict):
                self._merge_metadata(base.get(name, {}), record.get(name, {}))
            elif name not in _COLLECTIONS and name != "id":
                self.fields.pop(name, None)
                if name in record:
                    self.fields[name] = record[name]
        self._merge_collections(base, record)
        self._merge_notes(base.get("notes", ""), record.get("notes", ""), version.op)
        if self.hearsay and not version.is_last:
            self.hearsay.saw_line(version.record, version.writer)
            self.hearsay.saw_state(self.record())
        if self.updated is None or version.stamp >= self.updated:
            self.updated, self.fields["updated_at"] = version.stamp, record["updated_at"]
            if self._edited_here and changed_fields(record, self.record()):
                # With both sides' edits in it, the bead must be dated after theirs, at their precision.
                self.updated = min(version.stamp + (1 if version.stamp % SECOND else SECOND), _LAST_INSTANT)
                self.fields["updated_at"] = format_time(self.updated)

    def _reading_of(self, version: Version) -> tuple[Json, Json]:
        """The copy that the version's writer started from, and what the version means if so."""
        hearsay, writer, now = self.hearsay, version.writer, self.record()
        assert hearsay
        record = restored(version.record) if version.origin else version.record  # bd's own labels are up to date

        def read(base: Json) -> Json:
            return hearsay.read(record, base, writer)

        if (base := self._checkpoints.get(version.edited_after)) is None:
            earlier = [self._previous] if self._previous else []
            exports = [with_whole_texts(restored(export), now) for export in version.exports]
            # An export to another file leaves no trace, so any state of ours may have gone out.
            copies = [*earlier, *self._checkpoints.values(), now, *exports]
            # Classic dates a bead anew when an import updates it, so its line may be no more than an export of ours.
            echoed = exports[0 if earlier else 1 :] if writer and writer.redates else []
            base = likeliest_base(read, copies, exports or ([] if earlier else [now]), echoed)
        return base, read(base)

    def _take_status(self, record: Json, before: str | None) -> None:
        status = record["status"]
        if status == "tombstone":
            self.deleted = True
            return
        if before == "tombstone":
            self.revive()
        if status != self.fields["status"]:
            self._drop_proof()
            for name in set(CLOSING_FIELDS) - record.keys():
                self.fields.pop(name, None)
        self.fields["status"] = status

    def _merge_metadata(self, base: Json, new: Json) -> None:
        self.edit_metadata(
            {key: value for key, value in new.items() if key not in base or base[key] != value},
            [key for key in base if key not in new],
        )

    def edit_metadata(self, values: Json, removed: list[str]) -> None:
        current = self.fields.get("metadata")
        merged = (current if isinstance(current, dict) else {}) | values
        self.assign("metadata", {key: value for key, value in merged.items() if key not in removed} or None)

    def _merge_collections(self, base: Json, record: Json) -> None:
        old_labels, new_labels = set(base.get("labels", ())), set(record.get("labels", ()))
        self.labels = (self.labels - (old_labels - new_labels)) | (new_labels - old_labels)
        old, new = ({(e["depends_on_id"], e["type"]): e for e in r.get("dependencies", ())} for r in (base, record))
        for key in old.keys() - new.keys():
            self.edges.pop(key, None)
        self.edges.update((key, edge) for key, edge in new.items() if key not in old or key in self.edges)
        present = Counter(map(comment_key, self.comments))
        for comment in record.get("comments", ()):
            author, text, second = comment_key(comment)
            # Dolt rounds to the nearest second.
            if twin := next((k for k in ((author, text, second), (author, text, second - 1)) if present[k]), None):
                present[twin] -= 1
            else:
                self.comments.append(comment)
                self._imported_comments.append(comment)

    def _merge_notes(self, old: str, new: str, op: Op) -> None:
        if old == new:
            return
        if not (new.startswith(f"{old}\n") or not old):  # replaced: entries that its writer never saw stay
            self.notes = [note for note in self.notes if note["text"] not in old]
            old = ""
        added = new[len(old) :].removeprefix("\n") if old else new
        current = self._notes_text()
        if current and added.startswith(f"{current}\n"):
            added = added[len(current) + 1 :]
        if added and f"\n{added}\n" not in f"\n{current}\n":
            self.add_note(added, op)
