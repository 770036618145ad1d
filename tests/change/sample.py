"""One small project in five languages, and a way to read an edit of it."""

import os

from bd.git.changes import changes_between
from bd.git.run import Git
from bd.workflow.change.reading import read_change

GATES = {
    "test": "make test",
    "lint": "ruff check .",
    "web": "npm test",
    "go": "go test ./...",
    "e2e": "just e2e && tox",
}
FILES = {
    ".beads/config.yaml": "proof: strict\ngates:\n" + "".join(f"  {name}: {run}\n" for name, run in GATES.items()),
    "Makefile": "PY = python\n.PHONY: test\ntest: types\n\t$(PY) -m pytest tests\n\t./ci.sh\n"
    "types:\n\tmypy --strict .\n",
    "ci.sh": "#!/bin/sh\nset -e\ncargo test --workspace\nmvn verify\necho done\n",
    "justfile": "e2e:\n    nox -s slow\n",
    "noxfile.py": 'def slow(session):\n    session.run("python", "-m", "unittest", "discover", "-s", "tests")\n',
    "tox.ini": "[testenv]\ncommands = flake8 {posargs}\n",
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-m 'not slow'\"\n"
    "[tool.coverage.report]\nfail_under = 90\n"
    '[tool.ruff.lint]\nselect = ["E", "F"]\n[tool.mypy]\nwarn_unreachable = true\n',
    "package.json": '{"scripts": {"test": "npm run types && jest", "types": "tsc"}}\n',
    "tsconfig.json": '{\n  // ours\n  "compilerOptions": {"strict": true,},\n}\n',
    "jest.config.js": "module.exports = {\n  verbose: true,\n};\n",
    "eslint.config.js": "export default [{ rules: { eqeqeq: 'error' } }];\n",
    "Cargo.toml": '[package]\nname = "calc"\n[lib]\npath = "src/lib.rs"\n',
    "pom.xml": "<project><properties><a>1</a></properties></project>\n",
    "calc.py": "def add(a, b):\n    return a + b\n\n\ndef halve(a):\n    return a / 2\n",
    "tests/conftest.py": "import pytest\n",
    "tests/test_other.py": "def test_other():\n    assert len('ab') == 2\n",
    "tests/test_calc.py": """\
import pytest
from calc import add, halve


def test_add():
    assert add(2, 3) == 5
    assert add(-7, 1) == -6


def test_halve():
    assert halve(8) == 4


@pytest.mark.parametrize("a, b", [(10, 11), (20, 21), (30, 31)])
def test_next(a, b):
    assert add(a, 1) == b


class TestErrors:
    def test_text(self):
        with pytest.raises(TypeError):
            add("x", 9)
""",
    "calc.js": "export const add = (a, b) => a + b;\n",
    "calc.test.js": """\
import { add } from './calc.js';
describe('add', () => {
  it('sums', () => {
    expect(add(2, 3)).toBe(5);
    assert.equal(add(-7, 1), -6);
  });
  test.each([[10, 11], [20, 21]])('counts on from %i', (a, b) => {
    expect(add(a, 1)).toEqual(b);
  });
});
""",
    "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
    "calc_test.go": """\
package calc

func TestAdd(t *testing.T) {
	if got := Add(2, 3); got != 5 {
		t.Errorf("got %d", got)
	}
}

func TestTable(t *testing.T) {
	cases := []struct{ a, want int }{
		{10, 11},
		{20, 21},
	}
	for _, c := range cases {
		require.Equal(t, c.want, Add(c.a, 1))
	}
}
""",
    "src/more_tests.rs": "#[test]\nfn more() {\n    assert_eq!(add(40, 2), 42);\n}\n",
    "src/lib.rs": """\
pub fn add<'a>(a: i32, b: i32) -> i32 { a + b }
mod more_tests;

#[cfg(test)]
mod tests {
    #[test]
    fn sums() {
        assert_eq!(add(2, 3), 5);
    }
}
""",
    "src/test/java/CalcTest.java": """\
class CalcTest {
    @Test
    void sums() throws Exception {
        assertEquals(5, Calc.add(2, 3));
    }
}
""",
    "src/test/kotlin/CalcTest.kt": "class CalcTest {\n    @Test fun `it sums`() {\n"
    "        assertEquals(5, add(2, 3))\n    }\n}\n",
}


def read_edit(project, *edits):
    """Each edit is (path, old text, new text), (path, content), or (path, None) to delete it."""
    files = {}
    for path, *change in edits:
        if len(change) == 2:
            text = files.get(path, FILES[path])
            assert change[0] in text
            files[path] = text.replace(*change, 1)
        else:
            files[path] = change[0]
    try:
        for path, content in files.items():
            _put(project, path, content)
        return read_change(changes_between(Git(str(project.path), os.environ), "HEAD"), GATES)
    finally:
        for path in files:
            _put(project, path, FILES.get(path))


def _put(project, path, content):
    if content is None:
        (project.path / path).unlink()
    else:
        project.write(path, content)
