"""The keyword arguments of `Tracker`'s methods. They are for type checkers, so everyday commands do not load them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict


class Fields(TypedDict, total=False):
    """None leaves a field alone and "" clears it. Times are as the command line takes them."""

    description: str | None
    design: str | None
    acceptance_criteria: str | None
    notes: str | None
    priority: int | str | None
    issue_type: str | None
    assignee: str | None
    external_ref: str | None
    spec_id: str | None
    estimated_minutes: int | str | None
    due_at: str | None
    defer_until: str | None
    parent: str | None
    metadata: dict[str, Any] | None
    ephemeral: bool | None


class NewFields(Fields, total=False):
    id: str | None
    key: str  # what the other drafts of a graph call this one, in `parent` and `deps`
    labels: Sequence[str]
    inherit_labels: bool
    deps: Sequence[str]  # `X`, `blocks:X`, `discovered-from:X` and so on
    waits_for: str | None
    waits_for_gate: str | None
    force: bool  # allows an id with another prefix


class Draft(NewFields):
    """One bead of a graph."""

    title: str


class Edits(Fields, total=False):
    title: str | None
    status: str | None
    append_notes: str | None
    set_notes: str | None
    unset_metadata: Sequence[str]
    add_labels: Sequence[str]
    remove_labels: Sequence[str]
    set_labels: Sequence[str] | None
    needs: Sequence[str]  # beads to wait for, besides those that it waits for already


class Filters(TypedDict, total=False):
    """All that are given must hold. None is no filter, a list means any of its values, and empty text is refused."""

    status: str | Sequence[str] | None  # also a comma list, or `all`
    exclude_status: str | Sequence[str] | None
    issue_type: str | Sequence[str] | None
    exclude_types: Sequence[str]
    assignee: str | Sequence[str] | None
    unassigned: bool
    priority: int | str | Sequence[int | str] | None
    priority_min: int | str | None
    priority_max: int | str | None
    labels: Sequence[str]  # all of them
    labels_any: Sequence[str]
    exclude_labels: Sequence[str]
    label_pattern: str | None
    label_regex: str | None
    no_labels: bool
    ids: Sequence[str]
    title_contains: str | None
    description_contains: str | None
    notes_contains: str | None
    external_contains: str | None
    empty_description: bool
    spec: str | None
    parent: str | Sequence[str] | None
    under: str | Sequence[str] | None  # any descendant
    no_parent: bool
    pinned: bool | None
    deferred: bool
    overdue: bool
    metadata: Mapping[str, str] | None
    has_metadata_key: str | None
    created_after: str | None
    created_before: str | None
    updated_after: str | None
    updated_before: str | None
    closed_after: str | None
    closed_before: str | None
    due_after: str | None
    due_before: str | None
    defer_after: str | None
    defer_before: str | None
