import json
import sys
from pathlib import Path

import pytest

from tests.workflow.projects import FIXED, UNITTEST, calculator, configure, gate_line, scratch_runs, suite
from tests.workflow.support import commit, refused, started

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
PYTEST = f'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "{sys.executable}" -m pytest -q -p no:cacheprovider --junitxml=report.xml'
# It reports each line of cases.txt as a test. One that starts with "bad" fails, as does "needs-env" without .env.
REPORTER = """
for case in $(cat cases.txt); do
  case $case in bad*) f='<failure/>';; needs-env) test -e .env && f= || f='<failure/>';; *) f=;; esac
  echo "<testcase name='$case'>$f</testcase>"
done | { echo '<testsuite>'; cat; echo '</testsuite>'; } > report.xml
! grep -q failure report.xml
"""


def accepting_old_failures(repo, run):
    return calculator(repo, {"run": run, "junit": "report.xml", "no-new-failures": True})


@pytest.mark.parametrize(
    ("yaml", "complaint"),
    [
        ("gates: {test: {run: x, retries: 99}}", "retries"),
        ("gates: {test: {run: x, dir: ../other}}", "inside the project"),
        ("gates: {test: {run: x, dir: a, cwd: b}}", "only one"),
        ("gates: {test: {run: x, paths: ['!docs']}}", "not understood"),
        ("gates: {test: {run: x, no_new_failures: true}}", "needs `junit`"),
        ("setup: true", "command as text"),
        ("proof: strikt", "default or strict"),
        ("worktree: {copy: [/etc/hosts]}", "inside the project"),
        ("land: {method: octopus}", "rebase or merge or squash"),
        ("land: {target: --force}", "land.target"),
    ],
)
def test_a_bad_setting_is_named(repo, yaml, complaint):
    repo.write(".beads/config.yaml", yaml)
    assert complaint in repo.fails("list")["error"]


def test_a_variable_can_ask_for_strict_proof_but_not_lift_it(repo, monkeypatch):
    monkeypatch.setenv("BD_PROOF", "strict")
    assert repo.context().config.strict
    monkeypatch.setenv("BD_PROOF", "default")
    assert not repo.context().config.strict
    repo.configure("proof: strict")
    assert repo.context().config.strict


def test_a_gate_runs_in_its_folder_and_only_for_its_paths(repo):
    check = "grep -q ok state"
    gates = {name: {"run": check, "cwd": name, "paths": [name, "shared/*.json"]} for name in ("api", "web")}
    configure(repo, "none", gates=gates)
    commit(repo, {"api/state": "ok", "web/state": "bad"})
    bead = started(repo)
    assert refused(repo, bead) == ["web"]  # with no change to go by, every gate runs
    commit(repo, {"api/new": ""})
    assert gate_line(repo, bead, "web") == ("n/a", "n/a (nothing changed in web, shared/*.json)")
    shared = repo.write("shared/schema.json", "")
    assert refused(repo, bead) == ["web"]
    shared.unlink()
    assert "web passed" not in repo.bd("close", bead)


def test_a_missing_folder_is_named(repo):
    configure(repo, {"run": "true", "dir": "gone"})
    assert gate_line(repo, started(repo)) == ("failed", "`true` could not be run in gone")


@pytest.mark.parametrize(("failures", "state"), [(2, "ok"), (3, "failed")])
def test_retries_are_bounded_and_every_result_stays_on_record(repo, failures, state):
    configure(repo, {"run": f'echo >> "$HOME/tries"; test $(wc -l < "$HOME/tries") -gt {failures}', "retries": 2})
    repo.commit()
    bead = started(repo)
    assert gate_line(repo, bead)[0] == state
    runs = [(run["status"], run.get("flaky")) for run in repo.tracker().get(bead).facts("gate")]
    assert runs == [("fail", None), ("fail", None), ("pass", True) if state == "ok" else ("fail", None)]


def test_a_gate_that_was_red_before_the_work_is_said_to_be_so(repo):
    commit(calculator(repo), {"tests/test_old.py": suite(old="add(1, 1) == 2")})
    bead = started(repo)
    for text in ("one", "two"):
        repo.write("notes.txt", text)
        assert "already red at the baseline" in repo.fails("close", bead)["error"]
    assert scratch_runs() == 1


@pytest.mark.parametrize("command", [UNITTEST, f"cat .env; {UNITTEST}"])
def test_a_new_failure_is_not_blamed_on_the_baseline(repo, command):
    bead = started(calculator(repo, command))
    repo.write(".env", "")
    repo.write("calc.py", "def add(a, b):\n    return 7\n")
    assert "baseline" not in repo.fails("close", bead)["error"]


def test_old_failures_are_told_from_new_ones_in_a_real_report(repo):
    commit(accepting_old_failures(repo, PYTEST), {"tests/test_old.py": suite(old="False")})
    bead = started(repo)
    repo.write("calc.py", "def add(a, b):\n    return 0\n")
    state, detail = gate_line(repo, bead)
    assert (state, detail.rpartition("; ")[2]) == ("failed", "new failures: tests.test_calc.Calc::test_same")
    repo.write("calc.py", FIXED)
    accepted = "no new failures (already red at the baseline: tests.test_old.Calc::test_old)"
    assert gate_line(repo, bead) == ("ok", accepted)
    configure(repo, PYTEST, scratch_runs=False)
    assert refused(repo, bead) == ["test"]


@pytest.mark.parametrize(
    ("cases", "state"),
    [("bad1 good more", "ok"), ("bad2 good", "failed"), ("bad1 bad1 good", "failed"), ("bad1", "failed")],
)
def test_old_failures_are_compared_by_name_and_must_not_cut_the_run_short(repo, cases, state):
    commit(accepting_old_failures(repo, REPORTER), {"cases.txt": "bad1 good"})
    bead = started(repo)
    repo.write("cases.txt", cases)
    assert gate_line(repo, bead)[0] == state


def test_a_stale_report_excuses_nothing(repo):
    commit(accepting_old_failures(repo, "test ! -e crash\n" + REPORTER), {"cases.txt": "bad1"})
    bead = started(repo)
    assert gate_line(repo, bead)[0] == "ok"
    repo.write("crash", "")
    state, detail = gate_line(repo, bead)
    assert (state, "nothing to compare" in detail) == ("failed", True)


def test_failures_in_a_copy_that_lacks_something_excuse_nothing(repo):
    commit(accepting_old_failures(repo, REPORTER), {"cases.txt": "bad1 needs-env"})
    bead = started(repo)
    repo.write(".env", "")
    repo.write("notes.txt", "")
    assert gate_line(repo, bead)[0] == "failed"


def test_a_gate_gets_ci_and_none_of_our_variables_or_gits(repo):
    configure(repo, f'"{sys.executable}" -c "import json, os; print(json.dumps(dict(os.environ)))" > "$HOME/env"')
    ours = {"BEADS_DIR": str(repo.path / ".beads"), "BEADS_ACTOR": "ann", "BD_JSON": "0", "GIT_NAMESPACE": "other"}
    repo.bd("verify", env=ours | {"CI": "false", "THEIRS": "1"})
    seen = json.loads((Path.home() / "env").read_text())
    assert (seen.keys() & ours.keys(), seen["CI"], seen["THEIRS"]) == (set(), "true", "1")
