"""Results as JSON. A value's shape is its type: what its `to_json` returns, or else its own fields."""

from __future__ import annotations

import re
from typing import Any

from bd.text.jsonl import indented

SCHEMA_VERSION = 1
_SCALARS = (str, int, float, type(None))
_LONG_TEXTS = ("description", "design", "acceptance_criteria", "notes", "comments", "metadata", "note_entries")


def _plain(value: Any) -> Any:
    """Dicts, lists and scalars only."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, dict):
        return {name: item if isinstance(item, _SCALARS) else _plain(item) for name, item in value.items()}
    if hasattr(value, "to_json"):
        return value.to_json()
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    return [_plain(item) for item in value]


def _brief(value: Any) -> Any:
    """Without the long texts of the beads in it."""
    if isinstance(value, list):
        return [_brief(item) for item in value]
    if not isinstance(value, dict):
        return value
    dropped = _LONG_TEXTS if "issue_type" in value and "title" in value else ()
    return {name: _brief(item) for name, item in value.items() if name not in dropped}


def json_text(value: object, *, brief: bool = False, versioned: bool = True, enveloped: bool = False) -> str:
    """`versioned` adds `schema_version` to an object, and `enveloped` puts any value in an object that has it."""
    data = _brief(_plain(value)) if brief else _plain(value)
    if enveloped:
        data = {"schema_version": SCHEMA_VERSION, "data": data}
    elif versioned and isinstance(data, dict):
        data = data | {"schema_version": SCHEMA_VERSION}
    text = indented(data)
    if text.isascii():
        return text
    # JSON leaves these control characters as they are, and a terminal would obey them.
    return re.sub(r"[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)
