import contextlib
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.workflow.projects import (
    BUGGY,
    FIXED,
    UNITTEST,
    calculator,
    codes,
    configure,
    gate_line,
    scratch_runs,
    suite,
    tried,
)
from tests.workflow.support import started

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
REGRESSION = suite(sum="add(1, 2) == 3")


def fixing(repo):
    bead = started(repo, "--type", "bug")
    repo.write("calc.py", FIXED)
    return bead


def test_a_fix_is_confirmed_in_three_runs_that_are_not_repeated(repo):
    bead = fixing(calculator(repo))
    repo.write("tests/test_sum.py", REGRESSION)
    status = repo.git("status", "--porcelain", "--", ":!.beads")
    trials = tried(repo, bead)
    assert (trials.fail_to_pass.state, trials.blindness.state) == ("confirmed", "sees_change")
    assert (trials.tests_before, trials.tests_after, trials.doubts, scratch_runs()) == (2, 3, [], 3)
    assert (repo.git("status", "--porcelain", "--", ":!.beads"), (repo.path / "calc.py").read_text()) == (status, FIXED)
    repo.commit()
    assert (tried(repo, bead), scratch_runs()) == (trials, 0)


def test_a_test_that_passes_on_the_old_code_confirms_nothing(repo):
    bead = fixing(calculator(repo))
    repo.write("tests/test_sum.py", suite(sum="add(2, 0) == 2"))
    assert (codes(tried(repo, bead)), scratch_runs()) == (["no_failing_test"], 3)


def test_a_recorded_red_run_needs_no_scratch_copy(repo):
    bead = started(calculator(repo, scratch_runs=False), "--type", "bug")
    repo.write("tests/test_sum.py", REGRESSION)
    repo.fails("verify")
    repo.write("calc.py", FIXED + "\n")
    assert gate_line(repo, bead) == ("ok", "passed (red, then green)")
    assert (tried(repo, bead).fail_to_pass.state, scratch_runs()) == ("confirmed", 0)

    repo.write("tests/test_sum.py", suite(sum="add(2, 0) == 2"))
    assert gate_line(repo, bead) == ("ok", "passed")
    assert tried(repo, bead).fail_to_pass == ("not_checked", "scratch runs are turned off")


@pytest.mark.parametrize("source", [BUGGY, BUGGY + "LIMIT = 1\n"])
def test_skipping_the_red_test_is_not_red_then_green(repo, source):
    calculator(repo).write("tests/test_sum.py", REGRESSION)
    repo.commit()
    bead = started(repo, "--type", "bug")
    repo.fails("verify")
    repo.write("tests/test_sum.py", REGRESSION.replace("    def", "    @unittest.skip('later')\n    def"))
    repo.write("calc.py", source)
    assert gate_line(repo, bead) == ("ok", "passed")
    assert codes(tried(repo, bead)) == ["tests_weakened", "no_failing_test"]


def test_a_copy_that_lacks_a_dependency_does_not_pose_as_a_red_test(repo):
    needs_env = f"cat .env; {UNITTEST}"
    bead = fixing(calculator(repo, needs_env))
    repo.write(".env", "KEY=1\n")
    repo.write("tests/test_sum.py", REGRESSION)
    trials = tried(repo, bead)
    assert (trials.fail_to_pass.state, trials.blindness.state, trials.doubts) == ("not_checked", "not_checked", [])
    assert ".env" in trials.fail_to_pass.why

    configure(repo, needs_env, setup="exit 3")
    assert tried(repo, bead).fail_to_pass == ("not_checked", "setup `exit 3` failed with exit status 3")
    configure(repo, needs_env, worktree={"copy": [".env"]})
    assert tried(repo, bead).fail_to_pass.state == "confirmed"


def test_a_new_script_behind_the_gate_does_not_pose_as_a_red_test(repo):
    bead = fixing(calculator(repo, "sh run-tests.sh"))
    repo.write("run-tests.sh", UNITTEST)
    assert codes(tried(repo, bead)) == ["no_failing_test"]


def test_tests_in_the_same_file_as_the_fix_are_not_checked(repo):
    calculator(repo).write("src/lib.rs", "fn one() -> u8 { 2 }\n")
    repo.commit()
    bead = started(repo, "--type", "bug")
    repo.write("src/lib.rs", "fn one() -> u8 { 1 }\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n")
    assert tried(repo, bead).fail_to_pass == ("not_checked", "tests share a file with the code: src/lib.rs")


def test_a_gate_is_blind_only_if_it_imports_another_checkout(repo, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    site = sysconfig.get_path("purelib", "venv", {"base": str(tmp_path / "env")})
    Path(site, "_calc.pth").write_text(f"{repo.path}/src\n")
    calculator(repo, f"{tmp_path}/env/bin/python -m unittest discover -s tests")
    (repo.path / "src").mkdir()
    repo.git("mv", "calc.py", "src")
    repo.commit()
    found = []
    for checkout in (repo.worktree("side"), repo):
        bead = started(checkout)
        checkout.write("src/calc.py", FIXED)
        found.append(codes(trials := tried(checkout, bead)))
    assert (found, trials.blindness.state) == ([["gate_blind"], []], "sees_change")


def test_a_gate_that_names_its_checkout_is_pointed_at_the_copy(repo):
    bead = fixing(calculator(repo, f"cd {repo.path} && {{ {UNITTEST}; }}"))
    repo.write("tests/test_sum.py", REGRESSION)
    assert (tried(repo, bead).fail_to_pass.state, scratch_runs()) == ("confirmed", 3)


def test_a_feature_costs_one_scratch_run_once_its_baseline_is_known(repo):
    calculator(repo).bd("verify")
    bead = started(repo)
    repo.write("calc.py", FIXED)
    trials = tried(repo, bead)
    assert (trials.fail_to_pass, trials.blindness.state, trials.tests_before) == (None, "sees_change", 2)
    assert scratch_runs() == 1


def test_scratch_runs_show_progress(repo):
    bead = started(calculator(repo, setup="true"))
    repo.write("calc.py", FIXED)
    shown = []
    tried(repo, bead, watch=lambda name, *_: contextlib.nullcontext(shown.append(name)))
    assert shown == ["setup", "test (changed source broken)", "test (at the baseline)"]


def test_fewer_tests_are_doubted_and_so_are_none(repo):
    bead = started(calculator(repo, f"{UNITTEST} || test $? = 5"))
    repo.write("tests/test_calc.py", suite(zero="add(0, 0) == 0"))
    assert [doubt.detail for doubt in tried(repo, bead).doubts] == [
        "the number of tests that test ran fell from 2 to 1"
    ]
    repo.write("tests/test_calc.py", "")
    repo.commit()
    assert codes(tried(repo, bead)) == ["tests_weakened"]
    repo.bd("close", bead)
    assert [doubt.detail for doubt in tried(repo, started(repo)).doubts] == ["test passed, but ran no tests"]


def test_a_fail_and_a_pass_on_the_same_files_are_flaky_until_they_change(repo):
    bead = started(calculator(repo, 'test -e "$HOME/ready"', scratch_runs=False))
    repo.fails("verify")
    (Path.home() / "ready").touch()
    assert codes(tried(repo, bead)) == ["flaky"]
    repo.write("calc.py", FIXED)
    assert codes(tried(repo, bead)) == []
