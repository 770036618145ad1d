"""The console and its colours. Stored text reaches rich only as `Text` made here, so it is never read as markup."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO, TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from bd.text.display import one_line
from bd.views.words import state_of

if TYPE_CHECKING:
    from bd.model.bead import Bead

# Only the terminal's own named colours, which its user has made readable on their background.
TONES = {"ok": "green", "failed": "red", "missing": "yellow", "warning": "yellow", "n/a": "dim", "": "dim"}
STATES = {"open": "blue", "in_progress": "yellow", "blocked": "red", "closed": "green", "other": "dim"}
SYMBOLS = {"open": "○", "in_progress": "◐", "blocked": "●", "closed": "✓", "other": "◌"}
CRITICAL = "bold magenta"
ID = "cyan"

_PRIORITIES = {0: "bold red", 1: "bold yellow", 2: ""}
_THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "none", "markdown.block_quote": "dim"})


def make_console(stream: IO[str]) -> Console:
    return Console(file=stream, force_terminal=True, markup=False, emoji=False, highlight=False, theme=_THEME)


def text(words: str, style: str = "", limit: int = 0) -> Text:
    # Rich would otherwise cut a word that is too long, and a CJK sentence is one word to it.
    return Text(one_line(words, limit), style, overflow="fold")


def spaced(parts: Iterable[Text], between: str = " ") -> Text:
    return Text(overflow="fold").join(
        piece for n, part in enumerate(filter(None, parts)) for piece in (Text(between if n else "", "dim"), part)
    )


def single_line(*parts: Text) -> Text:
    """Cut at the edge of the space that it gets."""
    line = spaced(parts)
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


def grid(*, gap: int = 1, labels: int = 1) -> Table:
    """`labels` columns as wide as their text, then one that takes the rest and wraps."""
    table = Table.grid(padding=(0, gap), expand=True)
    for _ in range(labels):
        table.add_column(overflow="fold", max_width=28)
    table.add_column(overflow="fold", ratio=1)
    return table


def priority(bead: Bead) -> Text:
    return text(f"P{bead.priority}", _PRIORITIES.get(bead.priority, "dim"))


def symbol(bead: Bead) -> Text:
    return Text(SYMBOLS[state_of(bead)], STATES[state_of(bead)])


def status(bead: Bead) -> Text:
    state = state_of(bead)
    if bead.verdict in ("waived", "not done"):
        return text(f"{SYMBOLS[state]} {bead.verdict}", "yellow" if bead.verdict == "waived" else "dim")
    word = "blocked" if (state, bead.status) == ("blocked", "open") else bead.status.replace("_", " ")
    return text(f"{SYMBOLS[state]} {word}", STATES[state], 16)


def brief(bead: Bead) -> Text:
    return single_line(symbol(bead), text(bead.id, ID), priority(bead), text(bead.title, limit=200))
