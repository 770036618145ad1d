import json
import os
import sys
from pathlib import Path

from bd.git.run import Git

# A gate fails while the file named after it holds "bad". It counts its runs outside the repository.
_GATE = """import os, sys
count = "scratch-runs" if "bd-scratch-" in os.getcwd() else "runs"
with open(os.path.join(os.path.dirname(__file__), count), "a") as runs:
    print(sys.argv[1], file=runs)
name = sys.argv[1] + ".txt"
if os.path.exists(name) and "bad" in open(name).read():
    sys.exit(open(name).read())
"""

TOKEN = "ghp_" + "q7Zr2LmV9xKd4Tb8WnHc" + "3Yf6PgJs1EuA5oRi"


def python(*words):
    return " ".join(f'"{word}"' for word in (sys.executable, "-IS", *words))


def gate_command(name):
    script = Path.home() / "gate.py"
    script.write_text(_GATE)
    return python(script, name)


def set_gates(repo, **gates):
    """Replace the config. The standard gates that are not given get the counting script."""
    gates = {name: gate_command(name) for name in ("typecheck", "lint", "test")} | gates
    repo.write(".beads/config.yaml", f"issue-prefix: t\ngates: {json.dumps(gates)}\n")


def runs():
    """The counting gates that have run in a real checkout since the last call."""
    file = Path.home() / "runs"
    names = file.read_text().split() if file.exists() else []
    file.write_text("")
    return names


def started(repo, *options, mode=None):
    bead = repo.create("Some work", *options)
    repo.bd("start", bead, *(("--mode", mode) if mode else ()))
    return bead


def refused(repo, bead, *options):
    """The names of what a close lacks."""
    error = repo.fails("close", bead, *options)
    assert error["code"] == "evidence_missing", error
    return [item["name"] for item in error["missing"]]


def proof(repo, bead):
    return repo.tracker().get(bead).proof


def git_in(folder):
    return Git(str(folder.path), os.environ)


def commit(folder, files=None):
    for name, text in (files or {}).items():
        folder.write(name, text)
    folder.commit()
    return folder.git("rev-parse", "HEAD")
