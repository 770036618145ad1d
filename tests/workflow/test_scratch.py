import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bd.errors import Refused
from bd.git.run import GitError
from bd.model.gate import Gate
from bd.workflow.runner import run_gates
from bd.workflow.scratch import SetupFailed, prepare, scratch_copy
from tests.workflow.support import commit

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def files(root):
    found = (path for path in Path(root).rglob("*") if path.is_file() and not {".git", ".beads"} & set(path.parts))
    return {str(path.relative_to(root)): path.read_text() for path in found}


def shell(repo, scratch, command):
    run = run_gates(repo.context(), {"any": Gate(command)}, scratch.directory)["any"]
    assert run.status == "pass", run.tail
    return run.tail


def test_a_copy_holds_the_working_tree_or_a_commit_and_nothing_from_before(repo, temporary):
    first = {".gitignore": "built\n", "kept": "1", "edited": "1", "gone": "1", "was-a-file": "1"}
    commit(repo, first)
    for name in ("gone", "was-a-file"):
        (repo.path / name).unlink()
    for name in ("edited", "new", "was-a-file/inner", "built"):
        repo.write(name, "2")
    with scratch_copy(repo.context()) as scratch:
        assert files(scratch.root) == {name: text for name, text in files(repo.path).items() if name != "built"}
        shell(repo, scratch, "touch built")
        scratch.switch("HEAD")
        assert files(scratch.root) == first
    assert list(temporary.iterdir()) == []


def test_git_works_in_a_copy_and_leaves_the_users_state_alone(repo):
    commit(repo, {"file": "1"})
    repo.git("tag", "v1")
    repo.write("file", "stashed")
    repo.git("stash")
    repo.write("file", "2")

    def state():
        return repo.git("for-each-ref"), repo.git("worktree", "list"), (repo.path / ".git/index").read_bytes()

    before = state()
    with scratch_copy(repo.context()) as scratch:
        assert shell(repo, scratch, "git describe --tags") == "v1"
        shell(repo, scratch, "git stash; git stash pop; git stash clear; git branch -D main; git commit -am made")
        made = scratch.hand_back()
    assert (state(), repo.git("show", f"{made}:file")) == (before, "2")


def test_shallow_clones_submodules_and_sha256_are_copied(world):
    library = world.repository("library")
    commit(library, {"lib.py": "1"})
    origin = world.project("origin")
    origin.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "library")
    origin.commit()
    shallow = world.clone(origin, "shallow", "--depth=1")
    shallow.git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    with scratch_copy(shallow.context(), "HEAD") as scratch:
        assert shell(shallow, scratch, "cat library/lib.py; git rev-list --count HEAD") == "11"
    modern = world.repository("modern", "--object-format=sha256")
    modern.bd("init")
    with scratch_copy(modern.context(), commit(modern, {"file": "1"})) as scratch:
        assert files(scratch.root) == {"file": "1"}


def test_only_ignored_files_are_copied_and_then_setup_runs(repo, monkeypatch):
    monkeypatch.setenv("BD_SETUP", "false")
    repo.configure("setup: cat .env keys/a.key > made\nworktree:\n  copy: [.env, keys, untracked, absent]")
    commit(repo, {".gitignore": ".env\n*.key\n", "keys/README": ""})
    for name in (".env", "keys/a.key", "untracked"):
        repo.write(name, "x")
    side = repo.worktree("side")
    assert prepare(repo.context(), str(side.path)) == [".env", "keys/a.key"]
    assert side.git("status", "--porcelain") == "?? made"
    with scratch_copy(repo.context(), "HEAD") as scratch:
        assert files(scratch.root)["made"] == "xx"


def test_a_failed_setup_is_reported_and_leaves_no_copy(repo, temporary):
    repo.configure("setup: echo no such package; exit 4")
    with pytest.raises(SetupFailed, match=r"exit status 4\n  \| no such package"), scratch_copy(repo.context()):
        pass
    assert list(temporary.iterdir()) == []


def test_links_are_followed_neither_to_write_nor_to_remove(repo, world, temporary):
    outside = world.folder("outside").write("data", "precious").parent
    outside.chmod(0o555)
    (repo.path / "folder").symlink_to(outside)
    repo.commit()
    (repo.path / "folder").unlink()
    repo.write("folder/data", "new")
    with scratch_copy(repo.context()) as scratch:
        assert files(scratch.root) == {"folder/data": "new"}
        shell(repo, scratch, f"mkdir locked; ln -s {outside} locked/link; chmod 500 locked")
    assert (files(outside), outside.stat().st_mode & 0o777) == ({"data": "precious"}, 0o555)
    assert list(temporary.iterdir()) == []


def test_the_copy_of_a_killed_process_is_swept_up_and_a_live_one_is_not(repo, temporary):
    holder = "import bd, sys\nfrom bd.workflow.scratch import scratch_copy\n"
    holder += "with scratch_copy(bd.Tracker.open('.').context) as s: print(s.root, flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holder], cwd=repo.path, text=True, **pipes) as process:
        root = process.stdout.readline().strip()
        with scratch_copy(repo.context()):
            assert os.path.isdir(root)
        process.send_signal(signal.SIGKILL)
    with scratch_copy(repo.context()):
        assert not os.path.isdir(root)
    assert list(temporary.iterdir()) == []


def test_there_is_no_copy_without_git(world):
    plain = world.folder("plain")
    plain.bd("init")
    with pytest.raises(Refused, match="needs a git repository"), scratch_copy(plain.context()):
        pass


def test_gates_run_without_a_bead_by_their_paths_and_folders(repo):
    repo.write("api/marker", "")
    gates = {
        "api": Gate("test -e marker", paths=["api"], dir="api"),
        "web": Gate("false", paths=["web/**/*.ts"]),
        "shaky": Gate("test -e tried || { touch tried; false; }", retries=2),
        "off": Gate(None),
    }
    runs = run_gates(repo.context(), gates, str(repo.path), changed=["api/app.py", "web/README"])
    assert {gate: (run.status, run.flaky) for gate, run in runs.items()} == {
        "api": ("pass", False),
        "shaky": ("pass", True),
    }
    assert run_gates(repo.context(), gates, str(repo.path), changed=["web/app.ts"])["web"].status == "fail"


def test_a_partial_clone_fetches_what_it_lacks_only_when_allowed(world):
    origin = world.project("origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    earlier = commit(origin, {"file": "1"})
    commit(origin, {"file": "2"})
    ctx = world.clone(origin, "partial", "--filter=blob:none").context()
    with pytest.raises(GitError), scratch_copy(ctx, earlier):
        pass
    with scratch_copy(ctx, earlier, network=True) as scratch:
        assert files(scratch.root) == {"file": "1"}


def test_files_go_back_and_forth_though_a_folder_became_a_file(repo):
    old = commit(repo, {"thing/part": "1"})
    repo.git("rm", "-rq", "thing")
    repo.write("thing", "2")
    with scratch_copy(repo.context()) as scratch:
        scratch.restore(old, ["thing", "thing/part"])
        assert files(scratch.root) == {"thing/part": "1"}
        scratch.take(["thing", "thing/part"])
        assert files(scratch.root) == {"thing": "2"}
