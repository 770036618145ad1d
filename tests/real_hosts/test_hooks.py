"""After `bd setup`, a real host runs each of bd's hooks and acts on its answer."""

import pytest

pytestmark = pytest.mark.real_host

STOP_REASON = "before you stop, leave the next agent what it needs"


@pytest.fixture(autouse=True)
def set_up(host, repo):
    host.set_up(repo)


@pytest.mark.essential
def test_the_model_gets_the_instructions_one_briefing_and_advice_on_the_prompt(host, repo):
    repo.create("Paint the heron")

    session = host.session(repo.path, prompt="Fix the crash: the login page throws a TypeError")

    assert "bd-loop" in session.first_request
    assert session.last_request.count("Paint the heron") == 1
    assert "mode DEBUG" in session.first_request


@pytest.mark.essential
def test_edits_to_the_log_and_to_reserved_paths_are_refused(host, repo):
    host.environment["BD_ACTOR"] = "ana"
    repo.bd("--actor", "bob", "agent", "reserve", "theirs.txt", "--bead", repo.create("Paint the heron"))
    log, theirs, free = (repo.path / name for name in (".beads/log/forged.jsonl", "theirs.txt", "free.txt"))

    session = host.session(repo.path, *(host.new_file(path, "x") for path in (log, theirs, free)), flags=host.may_edit)

    assert [path.exists() for path in (log, theirs, free)] == [False, False, True], session.results
    assert "written by bd alone" in session.results[0]
    assert "bob" in session.results[1]


@pytest.mark.real_host("claude", "codex", "gemini")
@pytest.mark.essential
def test_an_agent_that_stops_without_a_note_is_sent_back_once(host, repo):
    host.environment["BD_ACTOR"] = "ana"
    repo.bd("--actor", "ana", "start", repo.create("Paint the heron"))

    session = host.session(repo.path)

    assert [STOP_REASON in str(request) for request in session.requests] == [False, True]
    assert session.last_request.count("You hold") == 1


def test_a_subagent_is_briefed_and_held_to_reservations(host, repo):
    repo.bd("--actor", "bob", "agent", "reserve", "theirs.txt", "--bead", repo.create("Feed the zebra"))
    repo.bd("start", repo.create("Paint the heron"))
    theirs, free = repo.path / "theirs.txt", repo.path / "free.txt"
    subagent = host.model.follow(host.new_file(theirs, "x"), host.new_file(free, "x"), cue="Count the gulls")

    host.session(repo.path, *host.delegate("Count the gulls"), flags=host.may_edit)

    assert "You are a subagent" in subagent.first_request
    assert "Paint the heron" in subagent.first_request
    assert [theirs.exists(), free.exists()] == [False, True], subagent.results
