"""Which tests the gates choose, so that a test which leaves that choice is noticed."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from bd.git.changes import Side
from bd.workflow.change.documents import Settings
from bd.workflow.change.loosening import Scope, options
from bd.workflow.change.outline import Part
from bd.workflow.change.steps import Step
from bd.workflow.change.tool_settings import settings_of
from bd.workflow.change.tools import KINDS

_PATH_KEYS = ("paths", "testpaths", "testMatch", "include", "roots", "spec")
_IGNORE_KEYS = ("ignore", "ignore-glob", "norecursedirs", "exclude", "testPathIgnorePatterns")
_FILTER_KEYS = ("filter", "groups", "skip", "deselect")


class Selection:
    def __init__(self, side: Side, steps: list[Step]) -> None:
        self._side = side
        self._steps = [step for step in steps if KINDS.get(step.tool) == "test"]

    @cached_property
    def _runs(self) -> list[tuple[Step, Settings]]:
        return [
            (step, settings_of(self._side, step.folder).get(step.tool, {}) | options(step.tool, step.arguments, "", 0))
            for step in self._steps
        ]

    def drops(self, was: Part, now: Part) -> str | None:
        """Why the gates no longer choose a test that was moved, renamed or marked."""
        old_path, new_path = was.file.source.path, now.file.source.path
        if old_path != new_path and self._takes(old_path) and not self._takes(new_path):
            return "was moved to where the gate does not look"
        old_label, new_label = _label(was), _label(now)
        for _, settings in self._runs if old_label != new_label else ():
            for key in _FILTER_KEYS:
                for value in settings.get((key,), ()):
                    for word in re.findall(r"\w+" if key == "skip" else r"\bnot +(\w+)", value.text):
                        if word in new_label and word not in old_label:
                            return f"is now `{word}`, which the gate leaves out"
        return None

    def _takes(self, path: str) -> bool:
        for step, settings in self._runs:
            scope = Scope(step.tool, step.folder, [path])
            chosen = next((settings[key,] for key in _PATH_KEYS if (key,) in settings), None)
            ignored = [value.text.strip("/") for key in _IGNORE_KEYS for value in settings.get((key,), ())]
            is_inside = scope.reads(path) and path.startswith(posixpath.join(step.folder, ""))
            patterns = [word for value in chosen or () for word in value.text.split()]
            if is_inside and (not patterns or scope.names(patterns)) and not scope.names(ignored):
                return True
        return False


def _label(test: Part) -> str:
    """Its name and its marks, with those of its class and module."""
    code = test.file.source.code
    module_marks = re.findall(r"^pytestmark.*", code, re.MULTILINE) if "pytestmark" in code else []
    holders = [test, test.parent] if test.parent else [test]
    return " ".join([*(code[part.span.start : part.body_start] for part in holders), *module_marks])
