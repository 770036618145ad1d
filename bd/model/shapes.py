"""A bead as JSON, in the shapes that upstream's clients expect. `bd schema` derives its schemas from these."""

from typing import Any, Literal, NotRequired, Required, TypedDict

from bd.model.vocabulary import Time, Verdict


class ClaimJson(TypedDict):
    """A confirmed claim is exclusive across every clone."""

    holder: str
    agent: str
    state: Literal["provisional", "confirmed"]
    since: Time


class Edge(TypedDict):
    """`issue_id` waits for, is a child of, or refers to `depends_on_id`."""

    issue_id: str
    depends_on_id: str
    type: str
    created_at: Time
    created_by: NotRequired[str]


class Comment(TypedDict):
    id: str
    issue_id: str
    author: str
    text: str
    created_at: Time


class NoteJson(TypedDict):
    text: str
    author: str
    created_at: Time
    kind: str


class DoubtJson(TypedDict):
    """A reason to disbelieve a close. docs/doubts.md lists the codes."""

    code: str
    detail: str


class Issue(TypedDict, total=False):
    """A bead. Priority 0 is the most urgent. One that was imported keeps any other fields that it came with."""

    id: Required[str]
    title: Required[str]
    description: str
    design: str
    acceptance_criteria: str
    notes: str
    spec_id: str
    status: Required[str]
    priority: Required[int]
    issue_type: Required[str]
    assignee: str
    owner: str
    estimated_minutes: int
    created_at: Required[Time]
    created_by: str
    updated_at: Required[Time]
    started_at: Time
    closed_at: Time
    close_reason: str
    closed_by_session: str
    due_at: Time
    defer_until: Time
    external_ref: str
    source_system: str
    metadata: Any
    labels: list[str]
    ephemeral: bool
    pinned: bool
    is_template: bool
    await_type: str
    await_id: str
    timeout: int
    waiters: list[str]
    claim: ClaimJson
    verification: Verdict
    waiver: str
    doubts: list[DoubtJson]
    approved_by: str


class Counted(Issue):
    dependency_count: int
    dependent_count: int
    comment_count: int
    parent: NotRequired[str]
    comments: NotRequired[list[Comment]]


class Row(Counted):
    """A bead in a list. The first two counts are of `blocks` edges."""

    dependencies: NotRequired[list[Edge]]


class Linked(Issue):
    dependency_type: str


class Detail(Counted, total=False):
    """A bead in full. The counts are of edges of every type."""

    dependencies: list[Linked]
    dependents: list[Linked]
    note_entries: list[NoteJson]
    blocked_by: list[str]
    epic_total_children: int
    epic_closed_children: int
    epic_closeable: bool


class FieldChange(TypedDict):
    field: str
    old: Any
    new: Any


class HistoryEntry(TypedDict):
    """One op of an event. `applied` is false for one that lost to another."""

    event: str
    at: Time
    actor: str
    action: str
    applied: bool
    changes: list[FieldChange]
    detail: dict[str, Any]
