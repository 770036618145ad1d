"""Everything that a close learns from reading its change."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from bd.git.changes import ChangedFile, Changes, Side
from bd.model.doubt import Doubt
from bd.workflow.change.frameworks import FRAMEWORKS
from bd.workflow.change.outline import Outline, words_of
from bd.workflow.change.paths import is_foreign, is_source_path, is_test_path
from bd.workflow.change.removals import removed_words
from bd.workflow.change.selection import Selection
from bd.workflow.change.source import Source
from bd.workflow.change.suppressions import suppressions
from bd.workflow.change.syntax import RUST
from bd.workflow.change.tool_settings import loosened_settings
from bd.workflow.change.weakened_gates import Gates
from bd.workflow.change.weakened_tests import Circumstances, Comparison, Suite

# A longer file is a bundle or data, which nobody edits by hand.
_LONGEST_READ = 1_000_000
_DATA_ENDINGS = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".snap")
_MANIFEST = re.compile(
    r"(?:^|/)(?:go\.mod|pom\.xml|[^/]*\.lock|[^/]*-lock\.\w+|requirements[^/]*\.txt|libs\.versions\.toml)$"
)


class ChangeReading(NamedTuple):
    """Paths start at the top of the repository, and include deleted files and both names of a renamed one.

    A path is in at most one of the three lists. `mixed_paths` have tests and code in one file.
    """

    files: int
    lines_added: int
    lines_removed: int
    tests_added: int
    tests_removed: int
    source_paths: list[str]
    test_paths: list[str]
    mixed_paths: list[str]
    is_substantive: bool
    doubts: list[Doubt]


class _Edit(NamedTuple):
    """A side where the file is absent has no text."""

    file: ChangedFile
    old: Source
    new: Source


def read_change(changes: Changes, gate_commands: Mapping[str, str], folder: str = "") -> ChangeReading:
    """`gate_commands` has each gate's command by name. They run in `folder`, the project's place in the repository."""
    folder = posixpath.normpath(folder or ".").strip("/") if folder not in ("", ".") else ""
    reader = _Reader(changes)
    gates = Gates(changes, gate_commands, folder)
    old_steps = [step for steps in gates.old_steps.values() for step in steps]
    tests = reader.compare_tests(
        Selection(changes.after, [step for steps in gates.new_steps.values() for step in steps])
    )
    checks = [
        *gates.weakenings(),
        *loosened_settings(changes, {step.tool for step in old_steps}),
        *suppressions([(edit.old, edit.new) for edit in reader.own_edits], folder),
    ]
    doubts = [*tests.doubts(), *reader.unlinked_tests(), *(Doubt("checks_weakened", detail) for detail in checks)]
    mixed = {file.source.path for suite in reader.suites for file in suite.files if file.tests}
    return ChangeReading(
        files=len(changes.files),
        lines_added=sum(file.lines_added for file in changes.files),
        lines_removed=sum(file.lines_removed for file in changes.files),
        tests_added=len(tests.added),
        tests_removed=len(tests.removed),
        source_paths=[path for path in changes.paths if is_source_path(path) and path not in mixed],
        test_paths=[path for path in changes.paths if is_test_path(path)],
        mixed_paths=[path for path in changes.paths if is_source_path(path) and path in mixed],
        is_substantive=any(map(reader.is_substantive, reader.edits)),
        doubts=list(dict.fromkeys(doubts)),
    )


def _source(side: Side, path: str | None, other_path: str) -> Source:
    text = side.text(path)
    return Source(path or other_path, text if len(text) < _LONGEST_READ else "")


class _Reader:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        changes.before.load(file.old_path for file in changes.files if file.old_path)
        changes.after.load(file.new_path for file in changes.files if file.new_path)
        self.edits = [
            _Edit(
                file,
                _source(changes.before, file.old_path, file.path),
                _source(changes.after, file.new_path, file.path),
            )
            for file in changes.files
        ]
        self.own_edits = [edit for edit in self.edits if not is_foreign(edit.old.path)]

    def is_substantive(self, edit: _Edit) -> bool:
        file = edit.file
        if file.mode_changed or edit.old.path != edit.new.path:
            return True
        if edit.old.text or edit.new.text:
            return edit.old.substance() != edit.new.substance()
        # Binary content and submodules count. An empty file does not, unless it makes a package.
        is_empty = b"" in (self._changes.before.read(file.old_path), self._changes.after.read(file.new_path))
        return not is_empty or file.path.endswith(("__init__.py", "py.typed"))

    @cached_property
    def suites(self) -> tuple[Suite, Suite]:
        edits = [edit for edit in self.own_edits if _may_hold_tests(edit.old) or _may_hold_tests(edit.new)]
        old, new = (
            [Outline(source) for source in side if source.text and source.syntax in FRAMEWORKS]
            for side in ([edit.old for edit in edits], [edit.new for edit in edits])
        )
        return Suite(old), Suite(new)

    def compare_tests(self, selection: Selection) -> Comparison:
        renamed = {edit.old.path: edit.new.path for edit in self.edits if edit.old.path != edit.new.path}
        circumstances = Circumstances(renamed, self._changes_product, self._removed_words, self._new_data, selection)
        return Comparison(*self.suites, circumstances)

    @cached_property
    def _product(self) -> list[tuple[Source, Source]]:
        """Both sides of each changed file of code, without the tests that it holds."""
        outlines = {file.source: file for suite in self.suites for file in suite.files}
        edits = (edit for edit in self.edits if is_source_path(edit.old.path))
        return [(_without_tests(edit.old, outlines), _without_tests(edit.new, outlines)) for edit in edits]

    def _changes_product(self) -> bool:
        """A new version of a dependency counts, and so does data."""
        others = (path for path in self._changes.paths if not is_source_path(path))
        if any(_MANIFEST.search(path) or path.endswith(_DATA_ENDINGS) for path in others):
            return True
        return any(old.substance() != new.substance() for old, new in self._product)

    def _removed_words(self) -> set[str]:
        still_tested = (word for part in self.suites[1].parts for word in part.words)
        old, new = (
            [source for source in side if source.text]
            for side in ([old for old, _ in self._product], [new for _, new in self._product])
        )
        return removed_words(old, new, still_tested)

    def _new_data(self) -> set[str]:
        """The values that the change adds to fixtures, where a table of cases may have gone."""
        words: set[str] = set()
        for _, old, new in self.edits:
            if new.path.endswith(_DATA_ENDINGS) and is_test_path(new.path) and old.syntax is new.syntax:
                gained = Counter(words_of(new.tokens(0, len(new.text)))) - Counter(
                    words_of(old.tokens(0, len(old.text)))
                )
                words.update(gained, ('"' + word for word in gained))
        return words

    def unlinked_tests(self) -> Iterator[Doubt]:
        """Rust compiles a file of tests only while a `mod` line names it."""
        declaration = re.compile(r"(?:#\[cfg\((?!test\))[^\]]*\]\s*)?\bmod +(\w*tests?\w*) *;")
        edits = [edit for edit in self.own_edits if edit.old.syntax is RUST]
        kept = {found[0] for edit in edits for found in declaration.finditer(edit.new.shape)}
        for edit in edits:
            for found in declaration.finditer(edit.old.shape):
                if found[0] not in kept and _module_remains(edit.old.path, found[1], list(self._changes.after.blobs)):
                    yield Doubt(
                        "tests_weakened",
                        f"{edit.old.place(found.start())} the tests in `{found[1]}` are no longer compiled",
                    )


def _may_hold_tests(source: Source) -> bool:
    return is_test_path(source.path) or (source.syntax is RUST and bool(re.search(r"test\b[\])(]", source.text)))


def _without_tests(source: Source, outlines: Mapping[Source, Outline]) -> Source:
    text = source.text
    for part in reversed(outlines[source].parts if source in outlines else []):
        if part.parent is None and (part.role == "test" or (part.role == "group" and "test" in part.name)):
            text = text[: part.span.start] + text[part.span.end :]
    return source if text == source.text else Source(source.path, text)


def _module_remains(parent: str, name: str, paths: Sequence[str]) -> bool:
    folders = (posixpath.dirname(parent), parent.removesuffix(".rs"))
    return any(posixpath.join(folder, name + ending) in paths for folder in folders for ending in (".rs", "/mod.rs"))
