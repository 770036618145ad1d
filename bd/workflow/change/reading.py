"""Everything that a close learns from reading its change."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from bd.git.changes import ChangedFile, Changes
from bd.model.doubt import Doubt
from bd.workflow.change.paths import is_source_path, is_test_path
from bd.workflow.change.source import Source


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


def read_change(changes: Changes, gate_commands: Mapping[str, str], folder: str = "") -> ChangeReading:
    """`gate_commands` has each gate's command by name. They run in `folder`, the project's place in the repository."""
    mixed = [
        path
        for path in changes.paths
        if path.endswith(".rs") and is_source_path(path) and "#[test]" in changes.after.text(path)
    ]
    return ChangeReading(
        files=len(changes.files),
        lines_added=sum(file.lines_added for file in changes.files),
        lines_removed=sum(file.lines_removed for file in changes.files),
        tests_added=0,
        tests_removed=0,
        source_paths=[path for path in changes.paths if is_source_path(path) and path not in mixed],
        test_paths=[path for path in changes.paths if is_test_path(path)],
        mixed_paths=mixed,
        is_substantive=any(_is_substantive(changes, file) for file in changes.files),
        doubts=[],
    )


def _is_substantive(changes: Changes, file: ChangedFile) -> bool:
    if file.mode_changed or (file.old_path and file.new_path and file.old_path != file.new_path):
        return True
    old, new = changes.before.text(file.old_path), changes.after.text(file.new_path)
    if not old and not new:  # binary, a submodule, or empty
        return changes.before.read(file.old_path) != b"" and changes.after.read(file.new_path) != b""
    return Source(file.path, old).substance() != Source(file.path, new).substance()
