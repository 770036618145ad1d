"""Keeps what was slow to work out from files, until one of those files changes."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from bd import version
from bd.text.files import make_folders, settled_signature, shared, signature

T = TypeVar("T")

_VARIANTS = 24  # worktrees share the home, and each has its own files
_IN_MEMORY = 32
_built: dict[tuple[str, ...], str] = {}


def cached(home: str | None, name: str, paths: Sequence[str], build: Callable[[], T], salt: str = "") -> T:
    """Return `build()`, which must survive JSON, again while `paths`, `salt` and this installation are unchanged."""
    marks = [settled_signature(path) for path in paths]
    if home is None or "unsettled" in marks:
        return build()
    folder = os.path.join(home, "cache")
    place = int.from_bytes("\0".join(paths or [salt]).encode(errors="replace")) % 1_000_003
    path = os.path.join(folder, f"{name}-{place}.json")
    key = [signature(version.__file__), salt, *paths, *marks]
    with contextlib.suppress(OSError, ValueError, TypeError), open(path, "rb") as stored:
        stored_key, stored_value = json.loads(stored.read())
        if stored_key == key:
            return cast(T, stored_value)
    value = _built_once(name, paths, key, build)
    with contextlib.suppress(OSError):
        make_folders(folder)
        variants = [entry for entry in os.scandir(folder) if entry.name.startswith(f"{name}-")]
        for entry in sorted(variants, key=lambda entry: entry.stat().st_mtime)[:-_VARIANTS]:
            os.unlink(entry.path)
        draft = f"{path}.{os.urandom(4).hex()}"
        with open(draft, "w", encoding="ascii", opener=shared) as file:
            json.dump([key, value], file)
        os.replace(draft, path)
    return value


def _built_once(name: str, paths: Sequence[str], key: list[str], build: Callable[[], T]) -> T:
    """What rests on no project's files is the same for every tracker that a program opens."""
    from bd.shipped import shipped_dir

    if not all(path.startswith((shipped_dir("workflows"), shipped_dir("skills"))) for path in paths):
        return build()
    text = _built.pop((name, *key), None) or json.dumps(build())
    _built[name, *key] = text
    for oldest in list(_built)[:-_IN_MEMORY]:
        _built.pop(oldest, None)
    return cast(T, json.loads(text))
