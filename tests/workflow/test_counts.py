import os
import shutil
import sys

import pytest

from bd.model.gate import Gate
from bd.workflow import counts
from bd.workflow.junit import read_reports
from bd.workflow.runner import GateRunner

PYTHON = """import unittest
class T(unittest.TestCase):
    def test_a(self): pass
    def test_b(self): assert False
    @unittest.skip("")
    def test_c(self): pass
"""
NODE = "const test = require('node:test'); test('a', () => {}); test('b', () => { throw 1 }); test.skip('c', () => {})"
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest"


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
@pytest.mark.parametrize(
    ("tool", "command", "count"),
    [
        ("python", f"{PYTEST} --color=yes", 2),
        ("python", f"{PYTEST} -q -k nothing", 0),
        ("python", "python -m unittest", 2),
        ("node", "node --test a.test.js", 2),
        ("node", "node --test --test-reporter=spec a.test.js", 2),
    ],
)
def test_real_runners_are_counted_without_their_skipped_tests(world, tool, command, count):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    folder = world.folder("project")
    for name, text in {"test_a.py": PYTHON, "a.test.js": NODE}.items():
        folder.write(name, text)
    runner = GateRunner(str(folder.path), os.environ, str(world.root / "logs"))
    run = runner.run("test", command, 300, "", runner.new_log())
    assert run.tests == count, run.tail


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 todo, 1 passed, 4 total", 2),
        ("No tests found, exiting with code 0", 0),
        (" Test Files  1 failed (1)\n      Tests  1 failed | 1 passed | 1 skipped (3)", 2),
        ("No test files found, exiting with code 0", 0),
        ("  1 passing (17ms)\n  1 pending\n  1 failing\n", 2),
        ("test result: ok. 3 passed; 0 failed; 1 ignored;\ntest result: ok. 0 passed; 0 failed; 0 ignored;", 3),
        (
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s -- in AppTest\n"
            "[WARNING] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1",
            3,
        ),
        ("[INFO] Tests are skipped.", 0),
        ("5 tests completed, 1 failed, 2 skipped", 3),
        ("?   \tm/cmd\t[no test files]\nok  \tm\t(cached)", None),
        ("?   \tm/cmd\t[no test files]\nok  \tm\t0.002s [no tests to run]", 0),
        ("=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestC\n--- SKIP: TestC (0.00s)\nok  \tm\t0.002s", 1),
        ('{"Action":"run","Package":"m","Test":"TestA"}\n{"Action":"pass","Package":"m","Test":"TestA"}', 1),
        ("2 passed in 0.01s\nok  \tm\t0.002s", None),
        ("all 12 passed, in good time", None),
    ],
)
def test_summaries_are_read(output, count):
    assert counts.tests_run(output) == count


def test_reports_are_read_together_or_not_at_all(tmp_path):
    cases = '<testcase classname="A" name="x"><error/></testcase><testcase name="y"><skipped/></testcase>'
    (tmp_path / "a").write_text(f"<testsuites><testsuite>{cases}</testsuite></testsuites>")
    (tmp_path / "b").write_text('<testsuite name="B"><testcase name="x"><failure/></testcase></testsuite>')
    (tmp_path / "cut").write_text("<testsuite><testcase")
    assert read_reports([tmp_path / "a", tmp_path / "b"]) == (2, ["A::x", "B::x"])
    assert read_reports([tmp_path / "a", tmp_path / "cut"]) is None


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
def test_gradles_usual_reports_are_counted_unless_some_are_left_from_before(world):
    folder = world.folder("project")
    report = "<testsuite><testcase name='a'/></testsuite>"
    folder.write("gradlew", f'for m; do d=$m/build/test-results/test; mkdir -p $d; echo "{report}" > $d/T.xml; done')
    runner = GateRunner(str(folder.path), os.environ, str(world.root / "logs"))
    found = [next(runner.attempts("test", Gate(f"sh gradlew {modules}"), ""))[0].tests for modules in ("a b", "a")]
    assert found == [2, None]
