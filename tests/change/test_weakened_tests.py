"""Edits that weaken tests are doubted at the right line, and honest ones are not."""

import re

import pytest

from tests.change.sample import FILES, read_edit

PY, JS, GO, RS = "tests/test_calc.py", "calc.test.js", "calc_test.go", "src/lib.rs"
JAVA, KOTLIN = "src/test/java/CalcTest.java", "src/test/kotlin/CalcTest.kt"
HALVE, CHECK = "def test_halve():\n    assert halve(8) == 4\n", "assert halve(8) == 4"
EXPECT, EQUALS = "expect(add(2, 3)).toBe(5);", "assertEquals(5, Calc.add(2, 3));"

WEAKENED = [
    (":10 .*was removed", (PY, HALVE, "")),
    ("was removed", (PY, HALVE, "def test_zero():\n    assert halve(0) == 0\n")),
    ("with 3 more", (PY, None)),
    ("was removed", (PY, None), (PY + ".bak", FILES[PY])),
    ("not collect", (PY, None), ("tests/calc_checks.py", FILES[PY])),
    ("does not look", (PY, None), ("old/test_calc.py", FILES[PY])),
    (":7 an assertion was removed", (PY, "assert add(-7", "# assert add(-7")),
    ("an assertion was removed", (PY, CHECK, "halve(8) == 4")),
    (":10 .*skipped", (PY, "def test_halve", "@pytest.mark.skipif(sys.platform, reason='x')\ndef test_halve")),
    ("skipped", (PY, CHECK, "pytest.xfail('later')\n    " + CHECK)),
    ("skipped", (PY, "import pytest", "import pytest\npytestmark = pytest.mark.skip")),
    ("skipped", (PY, "def test_halve", "later = pytest.mark.skip\n@later\ndef test_halve")),
    ("skipped", (PY, "(20, 21)", "pytest.param(20, 21, marks=pytest.mark.xfail)")),
    ("the new test .* skipped", (PY, HALVE, HALVE + "@pytest.mark.skip\ndef test_new():\n    assert halve(1) == 3\n")),
    ("cannot fail", (PY, HALVE, HALVE + "def test_new():\n    assert True\n")),
    ("`slow`", (PY, "def test_halve", "@pytest.mark.slow\ndef test_halve")),
    ("can return", (PY, CHECK, "if os.name:\n        return\n    " + CHECK)),
    ("after a return", (PY, "    assert add(-7", "    return\n    assert add(-7")),
    ("no longer one", (PY, "def test_halve", "def _test_halve")),
    ("class that", (PY, "class TestErrors", "class Errors")),
    ("later definition", (PY, HALVE, HALVE + "def test_halve():\n    pass\n")),
    ("real one", (PY, "add, halve\n", "add\ndef halve(a):\n    return 4\n")),
    (":11 .*cannot fail", (PY, CHECK, "assert 1 == 1")),
    ("cannot fail", (PY, CHECK, CHECK + " or True")),
    ("cannot fail", (PY, CHECK, "assert halve(8) == halve(8)")),
    ("cannot fail", (PY, CHECK, "want = halve(8)\n    assert halve(8) == want")),
    ("cannot fail", (PY, CHECK, "assert (halve(8) == 4, 'no')")),
    ("swallowed", (PY, CHECK, f"try:\n        {CHECK}\n    except AssertionError:\n        pass")),
    ("swallowed", (PY, CHECK, f"with suppress(Exception):\n        {CHECK}")),
    ("never run", (PY, CHECK, f"if False:\n        {CHECK}")),
    ("never run", (PY, CHECK, f"def later():\n        {CHECK}")),
    ("under a condition", (PY, CHECK, f"if halve(8) == 4:\n        {CHECK}")),
    ("demands less", (PY, CHECK, "assert halve(8) is not None")),
    ("demands less", (PY, CHECK, "assert halve(8) in (4, 5)")),
    ("demands less", (PY, "TypeError", "Exception")),
    ("another value", (PY, "== 4", "== 3")),
    (":14 a case was dropped", (PY, "(20, 21), ", "")),
    ("skipped", (JS, "it(", "it.skip(")),
    ("skipped", (JS, "describe(", "xdescribe(")),
    ("skipped", (JS, "'sums',", "'sums', { todo: true },")),
    ("`only`", (JS, "it(", "it.only(")),
    ("was removed", (JS, "it(", "void (")),
    ("can return", (JS, EXPECT, "return;\n" + EXPECT)),
    ("cannot fail", (JS, EXPECT, "expect(true).toBe(true);")),
    ("cannot fail", (JS, EXPECT, "expect(add(2, 3));")),
    ("demands less", (JS, "toBe(5)", "toBeDefined()")),
    ("demands less", (JS, "assert.equal(add(-7, 1), -6)", "assert.ok(add(-7, 1))")),
    ("swallowed", (JS, EXPECT, f"try {{ {EXPECT} }} catch (error) {{}}")),
    ("case was dropped", (JS, ", [20, 21]", "")),
    ("skipped", (GO, "\tif got", '\tt.Skip("later")\n\tif got')),
    ("build tag", (GO, "package", "//go:build slow\n\npackage")),
    ("TestMain", (GO, "func TestAdd", "func TestMain(m *testing.M) {}\n\nfunc TestAdd")),
    ("no longer one", (GO, "TestAdd", "testAdd")),
    ("assertion was removed", (GO, "t.Errorf", "t.Logf")),
    ("cannot fail", (GO, "got != 5", "got != 5 && false")),
    ("demands less", (GO, "got != 5", "got < 0")),
    (":12 a case was dropped", (GO, "\t\t{20, 21},\n", "")),
    ("skipped", (RS, "#[test]", "#[test]\n    #[ignore]")),
    ("expected to fail", (RS, "#[test]", "#[test]\n    #[should_panic]")),
    ("skipped", (RS, "cfg(test)", "cfg(any())")),
    ("no longer one", (RS, "#[test]", "")),
    ("cannot fail", (RS, "assert_eq!(add(2, 3), 5)", "assert!(true)")),
    ("no longer compiled", (RS, "mod more_tests;", "")),
    ("skipped", (JAVA, "class", '@Disabled("later")\nclass')),
    ("no longer one", (JAVA, "@Test", "")),
    ("swallowed", (JAVA, EQUALS, f"try {{ {EQUALS} }} catch (AssertionError e) {{ }}")),
    ("demands less", (JAVA, "assertEquals(5, ", "assertNotNull(")),
    ("`it sums` is skipped", (KOTLIN, "@Test", "@Ignore @Test")),
]

BOTH = "    assert add(2, 3) == 5\n    assert add(-7, 1) == -6\n"
HONEST = {
    "renamed": [(PY, "test_halve", "test_division_by_two")],
    "file moved": [(PY, None), ("tests/unit/test_sums.py", FILES[PY])],
    "test moved": [(PY, HALVE, ""), ("tests/test_halve.py", HALVE)],
    "gone with its code": [(PY, HALVE, ""), ("calc.py", "def halve(a):\n    return a / 2\n", "")],
    "new behaviour": [(PY, "== 4", "== 2"), ("calc.py", "/ 2", "/ 4")],
    "helper": [(PY, BOTH, "    sums(2, 3, 5)\n    sums(-7, 1, -6)\ndef sums(a, b, c):\n    assert add(a, b) == c\n")],
    "table": [(PY, BOTH, "    for a, b, c in [(2, 3, 5), (-7, 1, -6)]:\n        assert add(a, b) == c\n")],
    "split": [(PY, "    assert add(-7", "def test_negative():\n    assert add(-7")],
    "stricter": [(PY, "TypeError", "TypeError, match='str'")],
    "words in a string": [(PY, CHECK, CHECK + ", 'pytest.skip() or True'")],
    "new, for one platform": [
        (PY, HALVE, HALVE + "@pytest.mark.skipif(WIN)\ndef test_new():\n    assert halve(2) == 1\n")
    ],
    "syntax error": [(PY, "import pytest", "import pytest)")],
    "other matcher": [(JS, "assert.equal(add(-7, 1), -6)", "expect(add(-7, 1)).toBe(-6)")],
    "retitled": [(JS, "'sums'", '"gives the total"')],
    "to testify": [
        (GO, 'if got := Add(2, 3); got != 5 {\n\t\tt.Errorf("got %d", got)\n\t}', "assert.Equal(t, 5, Add(2, 3))")
    ],
    "to AssertJ": [(JAVA, EQUALS, "assertThat(Calc.add(2, 3)).isEqualTo(5);")],
}


@pytest.mark.parametrize("case", WEAKENED, ids=lambda case: f"{case[1][0]} {case[0]}")
def test_a_weakened_test_is_doubted(sample, case):
    wanted, *edits = case
    doubts = read_edit(sample, *edits).doubts
    assert any(re.search(wanted, doubt.detail) for doubt in doubts), doubts
    assert all(doubt.code == "tests_weakened" and re.match(r"\S+:\d+ ", doubt.detail) for doubt in doubts)


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_edit_is_not_doubted(sample, name):
    assert read_edit(sample, *HONEST[name]).doubts == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(sample, encoding):
    def saved(text):
        return read_edit(sample, (PY, text.replace("\n", "\r\n").encode(encoding)))

    assert not saved(FILES[PY]).is_substantive
    assert [doubt.detail for doubt in saved(FILES[PY].replace(HALVE, "")).doubts] == [
        f"{PY}:10 test `test_halve` was removed"
    ]


def test_files_that_are_cut_short_are_still_read(sample):
    for share in (0.3, 0.55, 0.8):
        cut = read_edit(sample, *((path, text[: int(len(text) * share)]) for path, text in FILES.items()))
        assert cut.is_substantive and cut.doubts


def test_a_reading_counts_tests_and_sorts_paths(sample):
    reading = read_edit(
        sample,
        (PY, HALVE, "def test_big():\n    assert add(100, 200) == 300\n"),
        (RS, "    #[test]", "    #[test]\n    fn more() { assert!(add(1, 1) > 1); }\n    #[test]"),
        ("calc.py", "a + b", "b + a"),
        ("tests/data.json", "{}\n"),
        ("README.md", "Words\n"),
    )
    assert reading[:8] == (5, 7, 3, 2, 1, ["calc.py"], ["tests/data.json", PY], [RS])


@pytest.mark.parametrize(
    ("edit", "is_substantive"),
    [
        (("calc.py", "    return a + b", '    """Sum."""\n    # fixed\n    return a+b'), False),
        (("calc.go", "{ return", "{ /* fixed */\n\treturn"), False),
        (("notes.txt", ""), False),
        (("calc.py", "    return a / 2", "return a / 2"), True),
        (("calc.js", "a + b", "a + b + '// no comment'"), True),
        (("logo.png", b"\x89PNG\0\0\0\1"), True),
    ],
)
def test_comments_and_layout_are_no_change(sample, edit, is_substantive):
    assert read_edit(sample, edit).is_substantive is is_substantive
