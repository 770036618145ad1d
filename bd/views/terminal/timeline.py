"""A bead's history as a timeline, newest first."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from bd.model.shapes import HistoryEntry
from bd.views.terminal import style
from bd.views.terminal.style import text
from bd.views.timeline import action, changes
from bd.views.words import local

_COLOURS = {"create": "blue", "claim": "yellow", "takeover": "red", "close": "green", "delete": "red"}
_RAIL = "         │   "


class Timeline:
    def __init__(self, entries: Sequence[HistoryEntry]) -> None:
        self._entries = entries

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        last_day = ""
        for entry in self._entries:
            moment = local(entry["at"])
            if (day := f"{moment:%a %Y-%m-%d}") != last_day:
                yield Text.assemble((day, "bold"), (f" {moment:%Z}", "dim"))
                last_day = day
            colour = _colour(entry)
            dot = Text("●" if entry["applied"] else "○", colour)
            what = text(action(entry), f"bold {colour}")
            yield style.single_line(Text(f"{moment:%H:%M:%S}", "dim"), dot, what, text(entry["actor"], "magenta"))
            for name, old, new in changes(entry, limit=400):
                before = [] if old is None else [Text(old, "dim"), Text("→", "dim")]
                words = style.spaced([text(f"{name}:", "dim"), *before, Text(new)])
                for line in words.wrap(console, max(options.max_width - len(_RAIL), 10), overflow="fold"):
                    yield Text.assemble((_RAIL, "dim"), line)


def _colour(entry: HistoryEntry) -> str:
    if entry["action"] == "gate":
        return "green" if entry["detail"].get("status") == "pass" else "red"
    return _COLOURS.get(entry["action"], "default") if entry["applied"] else "dim"
