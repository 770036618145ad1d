"""The settings that lie outside the project's `config.yaml`, and those that must outlast it."""

from __future__ import annotations

import contextlib
import os

from bd.model.config import setting_name
from bd.model.sharing import KEYS
from bd.store.workspace import Workspace
from bd.text.files import read_bytes, read_text, write_atomically
from bd.text.jsonl import Json

KEPT_CONFIG = "last-config.yaml"


def sharing_settings(path: str) -> Json:
    """What one file says about sharing. Its other keys are upstream's business, so they need not be valid here."""
    from bd.text.documents import parse_yaml
    from bd.tracker.config_file import without_repeats

    return _known(parse_yaml(without_repeats(read_text(path), path), path), "")


def _known(mapping: object, prefix: str) -> Json:
    found: Json = {}
    for key, value in mapping.items() if isinstance(mapping, dict) else ():
        name = prefix + setting_name(key)
        if name in KEYS and isinstance(value, str | bool | int | list) and value != "":
            found[name] = value
        found |= _known(value, f"{name}.")
    return found


def keep_copy(workspace: Workspace, path: str) -> None:
    """In git's directory, where neither `git clean -x` nor a switch to an old branch can take it away."""
    if workspace.usual_home and workspace.home == workspace.usual_home:
        kept = os.path.join(workspace.usual_home, KEPT_CONFIG)
        with contextlib.suppress(OSError):
            if not os.path.exists(kept) or read_bytes(kept) != read_bytes(path):
                write_atomically(kept, read_bytes(path))


def is_hidden(workspace: Workspace) -> bool:
    """Whether `.git/info/exclude` hides the whole tracker, as `init --stealth` has it do, here and upstream."""
    if not (checkout := workspace.checkout):
        return False
    folder = os.path.relpath(workspace.beads_dir, checkout.root).replace(os.sep, "/")
    try:
        with open(os.path.join(checkout.common_dir, "info", "exclude"), "rb") as file:
            return any(line.strip().strip(b"/") == os.fsencode(folder) for line in file)
    except OSError:
        return False


def config_in_place_of_missing(workspace: Workspace) -> str | None:
    """A hidden tracker's config has no other copy, so it is put back, or read from the copy if that cannot be done."""
    kept = os.path.join(workspace.usual_home or os.devnull, KEPT_CONFIG)
    if not (os.path.exists(kept) and is_hidden(workspace)):
        return None
    try:
        write_atomically(workspace.config_path, read_bytes(kept))
    except OSError:
        return kept
    return workspace.config_path
