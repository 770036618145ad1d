"""What a new worktree need not read, since another checkout of the clone has read it."""

from __future__ import annotations

import json
import os
from functools import cached_property

from bd.ledger.watch import Marks
from bd.store.index import Index
from bd.text.files import signed_size

_SEPARATOR = "/"  # no file's name has one


class HeadStart:
    """It rests on the rule that a log file never changes once git may have it, so that its name stands for it."""

    def __init__(self, index: Index, beads_dir: str, other_dir: str) -> None:
        self._index = index
        self._beads_dir = beads_dir
        self._other_dir = other_dir

    @classmethod
    def find(cls, index: Index, beads_dir: str, siblings: list[str]) -> HeadStart | None:
        """From the first checkout that has been read, unless this one has."""
        sql = "SELECT value FROM json_each(?) WHERE 'hot:' || value IN (SELECT key FROM meta) ORDER BY key"
        looked_at = [row[0] for row in index.rows(sql, (json.dumps([beads_dir, *siblings]),))]
        return cls(index, beads_dir, looked_at[0]) if looked_at and beads_dir not in looked_at else None

    def marks(self) -> Marks:
        """Of the sources that belong to the whole clone, such as git's refs."""
        marks: Marks = self._index.get(f"hot:{self._other_dir}")
        own = (self._other_dir + os.sep, self._beads_dir + os.sep)
        return {path: mark for path, mark in marks.items() if not (path + os.sep).startswith(own)}

    def without_old_files(self, names_by_folder: dict[str, list[str]], *, keep: int) -> dict[str, list[str]]:
        """Less the files that were read there. The newest `keep` stay in, so that they can be watched."""
        left = {}
        for folder, names in sorted(names_by_folder.items(), reverse=True):
            known = self._known_names.get(self._there(folder), ())
            older = max(len(names) - keep, 0)
            keep = max(keep - len(names), 0)
            if wanted := [name for name in names[:older] if name not in known] + names[older:]:
                left[folder] = wanted
        return dict(reversed(left.items()))

    def has_read(self, path: str, mark: str) -> bool:
        """Whether that checkout's file of this name was taken in whole, at the size that `mark` gives."""
        folder, name = os.path.split(self._there(path))
        if mark in ("", "unsettled") or name not in self._known_names.get(folder, ()):
            return False
        theirs = self._index.rows("SELECT signature FROM files WHERE folder = ? AND name = ?", (folder, name))
        return signed_size(theirs[0][0]) == signed_size(mark)

    def _there(self, path: str) -> str:
        return self._other_dir + path.removeprefix(self._beads_dir)

    @cached_property
    def _known_names(self) -> dict[str, set[str]]:
        """By folder there. One with a damaged line, or with an event that is held aside, is left out."""
        span = (self._other_dir + os.sep, self._other_dir + os.sep + "\x7f")
        sql = """SELECT folder, group_concat(name, ?) FROM files
            WHERE folder > ? AND folder < ? AND signature NOT IN ('', 'unsettled') GROUP BY folder"""
        known = {folder: set(names.split(_SEPARATOR)) for folder, names in self._index.rows(sql, (_SEPARATOR, *span))}
        damaged = [row[0] for row in self._index.rows("SELECT path FROM damage WHERE path > ? AND path < ?", span)]
        for path in (*damaged, *self._index.get(f"held:{self._other_dir}", {})):
            known.pop(os.path.dirname(path), None)
        return known
