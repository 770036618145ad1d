import os
import subprocess
import sys
from pathlib import Path

import pytest

from bd.workflow import runner as module
from bd.workflow.runner import GateRunner
from tests.workflow.support import TOKEN

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")


@pytest.fixture
def runner(folder, tmp_path):
    return GateRunner(str(folder.path), os.environ, str(tmp_path / "gates"))


@pytest.mark.parametrize(
    ("command", "status", "code"),
    [
        ("true", "pass", 0),
        ("echo all tests passed; exit 3", "fail", 3),
        ("no-such-program-here", "error", 127),
        ("false\ntrue", "fail", 1),
        ("false && echo passed\ntrue", "fail", 1),
        ("false && echo passed; true", "fail", 1),
        ("false && echo passed # unit; quick\ntrue", "fail", 1),
        ("false &&\n  echo passed\ntrue", "fail", 1),
        ("! true\ntrue", "fail", 1),
        ("false && echo no || echo handled\ntrue", "pass", 0),
        ("if false && true; then\n  false\nfi\ntrue && \\\n true", "pass", 0),
        ("set +e\nfalse && true\ntest $? = 1", "pass", 0),
        ("true && cat > out <<E\na && b\nE\ntest \"$(cat out)\" = 'a && b'", "pass", 0),
        ("true && test $(printf 'a;\nb' | wc -c) = 4", "pass", 0),
        ("echo 'unclosed", "fail", 2),
        ("read answer", "fail", 1),
        ("kill -9 $$", "fail", -9),
        ("echo \0", "error", None),
        pytest.param("false | cat", "fail", 1, marks=pytest.mark.skipif(not os.path.exists("/bin/bash"), reason="sh")),
    ],
)
def test_only_a_clean_exit_of_every_step_is_a_pass(runner, command, status, code):
    run = runner.run("test", command, 30, "content", runner.new_log())
    assert (run.status, run.exit) == (status, code)


def test_a_timeout_ends_the_whole_process_tree(runner, folder):
    run = runner.run(
        "test", "echo begun; set -m; (sleep 300 & echo $! > pid; wait) & wait", 1, "content", runner.new_log()
    )
    assert (run.status, run.exit, run.tail) == ("timeout", None, "begun")
    pid = (folder.path / "pid").read_text().strip()
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    assert state[:1] in ("", "Z")


def test_the_tail_is_short_plain_and_redacted_while_the_log_is_whole(runner):
    log = runner.new_log()
    run = runner.run("test", rf"seq 5000; printf '10%%\r\033[31mFAILED\033[0m \377 {TOKEN}\r\n'", 30, "content", log)
    assert run.tail.split("\n") == [*map(str, range(4972, 5001)), "FAILED \ufffd [REDACTED]"]
    assert TOKEN not in run.command
    assert Path(log).read_bytes().startswith(b"1\n2\n")
    assert os.stat(log).st_mode & 0o077 == 0


def test_an_outcome_is_remembered_for_that_command_and_content_only(runner):
    run = runner.run("test", "true", 30, "one", runner.new_log())
    runner.remember(run, "true")
    assert runner.last_run("test", "true", "one") == run
    assert runner.last_run("test", "true", "two") is None
    assert runner.last_run("test", "true ", "one") is None


def test_old_logs_are_removed(runner, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "KEPT_FILES", 2)
    for _ in range(4):
        runner.run("test", "true", 30, "content", runner.new_log())
    assert len(list((tmp_path / "gates").iterdir())) == 2
