"""The keys that `Tracker` takes through `**fields`, `**edits` and `**filters`. These tables may only grow.

No signature shows them, and one that is no longer known might be ignored in silence, so each must have its effect.
"""

from datetime import datetime

import pytest

# Each is stored under its own name.
FIELDS = {
    "description": "Why",
    "design": "How",
    "acceptance_criteria": "When",
    "notes": "So far",
    "priority": 1,
    "issue_type": "bug",
    "assignee": "bob",
    "external_ref": "gh-1",
    "spec_id": "spec-1",
    "estimated_minutes": 5,
    "due_at": "2999-01-01T00:00:00.000000Z",
    "defer_until": "2998-01-01T00:00:00.000000Z",
    "metadata": {"team": "web"},
    "ephemeral": True,
}
# Each filter's value, and the beads of `four_beads` that pass it.
FILTERS = {
    "status": ("deferred", "later"),
    "issue_type": ("bug", "rich"),
    "exclude_types": (["bug"], "top later done"),
    "assignee": ("bob", "rich"),
    "unassigned": (True, "top later done"),
    "priority": (1, "rich"),
    "priority_min": (2, "top later done"),
    "priority_max": (1, "rich"),
    "labels": (["web", "auth"], "rich"),
    "labels_any": (["web", "none"], "rich later"),
    "exclude_labels": (["web"], "top done"),
    "label_pattern": ("au*", "rich"),
    "label_regex": ("^au", "rich"),
    "no_labels": (True, "top done"),
    "ids": (["t-top"], "top"),
    "title_contains": ("rich", "rich"),
    "description_contains": ("why", "rich"),
    "notes_contains": ("far", "rich"),
    "external_contains": ("gh-", "rich"),
    "empty_description": (True, "top later done"),
    "spec": ("spec-", "rich"),
    "parent": ("t-top", "rich"),
    "under": ("t-top", "rich later"),
    "no_parent": (True, "top done"),
    "pinned": (True, ""),
    "deferred": (True, "later"),
    "overdue": (True, "rich"),
    "metadata": ({"team": "web"}, "rich"),
    "has_metadata_key": ("team", "rich"),
    "created_after": ("2999-01-01", ""),
    "created_before": ("2001-01-01", ""),
    "updated_after": ("2999-01-01", ""),
    "updated_before": ("2001-01-01", ""),
    "closed_after": ("2001-01-01", "done"),
    "closed_before": ("2999-01-01", "done"),
    "due_after": ("2001-01-01", "rich"),
    "due_before": ("2999-01-01", "rich"),
    "defer_after": ("2001-01-01", "later"),
    "defer_before": ("2999-01-01", "later"),
}


def ids(beads):
    return {bead.id.removeprefix("t-") for bead in beads}


@pytest.fixture
def four_beads(tracker):
    rich = FIELDS | {"due_at": "2002-01-01", "defer_until": None, "ephemeral": None}
    tracker.create("Bead on top", id="t-top")
    tracker.create("Bead that is rich", id="t-rich", parent="t-top", labels=["web", "auth"], **rich)
    tracker.create("Bead for later", id="t-later", defer_until="2998-01-01", labels=["web"])
    tracker.update("t-later", parent="t-rich")
    tracker.close(tracker.create("Bead that is done", id="t-done").id, wontfix=True)
    return tracker


def test_every_filter_selects(four_beads):
    for name, (value, expected) in FILTERS.items():
        filters, passing = {"status": "all", name: value}, set(expected.split())
        assert ids(four_beads.list(**filters)) == passing, name
        assert ids(four_beads.search("Bead", **filters)) == passing, name
        assert four_beads.count(**filters) == len(passing), name


def test_the_lists_of_work_take_the_same_filters(four_beads):
    # These can only match beads that are not ready, which a list of work may refuse or answer as it sees fit.
    not_for_work = ("status", "pinned", "deferred", "closed_after", "closed_before", "defer_after", "defer_before")
    filters = {name: row for name, row in FILTERS.items() if name not in not_for_work}
    ready = ids(four_beads.ready())
    assert "rich" in ready
    for name, (value, expected) in filters.items():
        assert ids(four_beads.ready(**{name: value})) == ready & set(expected.split()), name
    four_beads.create("Blocker", id="t-blocker", deps=["blocks:t-top"])
    blocked = ids(four_beads.blocked())
    assert {"top", "rich"} <= blocked
    for name, (value, expected) in filters.items():
        assert ids(four_beads.blocked(**{name: value})) == blocked & set(expected.split()), name
    assert four_beads.claim_next(title_contains="absent") is None
    assert four_beads.claim_next(title_contains="blocker").id == "t-blocker"


@pytest.mark.parametrize("method", ["create", "create_many", "update"])
def test_every_field_is_stored(tracker, method):
    fields = FIELDS | {"parent": tracker.create("Parent").id}
    if method == "create":
        bead = tracker.create("Child", **fields)
    elif method == "create_many":
        (bead,) = tracker.create_many([{"title": "Child", **fields}])
    else:
        bead = tracker.update(tracker.create("Child").id, **fields)
    assert {name: bead.record.get(name) for name in FIELDS} == FIELDS
    assert bead.parent == fields["parent"]


def test_the_keys_of_a_new_bead(tracker):
    parent, heir, other = tracker.create_many(
        [
            {"title": "Parent", "key": "top", "id": "other-1", "force": True, "labels": ["web"]},
            {"title": "Heir", "parent": "top", "key": "heir"},
            {"title": "Other", "parent": "top", "inherit_labels": False, "deps": ["heir"]},
        ]
    )
    assert (parent.id, heir.labels, other.labels) == ("other-1", ["web"], [])
    assert tracker.blockers(other.id) == [heir.id]
    for_all = tracker.create("For all", waits_for=parent.id)
    for_any = tracker.create("For any", waits_for=parent.id, waits_for_gate="any-children")
    tracker.close(heir.id, wontfix=True)
    assert (tracker.get(for_all.id).blocked, tracker.get(for_any.id).blocked) == (True, False)


def test_the_keys_of_an_edit(tracker):
    bead = tracker.create("Old", notes="first", labels=["a", "b"], metadata={"x": 1, "y": 2})
    bead = tracker.update(bead.id, title="New", status="blocked", unset_metadata=["x"], append_notes="second")
    assert (bead.title, bead.status, bead.record["metadata"]) == ("New", "blocked", {"y": 2})
    assert bead.notes.split() == ["first", "second"]
    assert tracker.update(bead.id, add_labels=["c"], remove_labels=["a"]).labels == ["b", "c"]
    bead = tracker.update(bead.id, set_labels=["d"], set_notes="only")
    assert (bead.labels, bead.notes) == (["d"], "only")


def test_the_parts_of_a_handoff(tracker):
    parts = {name: f"what is {name}" for name in ("learned", "decided", "incomplete", "blocked", "next")}
    bead = tracker.hand_off(tracker.claim(tracker.create("Work").id).id, **parts)
    assert parts.items() <= tracker.start(bead.id).handoff.items()


def test_the_clock_gives_microseconds_since_1970(repo):
    bead = repo.tracker(clock=lambda: 4_000_000_000 * 10**6).create("From the future")
    assert datetime.fromisoformat(bead.created_at).timestamp() == 4_000_000_000
