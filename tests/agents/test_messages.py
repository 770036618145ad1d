import re

import pytest

from bd.agents import messages, stored
from bd.agents.notices import notices
from bd.api import teamwork
from tests.agents.helpers import Clock, code, data, events, exchange, register
from tests.support import changing

USUAL = {"from": "fox", "to": "owl", "bead": "t-1", "category": "INFO", "subject": "Subject", "body": "Body"}


def flags(**changes):
    return [word for name, value in (USUAL | changes).items() if value is not None for word in (f"--{name}", value)]


@pytest.fixture
def team(repo):
    register(repo, "fox", "owl")
    return repo


def test_a_message_goes_from_unread_to_read_to_acked(team, tracker):
    sent = data(team, "send", *flags(category="HANDOFF"))
    assert re.fullmatch(r"msg_\d{8}_\d{6}_[0-9a-f]{4}", sent["message_id"])
    assert {name: value for name, value in sent.items() if name not in ("message_id", "created_at")} == {
        "thread_id": "bead:t-1",
        "bead_id": "t-1",
        "from_agent": "fox",
        "to_agent": "owl",
        "category": "HANDOFF",
        "subject": "Subject",
        "body": "Body",
        "state": "unread",
        "requires_ack": True,
        "read_at": None,
        "acked_at": None,
    }
    mine = ("--agent", "owl", "--message", sent["message_id"])
    assert data(team, "inbox", "--agent", "owl") == [sent]
    read = data(team, "read", *mine)
    assert (read["state"], read["acked_at"]) == ("read", None)
    assert data(team, "status", "--agent", "owl")["unacked_required_messages"] == [read]
    acked = data(team, "ack", *mine)
    assert (acked["state"], acked["read_at"]) == ("acked", read["read_at"])
    before = events(tracker)
    assert data(team, "ack", *mine) == data(team, "read", *mine) == acked
    assert (events(tracker), data(team, "status")["summary"]["unacked_required_messages"]) == (before, 0)


def test_sending_fails_in_beadboards_order(team):
    wrong = {"from": "cat", "to": "dog", "bead": " ", "category": "RANT", "subject": " "}
    codes = ["UNKNOWN_SENDER", "UNKNOWN_RECIPIENT", "MISSING_BEAD_ID", "INVALID_CATEGORY", "INVALID_MESSAGE"]
    for name, expected in zip(list(wrong), codes, strict=True):
        assert code(team, "send", *flags(**wrong)) == expected
        del wrong[name]
    assert code(team, "send", *flags(to="role:qa")) == code(team, "send", *flags(to="role:")) == "UNKNOWN_RECIPIENT"
    assert code(team, "send", *flags(body=None)) == code(team, "send", *flags(bead=None)) == "CLI_ERROR"
    assert data(team, "inbox", "--agent", "owl") == []


def test_only_the_recipient_reads_or_acks(team):
    message = data(team, "send", *flags())["message_id"]
    assert code(team, "read", "--agent", "fox", "--message", message) == "READ_FORBIDDEN"
    assert code(team, "ack", "--agent", "fox", "--message", message) == "ACK_FORBIDDEN"
    assert code(team, "read", "--agent", "owl", "--message", message[:-1]) == "MESSAGE_NOT_FOUND"
    assert code(team, "read", "--agent", "owl", "--message", "../x") == "INVALID_MESSAGE_ID"
    assert code(team, "inbox", "--agent", "cat") == "AGENT_NOT_FOUND"
    assert code(team, "inbox", "--state", "new") == "INVALID_STATE"
    assert {code(team, "inbox", "--limit", limit) for limit in ("0", "501", "many")} == {"INVALID_LIMIT"}


def test_the_inbox_is_newest_first_and_filters(team):
    fox, owl = team.tracker("fox"), team.tracker("owl")
    sent = [teamwork.send(fox.context, "owl", f"t-{n % 2}", "info", f"number {n}", "x")[0].id for n in range(3)]
    teamwork.mark_read(owl.context, sent[1])

    def listed(**filters):
        return [sent.index(message.id) for message in messages.inbox(owl.context, **filters)]

    assert (listed(), listed(limit=1), listed(bead="t-0")) == ([2, 1, 0], [2], [2, 0])
    assert (listed(state="unread"), listed(state="read"), listed(state="acked")) == ([2, 0], [1], [])


def test_a_group_gets_a_copy_each_without_the_sender(team):
    ana = team.tracker("Ana Conceição")
    ana.claim(ana.create("Job").id)
    assert data(team, "send", *flags(to="role:dev"))["to_agent"] == "owl"
    copies = teamwork.send(team.context("fox"), "broadcast", "t-1", "DECISION", "Use tabs", "No.")
    assert [copy.recipient for copy in copies] == ["Ana Conceição", "owl"]
    assert copies[1].id.endswith("_owl")
    assert teamwork.mark_read(ana.context, copies[0].id).state == "read"
    assert messages.inbox(team.context("owl"))[0].state == "unread"


def test_text_arrives_whole_and_cannot_drive_a_terminal(team):
    body = "- first\n\n\x1b[2J [bold]ação[/bold]"
    sent = data(team, "send", *flags(body="-", subject="two\nlines"), stdin=body)
    assert sent["body"] == body
    assert len(team.bd("agent", "inbox", "--agent", "owl").splitlines()) == 1
    assert "\\x1b[2J [bold]ação[/bold]" in team.bd("--actor", "owl", "agent", "read", sent["message_id"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_later_read_in_another_clone_does_not_undo_an_ack(two_clones, order):
    here, there = two_clones[0].tracker("owl"), two_clones[1].tracker("owl", clock=Clock(60))
    teamwork.register(here.context, "owl", "dev")
    [sent] = teamwork.send(two_clones[0].context("fox"), "owl", "t-1", "BLOCKED", "Help", "Please")
    there.sync()
    acked = teamwork.mark_read(here.context, sent.id, ack=True)
    assert teamwork.mark_read(there.context, sent.id).state == "read"
    exchange(*[here, there][::order])
    for tracker in (here, there):
        assert [message.to_json() for message in messages.inbox(tracker.context)] == [acked.to_json()]
        assert notices(tracker.context) == []
    assert teamwork.send(there.context, "fox", "t-1", "INFO", "Done", "An unregistered sender can be answered")


def test_two_clones_that_choose_one_id_lose_neither_message(world, monkeypatch):
    monkeypatch.setattr(stored, "new_id", lambda kind, now: "msg_20260101_000000_abcd")
    trackers = [clone.tracker("owl") for clone in world.team(2, synced=False)]
    for tracker, subject in zip(trackers, ("one", "two"), strict=True):
        teamwork.send(tracker.context, "owl", "t-1", "INFO", subject, "x")
    exchange(*trackers)
    assert {teamwork.mark_read(trackers[0].context, "msg_20260101_000000_abcd").subject for _ in range(2)} == {
        "one",
        "two",
    }


def test_a_receipt_without_its_message_and_odd_fields_break_nothing(repo):
    owl = repo.tracker("owl")
    with changing(owl) as change:
        change.put("message", "msg_1/a", {}, tag="done:owl")
        change.put("message", "msg_2/a", {"to": "owl", "subject": 7, "category": []}, tag="pending:owl")
        change.put("reservation", "res_1/a", {"expires": "never", "scope": None}, tag="open")
    assert [message["message_id"] for message in data(repo, "inbox", "--actor", "owl")] == ["msg_2"]
    assert [notice.text for notice in notices(owl.context)] == ["You have 1 message"]
