"""Turns as people type them: pasted output, slips, follow-ups and chatter."""

import pytest

from bd.routing.classifier.classify import classify
from bd.routing.classifier.pasted import split_pasted
from bd.routing.classifier.spelling import respelled
from bd.routing.classifier.tokens import tokenise

CONSOLE = "ferry.js:12 loading timetable\nplease wait while we deploy the cache\nferry.js:40 rows: Array(0)"
FAILURE = "TypeError: berth is undefined\n    at dock (harbour.js:9:3)"


@pytest.mark.parametrize(
    ("text", "prose", "message", "kinds"),
    [
        (f"the list is empty\n{CONSOLE}", ["the list is empty"], "", ["log"]),
        (
            f"{FAILURE}\n\nwhen I press Dock",
            ["when I press Dock"],
            "TypeError: berth is undefined",
            ["failure", "frame"],
        ),
        ("on save I get KeyError: 'port'", ["on save I get "], "KeyError: 'port'", ["failure"]),
        ("```\nx = 1\n```\nexplain this\n```\ny = 2\n```", ["explain this"], "", ["code"]),
        ("2025-01-05T10:00:01Z Run tests\nwhy so slow?", ["why so slow?"], "", ["log"]),
        ("## Goal\n1. **Add** a map\n- hide the legend", ["Goal", "Add a map", "hide the legend"], "", []),
        ("[Bug] map is grey\nsince Monday", ["[Bug] map is grey", "since Monday"], "", []),
    ],
)
def test_what_was_pasted_is_set_apart_from_what_was_written(text, prose, message, kinds):
    assert split_pasted(text) == (prose, message, kinds)


def test_slips_are_mended_and_names_are_left():
    assert respelled(tokenise("udpate the buton in kubectl")) == ["update", "the", "button", "in", "kubectl"]


def test_a_mentioned_file_is_one_token_that_keeps_its_kind():
    assert tokenise("@src/app.ts, @docs/a.md.") == ["MENTION", ",", "MENTIONDOCFILE", "."]


@pytest.mark.parametrize(
    ("text", "mode"),
    [
        ("nice, thanks. now can u make the timetabel rows a bit taller and put the price on the right", "IMPLEMENT"),
        (f"ok so i picked a port and the sailings dont show up at all\n{CONSOLE}", "DEBUG"),
        (f"now I get this\n{FAILURE}", "DEBUG"),
        ("Great. Do I need to restart anything for the new fares to apply?", "RESEARCH"),
        ("@Booking.tsx this has got way too long, split it into smaller components pls", "REFACTOR"),
    ],
)
def test_a_messy_request_is_read_by_its_ask(text, mode):
    assert (classify(text).mode, classify(text).turn) == (mode, "request")


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("lovely, thanks a lot", "chatter"),
        ("ok commit that and push it please", "chatter"),
        ("yes go ahead with it", "chatter"),
        ("nope, it's still doing it", "follow_up"),
        ("a little bit bigger", "follow_up"),
    ],
)
def test_a_turn_that_is_no_request_gets_no_sure_answer(text, turn):
    result = classify(text)
    assert (result.turn, result.uncertain) == (turn, True)
