import json
import shutil
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the gates are POSIX shell commands")

PYTHON = f"{sys.executable} -B -m"
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} pytest -q -p no:cacheprovider"
RUFF = f"{PYTHON} ruff check --no-cache"
CALC = {
    "calc.py": "def add(a: int, b: int) -> int:\n    return a + b\n",
    "test_calc.py": "from calc import add\n\n\ndef test_add():\n    # adds\n    assert add(1, 2) == 3\n",
}


def check(repo, files, *names, setup="none", **gates):
    """The exit status, and each gate's report by name."""
    for name, text in files.items():
        repo.write(name, text)
    gates = {"typecheck": "none", "lint": "none", "test": "none"} | gates
    repo.write(".beads/config.yaml", json.dumps({"setup": setup, "gates": gates}))
    result = repo.run("gates", "check", *names, "--json")
    assert {name: (repo.path / name).read_text() for name in files} == files
    return result.code, {gate["name"]: gate for gate in json.loads(result.out)["gates"]}


def problems(gates):
    return {name: [one["code"] for one in gate["problems"]] for name, gate in gates.items() if gate["problems"]}


def test_sound_gates_pass_and_catch_what_is_planted(repo):
    code, gates = check(repo, CALC, test=f"{PYTEST} -k add", lint=RUFF)
    assert (code, problems(gates)) == (0, {})
    assert gates["test"]["caught"] == ["a failing test in Python"]
    assert gates["lint"]["caught"] == ["a lint error in Python"]
    assert "✓ lint: passes, and fails on a lint error in Python" in repo.bd("gates", "check", "lint")


def test_each_kind_of_unfit_gate_is_named(repo):
    code, gates = check(
        repo,
        {**CALC, ".gitignore": "local.env\n", "local.env": "", "pass.sh": "echo checked\n"},
        test=f"{PYTEST} || true",
        lint=f"{RUFF} --fix --select F401",
        typecheck="sh pass.sh",
        red="exit 3",
        empty=f"{PYTEST} -k nothing",
        local="cat local.env",
        hollow="echo fine",
    )
    assert code == 1
    assert problems(gates) == {
        "test": ["cannot_fail"],
        "lint": ["rewrites_files"],
        "typecheck": ["cannot_fail"],
        "red": ["red"],
        "empty": ["no_tests"],
        "local": ["not_fresh"],
        "hollow": ["cannot_fail"],
    }


def test_a_gate_that_leaves_unignored_files_is_named_until_git_ignores_them(repo):
    gate = "date > report.txt && grep -q ok state.txt || { touch crash.log; false; }"
    code, gates = check(repo, {"state.txt": "ok"}, test=gate)
    assert (code, problems(gates)) == (1, {"test": ["leaves_files"]})
    assert gates["test"]["problems"][0]["detail"].startswith("leaves report.txt behind")
    code, gates = check(repo, {".gitignore": "report.txt\n"}, setup="touch packages", test=gate)
    assert gates["test"]["problems"][0]["detail"].startswith("`setup` leaves packages behind")
    code, gates = check(repo, {".gitignore": "report.txt\npackages\n"}, setup="touch packages", test=gate)
    assert (code, problems(gates)) == (0, {})


def test_tests_that_cannot_load_are_not_taken_for_none(repo):
    files = {".gitignore": "calc.py\n", **CALC, "test_broken.py": "import absent\n"}
    gates = {"test": f"{PYTEST} test_calc.py", "broken": f"{PYTEST} test_broken.py", "lint": "no-such-linter"}
    _, gates = check(repo, files, **gates)
    assert problems(gates) == {"test": ["not_fresh"], "broken": ["red"], "lint": ["red"]}
    assert gates["lint"]["problems"][0]["hint"] == "install its program, or correct the command"


def test_setup_readies_the_copy_and_its_failure_is_reported(repo):
    files = {".gitignore": "built\n", "api/state.txt": "ok"}
    gate = {"run": "test -f ../built && grep -q ok state.txt", "dir": "api"}
    code, gates = check(repo, files, "test", setup="touch built", test=gate)
    assert (code, list(gates), gates["test"]["caught"]) == (0, ["test"], ["broken source"])
    code, gates = check(repo, files, setup="exit 2", test=gate)
    assert (code, problems(gates)) == (1, {"test": ["not_fresh"]})


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_language_that_a_gate_overlooks_is_noted(repo):
    files = {**CALC, "a.test.js": "require('node:test')('adds', () => {});\n"}
    code, gates = check(repo, files, test="node --test")
    assert (code, gates["test"]["caught"]) == (0, ["a failing test in JavaScript"])
    assert gates["test"]["missed"] == ["a failing test in Python"]


def test_nothing_to_check_is_an_error(repo):
    assert repo.fails("gates", "check")["code"] == "no_gates"
    repo.bd("gates", "set", "test", "true")
    assert "there is no gate 'tset'" in repo.fails("gates", "check", "tset")["error"]
