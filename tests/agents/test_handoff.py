import os

import pytest

from bd.agents import reservations
from bd.agents.notices import bb_commands, notices
from bd.api.teamwork import hand_off
from bd.errors import Refused
from bd.views.detail import handoff_lines
from tests.agents.helpers import Clock, data, events, register


@pytest.fixture
def held(repo):
    bead = repo.create("Fix the login")
    repo.bd("--actor", "fox", "update", bead, "--claim")
    return bead


def test_one_event_records_releases_and_tells(repo, tracker, held):
    register(repo, "owl")
    repo.bd("--actor", "fox", "agent", "reserve", "src/auth")
    repo.bd("--actor", "fox", "agent", "reserve", "docs", "--bead", "t-other")
    repo.bd("slot", "set", "fox", "hook", held)
    before = events(tracker)
    said = ("--learned", "Tokens expire", "--learned", "in UTC", "--next", "Start at refresh()")
    done = repo.json("--actor", "fox", "handoff", held, "--to", "owl", *said)
    assert events(tracker) == before + 1
    assert (done["status"], done.get("assignee"), done["released_scopes"]) == ("open", None, ["src/auth"])
    note = "Handoff from fox to owl:\n  Learned: Tokens expire\n    in UTC\n  Next: Start at refresh()"
    assert done["notes"] == note == "\n".join(handoff_lines(tracker.get(held)))
    [message] = data(repo, "inbox", "--agent", "owl")
    assert (message["category"], message["bead_id"], message["body"]) == ("HANDOFF", held, note)
    assert [one.scope for one in reservations.standing(tracker.context)] == ["docs"]
    assert repo.json("slot", "show", "fox")["slots"]["hook"] is None
    assert notices(repo.context("fox")) == []


@pytest.mark.parametrize("claiming", [("ready", "--claim"), ("update", "ID", "--claim"), ("start", "ID")])
def test_whoever_claims_next_sees_it(repo, held, claiming):
    repo.bd("--actor", "fox", "handoff", held, "--incomplete", "The logout path")
    shown = repo.bd("--actor", "cat", *(held if word == "ID" else word for word in claiming))
    assert "Handoff from fox:\n  Incomplete: The logout path" in shown


@pytest.mark.parametrize("claiming", [("ready", "--claim"), ("update", "ID", "--claim"), ("start", "ID")])
def test_a_note_and_an_open_status_hand_off_too(repo, held, claiming):
    repo.bd("--actor", "fox", "agent", "reserve", "src")
    repo.bd("slot", "set", "fox", "hook", held)
    repo.bd("--actor", "fox", "update", held, "--notes", "Handoff to next agent: logout is left")
    repo.bd("--actor", "fox", "note", held, "Handoffs are rare")
    repo.bd("--actor", "fox", "update", held, "--status", "open")
    assert repo.json("slot", "show", "fox")["slots"]["hook"] is None
    shown = repo.bd("--actor", "cat", *(held if word == "ID" else word for word in claiming))
    assert "Handoff from fox:\n  Handoff to next agent: logout is left" in shown
    assert shown.count("logout is left") == 1
    repo.bd("--actor", "cat", "agent", "reserve", "src")


def test_a_reservation_stays_while_blocked_and_ends_with_a_takeover(repo, tracker, held):
    repo.bd("--actor", "fox", "agent", "reserve", "src")
    repo.bd("--actor", "owl", "agent", "reserve", "docs", "--bead", held)
    repo.bd("--actor", "fox", "update", held, "--status", "blocked")
    assert [one.scope for one in reservations.standing(tracker.context)] == ["src", "docs"]
    repo.bd("--actor", "cat", "update", held, "--claim", "--takeover", "--force")
    assert [one.scope for one in reservations.standing(tracker.context)] == ["docs"]


def test_start_prefers_the_bead_that_was_handed_to_this_agent(repo, held):
    repo.create("More urgent", "--priority", "0")
    repo.bd("--actor", "fox", "handoff", held, "--to", "owl", "--next", "Go on")
    assert repo.json("--actor", "owl", "start")["id"] == held


@pytest.mark.parametrize("flags", [(), ("--claim",)])
def test_ready_tells_of_a_lost_claim_once(repo, held, flags):
    repo.bd("--actor", "cat", "update", held, "--claim", "--takeover", "--force")
    result = repo.run("--actor", "fox", "ready", *flags)
    assert (result.out + result.err).count("lost your claim") == 1
    assert "lost your claim" not in repo.run("--actor", "fox", "list").err


def test_ready_shows_a_handoff_until_the_bead_is_picked_up(repo, held):
    result = repo.run("--actor", "fox", "handoff", held, "--to", "newcomer", "--blocked", "No staging key")
    assert "no agent called 'newcomer' is known yet" in result.err
    assert f"fox handed you {held}: Fix the login" in repo.bd("--actor", "newcomer", "ready")
    repo.bd("--actor", "cat", "update", held, "--claim")
    assert notices(repo.context("newcomer")) == []


def test_a_refused_handoff_changes_nothing(repo, tracker, held):
    before = events(tracker)
    assert "--learned" in repo.fails("--actor", "fox", "handoff", held, "--next", " ")["hint"]
    assert repo.fails("--actor", "owl", "handoff", held, "--next", "x")["holder"] == "fox"
    assert (
        repo.fails("--actor", "fox", "handoff", held, "--next", "x", "--to", "role:qa")["code"] == "UNKNOWN_RECIPIENT"
    )
    assert events(tracker) == before


def test_force_hands_off_anothers_bead_and_its_holder_is_told(repo, held):
    repo.bd("--actor", "fox", "agent", "reserve", "src")
    assert repo.json("--actor", "owl", "handoff", held, "--next", "x", "--force")["released_scopes"] == ["src"]
    assert [notice.kind for notice in notices(repo.context("fox"))] == ["lost-claim"]


def test_a_closed_bead_has_no_handoff(repo, tracker, held):
    repo.bd("--actor", "fox", "handoff", held, "--next", "x")
    repo.bd("close", held)
    assert handoff_lines(tracker.get(held)) == []
    assert repo.fails("handoff", held, "--next", "x")["code"] == "closed"


def test_a_handoff_reaches_another_clone_and_heeds_a_takeover_there(two_clones):
    clock = Clock()
    fox, owl = two_clones[0].tracker("fox", clock=clock), two_clones[1].tracker("owl", clock=clock)
    bead = fox.claim(fox.create("Job").id)
    assert hand_off(fox.context, bead.id, {"decided": "Keep the cache"}).pushed
    assert handoff_lines(owl.claim_next()) == ["Handoff from fox:", "  Decided: Keep the cache"]
    clock.minutes = 90
    fox.claim(bead.id, takeover=True)
    with pytest.raises(Refused, match="fox took it over"):
        hand_off(owl.context, bead.id, {"next": "x"})


def test_the_map_from_bb_appears_only_where_bb_is_installed(tmp_path):
    env = {"PATH": os.pathsep.join(["", str(tmp_path)])}
    assert bb_commands(env) == []
    (program := tmp_path / ("bb.cmd" if os.name == "nt" else "bb")).write_text("")
    program.chmod(0o755)
    assert "bb agent activity-lease -> bd agent heartbeat" in "\n".join(bb_commands(env))
