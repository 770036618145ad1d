"""What a file is for, as far as its path tells."""

from __future__ import annotations

import re

from bd.workflow.change.syntax import PROGRAMS, syntax_of

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|testdata|test[-_]data|__snapshots__|__mocks__|__fixtures__"
    r"|(?:unit|integration)[-_]tests?|src/\w+Test|src/testFixtures)/"
)
_TEST_NAME = re.compile(
    r"(?:^|/)(?:test_[^/]*\.py|[^/]*_test\.(?:py|go)|conftest\.py|tests?\.(?:py|rs|[cm]?[jt]sx?)|[^/]*_tests?\.rs"
    r"|[^/]*[._-](?:test|spec)(?:-d)?\.[cm]?[jt]sx?|test-[^/]*\.[cm]?js|[^/]*_(?:spec|test)\.rb)$"
)
_TOOL_SETTINGS = re.compile(
    r"(?:^|/)(?:setup\.py|noxfile\.py|[^/]*\.config\.\w+|\.\w+rc\.\w+|[^/]*\.gradle(?:\.kts)?)$"
)
_FOREIGN = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|site-packages|examples)/")


def is_test_path(path: str) -> bool:
    """A test file, or a helper or fixture of tests."""
    return "src/main/" not in path and bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path))


def is_source_path(path: str) -> bool:
    """Code that is neither a test nor a tool's settings."""
    return syntax_of(path) in PROGRAMS and not is_test_path(path) and not _TOOL_SETTINGS.search(path)


def is_foreign(path: str) -> bool:
    """A sample or a copy of another project, whose tests and checks are not ours."""
    return bool(_FOREIGN.search(path))
