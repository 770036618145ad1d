from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.api import project
from bd.cli.app import App
from bd.cli.declaring import Group, argument
from bd.text.display import one_line

command = Group("Read and change .beads/config.yaml.")


class Key(TypedDict):
    key: str


class Setting(Key):
    value: str
    location: NotRequired[str]


@command.add("get", argument("key"))
def get(app: App, key: str) -> Setting:
    """Print a setting; nothing, if it is unset."""
    value, location = project.get_setting(app.ctx, key)
    app.show(value)
    return {"key": key, "value": value, "location": location} if location else {"key": key, "value": value}


@command.add("set", argument("key"), argument("value"))
def set_value(app: App, key: str, value: str) -> Setting:
    """Change a setting, keeping the file's comments."""
    project.set_setting(app.ctx, key, value)
    app.confirm(f"✓ Set {key} = {one_line(value)}")
    return {"key": key, "value": value, "location": "config.yaml"}


@command.add("unset", argument("key"))
def unset(app: App, key: str) -> Key:
    """Remove a setting."""
    project.set_setting(app.ctx, key, None)
    app.confirm(f"✓ Unset {key}")
    return {"key": key}


@command.add("list")
def list_settings(app: App) -> dict[str, str]:
    """List the settings."""
    settings = project.all_settings(app.ctx)
    app.show([one_line(f"{key} = {value}") for key, value in settings.items()] or "Nothing is set.")
    app.versioned = False
    return settings
