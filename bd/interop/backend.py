"""Reads upstream's `metadata.json`, which says where it keeps its own copy of the beads."""

from __future__ import annotations

import os

from bd.errors import InvalidFile
from bd.text.files import read_text
from bd.text.jsonl import Json, parse_json

_DOLT_FOLDERS = ("embeddeddolt", "dolt")


def upstream_metadata(beads_dir: str) -> Json:
    """Empty if the file is absent or unreadable: no bead depends on it."""
    try:
        metadata = parse_json(read_text(os.path.join(beads_dir, "metadata.json")))
    except (InvalidFile, ValueError):
        return {}
    return metadata if isinstance(metadata, dict) else {}


def is_kept_in_dolt(beads_dir: str) -> bool:
    """Upstream can leave the metadata of its earlier storage in place, so the database's folder counts too."""
    metadata = upstream_metadata(beads_dir)
    has_folder = any(os.path.isdir(os.path.join(beads_dir, name)) for name in _DOLT_FOLDERS)
    return has_folder or "dolt" in (metadata.get("backend"), metadata.get("database"))


def has_database(beads_dir: str) -> bool:
    return any(os.path.exists(os.path.join(beads_dir, name)) for name in ("beads.db", *_DOLT_FOLDERS))


def event_hooks(beads_dir: str) -> list[str]:
    """The scripts that upstream runs after a change. Git's hooks can be in the same folder."""
    folder = os.path.join(beads_dir, "hooks")
    names = ("on_create", "on_update", "on_close") if os.path.isdir(folder) else ()
    return [f"hooks/{name}" for name in names if os.path.isfile(os.path.join(folder, name))]
