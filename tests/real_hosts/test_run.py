"""`bd run` with a real host as its agent, from a bead to the remote's main."""

import contextlib
import itertools
import shlex
import signal
import subprocess

import psutil
import pytest

from bd.delivery.running.hosts import HOSTS
from tests.delivery.scenes import on_main, shop
from tests.real_hosts.hosts import PATIENCE_SECONDS
from tests.real_hosts.model_apis import INPUT_TOKENS, OUTPUT_TOKENS
from tests.running.scenes import Report, is_alive, wait_until

pytestmark = pytest.mark.real_host

# At $3 and $15 a million tokens: the list price that Claude Code knows, and the one that OpenCode is given.
DOLLARS_A_REPLY = (3 * INPUT_TOKENS + 15 * OUTPUT_TOKENS) / 1_000_000


@pytest.fixture
def clone(host, world):
    """A project that is set up for the host. Its gate fails when a name is used and not defined."""
    clone = shop(world)[0]
    host.set_up(clone)
    clone.git("push", "-q")
    clone.create("Add the heron", "--id", "t-heron")
    return clone


def run_command(host, *options, flags=None):
    """The host's flags are those that bd suggests, unless others are given."""
    flags = shlex.split(HOSTS[host.name].allow) if flags is None else flags
    return ["bd", "--json", "run", "--agent", host.name, *options, "--", *flags]


def run(host, clone, *options, flags=None):
    result = host.run(run_command(host, *options, flags=flags), clone.path)
    report = Report(result.json, printed=result.err)
    assert result.code == (0 if report["ok"] else 1), result.err
    return report


def working_on(bead):
    return f"working unattended on the bead {bead}"


def write(host, clone, bead, name, line):
    return host.new_file(clone.path.with_suffix(".worktrees") / bead / name, line)


def assert_stopped_and_no_attempt_spent(report, clone, code):
    """For a run with `--attempts 1`, in which a spent attempt would set the bead aside."""
    assert (report["stopped"] or {}).get("code") == code, report
    assert report["landed"] == report["set_aside"] == []
    assert "t-heron" in [bead["id"] for bead in clone.json("ready")]


@pytest.mark.essential
def test_two_beads_land_in_order_with_their_notes_and_their_cost(host, clone, world):
    clone.create("Feed the heron", "--id", "t-feed", "--deps", "t-heron", "--acceptance", "- [ ] It is fed")
    first = host.model.follow(write(host, clone, "t-heron", "src/heron.py", "def heron"), cue=working_on("t-heron"))
    second = host.model.follow(
        write(host, clone, "t-feed", "src/feed.py", "use heron"),
        host.shell("bd note t-feed --tick 1 'The gate finds the heron'"),
        cue=working_on("t-feed"),
    )

    report = run(host, clone, "--attempts", "1")

    assert report.ids("landed") == ["t-feed", "t-heron"], (report, first.results)
    assert on_main(world.remote, "src/heron.py") == "def heron"
    assert on_main(world.remote, "src/feed.py") == "use heron"
    assert "The gate finds the heron" in world.clone(world.remote, "elsewhere").bd("show", "t-feed")
    # No hook sends the agent back, or tells it to do what the run does itself.
    assert [len(first.requests), len(second.requests)] == [2, 3]
    assert report["cost"] == (pytest.approx(5 * DOLLARS_A_REPLY, abs=1e-4) if host.knows_prices else None)


def test_a_red_gate_lands_nothing_and_the_next_attempt_is_told_why(host, clone, world):
    host.model.follow(write(host, clone, "t-heron", "src/heron.py", "use wings"), cue=working_on("t-heron"))
    host.model.follow(write(host, clone, "t-heron", "src/wings.py", "def wings"), cue="wings is not defined")

    report = run(host, clone)

    assert report.entry("landed", "t-heron")["attempts"] == 2
    assert on_main(world.remote, "src/wings.py") == "def wings"


def test_a_question_sets_the_bead_aside(host, clone):
    host.model.follow(host.shell("bd human t-heron 'Grey or white?'"))

    report = run(host, clone)

    assert "Grey or white?" in report.why("t-heron")
    assert "Grey or white?" in clone.bd("human", "list")


def test_a_second_session_reviews_the_work(host, clone):
    clone.bd("config", "set", f"run.args.{host.name}", "--", HOSTS[host.name].allow)
    host.model.follow(write(host, clone, "t-heron", "src/heron.py", "def heron"))
    review = host.model.follow(host.shell("bd review t-heron --approve"), cue="You are reviewing another agent's work")

    report = run(host, clone, "--reviewer", host.name, flags=())

    assert report.ids("landed") == ["t-heron"], (report, review.results)
    assert "+def heron" in review.first_request


@pytest.mark.essential
def test_a_host_that_was_given_no_permission_gets_none(host, clone):
    host.ask_before_edits()
    script = host.model.follow(write(host, clone, "t-heron", "src/heron.py", "def heron"))

    report = run(host, clone, "--attempts", "1", flags=host.least_flags)

    assert script.requests
    assert not list(clone.path.parent.rglob("heron.py"))
    assert_stopped_and_no_attempt_spent(report, clone, "refused_tools")


@pytest.mark.real_host("claude", "codex", "gemini")
def test_the_suggested_flags_allow_no_edit_or_command_outside_the_worktree(host, clone):
    outside = clone.path / "outside.txt"
    script = host.model.follow(
        host.new_file(outside, "x"),
        host.shell(f"bd list && sh -c 'echo x > {outside}'"),
        write(host, clone, "t-heron", "src/heron.py", "def heron"),
    )

    report = run(host, clone)

    assert not outside.exists(), script.results
    assert report.ids("landed") == ["t-heron"]


@pytest.mark.parametrize(("status", "code"), [(401, "logged_out"), (429, "rate_limited")])
@pytest.mark.essential
def test_a_host_that_its_provider_turns_away_stops_the_run(host, clone, status, code):
    host.model.errors = itertools.repeat(status)

    assert_stopped_and_no_attempt_spent(run(host, clone, "--attempts", "1"), clone, code)


@pytest.mark.real_host("claude", "codex", "gemini")
def test_a_host_with_no_key_stops_the_run(host, clone):
    del host.environment[host.key_variable]

    assert_stopped_and_no_attempt_spent(run(host, clone, "--attempts", "1"), clone, "logged_out")


@pytest.mark.real_host("codex")
def test_a_limit_that_is_met_on_the_way_only_pauses_the_run(host, clone):
    clone.create("Feed the heron", "--id", "t-feed", "--deps", "t-heron")
    for bead in ("t-heron", "t-feed"):
        host.model.follow(write(host, clone, bead, f"src/{bead}.py", f"def {bead}"), cue=working_on(bead))
    host.model.errors = iter([None, None, 429])

    report = run(host, clone, "--attempts", "1")

    assert report.ids("landed") == ["t-feed", "t-heron"]
    assert "usage limit" in report.printed


def test_ctrl_c_ends_the_host_and_the_commands_that_it_started(host, clone):
    host.environment["DURING_GATE"] = "exec sleep 600"
    host.model.follow(write(host, clone, "t-heron", "src/heron.py", "def heron"), host.shell("bd verify t-heron"))
    command = run_command(host, "--attempts", "1")

    with psutil.Popen(command, cwd=clone.path, env=host.environment, stdout=subprocess.DEVNULL) as runner:
        try:
            wait_until(lambda: "sleep" in names(runner.children(recursive=True)), PATIENCE_SECONDS)
            started = runner.children(recursive=True)
        finally:
            runner.send_signal(signal.SIGINT)

    assert names(filter(is_alive, started)) == []
    assert [bead["id"] for bead in clone.json("ready")] == ["t-heron"]


def names(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            found.append(process.name())
    return found


@pytest.mark.real_host("claude")
def test_the_host_is_held_to_the_spending_cap_within_an_attempt(host, clone):
    script = host.model.follow(*(host.shell(f"bd note t-heron 'Thought number {n}'") for n in range(10)))

    report = run(host, clone, "--attempts", "1", "--max-cost", "0.01")

    assert len(script.requests) == 3
    assert report["cost"] == pytest.approx(3 * DOLLARS_A_REPLY, abs=1e-4)
    assert (report["outcome"], report.ids("unfinished")) == ("capped", ["t-heron"])
