import json
import os
import re
import signal
import time

import pytest

from bd.text.times import DAY, HOUR, SECOND, parse_time
from bd.views.page.trends import trends
from tests.support import changing
from tests.views.scenes import MARKUP, adopt, awkward, checkout, record

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")


def columns(repo, *args):
    board = repo.json("board", *args)
    return {name: [card["id"] for card in board[name]["beads"]] for name in ("ready", "in_progress", "blocked", "done")}


def page_data(page):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', page)[1])


def test_each_bead_is_in_one_column(repo):
    repo.configure("status.custom: review:wip")
    adopt(
        repo,
        [
            *(record("t-free"), record("t-waits", needs=["t-free"]), record("t-marked", status="blocked")),
            *(record("t-begun", needs=["t-free"], status="in_progress"), record("t-review", status="review")),
            *(record(f"t-day{n}", status="closed", closed_at=f"2024-01-0{n}T00:00:00Z") for n in (2, 3)),
            *(record("t-later", status="deferred"), record("t-memo", issue_type="note")),
        ],
    )
    assert columns(repo) == {
        "ready": ["t-free"],
        "in_progress": ["t-begun", "t-review"],
        "blocked": ["t-marked", "t-waits"],
        "done": ["t-day3", "t-day2"],
    }
    text = repo.bd("board", "-n", "1")
    assert "Done (2)\n  t-day3 " in text
    assert text.endswith("  and 1 more; pass --limit 0 for all\nNot on the board: 1 deferred or set aside.\n")


def test_filters_narrow_the_board_and_the_page(repo):
    checkout(repo)
    narrowed = {"ready": ["t-api"], "in_progress": [], "blocked": ["t-form", "t-hooks"], "done": ["t-schema"]}
    assert columns(repo, "--parent", "t-epic") == narrowed
    assert [bead["id"] for bead in page_data(repo.bd("board", "--html", "-", "-t", "bug"))["beads"]] == ["t-tax"]


def test_work_in_progress_shows_holder_mode_lease_and_evidence(repo):
    repo.configure("gates:\n  test: exit 1")
    earlier = time.time_ns() // 1000 - 5 * HOUR
    absent = repo.tracker("agent-2", clock=lambda: earlier)
    gone = absent.claim(absent.create("gone", issue_type="spike").id).id
    alive = repo.create("alive", "-t", "bug")
    repo.bd("update", alive, "--claim", "--actor", "agent-1")
    repo.bd("note", alive, "why", "--kind", "root-cause", "--actor", "agent-1")
    repo.run("verify", alive, "--actor", "agent-1")

    text = repo.bd("board")

    assert re.search(r"alive  \(@agent-1, DEBUG, lease \d+m, ✓ root-cause, ○ fix, ✗ test\)", text)
    assert "gone  (@agent-2, RESEARCH, lease expired, ○ finding)" in text
    card = next(card for card in repo.json("board")["in_progress"]["beads"] if card["id"] == gone)
    assert (card["claim"]["holder"], card["workflow"]["mode"]) == ("agent-2", "RESEARCH")
    assert parse_time(card["lease_ends_at"]) == pytest.approx(earlier + HOUR, abs=SECOND)


def read_until(descriptor, wanted):
    import select

    seen, deadline = b"", time.monotonic() + 60
    while wanted not in seen:
        assert select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0], seen
        more = os.read(descriptor, 65536)
        assert more, seen
        seen += more
    return seen


@posix_only
@pytest.mark.parametrize("terminal", [True, False])
def test_watching_follows_changes_until_interrupted(repo, terminal):
    reading, writing = os.openpty() if terminal else os.pipe()
    repo.create("first")
    env = {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    # A test run in the background inherits an ignored SIGINT.
    process = repo.spawn(
        "board", "--watch", stdout=writing, env=env, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    os.close(writing)
    try:
        assert (b"\x1b[?1049h" in read_until(reading, b"first")) == terminal
        repo.create("second")
        read_until(reading, b"second")
        config = (repo.path / ".beads/config.yaml").read_text()
        repo.configure("gates: [unclosed")
        read_until(reading if terminal else process.stderr.fileno(), b"Still watching")
        repo.write(".beads/config.yaml", config)
        repo.create("third")
        read_until(reading, b"third")
        process.send_signal(signal.SIGINT)
        if terminal:
            read_until(reading, b"\x1b[?1049l")  # the screen is given back
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 0)
    finally:
        process.kill()
        os.close(reading)


def test_the_page_holds_text_only_as_data(repo):
    awkward(repo, MARKUP)
    for page in (repo.bd("board", "--html", "-"), repo.bd("graph", "t-a", "--html")):
        assert (page.count("<script"), page.count("</script"), page.count("<img")) == (2, 2, 0)
        assert {bead["title"] for bead in page_data(page)["beads"]} == {MARKUP}


def test_the_page_replaces_only_an_earlier_page(repo):
    mine = repo.write("index.html", "<p>mine</p>")
    assert "is not a page that bd wrote" in repo.fails("board", "--html", "index.html")["error"]
    assert mine.read_text() == "<p>mine</p>"
    for no_file in (".", "", "--watch"):
        assert "not a file" in repo.fails("board", "--html", no_file)["error"]
    repo.bd("board", "--html", "out/board.html")
    repo.create("new")
    size = repo.json("board", "--html", "out/board.html")["bytes"]
    page = (repo.path / "out/board.html").read_bytes()
    assert (len(page), len(page_data(page.decode())["beads"])) == (size, 1)
    assert repo.fails("board", "--watch")["error"] == "--watch and --json exclude each other"


def test_trends_count_closes_and_real_runs_up_to_the_latest_activity(repo):
    now = [parse_time("2024-03-05T12:00:00", local=True)]  # a Tuesday
    tracker = repo.tracker(clock=lambda: now[0])
    first, second = tracker.create("first"), tracker.create("second")
    with changing(tracker) as change:
        for status, seconds, reused in (
            ("fail", 1, False),
            ("timeout", 9, False),
            ("pass", 2, False),
            ("pass", 2, True),
        ):
            change.fact(first.id, "gate", gate="test", status=status, seconds=seconds, reused=reused)
    tracker.close(first.id, "done")
    now[0] += DAY
    tracker.close(second.id, "no", wontfix=True)

    found = trends(tracker.context.select().beads(), now[0] + 400 * DAY)

    def last(periods):
        return [{name: value for name, value in period.items() if value} for period in periods[-2:]]

    tuesday = {"unverified": 1, "passed": 1, "failed": 2}
    assert last(found["day"]) == [{"start": "2024-03-05"} | tuesday, {"start": "2024-03-06", "not done": 1}]
    assert last(found["week"]) == [{"start": "2024-02-26"}, {"start": "2024-03-04", "not done": 1} | tuesday]
    assert found["gates"] == [{"name": "test", "runs": 3, "passed": 1, "seconds": 2}]
