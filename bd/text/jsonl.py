"""JSON and JSON Lines: one compact way to write them, and a bounded way to read them."""

from __future__ import annotations

import codecs
import json
import math
from collections.abc import Iterator
from json.encoder import encode_basestring
from typing import Any

from bd.text import limits
from bd.text.files import as_utf8

Json = dict[str, Any]

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
canonical = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


def indented(value: Any, margin: str = "\n") -> str:
    """What `json.dumps` gives with `indent=2`. An indent turns its C code off, which adds 13% to `bd ready --json`."""
    inner = margin + "  "
    if isinstance(value, dict) and value:
        items = [
            f"{encode_basestring(key if isinstance(key, str) else compact(key))}: "
            + (encode_basestring(item) if type(item) is str else indented(item, inner))
            for key, item in value.items()
        ]
        return "{" + inner + f",{inner}".join(items) + margin + "}"
    if isinstance(value, (list, tuple)) and value:
        return "[" + inner + f",{inner}".join([indented(item, inner) for item in value]) + margin + "]"
    return str(value) if type(value) is int else compact(value)


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text[:20]} is not a number that JSON can hold")
    return number


_decode = json.JSONDecoder(parse_constant=_finite, parse_float=_finite).decode
_TOO_DEEP = f"nested deeper than {limits.NESTING} levels"


def parse_json(text: str | bytes) -> Any:
    """Parse one value from outside, or raise ValueError with the cause in words."""
    if len(text) > limits.LINE_BYTES:
        raise ValueError(f"longer than {limits.LINE_BYTES >> 20} MiB")
    try:
        if isinstance(text, bytes):
            text = text.decode()
        value = _decode(text)
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if text.count("{") + text.count("[") > limits.NESTING and depth(value) > limits.NESTING:
        raise ValueError(_TOO_DEEP)
    if "\\u" in text and ("\\ud" in text or "\\uD" in text):  # half a surrogate pair could be stored nowhere
        return _decode(compact(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    return value


def depth(value: object) -> int:
    level, count = [value], 0
    while level := [item for item in level if isinstance(item, dict | list)]:
        count += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return count


def numbered_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each line that is not blank, as UTF-8, whatever the file's encoding and line ends."""
    data = as_utf8(data)
    end = b"\n" if b"\n" in data else b"\r"
    start = number = 0
    while start < len(data):  # not split(), which would hold a large file twice
        stop = data.find(end, start)
        stop = len(data) if stop < 0 else stop
        number += 1
        if line := data[start:stop].removeprefix(codecs.BOM_UTF8).strip():
            yield number, line
        start = stop + 1


def is_conflict_marker(line: bytes) -> bool:
    return line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"))
