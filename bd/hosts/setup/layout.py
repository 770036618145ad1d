"""Lays JSON out as Prettier does, since many projects check every file with it."""

from __future__ import annotations

from typing import NamedTuple

_WIDTH = 80


class Value(NamedTuple):
    """`text` is a scalar as it was written, or the opening bracket. `is_spread`: an object with its keys on lines."""

    text: str
    items: list[tuple[str, Value]] | None = None  # each after its key and colon, if it has one
    is_spread: bool = False


def laid_out(value: Value, step: str, indent: str = "", beside: int = 0) -> str:
    """`beside` counts the key before it and the comma after it."""
    line = _on_one_line(value)
    if line is not None and (not value.items or len(indent.expandtabs(2)) + beside + len(line) <= _WIDTH):
        return line
    items, inner = value.items or [], indent + step
    lines = [
        inner + name + laid_out(item, step, inner, len(name) + (number < len(items)))
        for number, (name, item) in enumerate(items, start=1)
    ]
    return f"{value.text}\n" + ",\n".join(lines) + f"\n{indent}{'}' if value.text == '{' else ']'}"


def _on_one_line(value: Value) -> str | None:
    """None for what Prettier spreads over lines however short it is."""
    if value.items is None:
        return value.text
    if not value.items:
        return "{}" if value.text == "{" else "[]"
    shapes = {item.text if len(item.items or ()) > 1 else "" for _, item in value.items}
    if value.is_spread or (value.text == "[" and len(value.items) > 1 and shapes in ({"{"}, {"["})):
        return None
    parts = []
    for name, item in value.items:
        if (line := _on_one_line(item)) is None:
            return None
        parts.append(name + line)
    return f"{{ {', '.join(parts)} }}" if value.text == "{" else f"[{', '.join(parts)}]"
