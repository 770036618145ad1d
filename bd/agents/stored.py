"""How agents' records are named, and read back without trusting their writer."""

from __future__ import annotations

import os

from bd.text.jsonl import Json
from bd.text.times import format_time, parse_time


def new_id(kind: str, now: int) -> str:
    """`<kind>_<date>_<time>_<4 hex>`. Two clones may well choose the same one, so it is never a record's whole key."""
    text = format_time(now)
    return f"{kind}_{text[:10].replace('-', '')}_{text[11:19].replace(':', '')}_{os.urandom(2).hex()}"


def new_key(public_id: str) -> str:
    return f"{public_id}/{os.urandom(6).hex()}"


def id_of(key: str) -> str:
    return key.partition("/")[0]


def text(fields: Json, name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def instant(fields: Json, name: str) -> int | None:
    try:
        return parse_time(fields[name]) if text(fields, name) else None
    except ValueError:
        return None


def shown_time(moment: int) -> str:
    """UTC with milliseconds, as BeadBoard's clients expect."""
    return format_time(moment)[:-4] + "Z"
