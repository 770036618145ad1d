"""Times as people type them and as other tools store them."""

import subprocess
import sys
import time

import pytest

from bd.errors import InvalidInput
from bd.text.times import format_time, parse_deadline, parse_time, parse_when

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")

# Berlin's rules, spelled out so that no zone database is needed. Its clocks go forward on Sunday 29 March 2026.
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"
NOW = parse_time("2026-03-25T11:20:00+01:00")  # a Wednesday


@pytest.fixture(autouse=True)
def move_to():
    with pytest.MonkeyPatch.context() as patch:

        def move(zone):
            patch.setenv("TZ", zone)
            time.tzset()
            parse_time.cache_clear()

        move(BERLIN)
        yield move
    time.tzset()
    parse_time.cache_clear()


@pytest.mark.parametrize("zone", ["UTC0", BERLIN, "EST5EDT,M3.2.0,M11.1.0", "GMT0BST,M3.5.0/1,M10.5.0"])
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *((text, "2026-07-04T00:00") for text in ("2026/07/04", "2026.7.4", "4 Jul 2026", "July 4th, 2026")),
        *((text, "2026-07-04T00:00") for text in ("04-Jul-2026", "Saturday, July 4, 2026", "2026-07-04 UTC")),
        *((text, "2026-07-31T00:00") for text in ("31.07.2026", "07/31/2026", "31-7-2026", "31st of July 2026")),
        ("7/7/2026", "2026-07-07T00:00"),
        ("2026-07-04t14:05:09z", "2026-07-04T14:05:09"),
        ("Sat, 04 Jul 2026 14:05:09 GMT", "2026-07-04T14:05:09"),
        ("Jul 4, 2026 2:05 PM", "2026-07-04T14:05"),
        ("4 July 2026 at 9am", "2026-07-04T09:00"),
        ("2026-07-04 14:05:09.123456789 -0300 UTC", "2026-07-04T17:05:09.123456"),
        ("0001-01-01 00:00:00 +0000 UTC", "0001-01-01T00:00"),
        ("Sat Jul 4 14:05:09 2026 +0200", "2026-07-04T12:05:09"),
        ("Sat Jul 04 2026 14:05:09 GMT+0200", "2026-07-04T12:05:09"),
    ],
)
def test_a_stored_time_means_one_instant_on_every_machine(move_to, zone, text, meant):
    move_to(zone)
    assert parse_time(text) == parse_time(meant + "Z")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "which number is the day") for text in ("01/02/2026", "1.2.2026 14:00", "01-02-03", "Mon 1/2/2026")),
        *((text, "year of four digits") for text in ("31 March", "March 2026", "31/03/26", "friday", "17:00", "2026")),
        ("4 July 2026 10:00 +2500", "a day or more"),
        ("Friday March 2026", "year of four digits"),
        ("31 March 2026 14:00 CET", "CET is not UTC or an offset"),
        *((text, "is not a time") for text in ("", "soon", "31 February 2026", "2026/31/03", "1e999", "9" * 500)),
    ],
)
def test_what_would_need_a_guess_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *((text, "2026-03-26T09:00+01:00") for text in ("tomorrow 9am", "Tomorrow at 9 A.M.", "9:00 tomorrow")),
        *((text, "2026-03-27T17:00+01:00") for text in ("friday 17:00", "Fri, 5pm", "at 5:00 pm on friday")),
        ("next monday at 9:30", "2026-03-30T09:30+02:00"),
        ("last monday 12am", "2026-03-23T00:00+01:00"),
        ("today at noon", "2026-03-25T12:00+01:00"),
        ("wednesday 18:00", "2026-04-01T18:00+02:00"),
        ("tomorrow 9am UTC", "2026-03-26T09:00Z"),
        ("tomorrow 9:00 -03:00", "2026-03-26T12:00Z"),
        ("31 March 2026 5pm", "2026-03-31T17:00+02:00"),
        ("2026-03-31 00:00", "2026-03-31T00:00+02:00"),
        ("31 March 2026 0:00", "2026-03-31T00:00+02:00"),
        ("now", "2026-03-25T11:20+01:00"),
        *((text, "2026-03-27T11:20+01:00") for text in ("+2d", "2d", "in 2 days", "48 hours")),
        ("a week ago", "2026-03-18T11:20+01:00"),
        ("next month", "2026-04-25T11:20+01:00"),
    ],
)
def test_a_span_or_a_time_of_day_is_exact_even_as_a_deadline(text, meant):
    assert format_time(parse_when(text, NOW)) == format_time(parse_deadline(text, NOW))
    assert format_time(parse_when(text, NOW)) == format_time(parse_time(meant))


@pytest.mark.parametrize(
    ("text", "when", "last_second"),
    [
        *(
            (text, "2026-03-31T00:00+02:00", "2026-03-31T23:59:59+02:00")
            for text in ("2026-03-31", " 20260331 ", "31 March 2026", "31.03.2026")
        ),
        ("2026-03-29", "2026-03-29T00:00+01:00", "2026-03-29T23:59:59+02:00"),
        ("today", "2026-03-25T11:20+01:00", "2026-03-25T23:59:59+01:00"),
        ("Tomorrow", "2026-03-26T11:20+01:00", "2026-03-26T23:59:59+01:00"),
        ("friday", "2026-03-27T11:20+01:00", "2026-03-27T23:59:59+01:00"),
        ("next monday", "2026-03-30T11:20+01:00", "2026-03-30T23:59:59+02:00"),
    ],
)
def test_a_day_alone_is_due_at_its_last_second(text, when, last_second):
    assert (parse_when(text, NOW), parse_deadline(text, NOW)) == (parse_time(when), parse_time(last_second))


def test_a_deadline_keeps_its_day_when_the_clocks_change(move_to):
    assert parse_deadline("tomorrow", parse_time("2026-03-28T23:30+01:00")) == parse_time("2026-03-29T23:59:59+02:00")
    move_to("AAA3BBB,M10.3.0/0,M2.3.0/0")  # at the end of 14 February 2026, the clocks go back to 23:00
    assert parse_deadline("2026-02-14", NOW) == parse_time("2026-02-14T23:59:59-03:00")


@pytest.mark.parametrize("read", [parse_when, parse_deadline])
@pytest.mark.parametrize(
    "text", ["tomorrow at 9", "tomorrow 25:00", "friday 13pm", "friday 9:00-10:00", "someday 9am", "01/02/2027", "5pm"]
)
def test_an_unclear_time_is_an_error_with_examples(read, text):
    with pytest.raises(InvalidInput, match="cannot read the time") as caught:
        read(text, NOW)
    assert "tomorrow 9am" in caught.value.hint


def test_the_command_line_takes_a_day_with_a_time(repo):
    due = parse_time(repo.show(repo.create("Report", "--due", "friday 17:00"))["due_at"])
    assert time.strftime("%w %H:%M:%S", time.localtime(due // 1_000_000)) == "5 17:00:00"


def test_iso_and_the_short_forms_do_not_load_dateutil():
    probe = """import sys
from bd.text.times import parse_deadline
for text in sys.argv[1:]:
    parse_deadline(text, 0)
    print("dateutil" in sys.modules)"""
    texts = ["2026-03-31", "2026-03-31T14:00:00Z", "+2d", "tomorrow", "friday 17:00", "31 March 2026"]
    done = subprocess.run([sys.executable, "-c", probe, *texts], capture_output=True, text=True)
    assert done.stdout.split() == ["False"] * 5 + ["True"]
