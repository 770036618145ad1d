"""Searching, counting and abbreviating."""

import pytest

from bd import BdError
from bd.store import search, substrings


@pytest.fixture(params=[0, 2, 200], ids=["indexed", "partly indexed", "scanned"])
def backlog(request, monkeypatch):
    monkeypatch.setattr(substrings, "MOST_UNSEARCHED", request.param)


def test_search_follows_edits_closes_and_reopenings(tracker, backlog):
    ids = [bead.id for bead in tracker.create_many([{"title": "Old words"}] * 4)]
    assert len(tracker.search("old word")) == 4
    tracker.update(ids[0], title="New words")
    tracker.close(ids[1])
    assert (len(tracker.search("old word")), len(tracker.search("new word"))) == (2, 1)
    tracker.reopen(ids[1])
    assert tracker.search("old word", limit=1).total == 3


@pytest.mark.parametrize("many_hits", [1, 1000], ids=["by walking", "by ranking"])
def test_search_puts_titles_first_and_gives_the_true_total(tracker, monkeypatch, many_hits, backlog):
    monkeypatch.setattr(search, "_MANY_HITS", many_hits)
    tracker.create("In the notes", notes="the LOGIN form", priority=0)
    tracker.create("Relogin loops", priority=3)
    tracker.comment(tracker.create("In a comment", priority=1).id, "see login()")
    tracker.close(tracker.create("Closed login").id)
    tracker.create("Unrelated")
    page = tracker.search("Login", limit=2)
    assert ([bead.title for bead in page], page.total) == (["Relogin loops", "In the notes"], 3)
    assert len(tracker.search("login", status="all")) == 4
    assert tracker.search("login", reverse=True)[-1].title == "Relogin loops"


@pytest.mark.parametrize("text", ['"', "a OR b", "100%", "x' --", "NEAR(", "登录", "*", "Straße"])
def test_search_text_is_never_syntax(tracker, text, backlog):
    tracker.create("Decoy", description="a b 100 x")
    wanted = tracker.create("Wanted", description=f"before {text} after")
    assert tracker.search(text) == [wanted]


def test_counts_follow_every_change(tracker):
    first = tracker.create("First", labels=["x"])
    tracker.create_many([{"title": "Waits", "deps": [first.id]}] * 3)
    assert (tracker.ready(limit=1).total, tracker.blocked(limit=1).total) == (1, 3)
    tracker.close(first.id)
    tracker.delete([tracker.ready()[0].id])
    assert (tracker.ready(limit=1).total, tracker.count(), tracker.count(labels=["x"])) == (2, 3, 1)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("abc123", "t-abc123"),
        ("abc", "t-abc123"),
        ("t-abc", "t-abc123"),
        ("zzz", "other-zzz"),
        ("ab", "ambiguous_id"),
        ("c123", "not_found"),
        ("t-1", "not_found"),
        ("t-gone", "not_found"),
        ("t-", "not_found"),
        ("", "not_found"),
    ],
)
def test_an_abbreviation_is_a_leading_part_and_never_a_guess(tracker, typed, answer):
    for bead_id in ("t-abc123", "t-abd456", "t-12", "t-gone", "t-gone2", "other-zzz"):
        tracker.create("Bead", id=bead_id, force=True)
    tracker.delete(["t-gone"])
    try:
        found = tracker.resolve(typed)
    except BdError as error:
        found = error.code
    assert found == answer


def test_a_note_is_knowledge_and_an_open_decision_is_work(tracker):
    note, decision = tracker.create("Known", issue_type="note"), tracker.create("To decide", issue_type="decision")
    assert (tracker.ready(), tracker.ready(issue_type="note")) == ([decision], [note])


def test_related_beads_share_a_topic_not_just_a_verb(tracker):
    wanted = tracker.create("Fix the CSV exports")
    tracker.create("Fix the login form")
    assert tracker.related("please fix exporting to csv") == [wanted]
