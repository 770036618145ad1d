"""The config as `bd config` shows and edits it: dotted keys with text values."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bd.errors import InvalidFile, InvalidInput
from bd.model.config import setting_name
from bd.text.jsonl import Json, compact

if TYPE_CHECKING:
    from bd.tracker.context import Context


def all_settings(ctx: Context) -> dict[str, str]:
    """Every key of `config.yaml`, spelled as it is there."""
    from bd.text.documents import parse_yaml
    from bd.text.files import read_text
    from bd.tracker.config_file import without_repeats

    path = ctx.workspace.config_path
    source = ctx.workspace.display(path)
    document = parse_yaml(without_repeats(read_text(path), source), source) if os.path.exists(path) else None
    return dict(sorted(_entries(document or {}, "")))


def _entries(mapping: dict[object, object], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield from _entries(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield f"{prefix}{key}", ",".join(map(str, value))
        elif value is not None:
            yield f"{prefix}{key}", compact(value) if isinstance(value, bool) else str(value)


def get_setting(ctx: Context, key: str) -> tuple[str, str]:
    """The value, empty if it is unset, and where it comes from."""
    name = setting_name(key)
    written = next((text for found, text in all_settings(ctx).items() if setting_name(found) == name), "")
    value = ctx.config.get(name)
    if not name.startswith("gates") and value != ctx.config.settings.get(name):
        return str(value), "environment"
    return written, "config.yaml" if written else ""


def set_setting(ctx: Context, key: str, text: str | None) -> None:
    """None removes the key. The file's comments stay, and nothing is written unless the result is valid."""
    if not all(part.strip() for part in key.split(".")) or not key.isprintable():
        raise InvalidInput(f"invalid key {key[:80]!r}", hint="Use words joined by dots, as in sync.remote.")
    value: object = text
    if text and not setting_name(key).startswith("gates."):  # `true` is a command there
        is_number = text.isascii() and text.isdecimal() and len(text) < 16 and str(int(text)) == text
        value = int(text) if is_number else {"true": True, "false": False}.get(text, text)
    try:
        change_settings(ctx, {key: value})
    except InvalidFile as error:
        raise InvalidInput(
            f"cannot change {key}: {error.cause}", hint="Nothing was written. Check the value."
        ) from None


def change_settings(ctx: Context, settings: Json) -> None:
    """Set dotted keys in `config.yaml`, or remove those whose value is None."""
    from bd.store.team import remember
    from bd.tracker.config_file import edit_config
    from bd.tracker.config_layers import keep_copy

    ctx.require_writable()
    path = ctx.workspace.config_path
    with ctx.replica.locked():
        edit_config(path, ctx.workspace.display(path), settings)
        keep_copy(ctx.workspace, path)
        for key, value in settings.items():
            if setting_name(key) == "sync.remote" and value and ctx.workspace.checkout:
                remember(ctx.workspace, setting=str(value))  # the user's own choice, whatever branch it is made on
