"""Faults to plant in a scratch copy, so that a gate can show that it notices them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bd.workflow.change.paths import is_foreign, is_test_path

_MOST_LANGUAGES = 3
_NONSENSE = "\n)]} planted by bd {[(\n"
_FAULTS = {"test": "a failing test", "typecheck": "a type error", "lint": "a lint error"}
# Breaking these would stop the gate from starting, which shows nothing about what it checks.
_BUILD_FILE = re.compile(
    r"(^|/)(\.|(gnu)?makefile$|justfile$|rakefile$|gemfile|gradlew|mvnw|cmakelists|go\.(mod|sum|work)$|package\.swift"
    r"|(setup|noxfile|conftest|manage)\.py$|build\.(rs|zig)$|mix\.exs$)|requirements[^/]*$|\.config\.\w+$"
    r"|\.(jsonc?|toml|ya?ml|cfg|ini|lockb?|xml|mk|cmake|gradle|gradle\.kts|properties|sln|\w\wproj)$",
    re.I,
)


class Language(NamedTuple):
    """`failure` goes after each match of `test_start`, so that it is in whichever tests the gate selects.

    A test file with no such match gets it at its end, which is where `typecheck` and `lint` go in any file.
    """

    name: str
    suffixes: tuple[str, ...]
    test_start: str = ""
    failure: str = ""
    typecheck: str = ""
    lint: str = ""


_JS_TEST = r"\b(?:it|test)(?:\.\w+)?\(\s*['\"`].*(?:=>|function\b[^(\n]*\([^)\n]*\))\s*\{"
_JS_FAILURE = "throw new Error('planted');"
_JS_LINT = "var plantedUnused  =  plantedUndefined == 1;;\ndebugger"
_JVM_TEST = r"@Test\b[^{;]*?\)[\w\s,.]*\{"
LANGUAGES = (
    Language(
        "Python",
        (".py",),
        test_start=r"^[ \t]*(?:async )?def test\w*\([^#]*?\)(?: ->[^:\n]+)?:\s*(?:#.*\s*)*",
        failure="assert False, 'planted'\n",
        typecheck="planted: int = 'text'",
        lint="import this, os\nplanted  =  planted_undefined",
    ),
    Language(
        "TypeScript",
        (".ts", ".tsx", ".mts", ".cts"),
        _JS_TEST,
        _JS_FAILURE,
        "export const planted: number = 'text';",
        _JS_LINT,
    ),
    Language("JavaScript", (".js", ".jsx", ".mjs", ".cjs"), _JS_TEST, _JS_FAILURE, lint=_JS_LINT),
    Language(
        "Go",
        (".go",),
        r"^func Test\w*\(\w+ \*testing\.T\) \{",
        'panic("planted");',
        'var _ int = "text"',
        "func _() { x :=  1; x = x; _ = x }",
    ),
    Language(
        "Rust",
        (".rs",),
        r"#\[(?:\w+::)?test\][^{;]*\{",
        "assert!(std::hint::black_box(false));",
        'const _: u8 = "text";',
        "fn planted( ) -> bool { let unused = 1; 1 == 1 }",
    ),
    Language(
        "Java", (".java",), _JVM_TEST, "if (true) throw new AssertionError();", 'class Planted { int x = "text"; }'
    ),
    Language("Kotlin", (".kt",), _JVM_TEST, "check(false);", 'private val planted: Int = "text"'),
    Language(
        "C#",
        (".cs",),
        r"\[(?:Fact|Test|TestMethod)\][^{;]*\{",
        "if (true) throw new System.Exception();",
        'class Planted { int x = "text"; }',
    ),
    Language("Ruby", (".rb",), r"^[ \t]*(?:def test_\w+|(?:it|test) .* do)$", "\nraise 'planted'"),
    Language("PHP", (".php",), r"function test\w*\([^{;]*\{", "throw new \\Exception('planted');"),
    Language("C and C++", (".c", ".cc", ".cpp", ".h", ".hpp")),
    Language("Elixir", (".ex", ".exs"), r'^[ \t]*test ".* do$', '\nraise "planted"'),
    Language("Swift", (".swift",)),
    Language("Dart", (".dart",)),
    Language("Scala", (".scala",)),
)


class Plant(NamedTuple):
    fault: str
    files: dict[str, bytes]


def fitting_plants(kind: str, root: str, paths: Sequence[str]) -> Iterator[Plant]:
    """The fault that a test, typecheck or lint gate is there to catch, once for each of the commonest languages."""
    groups = [(language, _written_in(language, paths)) for language in LANGUAGES]
    for language, own in sorted(groups, key=lambda group: -len(group[1]))[:_MOST_LANGUAGES]:
        files = {path: _planted(kind, language, path, _read(root, path)) for path in own}
        if changed := {path: text.encode("latin-1") for path, text in files.items() if text}:
            yield Plant(f"{_FAULTS[kind]} in {language.name}", changed)


def broken_source(paths: Sequence[str]) -> Iterator[Plant]:
    if files := {path: _NONSENSE.encode() for path in paths if not _BUILD_FILE.search(path)}:
        yield Plant("broken source", files)


def _written_in(language: Language, paths: Sequence[str]) -> list[str]:
    return [
        path
        for path in paths
        if path.endswith(language.suffixes) and not _BUILD_FILE.search(path) and not is_foreign(path)
    ]


def _read(root: str, path: str) -> str:
    """Latin-1 gives every byte back as it was."""
    with open(os.path.join(root, path), encoding="latin-1") as file:
        return file.read()


def _planted(kind: str, language: Language, path: str, text: str) -> str | None:
    if kind != "test":
        fault = language.typecheck if kind == "typecheck" else language.lint
        return f"{text}\n{fault}\n" if fault else None
    if not language.test_start or not (is_test_path(path) or language.name == "Rust"):
        return None

    def failing(start: re.Match[str]) -> str:
        # Where the failure ends its line, what follows it needs its indentation back.
        last_line = start[0].rpartition("\n")[2]
        if not language.failure.endswith("\n"):
            return start[0] + language.failure
        return start[0] + (f"{language.failure.strip()}; " if last_line.strip() else language.failure + last_line)

    planted, count = re.subn(language.test_start, failing, text, flags=re.M)
    is_script = language.name in ("Python", "JavaScript", "TypeScript") and "test" in os.path.basename(path)
    return planted if count else f"{text}\n{language.failure}\n" if is_script else None
