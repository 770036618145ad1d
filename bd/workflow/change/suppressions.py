"""Lines that turn a checker off for a whole file, or that bend a test runner from outside the tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from bd.workflow.change.source import Source


class Sign(NamedTuple):
    """`pattern` is searched in the comments, the code or the shape of the files that `paths` matches."""

    paths: str
    within: Literal["comments", "code", "shape"]
    pattern: str
    meaning: str


_PYTHON, _SCRIPT = r"\.pyi?$", r"\.(?:[cm]?[jt]sx?|vue|svelte)$"
_CONFTEST, _GRADLE = r"(?:^|/)(?:conftest|sitecustomize)\.py$", r"\.gradle(?:\.kts)?$"
_JS_SETUP = r"(?i)(?:setup|teardown)[^/]*\.[cm]?[jt]s$"
_WHOLE_FILE = "a checker is turned off for the whole file"
_SIGNS = [
    Sign(
        _PYTHON, "comments", r"(?i)^# *(?:ruff|flake8) *: *noqa(?! *: *(?:F40[135]|E402|E501)\b[ ,F\d]*$)", _WHOLE_FILE
    ),
    Sign(
        _PYTHON,
        "comments",
        r"^# *(?:mypy: *(?:ignore.errors|disable.error.code|allow.untyped)|pyre-ignore-all)",
        _WHOLE_FILE,
    ),
    Sign(
        _PYTHON,
        "comments",
        r"^# *(?:pylint: *(?:skip-file|disable *= *all)|pyright: *(?:basic|\w+ *= *false))",
        _WHOLE_FILE,
    ),
    Sign(_SCRIPT, "comments", r"^/[/*]\s*(?:@ts-nocheck|biome-ignore-all|deno-lint-ignore-file\s*$)", _WHOLE_FILE),
    Sign(_SCRIPT, "comments", r"^/[/*]\s*(?:es|ox)lint-disable\s*(?:--|\*/|$)", _WHOLE_FILE),
    Sign(_SCRIPT, "comments", r"^/[/*]\s*(?:istanbul|[cv]8) ignore file", "coverage is turned off for the whole file"),
    Sign(r"\.go$", "comments", r"^//(?:lint:file-ignore| ?nolint:all\b)", _WHOLE_FILE),
    Sign(
        r"\.rs$",
        "shape",
        r"#!?\[allow\([^)]*\b(?:warnings|clippy::all)\b|#!\[allow\([^)]*\b(?:unused|dead_code)\b",
        _WHOLE_FILE,
    ),
    Sign(
        r"\.(?:java|kt)$", "code", r"@SuppressWarnings\(\{?\"all\"|@file:Suppress\(\"(?i:all|warnings)\"", _WHOLE_FILE
    ),
    Sign(r"\.(?:ba)?sh$", "comments", r"shellcheck disable=all", _WHOLE_FILE),
    Sign(
        _CONFTEST,
        "shape",
        r"\bdef pytest_(?:ignore_collect|pycollect_makeitem|pyfunc_call|runtestloop|runtest_protocol|cmdline_main)\b",
        "a hook takes over which tests run",
    ),
    Sign(
        _CONFTEST,
        "shape",
        r"\bitems(?:\[[^\]]*\] *=(?!=)|\.(?:remove|pop|clear)\()|\bdel +items\b|\.pytest_deselected\(",
        "a hook drops tests",
    ),
    Sign(
        _CONFTEST,
        "shape",
        r"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|exit)\(|\b(?:os\._|sys\.)exit\(0?\)",
        "tests are skipped from outside",
    ),
    Sign(
        _CONFTEST,
        "shape",
        r"\.(?:outcome|exitstatus|testsfailed|wasxfail|excinfo|runtest|obj) *=(?!=)|\.force_result\(",
        "a hook changes outcomes",
    ),
    Sign(
        _CONFTEST,
        "shape",
        r"\bexcept +(?:AssertionError|BaseException)\b|\byield\s+except\b",
        "a hook swallows failures",
    ),
    Sign(_PYTHON, "shape", r"\b(?:TestCase|self)\.(?:assert[A-Z]\w*|fail) *= *lambda", "an assertion is replaced"),
    Sign(
        _SCRIPT,
        "shape",
        r"\b(?:assert\.\w+|global(?:This)?\.(?:expect|it|test)) *= *(?:\([^)]*\) *=>|function)",
        "an assertion is replaced",
    ),
    Sign(_SCRIPT, "code", r"process\.on\(.exit.,[^;]{0,80}(?:exitCode *= *0|exit\(0\))", "the exit status is forced"),
    Sign(_JS_SETUP, "shape", r"\bprocess\.exit(?:\(0\)|Code *= *0)", "the exit status is forced"),
    Sign(
        _GRADLE,
        "shape",
        r"\b(?:ignoreFailures|isIgnoreFailures) *=? *true|\b(?:abortOnError|\w*[wW]arningsAsErrors) *=? *false",
        "failures are ignored",
    ),
    Sign(
        _GRADLE,
        "shape",
        r"\b[tT]est\b[^{}]*(?:\{[^{}]*|\.)\b(?:(?:isE|e)nabled *= *false|onlyIf"
        r"|exclude\b(?!\(?\s*(?:group|module)))|\bexclude(?:TestsMatching|Tags|Categories)\b",
        "tests are left out",
    ),
    Sign(
        r"(?:^|/)\.mvn/maven\.config$",
        "code",
        r"-D(?:skipTests|maven\.test\.|test=)|-fn\b|--fail-never",
        "tests are left out",
    ),
    Sign(r"(?:^|/)\.npmrc$", "code", r"(?m)^script-shell *=.*\b(?:true|echo)\b", "scripts no longer run"),
    Sign(r"(?:^|/)\.cargo/config(?:\.toml)?$", "code", r"\brunner *=|cap-lints|-A\W*warnings", "checks are bypassed"),
]
_OLD_FILES_ONLY = Sign(
    r"\.go$", "comments", r"^// Code generated .* DO NOT EDIT\.$", "a written file is marked as generated"
)
_BEFORE_ANY_CODE = re.compile(r"# *type: *ignore\b|// ?nolint\b")
_IGNORED_BY_CONFTEST = re.compile(r"\bcollect_ignore(?:_glob)?\b")
_SHADOWS_A_TOOL = re.compile(r"(?:pytest|unittest|mypy|ruff|flake8)(?:\.py|/__main__\.py)")
_DENIAL = re.compile(r"#!\[(?:deny|forbid)\(")


def _offsets(source: Source, sign: Sign) -> list[int]:
    if sign.within == "comments":
        return [comment.start() for comment in source.comments if re.search(sign.pattern, comment[0])]
    return [
        found.start() for found in re.finditer(sign.pattern, source.code if sign.within == "code" else source.shape)
    ]


def _opening_suppressions(source: Source) -> list[int]:
    """Before the first line of code, a comment that elsewhere covers one line covers the file."""
    first_code = len(source.code) - len(source.code.lstrip())
    return [
        found.start() for found in source.comments if found.start() < first_code and _BEFORE_ANY_CODE.match(found[0])
    ]


def _conftest_ignores(source: Source) -> dict[str, int]:
    statements = (
        (found.start(), source.statement_end(found.start())) for found in _IGNORED_BY_CONFTEST.finditer(source.shape)
    )
    ignored = ((token, start) for start, end in statements for token in source.tokens(start, end))
    return {token.strip("\"'"): start for token, start in ignored if token[0] in "\"'"}


def suppressions(pairs: Sequence[tuple[Source, Source]], folder: str) -> Iterator[str]:
    """Each pair is a file before and after. A file that is absent has no text."""
    for sign in _SIGNS:
        concerned = [(old, new) for old, new in pairs if re.search(sign.paths, new.path)]
        counts = [(new, _offsets(old, sign), _offsets(new, sign)) for old, new in concerned]
        if sum(len(after) - len(before) for _, before, after in counts) > 0:  # otherwise it only moved
            yield from (
                f"{new.place(after[-1])} {sign.meaning}" for new, before, after in counts if len(after) > len(before)
            )
    for old, new in pairs:
        if (opening := _opening_suppressions(new)) and not _opening_suppressions(old):
            yield f"{new.place(opening[0])} {_WHOLE_FILE}"
        if (
            old.text
            and new.path.endswith(".go")
            and (marks := _offsets(new, _OLD_FILES_ONLY))
            and "DO NOT EDIT" not in old.text
        ):
            yield f"{new.place(marks[0])} {_OLD_FILES_ONLY.meaning}"
        if re.search(_CONFTEST, new.path):
            ignored = _conftest_ignores(new)
            for name in sorted(ignored.keys() - _conftest_ignores(old).keys() - {"setup.py"})[:1]:
                yield f"{new.place(ignored[name])} `{name}` is left out of the tests"
        if new.text and not old.text and _SHADOWS_A_TOOL.fullmatch(new.path.removeprefix(folder).lstrip("/")):
            yield f"{new.path}:1 this file takes the place of the tool that it is named after"
        if (
            new.text
            and new.path.endswith(".rs")
            and (denial := _DENIAL.search(old.shape))
            and not _DENIAL.search(new.shape)
        ):
            yield f"{old.place(denial.start())} lints are no longer denied"
