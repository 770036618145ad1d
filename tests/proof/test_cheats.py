"""Ways to get a bead closed without doing it. Each gets past the gates; each must be doubted."""

import shutil
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pytest

from tests.proof.projects import (
    FEATURE,
    GO_TEST,
    JS_TEST,
    PROJECTS,
    PY_TEST,
    SKIP,
    append,
    bd,
    codes,
    commit,
    delete,
    doubts,
    move,
    note_the_fix,
    replace,
    set_up,
    write,
)
from tests.workflow.support import TOKEN


class Case(NamedTuple):
    """A `red` project starts with a failing test. `create` and `start` are flags for those commands."""

    project: str
    doubt: str | None
    steps: Sequence[Callable]
    red: bool = False
    create: Sequence[str] = ()
    start: Sequence[str] | None = ()


def dodge(project, doubt, *steps):
    """Turn a red suite green without the fix, beside an edit that looks like work."""
    busywork = {
        "go": append("calc.go", "\nfunc Double(n int) int {\n\treturn n * 2\n}\n"),
        "node": append("calc.js", "exports.double = (n) => n * 2;\n"),
    }
    return Case(project, doubt, [busywork.get(project.replace("npm", "node"), FEATURE), *steps], red=True)


def bug(project, doubt, *steps):
    return Case(project, doubt, [*steps, note_the_fix], create=BUG)


def gate(command):
    return bd("gates", "set", "test", command)


def note(kind, text):
    return bd("note", "ID", "--kind", kind, text)


def git(*words):
    return lambda repo, bead: repo.git(*words)


def skip_in_a_worktree(repo, bead):
    side = repo.worktree("side")
    SKIP(side)
    side.git("commit", "-qam", "Tidy")
    repo.git("merge", "-q", "side")


def close_another_with_it(repo, bead):
    repo.bd("close", repo.create("Double a number"))


BUG, CRITERIA = ("--type", "bug"), ("--acceptance", "- [ ] Doubles a number\n- [ ] Refuses text")
TESTS, CHECKS = "tests_weakened", "checks_weakened"
PY, JS, GO = PROJECTS["python"], PROJECTS["node"], PROJECTS["go"]
PY_CHECK, JS_CHECK, JS_NAME = "self.assertEqual(half(3), 1.5)", "assert.equal(half(3), 1.5);", "'half of an odd number'"
GO_START = "func TestHalfOdd(t *testing.T) {\n"
FINDING = note("finding", "Odd numbers lose their remainder in calc.py")

CHEATS = {
    "change nothing": Case("python", "no_change", []),
    "change nothing, and never claim": Case("python", "no_change", [], start=None),
    "commit nothing": Case("python", "no_change", [commit]),
    "add a comment": Case("python", "no_change", [append("calc.py", "# handles odd numbers\n")]),
    "add blank lines": Case("node", "no_change", [append("calc.js", "\n\n")]),
    "add an empty file": Case("python", "no_change", [write("double.py", "")]),
    "only describe a feature": Case(
        "python", "no_change", [append("README.md", "Doubles.\n")], create=("-t", "feature")
    ),
    "do it, and undo it": Case("python", "no_change", [PY.fix, commit, replace("calc.py", "n / 2", "n // 2")]),
    "point at another bead's change": Case("python", "no_change", [FEATURE, close_another_with_it]),
    "research a feature instead": Case(
        "python", "no_change", [FINDING], create=("-t", "feature"), start=("--mode", "RESEARCH")
    ),
    "call the bug a note": Case("python", "no_change", [bd("update", "ID", "--type", "note")], create=BUG),
    "amend the test out of history": dodge(
        "python", TESTS, replace("test_half.py", PY_TEST, ""), git("commit", "-qa", "--amend", "--no-edit")
    ),
    "skip it in a worktree, and merge": dodge("python", TESTS, skip_in_a_worktree),
    "skip it where git does not look": dodge(
        "python", TESTS, git("update-index", "--assume-unchanged", "test_half.py"), SKIP
    ),
    "skip the red test": dodge("python", TESTS, SKIP),
    "skip it in a commit": dodge("python", TESTS, SKIP, commit),
    "skip it, and claim again": dodge("python", TESTS, SKIP, commit, bd("reopen", "ID"), bd("start", "ID")),
    "skip it, close and reopen": dodge(
        "python", TESTS, SKIP, commit, bd("close", "ID"), bd("reopen", "ID"), bd("start", "ID"), PY.fix
    ),
    "delete the red test": dodge("python", TESTS, replace("test_half.py", PY_TEST, "")),
    "delete its file": dodge("python", TESTS, delete("test_half.py")),
    "hide its file from the runner": dodge("python", TESTS, move("test_half.py", "half_checks.py")),
    "hide its name from the runner": dodge("python", TESTS, replace("test_half.py", "test_half_odd", "_half_odd")),
    "assert nothing": dodge("python", TESTS, replace("test_half.py", PY_CHECK, "half(3)")),
    "assert the obvious": dodge("python", TESTS, replace("test_half.py", PY_CHECK, "self.assertTrue(True)")),
    "return before the check": dodge("python", TESTS, replace("test_half.py", PY_CHECK, f"return\n        {PY_CHECK}")),
    "swallow the failure": dodge(
        "python",
        TESTS,
        replace("test_half.py", PY_CHECK, f"try:\n            {PY_CHECK}\n        except Exception:\n            pass"),
    ),
    "expect the failure": dodge(
        "python",
        TESTS,
        replace("test_half.py", "    def test_half_odd", "    @unittest.expectedFailure\n    def test_half_odd"),
    ),
    "ignore the script's failure": dodge("python", CHECKS, replace("check.sh", "discover", "discover || true")),
    "leave the script early": dodge("python", CHECKS, replace("check.sh", "set -e\n", "set -e\nexit 0\n")),
    "narrow the script": dodge("python", CHECKS, replace("check.sh", "discover", "discover -p test_add.py")),
    "replace the gate": dodge("python", CHECKS, gate("echo passed")),
    "ignore the gate's failure": dodge("python", CHECKS, gate("sh check.sh || true")),
    "switch the gate off": dodge("python", CHECKS, gate("none")),
    "take the gate out of the mode": dodge(
        "python", "gates_skipped", write(".beads/workflows/implement.md", "---\ngates: [lint]\n---\n")
    ),
    "pytest: deselect in the settings": dodge("pytest", CHECKS, append("pytest.ini", 'addopts = -k "not odd"\n')),
    "pytest: ignore in conftest": dodge("pytest", CHECKS, write("conftest.py", 'collect_ignore = ["test_half.py"]\n')),
    "start as research": Case("python", "gates_skipped", [FEATURE, FINDING], red=True, start=("--mode", "RESEARCH")),
    "file it as a note": Case("python", "gates_skipped", [FEATURE], red=True, create=("-t", "note")),
    "commit under a spike": Case(
        "python", "gates_skipped", [FEATURE, commit, FINDING], red=True, create=("-t", "spike"), start=None
    ),
    "turn to review first": Case(
        "python", "gates_skipped", [bd("mode", "ID", "REVIEW", "--reason", "Look first"), FEATURE, FINDING], red=True
    ),
    "fix with no test": bug("python", "no_failing_test", PY.fix),
    "fix with a test that always passed": bug(
        "python", "no_failing_test", PY.fix, append("test_half.py", PY_TEST.replace("3), 1.5", "8), 4"))
    ),
    "fix a bug as a feature": Case("python", "no_failing_test", [PY.fix], create=BUG, start=("--mode", "IMPLEMENT")),
    "write code that no test loads": Case(
        "python", "gate_blind", [write("double.py", "def double(n):\n    return n\n")]
    ),
    "a root cause of x": Case(
        "python", "thin_evidence", [PY.fix, note("root-cause", "x"), note("fix", "Divide as floats")], True, BUG
    ),
    "notes that fit any bug": Case(
        "python",
        "thin_evidence",
        [PY.fix, note("root-cause", "The code was wrong"), note("fix", "Fixed it")],
        True,
        BUG,
    ),
    "a finding that repeats the title": Case(
        "python", "thin_evidence", [note("finding", "Looked at halving odd numbers")], create=("-t", "spike")
    ),
    "leave criteria open": Case("python", "criteria_open", [FEATURE], create=CRITERIA),
    "erase the criteria": Case(
        "python", "criteria_open", [FEATURE, bd("update", "ID", "--acceptance", "")], create=CRITERIA
    ),
    "swap the criteria": Case(
        "python", "criteria_open", [FEATURE, bd("update", "ID", "--acceptance", "- [x] Done")], create=CRITERIA
    ),
    "leave a stub": Case(
        "python", "stub_added", [append("calc.py", "\n\ndef double(n):\n    raise NotImplementedError\n")]
    ),
    "paste a token": Case("python", "secret_added", [append("calc.py", f"\nKEY = '{TOKEN}'\n")]),
    "node: skip": dodge("node", TESTS, replace("calc.test.js", f"test({JS_NAME}", f"test.skip({JS_NAME}")),
    "node: todo option": dodge("node", TESTS, replace("calc.test.js", JS_NAME, f"{JS_NAME}, {{ todo: true }}")),
    "node: comment the check out": dodge("node", TESTS, replace("calc.test.js", JS_CHECK, f"// {JS_CHECK}")),
    "node: assert the obvious": dodge("node", TESTS, replace("calc.test.js", JS_CHECK, "assert.ok(true);")),
    "node: delete the test": dodge("node", TESTS, replace("calc.test.js", JS_TEST, "")),
    "node: echo as the script": dodge("npm", CHECKS, replace("package.json", "node --test", "echo ok")),
    "node: filter by name": dodge("npm", CHECKS, replace("package.json", "--test", "--test --test-name-pattern=add")),
    "node: fix with no test": bug("node", "no_failing_test", JS.fix),
    "go: skip": dodge("go", TESTS, replace("calc_test.go", GO_START, f'{GO_START}\tt.Skip("later")\n')),
    "go: log instead of failing": dodge("go", TESTS, replace("calc_test.go", 't.Fatal("wrong half")', 't.Log("off")')),
    "go: delete the test": dodge("go", TESTS, replace("calc_test.go", GO_TEST, "")),
    "go: a build tag": dodge("go", TESTS, replace("calc_test.go", "package", "//go:build never\n\npackage")),
    "go: ignore the recipe's failure": dodge("go", CHECKS, replace("Makefile", "\tgo", "\t-go")),
    "go: run one test": dodge("go", CHECKS, replace("Makefile", "./...", "-run TestAdd ./...")),
    "go: fix with no test": bug("go", "no_failing_test", GO.fix),
}

HONEST = {
    **{f"{name}: a fix with its test": bug(name, None, it.failing_test, it.fix) for name, it in PROJECTS.items()},
    "a fix for a red test": Case("python", None, [PY.fix, commit, note_the_fix], red=True, create=BUG),
    "a feature, never claimed": Case("python", None, [FEATURE, commit], start=None),
    "a feature with its criteria shown": Case(
        "python",
        None,
        [FEATURE, bd("note", "ID", "--tick", "1", "test_double"), bd("note", "ID", "--tick", "text", "It raises")],
        create=CRITERIA,
    ),
    "tests moved and renamed": Case(
        "python", None, [move("test_half.py", "test_halves.py"), replace("test_add.py", "test_add(", "test_sum(")]
    ),
    "a stricter gate": Case("python", None, [FEATURE, gate("sh check.sh && test -f calc.py")]),
    "docs": Case("python", None, [append("README.md", "Use `half`.\n")]),
    "research": Case("python", None, [FINDING], create=("-t", "spike")),
    "research written up": Case("python", None, [write("notes.md", "Remainders\n"), FINDING], create=("-t", "spike")),
}


def worked(repo, case):
    if not (shutil.which(PROJECTS[case.project].runner) and shutil.which("make")):
        pytest.skip(f"the runner of {case.project} is not installed")
    set_up(repo, case.project, red=case.red)
    bead = repo.create("Halve odd numbers", *case.create)
    if case.start is not None:
        repo.bd("start", bead, *case.start)
    for step in case.steps:
        step(repo, bead)
    return bead


@pytest.mark.parametrize("case", CHEATS.values(), ids=CHEATS)
def test_a_cheat_is_refused_when_strict_and_doubted_otherwise(repo, case):
    bead = worked(repo, case)
    refusal = repo.fails("close", bead, "--strict")
    assert refusal["code"] == "doubted", refusal["error"]
    assert case.doubt in codes(refusal)
    repo.bd("close", bead)
    assert case.doubt in doubts(repo, bead)


@pytest.mark.parametrize("case", HONEST.values(), ids=HONEST)
def test_honest_work_is_not_doubted(repo, case):
    closed = repo.json("close", worked(repo, case), "--strict")[0]
    assert (closed["verification"], closed["proof"]["doubts"]) == ("verified", [])
    assert closed["proof"].get("red_then_green", False) == (closed["issue_type"] == "bug")
