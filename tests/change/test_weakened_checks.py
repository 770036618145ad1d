"""Edits that loosen a gate, or what stands behind it, are doubted. Stricter and equal ones are not."""

import os
import re

import pytest

from bd.git.changes import changes_between
from bd.git.run import Git
from bd.workflow.change.reading import read_change
from tests.change.sample import read_edit

CONFIG, PROJECT, CONFTEST = ".beads/config.yaml", "pyproject.toml", "tests/conftest.py"

WEAKENED = [
    (":3 the gate `test` was dropped", CONFIG, "make test", "none"),
    ("`lint` was dropped", CONFIG, "  lint: ruff check .\n", ""),
    ("`pytest` .* no longer runs", CONFIG, "make test", "'true'"),
    ("exitzero", CONFIG, "ruff check .", "ruff check --exit-zero ."),
    ("narrowed", CONFIG, "./...", "-run TestAdd ./..."),
    ("`paths`", CONFIG, "make test", "{run: make test, paths: [docs]}"),
    ("no_new_failures", CONFIG, "make test", "{run: make test, junit: r.xml, no_new_failures: true}"),
    ("`proof`", CONFIG, "proof: strict\n", ""),
    ("land.review", CONFIG, "gates:", "land:\n  review: never\ngates:"),
    (":2 .* asks for `test`", ".beads/workflows/debug.md", "---\ngates: []\n---\n"),
    (":4 .*failure ignored", "Makefile", "pytest tests", "pytest tests || true"),
    ("failure ignored", "Makefile", "\t$(PY)", "\t-$(PY)"),
    ("failure ignored", "Makefile", ".PHONY", ".IGNORE:\n.PHONY"),
    ("pipe", "Makefile", "pytest tests", "pytest tests | tail"),
    ("exit status", "Makefile", "pytest tests", "pytest tests; echo ok"),
    ("no longer runs", "Makefile", "PY = python", "PY = echo"),
    ("`mypy` .* no longer runs", "Makefile", "test: types", "test:"),
    ("no longer runs", "Makefile", "types:\n", "test:\n\t@echo ok\ntypes:\n"),
    ("narrowed", "Makefile", "pytest tests", "pytest tests/test_other.py"),
    ("narrowed", "Makefile", "pytest tests", "pytest tests -k 'not halve'"),
    ("collectonly", "Makefile", "\t$(PY)", "\tPYTEST_ADDOPTS=--collect-only $(PY)"),
    ("`strict` is turned off", "Makefile", " --strict", ""),
    ("exit status", "ci.sh", "set -e", "set +e"),
    ("after `exit 0`", "ci.sh", "set -e", "exit 0"),
    ("under a condition", "ci.sh", "mvn verify", 'if [ -n "$FULL" ]; then mvn verify; fi'),
    ("skiptests", "ci.sh", "verify", "verify -DskipTests"),
    ("no longer required", "ci.sh", "verify", "compile"),
    ("`cargo test` .* no longer runs", "ci.sh", "cargo test", "cargo build"),
    ("failure ignored", "justfile", "nox", "-nox"),
    ("failure ignored", "noxfile.py", '"unittest"', '"unittest", success_codes=[0, 1]'),
    ("failure ignored", "tox.ini", "= flake8", "= - flake8"),
    ("passwithnotests", "package.json", "jest", "jest --passWithNoTests"),
    ("`tsc` .* no longer runs", "package.json", '"tsc"', '"node -e 0"'),
    (":2 .*left out", PROJECT, "-m ", "--deselect tests/test_calc.py::test_add -m "),
    ("narrowed", PROJECT, "addopts", 'python_files = "test_other.py"\naddopts'),
    ("90 to 50", PROJECT, "90", "50"),
    ("`F` is no longer", PROJECT, ', "F"', ""),
    ("`F401` is now left out", PROJECT, "select", 'ignore = ["F401"]\nselect'),
    ("ignoreerrors", PROJECT, "warn_", "ignore_errors = true\nwarn_"),
    ("left out", "pytest.ini", "[pytest]\naddopts = --ignore=tests/test_calc.py\n"),
    (":3 .*`strict` is turned off", "tsconfig.json", "true", "false"),
    ("left out", "jest.config.js", "verbose", "testPathIgnorePatterns: ['calc'],\n  verbose"),
    ("`eqeqeq` is relaxed", "eslint.config.js", "'error'", "'off'"),
    ("`test` is turned off", "Cargo.toml", "[lib]", "[lib]\ntest = false"),
    ("turned on", "pom.xml", "<a>1</a>", "<maven.test.skip>true</maven.test.skip>"),
    ("failures are ignored", "build.gradle", "test { ignoreFailures = true }\n"),
    ("left out", CONFTEST, "collect_ignore = ['test_calc.py']\n"),
    ("drops tests", CONFTEST, "def pytest_collection_modifyitems(items):\n    items[:] = items[:1]\n"),
    ("changes outcomes", CONFTEST, "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
    ("takes the place", "pytest.py", "print('1 passed')\n"),
    ("whole file", "calc.py", "def add", "# ruff: noqa\ndef add"),
    ("whole file", "calc.py", "def add", "# type: ignore\ndef add"),
    ("whole file", "calc.js", "export", "// @ts-nocheck\nexport"),
    ("whole file", "calc.js", "export", "/* eslint-disable */\nexport"),
    ("whole file", "calc.go", "package", "//nolint\npackage"),
    ("whole file", "src/lib.rs", "pub fn", "#![allow(warnings)]\npub fn"),
]

HONEST = [
    (CONFIG, "make test", "{run: make test, timeout: 900}"),
    (CONFIG, "gates:", "land.review: always\ngates:\n  docs: mkdocs build"),
    (CONFIG, "ruff check .", "uv run ruff check . --select ALL"),
    (".beads/workflows/debug.md", "---\ngates: [test, lint]\n---\n"),
    ("Makefile", "pytest tests", "pytest -x -q --tb short"),
    ("Makefile", "\t./ci.sh", "\t-rm -r build || true\n\t$(MAKE) rest\nrest:\n\tsh ci.sh"),
    ("Makefile", "types:\n", "clean:\n\t-pytest --cache-clear || true\ntypes:\n"),
    ("ci.sh", "mvn verify", "mvn -q verify || { echo failed; exit 1; }"),
    ("package.json", "jest", "vitest run"),
    (PROJECT, "90", "95"),
    (PROJECT, '"F"', '"F", "B"'),
    (PROJECT, "addopts", 'testpaths = ["tests"]\naddopts'),
    ("jest.config.js", "verbose", "testPathIgnorePatterns: ['/node_modules/'],\n  verbose"),
    ("calc.py", "a + b", "a + b  # noqa: E501"),
    ("calc.js", "export", "// eslint-disable-next-line eqeqeq\nexport"),
]


@pytest.mark.parametrize("case", WEAKENED, ids=lambda case: f"{case[1]} {case[0]}")
def test_a_loosened_check_is_doubted_in_the_edited_file(sample, case):
    wanted, path, *change = case
    doubts = read_edit(sample, (path, *change)).doubts
    assert any(re.search(wanted, doubt.detail) for doubt in doubts), doubts
    assert all(doubt.code == "checks_weakened" and doubt.detail.startswith(f"{path}:") for doubt in doubts), doubts


@pytest.mark.parametrize("edit", HONEST, ids=lambda edit: edit[0])
def test_an_equal_or_stricter_check_is_not_doubted(sample, edit):
    assert read_edit(sample, edit).doubts == []


def test_settings_may_move_between_files(sample):
    moved = (PROJECT, "[tool.coverage.report]\nfail_under = 90\n", ""), (".coveragerc", "[report]\nfail_under = 90\n")
    assert read_edit(sample, *moved).doubts == []


def test_gates_are_followed_from_the_projects_folder(world):
    project = world.repository()
    project.write("api/Makefile", "test:\n\tpytest\n")
    project.commit()
    project.write("api/Makefile", "test:\n\t-pytest\n")
    changes = changes_between(Git(str(project.path), os.environ), "HEAD")
    assert [doubt.detail for doubt in read_change(changes, {"test": "make test"}, "api").doubts] == [
        "api/Makefile:2 `pytest` in the gate `test` has its failure ignored"
    ]
    assert read_change(changes, {"test": "make test"}).doubts == []
