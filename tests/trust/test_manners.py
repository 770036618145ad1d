"""What a host sees of bd's pushes."""

import json
import shutil
import subprocess

import pytest

from bd.tracker import sync
from tests.tracker.helpers import posix_only, script, titles


def tip(world, form, branch="beads-log"):
    return world.remote.git("log", "-1", f"--format={form}", branch)


def test_a_push_starts_no_build_and_is_by_the_user(world):
    (clone,) = world.team(1, synced=False)
    clone.write("apps/web/vercel.json", "{}")
    clone.commit()
    for title in ("one", "two"):
        clone.create(title)
        clone.bd("sync")
        assert "[skip ci] [skip netlify]" in tip(world, "%s")
        assert tip(world, "%an %ae %cn %ce") == "tester tester@example.com tester tester@example.com"
    for path in ("vercel.json", "apps/web/vercel.json"):
        assert json.loads(world.remote.git("show", f"beads-log:{path}")) == {"git": {"deploymentEnabled": False}}


def test_no_address_is_made_up_and_upstreams_author_is_used(world, sealed):
    (clone,) = world.team(1)
    (sealed / ".gitconfig").write_text("")
    clone.configure("git.author: Robot <robot@example.com>")
    clone.create("one")
    clone.bd("sync")
    assert tip(world, "%ae %ce") == "robot@example.com bd@localhost"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_commits_are_signed_as_the_users_are(world):
    (clone,) = world.team(1)
    key = world.root / "key"
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    for name, value in (("commit.gpgSign", "true"), ("gpg.format", "ssh"), ("user.signingKey", key)):
        clone.git("config", name, value)
    clone.create("one")
    result = clone.run("sync")
    if "unsupported value for gpg.format" in result.err or "bad config" in result.err:
        pytest.skip("this git cannot sign with ssh")
    assert "gpgsig" in world.remote.git("cat-file", "commit", "beads-log")
    key.unlink()
    clone.create("two")
    result = clone.run("sync")
    assert (result.code, "unsigned" in result.err) == (0, True)


def test_the_branch_can_have_another_name_but_not_that_of_code(world):
    left, right = world.team(2, synced=False)
    left.create("one")
    left.bd("config", "set", "sync.log-branch", "main")
    before = tip(world, "%H", "main")
    assert "not a branch that bd made" in left.fails("sync")["error"]
    assert tip(world, "%H", "main") == before
    for clone in (left, right):
        clone.bd("config", "set", "sync.log-branch", "agent/beads")
        assert clone.json("sync")["branch"] == "agent/beads"
    assert (titles(right), right.run("list").err) == (["one"], "")
    assert world.remote.git("branch", "--list", "beads-log") == ""


def counting_hook(world, refusals, words):
    calls = world.root / "calls"
    script(
        world.remote,
        "hooks/pre-receive",
        f'echo >> {calls}; [ $(wc -l < {calls}) -gt {refusals} ] || {{ echo "{words}" >&2; exit 1; }}',
    )
    return lambda: calls.read_text().count("\n")


@posix_only
def test_a_sync_that_is_told_to_slow_down_waits_and_then_gets_through(world, monkeypatch):
    (clone,) = world.team(1)
    monkeypatch.setattr(sync, "_PAUSES", (0.01, 0.01))
    pushes = counting_hook(world, 2, "429 Too Many Requests")
    clone.create("one")
    assert (clone.json("sync")["status"], pushes()) == ("synced", 3)


@posix_only
def test_everyday_work_stays_away_for_as_long_as_it_is_told(world):
    (clone,) = world.team(1)
    pushes = counting_hook(world, 1, "rate limit exceeded, retry after 120 seconds")
    for title in ("one", "two", "three"):
        assert not clone.tracker().claim(clone.create(title)).claim.confirmed
    assert pushes() == 1
    assert (len(clone.json("sync")["confirmed"]), pushes()) == (3, 2)


def test_what_can_wait_goes_together_once_github_has_had_its_pushes(world):
    (clone,) = world.team(1, synced=False)
    clone.git("config", f"url.{world.remote.path}.insteadOf", "https://github.com/team/project")
    clone.git("remote", "set-url", "origin", "https://github.com/team/project")
    clone.bd("sync")
    bead = clone.create("Work")
    for number in range(8):
        clone.bd("agent", "reserve", f"src/{number}", "--bead", bead)
    assert world.remote.git("rev-list", "--count", "beads-log") == "6"
    assert clone.tracker().claim(clone.create("one")).claim.confirmed
    assert clone.json("sync", "--status")["status"] == "synced"


@posix_only
def test_where_the_branch_is_refused_check_names_a_way_out_that_works(world):
    (clone,) = world.team(1)
    script(world.remote, "hooks/update", '[ "$1" = refs/heads/main ]')
    clone.create("one")
    assert clone.fails("sync")["code"] == "push_refused"
    assert "Commit and push .beads/log/" in clone.run("check").out + clone.run("check").err
    clone.commit()
    assert clone.run("check").code == 1
    clone.git("push", "-q")
    clone.bd("check")
