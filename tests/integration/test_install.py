"""An installed bd works away from the checkout, with the data files that it ships."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import PROJECT

pytestmark = pytest.mark.integration

USER_HOME = os.path.expanduser("~")  # for pip's settings and cache only


def run(*words, cwd):
    done = subprocess.run([*map(str, words)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_an_installation(tmp_path, monkeypatch, source):
    monkeypatch.setenv("HOME", USER_HOME)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, PROJECT, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{PROJECT.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", requirement, cwd=tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(PROJECT / "examples", tmp_path, dirs_exist_ok=True)
    assert run(python, "demo.py", cwd=tmp_path).endswith("The demo ran to its end.\n")
    command = python.with_name("bd")
    assert "bd-loop" in run(command, "skill", "list", cwd=tmp_path)
    assert "-cskill" in run(command, "skill", "new", "Convert images to WebP", "--dry-run", cwd=tmp_path)
