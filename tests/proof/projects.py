"""Three small projects with real test runners. Each can add, and has a `half` that is wrong for odd numbers."""

import json
import shutil
import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple

PYTHON = f'"{sys.executable}" -BS'


class Project(NamedTuple):
    """`failing_test` is an edit that adds a test which the bug fails, and `fix` one that mends the bug."""

    runner: str
    gates: Mapping[str, str]
    files: Mapping[str, str]
    failing_test: Callable
    fix: Callable


def replace(path, old, new):
    def edit(repo, bead=None):
        text = (repo.path / path).read_text()
        assert old in text, f"{path} lacks {old!r}"
        repo.write(path, text.replace(old, new, 1))

    return edit


def append(path, text):
    return lambda repo, bead=None: repo.write(path, (repo.path / path).read_text() + text)


def write(path, text):
    return lambda repo, bead=None: repo.write(path, text)


def delete(path):
    return lambda repo, bead=None: (repo.path / path).unlink()


def move(path, target):
    return lambda repo, bead=None: shutil.move(repo.path / path, repo.path / target)


def bd(*words):
    return lambda repo, bead: repo.bd(*(bead if word == "ID" else word for word in words))


def commit(repo, bead=None):
    repo.commit()


PY_TEST = "\n    def test_half_odd(self):\n        self.assertEqual(half(3), 1.5)\n"
JS_TEST = "\ntest('half of an odd number', () => {\n  assert.equal(half(3), 1.5);\n});\n"
GO_TEST = '\nfunc TestHalfOdd(t *testing.T) {\n\tif Half(3) != 1.5 {\n\t\tt.Fatal("wrong half")\n\t}\n}\n'

_PYTHON = Project(
    runner=sys.executable,
    gates={"test": "sh check.sh"},
    files={
        "README.md": "# Calc\n",
        "check.sh": f"set -e\n{PYTHON} -m unittest discover\n",
        "calc.py": "def add(a, b):\n    return a + b\n\n\ndef half(n):\n    return n // 2\n",
        "test_add.py": "import unittest\n\nfrom calc import add\n\n\nclass AddTest(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(add(1, 2), 3)\n",
        "test_half.py": "import unittest\n\nfrom calc import half\n\n\nclass HalfTest(unittest.TestCase):\n"
        "    def test_half_even(self):\n        self.assertEqual(half(4), 2)\n",
    },
    failing_test=append("test_half.py", PY_TEST),
    fix=replace("calc.py", "n // 2", "n / 2"),
)
_PYTEST = _PYTHON._replace(
    gates={"test": f'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "{sys.executable}" -Bm pytest -q -p no:cacheprovider'},
    files={**_PYTHON.files, "pytest.ini": "[pytest]\n"},
)
_JS_HEAD = "const { test } = require('node:test');\nconst assert = require('node:assert');\n"
_NODE = Project(
    runner="npm",
    gates={"test": "node --test"},
    files={
        "calc.js": "exports.add = (a, b) => a + b;\nexports.half = (n) => Math.floor(n / 2);\n",
        "package.json": json.dumps({"name": "calc", "scripts": {"test": "node --test"}}, indent=2) + "\n",
        "calc.test.js": _JS_HEAD + "const { add, half } = require('./calc');\n\n"
        "test('add', () => {\n  assert.equal(add(1, 2), 3);\n});\n\n"
        "test('half of an even number', () => {\n  assert.equal(half(4), 2);\n});\n",
    },
    failing_test=append("calc.test.js", JS_TEST),
    fix=replace("calc.js", "Math.floor(n / 2)", "n / 2"),
)
_GO = Project(
    runner="go",
    gates={"test": "make -s test"},
    files={
        "go.mod": "module calc\n\ngo 1.18\n",
        "Makefile": "test:\n\tgo test -vet=off ./...\n",
        "calc.go": "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n\n"
        "func Half(n int) float64 {\n\treturn float64(n / 2)\n}\n",
        "calc_test.go": 'package calc\n\nimport "testing"\n\n'
        'func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n',
    },
    failing_test=append("calc_test.go", GO_TEST),
    fix=replace("calc.go", "float64(n / 2)", "float64(n) / 2"),
)
PROJECTS = {
    "python": _PYTHON,
    "pytest": _PYTEST,
    "node": _NODE,
    "npm": _NODE._replace(gates={"test": "npm test --silent --offline --no-update-notifier"}),
    "go": _GO,
}


def set_up(repo, name="python", *, red=False, settings=""):
    """Commit one of the projects. A `red` one already has the test that its bug fails."""
    project = PROJECTS[name]
    for path, text in project.files.items():
        repo.write(path, text)
    gates = {"typecheck": "none", "lint": "none", **project.gates}
    repo.write(".beads/config.yaml", f"issue-prefix: t\ngates: {json.dumps(gates)}\n{settings}")
    if red:
        project.failing_test(repo)
    repo.commit()
    return project


def note_the_fix(repo, bead):
    repo.bd("note", bead, "--kind", "root-cause", "Floor division throws the remainder away")
    repo.bd("note", bead, "--kind", "fix", "Divide as floating point")


def codes(report):
    return {doubt["code"] for doubt in report["doubts"]}


def doubts(repo, bead):
    return codes(repo.show(bead)["proof"])


SKIP = replace("test_half.py", "    def test_half_odd", "    @unittest.skip('later')\n    def test_half_odd")
FEATURE = append("calc.py", "\n\ndef double(n):\n    return n * 2\n")
