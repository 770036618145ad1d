"""A small Python project with a bug, whose test gate is a real run of unittest."""

import json
import sys
from pathlib import Path

from bd.git.changes import changes_between
from bd.workflow.change.reading import read_change
from bd.workflow.checkout import WorkingCopy
from bd.workflow.trials import run_trials
from bd.workflow.work import Work

BUGGY = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
UNITTEST = f'pwd >> "$HOME/places"; "{sys.executable}" -S -m unittest discover -s tests'


def suite(**checks):
    """A test file with one test for each expression."""
    tests = "".join(f"    def test_{name}(self):\n        assert {check}\n" for name, check in checks.items())
    return f"import unittest\nfrom calc import add\nclass Calc(unittest.TestCase):\n{tests}"


def configure(repo, test=UNITTEST, *, gates=None, **settings):
    gates = {"lint": "none", "typecheck": "none", "test": test} | (gates or {})
    repo.write(".beads/config.yaml", json.dumps({"issue-prefix": "t", "gates": gates} | settings))


def calculator(repo, test=UNITTEST, **settings):
    configure(repo, test, **settings)
    repo.write(".gitignore", "__pycache__/\n.env\n*.xml\n")
    repo.write("calc.py", BUGGY)
    repo.write("tests/test_calc.py", suite(zero="add(0, 0) == 0", same="add(1, 0) == 1"))
    repo.commit()
    return repo


def scratch_runs():
    """How often the gate has run in a scratch copy since the last call."""
    file = Path.home() / "places"
    count = file.read_text().count("bd-scratch-") if file.exists() else 0
    file.write_text("")
    return count


def tried(repo, bead_id, **options):
    """Pass the gates, then make the trials."""
    repo.bd("verify", bead_id, env={"BD_SCRATCH_RUNS": "0"})
    ctx = repo.context()
    bead = ctx.beads.get(bead_id)
    work = Work(WorkingCopy(ctx), bead)
    return run_trials(ctx, bead, work, read_change(changes_between(work.copy.git, work.base), {}), **options)


def codes(trials):
    return [doubt.code for doubt in trials.doubts]


def gate_line(repo, bead_id, gate="test"):
    """What `bd verify` says of one gate."""
    evidence = repo.run("--json", "verify", bead_id).json["evidence"]
    return next((item["state"], item["detail"]) for item in evidence if item["name"] == gate)
