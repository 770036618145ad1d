"""No text is dropped or replaced unless that was asked for."""

import shlex

import pytest

from tests.everyday.helpers import add, call_tool, events

OPENING = "Whenever you deploy the billing service to the staging cluster on a weekday, first"


@pytest.mark.parametrize("writing", ["update t-job --notes", "update t-job --append-notes", "note t-job"])
@pytest.mark.parametrize(
    ("first", "second"),
    [("Retry", "Retrying is useless"), ("Use port 80", "Use port 8080 now"), ("Ship v1.", "Ship v1.2"), ("a b", "a")],
)
def test_a_note_that_begins_like_the_last_is_kept_whole(repo, writing, first, second):
    add(repo, "job")
    for text in (first, second):
        repo.bd(*writing.split(), text)
    assert [line for line in repo.show("t-job")["notes"].splitlines() if line] == [first, second]


def test_notes_that_are_sent_back_with_an_addition_are_not_doubled(repo, tracker):
    add(repo, "job", notes="Tried the cache")
    notes = tracker.update("t-job", notes="Tried the cache\nIt was the clock").notes
    assert [line for line in notes.splitlines() if line] == ["Tried the cache", "It was the clock"]


@pytest.mark.parametrize(
    "line",
    [
        "create New -d FIRST -d SECOND",
        "create New --description FIRST --body SECOND",
        "create New --notes FIRST --notes SECOND",
        "create FIRST --title SECOND",
        "create New -d FIRST --stdin",
        "update t-job --notes FIRST --notes SECOND",
        "update t-job --notes FIRST --append-notes SECOND",
        "update t-job --design FIRST --design SECOND",
        "update t-job --acceptance FIRST --acceptance-file second.txt",
        "note t-job FIRST --file second.txt",
        "comment t-job FIRST --stdin",
        "close t-job -r FIRST -r SECOND",
        "close t-job -r FIRST --reason-file second.txt",
        "handoff t-job --next FIRST --next SECOND",
        "decide Choice --why FIRST --why SECOND",
        "remember FIRST --file second.txt",
    ],
)
def test_two_texts_for_one_place_are_both_kept_or_refused(repo, line):
    add(repo, "job")
    repo.bd("start", "t-job")
    repo.write("second.txt", "SECOND")
    before = len(events(repo))
    result = repo.run(*shlex.split(line), stdin="SECOND")
    written = str(events(repo)[before:])
    kept = [text for text in ("FIRST", "SECOND") if text in written]
    assert kept == ([] if result.code else ["FIRST", "SECOND"])


@pytest.mark.parametrize(
    "remember",
    [lambda repo, text: repo.bd("remember", text), lambda repo, text: call_tool(repo, "remember", text=text)],
    ids=["cli", "mcp"],
)
def test_lessons_that_begin_alike_are_all_kept(repo, remember):
    lessons = [f"{OPENING} {ending}" for ending in ("drain the queue", "warn support", "rotate its keys")]
    for lesson in lessons:
        remember(repo, lesson)
    kept = repo.bd("--json", "memories")
    assert [lesson for lesson in lessons if lesson not in kept] == []


def test_a_lesson_is_replaced_only_under_a_key_that_is_given(repo):
    repo.bd("remember", "--key", "drain-the-queue", "Stop the workers")
    repo.bd("remember", "Drain the queue")
    assert "Stop the workers" in repo.bd("memories")
    repo.bd("remember", "--key", "drain-the-queue", "Pause the producers")
    assert "Stop the workers" not in repo.bd("memories")


def test_a_note_of_an_unknown_kind_is_kept_with_a_warning(repo, tracker):
    add(repo, "job")
    with pytest.warns(UserWarning, match="rumour"):
        assert "It may be the clock" in tracker.note("t-job", "It may be the clock", kind="rumour").notes
