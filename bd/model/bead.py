"""A bead as it stands now."""

from __future__ import annotations

import json
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from bd.model.claim import Claim
from bd.model.vocabulary import PARENT, Verdict
from bd.text.jsonl import Json
from bd.text.times import parse_time

if TYPE_CHECKING:
    from bd.model.shapes import Comment, Edge, Issue

T = TypeVar("T")


class Note:
    __slots__ = ("actor", "at", "kind", "text")

    def __init__(self, stored: Json) -> None:
        self.text: str = stored["text"]
        self.actor: str = stored["actor"]
        self.at: str = stored["at"]
        self.kind: str = stored.get("kind", "")


class _Field(Generic[T]):
    def __init__(self, default: T) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, bead: Bead, owner: type) -> T:
        return self if bead is None else bead.record.get(self._name, self._default)  # type: ignore[no-any-return]


class Bead:
    """A read-only snapshot. `record` holds every field under upstream's names, those unknown to bd included."""

    id = _Field("")
    title = _Field("")
    description = _Field("")
    design = _Field("")
    acceptance_criteria = _Field("")
    notes = _Field("")
    status = _Field("open")
    priority = _Field(2)
    issue_type = _Field("task")
    assignee = _Field("")
    created_at = _Field("")
    updated_at = _Field("")
    closed_at = _Field("")
    close_reason = _Field("")

    def __init__(self, record: str, detail: str, blocked: int = 0) -> None:
        self.record: Json = json.loads(record)
        self.blocked = bool(blocked)
        self._detail = detail

    @cached_property
    def detail(self) -> Json:
        """What the fold keeps beside upstream's fields. Its shape is private; use the properties below."""
        detail: Json = json.loads(self._detail)
        return detail

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bead) and (self.record, self.detail) == (other.record, other.detail)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Bead({self.id!r}, {self.title!r}, {self.status})"

    @property
    def labels(self) -> list[str]:
        return list(self.record.get("labels", ()))

    @property
    def edges(self) -> list[Edge]:
        """Outgoing edges, each with `depends_on_id` and `type`."""
        return list(self.record.get("dependencies", ()))

    @property
    def comments(self) -> list[Comment]:
        return [comment | {"id": str(comment["id"])} for comment in self.record.get("comments", ())]

    @property
    def parent(self) -> str | None:
        return next((edge["depends_on_id"] for edge in reversed(self.edges) if edge["type"] == PARENT), None)

    @property
    def note_entries(self) -> list[Note]:
        return [Note(stored) for stored in self.detail.get("notes", ())]

    @property
    def claim(self) -> Claim | None:
        return Claim(self.detail["claim"]) if "claim" in self.detail else None

    @property
    def lost_claims(self) -> list[Claim]:
        return [Claim(stored) for stored in self.detail.get("lost", ())]

    @property
    def last_claim(self) -> Claim | None:
        """The latest claim that won, whether or not it still holds."""
        return Claim(self.detail["last_claim"]) if "last_claim" in self.detail else None

    @property
    def unconfirmed_claims(self) -> list[tuple[str, str]]:
        """Each winning claim that no push has confirmed, with the claim that it succeeds."""
        return [(claim, after) for claim, after in self.detail.get("unconfirmed", ())]

    @property
    def was_reopened(self) -> bool:
        """Whether it was once closed as done. The evidence of that close is spent."""
        return "spent" in self.detail

    @property
    def fresh_notes(self) -> list[Note]:
        """Those that no earlier close has used."""
        spent = set(self.detail.get("spent", {}).get("notes", ()))
        return [note for note in self.note_entries if note.at not in spent]

    @property
    def proof(self) -> Json:
        """What its close recorded, as stored. It is empty for a bead that is open, or that was imported closed."""
        return dict(self.detail.get("proof", {}))

    @property
    def verdict(self) -> Verdict | None:
        """For a closed bead: `verified`, `unverified`, `waived` or `not done`."""
        return cast("Verdict", str(self.proof.get("verdict", "unverified"))) if self.status == "closed" else None

    def facts(self, kind: str | None = None, *, fresh: bool = False) -> list[Json]:
        """Facts as stored, oldest first, each with `kind`, `actor` and `at`. `fresh` leaves the spent ones out."""
        spent = self.detail.get("spent", {}).get("facts", 0) if fresh else 0
        return [fact for fact in self.detail.get("facts", [])[spent:] if kind in (None, fact["kind"])]

    def with_facts_of(self, later: Bead) -> Bead:
        return Bead(json.dumps(self.record), json.dumps(self.detail | {"facts": later.facts()}), self.blocked)

    def instant(self, field: str) -> int | None:
        return parse_time(self.record[field]) if field in self.record else None

    def to_json(self) -> Issue:
        """Upstream's Issue shape, with `claim` while it is held and `verification` once it is closed."""
        from bd.model.upstream import in_upstream_order

        issue = in_upstream_order(self.record)
        issue.pop("dependencies", None)
        issue.pop("comments", None)
        if self.status == "in_progress" and (claim := self.claim):
            issue["claim"] = claim.to_json()
        if verdict := self.verdict:
            issue["verification"] = verdict
            if waiver := self.proof.get("waiver"):
                issue["waiver"] = waiver
        return cast("Issue", issue)


class Page(list[Bead]):
    """Beads up to a limit. `total` counts every match."""

    total = 0
