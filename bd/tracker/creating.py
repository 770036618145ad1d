"""Turns drafts into the ops that create them, having checked them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from bd.errors import BdError, InvalidInput, Refused
from bd.model import values
from bd.model.vocabulary import EDGE_TYPES, PARENT
from bd.text.jsonl import Json
from bd.text.times import parse_time
from bd.tracker import ids
from bd.tracker.links import Edge, new_edges, resolve_target
from bd.tracker.transaction import Transaction

_KEYS = values.COMMON_FIELDS | {"key", "id", "force", "labels", "inherit_labels", "deps", "waits_for", "waits_for_gate"}
_ANY_CHILD = '{"gate":"any-children"}'


def stage_drafts(tx: Transaction, drafts: Sequence[Mapping[str, Any]]) -> list[str]:
    """Add the drafts and return their ids. An error's `entry` detail is the draft's position, from 0."""
    graph = _Graph(tx, drafts)
    for step in (graph.register, graph.create, graph.collect_edges):
        for position, draft in enumerate(drafts):
            try:
                step(position, draft)
            except BdError as error:
                if len(drafts) > 1:
                    error.details["entry"] = position
                    error.message = f"{graph.name(position)}: {error.message}"
                    error.args = (error.message,)
                raise
    graph.link()
    return [graph.ids[position] for position in range(len(drafts))]


class _Graph:
    def __init__(self, tx: Transaction, drafts: Sequence[Mapping[str, Any]]) -> None:
        self._tx = tx
        self._change = tx.change
        self._drafts = drafts
        self._config = tx.config
        self._prefix = tx.prefix
        self._positions: dict[str, int] = {}
        self.ids: dict[int, str] = {}
        self._taken: set[str] = set()
        self._labels: dict[str, list[str]] = {}
        self._edges: dict[Edge, str | None] = {}

    def name(self, position: int) -> str:
        return repr(self._drafts[position].get("key") or self._drafts[position]["title"][:60])

    def register(self, position: int, draft: Mapping[str, Any]) -> None:
        if unknown := draft.keys() - _KEYS:
            raise TypeError(f"unknown field {min(unknown)!r}")
        for key in {draft.get("key"), draft.get("id")} - {None, ""}:
            if self._positions.setdefault(str(key), position) != position:
                raise InvalidInput(f"the key {key!r} is used twice", hint="Give each entry its own key.")

    def create(self, position: int, draft: Mapping[str, Any]) -> None:
        lineage = {position: None}  # parents first, since a child's id and labels come from them
        while (
            above := self._positions.get(self._drafts[position].get("parent") or "")
        ) is not None and above not in self.ids:
            if above in lineage:
                raise Refused("its parents form a cycle", code="cycle", hint="Remove one of the `parent` entries.")
            lineage[position := above] = None
        for member in reversed(lineage):
            if member not in self.ids:
                self._create(member, self._drafts[member])

    def _create(self, position: int, draft: Mapping[str, Any]) -> None:
        parent = self._target(draft["parent"]) if draft.get("parent") else None
        bead_id = self.ids[position] = self._explicit_id(draft) if draft.get("id") else self._free_id(parent)
        self._taken.add(bead_id)
        labels = values.labels(draft.get("labels") or ())
        if parent:
            self._edges[bead_id, parent, PARENT] = None
            if draft.get("inherit_labels", True):
                inherited = self._labels[parent] if parent in self._labels else self._tx.beads.get(parent).labels
                labels = sorted({*labels, *inherited})
        self._labels[bead_id] = labels
        self._change.create(bead_id, self._fields(draft))
        if labels:
            self._change.label(bead_id, labels)
        if (draft.get("notes") or "").strip():
            self._change.note(bead_id, draft["notes"])

    def _fields(self, draft: Mapping[str, Any]) -> Json:
        fields: Json = {"title": "", "priority": 2, "issue_type": "task"}
        fields |= values.fields(draft, self._config, self._tx.now())
        if self._config.flag("create.require_description") and not fields.get("description"):
            raise InvalidInput("this project requires a description", hint="Add one with --description.")
        if fields.get("defer_until") and parse_time(fields["defer_until"]) > self._tx.now():
            fields["status"] = "deferred"
        if draft.get("metadata") is not None:
            fields["metadata"] = values.metadata(draft["metadata"]) or None
        fields["owner"] = self._tx.env.get("GIT_AUTHOR_EMAIL") or self._tx.git_user.get("email")
        return {name: value for name, value in fields.items() if value is not None}

    def _in_use(self, bead_id: str) -> bool:
        return bead_id in self._taken or self._tx.beads.is_id_taken(bead_id)

    def _free_id(self, parent: str | None) -> str:
        while self._in_use(bead_id := ids.new_id(self._prefix, parent)):
            pass
        return bead_id

    def _explicit_id(self, draft: Mapping[str, Any]) -> str:
        bead_id: str = draft["id"].strip()
        if not 0 < len(bead_id) <= 200 or bead_id[0] == "-" or not all(c.isalnum() or c in "-_." for c in bead_id):
            raise InvalidInput(f"invalid id {bead_id[:200]!r}", hint="Use letters, digits, `-`, `_` and `.`.")
        allowed = [self._prefix, *self._config.words("allowed_prefixes")]
        if not draft.get("force") and not any(bead_id.startswith(f"{prefix.rstrip('-')}-") for prefix in allowed):
            raise InvalidInput(
                f"the id {bead_id} does not have the prefix {self._prefix}-", hint="Pass --force to allow it."
            )
        if self._in_use(bead_id):
            raise Refused(
                f"the id {bead_id} already exists", code="id_exists", hint="Choose another, or leave the id out."
            )
        return bead_id

    def _target(self, text: str, source: str | None = None) -> str:
        if text in self._positions:
            return self.ids[self._positions[text]]
        if source is None or (len(self._drafts) > 1 and not text.startswith("external:")):
            return self._tx.beads.resolve(text)  # in a graph, a mistyped key must not pass for another project's bead
        return resolve_target(self._tx, source, text)

    def collect_edges(self, position: int, draft: Mapping[str, Any]) -> None:
        bead_id = self.ids[position]
        for entry in filter(None, map(str.strip, draft.get("deps") or ())):
            kind, colon, target = (part.strip() for part in entry.partition(":"))
            if not colon or kind == "external" or entry in self._positions:
                kind, target = "depends-on", entry
            if kind == "blocks":
                self._edges[self._target(target), bead_id, "blocks"] = None
            elif kind in ("blocked-by", "depends-on", *EDGE_TYPES):
                self._edges[bead_id, self._target(target, bead_id), kind if kind in EDGE_TYPES else "blocks"] = None
            else:
                raise InvalidInput(
                    f"unknown dependency type {kind!r}",
                    hint=f"{values.did_you_mean(kind, EDGE_TYPES)}Write ID, or TYPE:ID such as discovered-from:ID.",
                )
        if draft.get("waits_for"):
            gate = draft.get("waits_for_gate") or "all-children"
            if gate not in ("all-children", "any-children"):
                raise InvalidInput(f"invalid gate {gate!r}", hint="Use all-children or any-children.")
            self._edges[bead_id, self._target(draft["waits_for"]), "waits-for"] = (
                _ANY_CHILD if gate == "any-children" else None
            )

    def link(self) -> None:
        if self._edges:
            names = {bead_id: self.name(position) for position, bead_id in self.ids.items()}
            for edge in new_edges(self._tx, list(self._edges), names):
                self._change.link(*edge, metadata=self._edges[edge])
