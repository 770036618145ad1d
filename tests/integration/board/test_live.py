"""The page keeps up with the tracker, whether it is served or a watched file."""

import signal

import pytest

from bd.api.opening import mark_present
from bd.text.times import MINUTE, SECOND
from tests.proof.projects import FEATURE, set_up
from tests.tracker.helpers import Clock
from tests.views.scenes import adopt, claimed_long_ago, record

pytestmark = pytest.mark.integration


@pytest.fixture
def watched(visit):
    """`bd board --html board.html --watch`, inside the repository."""
    watches = []

    def open_file(folder):
        hears_ctrl_c = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        watches.append(folder.spawn("board", "--html", "board.html", "--watch", **hears_ctrl_c))
        assert watches[-1].stdout.readline() == b"Wrote board.html.\n"
        return visit((folder.path / "board.html").as_uri())

    open_file.watches = watches
    yield open_file
    for watch in watches:
        watch.kill()
        watch.communicate()


def test_news_keeps_scroll_focus_and_half_typed_text(repo, live, expect):
    adopt(repo, [record(f"t-{n}") for n in range(18)])
    repo.bd("human", "t-1", "Which way?")
    page = live(repo)
    page.locator(".need-head").click()
    answer = page.get_by_label("Your answer")
    answer.fill("Go west")
    page.keyboard.press("Home")
    page.evaluate("scrollTo(0, 120)")
    before = answer.bounding_box()
    repo.worktree("elsewhere").bd("update", "t-5", "--claim")
    expect(page.locator("#column-in_progress #card-t-5")).to_be_attached()
    assert (answer.bounding_box(), page.evaluate("scrollY")) == (before, 120)
    page.keyboard.type("Do ")
    expect(answer).to_have_value("Do Go west")

    repo.bd("human", "respond", "t-1", "-r", "East")
    expect(page.locator(".need")).to_contain_text("settled elsewhere")
    expect(answer).to_be_focused()
    expect(answer).to_have_value("Do Go west")
    page.locator("#card-t-7").focus()
    repo.bd("close", "t-7")
    expect(page.locator("#column-done #card-t-7")).to_be_focused()


def test_a_lost_connection_is_shown_and_mends_itself(repo, serve, visit, expect):
    bead = repo.create("First")
    server = serve(repo)
    page = visit(f"{server.address}#bead={bead}")
    page.get_by_label("Comment").fill("Half a thought")
    assert "Traceback" not in server.interrupt()
    expect(page.locator("#trouble")).to_contain_text("connection to bd is lost")
    expect(page.locator("#status")).to_contain_text("Not connected")
    page.get_by_role("button", name="Comment").click()
    expect(page.locator("#talk").get_by_role("alert")).to_contain_text("did not answer")
    repo.bd("update", bead, "--title", "Second")
    serve(repo, port=server.port)
    expect(page.locator("#heading")).to_have_text("Second")
    expect(page.locator("#trouble")).to_be_empty()
    page.get_by_role("button", name="Comment").click()
    expect(page.locator("#talk .entry")).to_contain_text("Half a thought")


@pytest.mark.parametrize("form", ["live", "watched"])
def test_a_death_and_a_broken_config_are_shown_without_any_event(repo, form, request, expect):
    claimed_long_ago(repo, "agent-1")
    config, clock = (repo.path / ".beads/config.yaml").read_text(), Clock()
    mark_present(agent := repo.context("agent-1", clock=clock))
    page = request.getfixturevalue(form)(repo)
    expect(page.locator(".card .holder .dot.good")).to_be_visible()
    clock.offset = SECOND - 15 * MINUTE  # its last sign of life, which time alone then outruns
    mark_present(agent)
    expect(page.locator(".need.silent")).to_contain_text("agent-1 has not been heard from for 15m")

    repo.configure("gates: [unclosed")
    expect(page.locator("#trouble")).to_contain_text("config.yaml")
    expect(page.locator(".card")).to_have_count(1)
    repo.write(".beads/config.yaml", config)
    expect(page.locator("#trouble")).to_be_empty()
    repo.create("More")
    expect(page.locator(".card")).to_have_count(2)


def test_a_watched_page_in_the_repository_does_not_break_a_close(repo, watched, expect):
    set_up(repo, settings="scratch_runs: false")
    # The gate makes news, and ends only once the page has been written again.
    repo.write("check.sh", "bd create During\nuntil grep -q During board.html; do sleep 0.1; done\n")
    adopt(repo, [record(f"t-{n}") for n in range(18)])
    repo.commit()
    page = watched(repo)
    page.locator("#card-t-9").focus()
    page.evaluate("scrollTo(0, 300)")
    repo.bd("start", "t-0")
    FEATURE(repo)
    repo.bd("close", "t-0")
    assert (repo.show("t-0")["verification"], repo.show("t-0")["proof"]["receipt"]["files"]) == ("verified", 1)
    expect(page.locator("#column-done #card-t-0")).to_be_attached()
    expect(page.locator("#card-t-9")).to_be_focused()
    assert page.evaluate("scrollY") == 300
    page.locator("#card-t-0").click()
    expect(page.locator(".line.added").last).to_contain_text("return n * 2")

    watched.watches[0].send_signal(signal.SIGINT)
    expect(page.locator("#trouble")).to_contain_text("no longer watched")
    assert [path.name for path in repo.path.glob("board.*")] == ["board.html"]
