"""`land.via: pr`, against a stand-in for gh."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.delivery.scenes import Job, done, land, on_main, push_to_main, shop, state
from tests.tracker.helpers import posix_only, script

pytestmark = posix_only


@pytest.fixture
def requests(world, monkeypatch):
    program = script(world.folder("bin"), "gh", f'exec {sys.executable} {Path(__file__).with_name("gh.py")} "$@"')
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PULL_REQUESTS", str(store := world.root / "requests.json"))
    return lambda: json.loads(store.read_text())


@pytest.mark.parametrize("commit", [True, False])
def test_one_request_carries_the_receipt_and_the_bead_lands_when_it_is_merged(world, requests, commit):
    (clone,) = shop(world, config="land.via: pr")
    job = done(clone, {"src/a.py": "a"}, commit=commit)
    assert [land(clone)[0] for _ in range(2)] == [{job.id: "proposed"}] * 2
    (request,) = requests()
    assert (request["base"], request["title"], "1 file" in request["body"]) == ("main", "Add src/a.py", True)
    assert (on_main(world.remote, "src/a.py"), clone.show(job.id)["code"]["pull_request"]) == ("", request["url"])

    host = push_to_main(world, {"src/c.py": "c"})
    host.git("merge", "-q", "--squash", f"origin/{request['head']}")
    host.commit("Squashed on the host")
    host.git("push", "-q")
    assert land(clone)[0] == {job.id: "already_landed"}
    assert (state(clone, job.id), job.tree.path.exists(), len(requests())) == ("landed", False, 1)


def test_a_failure_of_gh_is_told_and_more_work_extends_the_same_request(world, requests):
    (clone,) = shop(world, config="land.via: pr")
    job = done(clone, {"src/a.py": "a"})
    _, report = land(clone, env={"GH_IS_LOGGED_OUT": "1"})
    assert (report["code"], "gh auth login" in report["error"]) == ("pull_request_failed", True)
    land(clone)
    clone.bd("reopen", job.id)
    Job(clone, bead=job.id).edit({"src/b.py": "b"}).close()
    assert land(clone)[0] == {job.id: "proposed"}
    (request,) = requests()
    assert ("2 files" in request["body"], world.remote.git("show", f"{request['head']}:src/b.py")) == (True, "b")


def test_no_request_is_opened_for_what_fails_on_the_target(world, requests):
    (clone,) = shop(world, config="land.via: pr")
    job = done(clone, {"src/a.py": "use greet\n"})
    push_to_main(world, {"src/base.py": "def welcome\n"})
    assert (land(clone)[0], (world.root / "requests.json").exists()) == ({job.id: "reopened"}, False)
