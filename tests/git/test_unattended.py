"""Git asks nothing, runs nothing of the user's and stays off the network, and what it refuses is passed on."""

import base64
import http.server
import os
import sys
import threading

import pytest

from bd.git.process import Finished
from bd.git.run import Git, UnsafeRepository, complaint

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the helpers are shell scripts")


def script(folder, name, body):
    path = folder.write(f".git/{name}", f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def logins(repo, monkeypatch):
    """Makes `origin` a host that refuses everyone, and lists the logins that it was sent."""
    seen = []

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if login := self.headers["Authorization"]:
                seen.append(base64.b64decode(login.split()[1]).decode())
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        repo.git("remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/r.git")
        yield seen
        server.shutdown()


@pytest.mark.parametrize("setting", ["GIT_ASKPASS", "SSH_ASKPASS", "core.askPass"])
def test_no_askpass_helper_is_started(repo, logins, monkeypatch, setting):
    helper = script(repo, "ask", "echo typed")
    repo.git("config", setting, helper) if "." in setting else monkeypatch.setenv(setting, helper)
    assert "could not read Username" in repo.fails("sync")["error"]
    assert logins == []
    repo.git("fetch", check=False)
    assert "typed:typed" in logins


def test_stored_credentials_are_still_sent(repo, logins):
    repo.git("config", "credential.helper", script(repo, "store", "echo username=ana; echo password=kept"))
    repo.fails("sync")
    assert "ana:kept" in logins


def test_a_helper_that_needs_no_person_can_be_named(repo, logins):
    repo.fails("sync", env={"BEADS_ASKPASS": script(repo, "ask", "echo robot")})
    assert "robot:robot" in logins


def test_ssh_is_told_not_to_open_a_dialog(repo):
    repo.git("remote", "add", "origin", "mock:r.git")
    repo.git("config", "core.sshCommand", script(repo, "ssh", 'echo "asks $SSH_ASKPASS_REQUIRE" >&2; exit 255'))
    assert "asks never" in repo.fails("sync", env={"SSH_ASKPASS_REQUIRE": "force"})["error"]


def test_hooks_in_gits_config_run_only_when_asked_for(world):
    (clone,) = world.team(1)
    ran = clone.path / ".git/ran"
    clone.git("config", "hook.probe.command", script(clone, "probe", f"touch '{ran}'"))
    for event in ("reference-transaction", "pre-push", "post-index-change"):
        clone.git("config", "--add", "hook.probe.event", event)
    clone.git("branch", "by-hand")
    if not ran.exists():
        pytest.skip("this git has no hooks in its config")
    ran.unlink()
    clone.create("Work")
    clone.bd("sync")
    assert not ran.exists()
    Git(str(clone.path), os.environ).attempt("branch", "with-hooks", hooks=True)
    assert ran.exists()


def test_a_file_monitor_is_not_trusted_to_know_of_a_change(repo):
    repo.write("a.py", "one\n")
    repo.commit()
    repo.git("config", "core.fsmonitor", script(repo, "monitor", r"printf 'token\0'"))
    repo.git("update-index", "--fsmonitor", "--fsmonitor-valid", "a.py")
    repo.write("a.py", "changed\n")
    assert repo.git("diff-files", "--name-only") == ""
    assert Git(str(repo.path), os.environ).line("diff-files", "--name-only") == "a.py"


def test_a_scratch_index_leaves_no_shared_index_behind(repo, tmp_path):
    repo.git("config", "core.splitIndex", "true")
    Git(str(repo.path), os.environ).output("read-tree", "HEAD", env={"GIT_INDEX_FILE": str(tmp_path / "index")})
    assert (tmp_path / "index").exists()
    assert list(repo.path.glob(".git/sharedindex.*")) == []


def test_a_partial_clone_fetches_only_when_a_call_allows_it(world, repo):
    repo.write("a.txt", "text\n")
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = world.clone(repo, "partial", "--filter=blob:none", "--no-checkout")
    clone.git("config", "protocol.file.allow", "always")
    git, question = Git(str(clone.path), os.environ), ("cat-file", "blob", "HEAD:a.txt")
    assert git.attempt(*question).code and git.query(*question).code
    assert git.attempt(*question, network=True).stdout == b"text\n"


@pytest.mark.parametrize("question", [("config", "--get-regexp", "remote"), ("config", "user.name"), ("remote",)])
def test_a_refused_repository_is_an_error_that_gives_the_fix(repo, monkeypatch, question):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if repo.git("rev-parse", "--git-dir", check=False):
        pytest.skip("this git does not check the owner")
    git = Git(str(repo.path), os.environ)
    for ask in (git.line, git.query):
        with pytest.raises(UnsafeRepository, match=r"dubious ownership|unsafe repository") as refusal:
            ask(*question)
        assert f"safe.directory {repo.path}" in refusal.value.hint
    repo.git("config", "--global", "safe.directory", repo.path)
    assert git.line("config", "core.bare") == "false"


def test_a_hosts_reason_and_link_get_past_a_long_banner(world):
    (clone,) = world.team(1)
    reason = "echo 'Rule 7 forbids it'; seq -f 'detail %g' 40; echo 'See https://host.example/7'; seq -f 'more %g' 40"
    world.remote.write("hooks/pre-receive", f"#!/bin/sh\n{reason}; exit 1\n").chmod(0o755)
    ssh = script(clone, "ssh", 'seq -f "Welcome %g" 60 >&2; for last; do :; done; exec sh -c "$last"')
    clone.git("config", "core.sshCommand", ssh)
    clone.git("config", "ssh.variant", "simple")
    clone.git("remote", "set-url", "origin", f"mock:{world.remote.path}")
    clone.create("Work")
    error = clone.fails("sync")["error"]
    assert all(words in error for words in ("Rule 7 forbids it", "https://host.example/7", "hook declined"))
    assert "Welcome" not in error


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("fatal: no 'https://ana:p@ss@host.example/r'", "fatal: no 'https://***@host.example/r'"),
        ("fatal: no 'https://token@host.example/a@b'", "fatal: no 'https://***@host.example/a@b'"),
        ("fatal: no ssh://git@host.example/r", "fatal: no ssh://git@host.example/r"),
        ("warning: old\nremote: ---\n\x1b[31merror: no\x1b[0m\nhint: pull", "error: no"),
        ("error: no\nhint: see https://host.example/why", "error: no; hint: see https://host.example/why"),
        ("warning: only this", "warning: only this"),
        ("", "exit 1"),
    ],
)
def test_a_complaint_drops_chatter_and_hides_passwords(said, shown):
    assert complaint(Finished(1, b"", said.encode(), timed_out=False)) == shown


def test_a_timeout_shows_what_git_was_waiting_for():
    assert "https://host.example/in" in complaint(Finished(-1, b"", b"Visit https://host.example/in", timed_out=True))
