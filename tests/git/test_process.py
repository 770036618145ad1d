"""A program that runs out of time leaves nothing behind."""

import os
import sys
import time

import psutil
import pytest

from bd.git.process import run_bounded

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sessions and process groups are POSIX's")

SLEEPER = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(120)'], start_new_session={})"


def ends(pid):
    """A killed process closes its pipes a moment before it is gone."""
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    "script",
    [f"print({SLEEPER.format(True)}.pid, flush=True); time.sleep(120)", f"print({SLEEPER.format(False)}.pid)"],
    ids=["a child in a session of its own", "an orphan that holds the pipes"],
)
def test_a_timeout_ends_every_descendant_on_a_machine_without_ps(tmp_path, monkeypatch, script):
    monkeypatch.setenv("PATH", str(tmp_path))
    command = [sys.executable, "-c", f"import subprocess, sys, time; {script}"]
    finished = run_bounded(command, cwd=str(tmp_path), env=os.environ, timeout=3)
    assert finished.timed_out
    assert ends(int(finished.stdout))
