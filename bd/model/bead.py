"""A bead as it stands now."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from bd.model.claim import Claim
from bd.model.vocabulary import PARENT, Verdict
from bd.text.jsonl import Json
from bd.text.times import parse_time

if TYPE_CHECKING:
    from bd.model.shapes import Comment, DoubtJson, Edge, Issue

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

    @property
    def doubts(self) -> list[DoubtJson]:
        """Those that its close recorded. They stay on record once a reviewer has approved it."""
        return list(self.detail.get("proof", {}).get("doubts", ()))

    @property
    def approved_by(self) -> str | None:
        """The reviewer who approved a closed bead's change, and its waiver if it has one."""
        if self.status != "closed":
            return None
        answer = self.last_answer(self.closed_change)
        approves = answer.get("action") == "approved"
        is_covered = beyond_the_change(self.proof.get("waiver"), self.doubts) <= set(answer.get("accepts", ()))
        return answer["actor"] if approves and is_covered else None

    @property
    def closed_change(self) -> str:
        """The digest of what was closed. A close by an earlier release or another tool is known by its time."""
        return str(self.proof.get("change") or f"closed at {self.closed_at}")

    def last_answer(self, change: str) -> Json:
        """The last approval or rejection of a change, as stored. One who went on to take or close the bead has none."""
        authors = (self.proof.get("closed_by"), self.detail.get("last_claim", {}).get("assignee"))
        void = {at for attempt in self.facts("attempt") for at in attempt.get("voids", ())}  # by an agent of `bd run`
        for fact in reversed(self.facts("review")):
            approves = fact.get("action") == "approved" and fact["actor"] not in authors and fact["at"] not in void
            if fact.get("change") == change and (approves or fact.get("action") == "rejected"):
                return fact
        return {}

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
            if "doubts" in self.proof:
                issue["doubts"] = self.doubts
            if reviewer := self.approved_by:
                issue["approved_by"] = reviewer
        return cast("Issue", issue)


def beyond_the_change(waiver: str | None, doubts: Sequence[DoubtJson]) -> set[str]:
    """What an approval must name to accept, since it is outside the files that the change's digest covers."""
    outside = (one for one in doubts if one["code"] == "criteria_open" or ".beads/" in one["detail"])
    return {one["detail"] for one in outside} | ({f"waived: {waiver}"} if waiver else set())


class Page(list[Bead]):
    """Beads up to a limit. `total` counts every match."""

    total = 0
