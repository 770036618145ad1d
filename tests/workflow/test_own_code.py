"""A pass must be about the files that hold the bead's work."""

import shutil
import sys
import threading
from pathlib import Path

import pytest

from bd.api import finishing
from bd.errors import AlreadyClaimed
from bd.text.times import MINUTE
from bd.tracker import heartbeat
from tests.workflow.projects import configure, gate_line
from tests.workflow.support import commit, refused, started

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
CHECK = "grep -q ok state"


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.setenv("BEADS_ACTOR", "ann")
    configure(repo, CHECK, scratch_runs=False)
    commit(repo, {"state": "ok"})
    return repo


def test_a_close_from_elsewhere_checks_the_worktree_of_the_claim_with_its_config(project):
    side = project.worktree("side")
    bead = started(side)
    commit(side, {"state": "bad"})
    project.write("unrelated", "")
    assert refused(project, bead) == ["test"]
    configure(side, "grep -q bad state", scratch_runs=False)
    assert "checked the worktree side" in project.bd("close", bead)
    assert project.tracker().get(bead).proof["branch"] == "side"


def test_work_that_moved_to_a_worktree_after_the_claim_is_checked_there(project):
    bead = started(project)
    side = project.worktree("side")
    side.write("state", "bad")
    project.write("unrelated", "")
    assert refused(side, bead) == ["test"]


def test_a_claim_whose_worktree_is_gone_is_mentioned(project):
    side = project.worktree("side")
    bead = started(side)
    shutil.rmtree(side.path)
    assert "claimed in a checkout that is not here" in project.json("verify", bead)["warnings"][0]


def test_a_linked_tracker_checks_the_project_that_holds_the_link(project, world):
    store = world.repository("store")
    store.write("state", "ok")
    (project.path / ".beads").rename(store.path / ".beads")
    (project.path / ".beads").symlink_to(store.path / ".beads")
    bead = started(project)
    project.write("state", "bad")
    assert refused(project, bead) == ["test"]


def test_a_pass_in_one_folder_is_no_pass_in_another(project, world):
    for name, state in (("api", "ok"), ("web", "bad")):
        commit(project, {f"{name}/.beads/redirect": "../.beads", f"{name}/state": state})
    bead = project.create("Work")
    world.folder("project/api").bd("verify", bead)
    assert refused(world.folder("project/web"), bead) == ["test"]


@pytest.mark.parametrize(
    ("edit", "hide", "bring_back"),
    [
        ("echo bad > state", "git stash", "git stash pop"),
        ("rm state", "git stash", "git stash pop"),
        ("echo bad > state", "echo ok > state", "echo bad > state"),
    ],
)
def test_files_that_change_and_change_back_under_a_gate_earn_no_pass(project, edit, hide, bring_back):
    meddling = f'if mkdir "$HOME/once"; then {hide}; {CHECK}; {bring_back}; else {CHECK}; fi'
    configure(project, meddling, scratch_runs=False)
    bead = started(project)
    project.commit()
    project.git("-c", f"alias.edit=!{edit}", "edit")
    assert refused(project, bead) == ["test"]


def test_a_gate_that_rewrites_a_file_as_it_was_is_repeated_only_once(project):
    configure(project, 'printf ok > state; echo >> "$HOME/runs"', scratch_runs=False)
    bead = started(project)
    for text in ("one", "two"):
        project.write("notes", text)
        assert gate_line(project, bead) == ("ok", "passed")
    assert (Path.home() / "runs").read_text().count("\n") == 3


@pytest.mark.parametrize("name", [".beads/issues.jsonl", ".beads/log/a.jsonl", ".agents/memoria/a.md"])
def test_a_fixture_that_looks_like_a_tracker_is_content(project, name):
    configure(project, f"grep -q ok fixture/{name}", scratch_runs=False)
    commit(project, {f"fixture/{name}": "ok"})
    bead = started(project)
    project.bd("verify")
    project.write(f"fixture/{name}", "bad")
    assert refused(project, bead) == ["test"]


def test_a_second_tracker_that_is_in_use_is_not_content(project, world):
    service = world.folder("project/service")
    service.bd("init", env={"BEADS_DIR": str(service.path / ".beads")})
    before = project.json("verify")["content"]
    service.create("Other work")
    assert project.json("verify")["content"] == before


def test_a_running_gate_keeps_its_claim_alive_for_other_clones(two_clones, monkeypatch):
    here, there = two_clones
    configure(here, "true")
    bead = here.create("Work")
    here.bd("--actor", "ann", "start", bead)
    there.bd("sync")
    clock, ahead = here.context().now, [0]
    ctx = here.context("ann", clock=lambda: clock() + ahead[0])
    published, publish = threading.Event(), heartbeat.network.publish

    def publish_and_tell(beating):
        is_renewed = ahead[0] and not heartbeat.leases.due_for_renewal(beating)
        if (sent := publish(beating)) and is_renewed:
            published.set()
        return sent

    class LongRun:
        def __enter__(self):
            ahead[0] = 50 * MINUTE
            assert published.wait(120)

        def __exit__(self, *_):
            pass

    monkeypatch.setattr(heartbeat, "_LONGEST_PAUSE", 0.05)
    monkeypatch.setattr(heartbeat.network, "publish", publish_and_tell)
    finishing.verify(ctx, bead, watch=lambda *_: LongRun())
    with pytest.raises(AlreadyClaimed, match="lease ends"):
        there.tracker("bob", clock=lambda: clock() + 70 * MINUTE).claim(bead, takeover=True)
