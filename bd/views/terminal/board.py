"""The board as four columns, or two, or one, as the terminal's width allows."""

from __future__ import annotations

from collections.abc import Callable

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.panel import Panel
from rich.segment import Segment, SegmentLines
from rich.text import Text

from bd.api.overview import Board, Card, Column
from bd.errors import BdError
from bd.views import board as wording
from bd.views.board import HEADINGS, Remark
from bd.views.terminal import style
from bd.views.terminal.style import text

_COLOURS = {"ready": "blue", "in_progress": "yellow", "blocked": "red", "done": "green"}
_NARROWEST_COLUMN = 32
_FRAME = 2, 4  # the lines and the cells that a panel's border and padding take

Lines = list[list[Segment]]


class BoardView:
    """With `fit`, it shows as many cards as the screen has room for."""

    def __init__(self, board: Board, *, fit: bool = False) -> None:
        self._board = board
        self._fit = fit

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = self._board.columns
        across = next(n for n in (4, 2, 1) if n == 1 or options.max_width // n >= _NARROWEST_COLUMN)
        outer = options.update(width=options.max_width // across, height=None)
        inner = outer.update(width=max(outer.max_width - _FRAME[1], 1))
        room = max((console.height - 1) * across // len(columns) - _FRAME[0], 1) if self._fit else None
        for start in range(0, len(columns), across):
            band = columns[start : start + across]
            bodies = [self._body(console, inner, column, room) for column in band]
            height = max(map(len, bodies)) + _FRAME[0]
            panels = [
                console.render_lines(_panel(column, body, height), outer)
                for column, body in zip(band, bodies, strict=True)
            ]
            lines = ([segment for part in parts for segment in part] for parts in zip(*panels, strict=True))
            yield SegmentLines(lines, new_lines=True)
        if footer := ("Watching; Ctrl-C ends. " if self._fit else "") + wording.footer(self._board):
            yield style.single_line(text(footer, "dim"))

    def _body(self, console: Console, options: ConsoleOptions, column: Column, room: int | None) -> Lines:
        lines: Lines = []
        shown = 0
        for card in column.cards:
            drawn = console.render_lines(_card(card, self._board.now), options)
            if room is not None and len(lines) + len(drawn) + (shown + 1 < column.total) > room:
                break
            lines += drawn
            shown += 1
        if shown < column.total or not shown:
            words = f"and {column.total - shown:,} more" if column.total else "nothing"
            lines += console.render_lines(style.single_line(text(words, "dim italic")), options)
        return lines


def _panel(column: Column, body: Lines, height: int) -> Panel:
    colour = _COLOURS[column.name]
    title = Text(f"{HEADINGS[column.name]} {column.total:,}", f"bold {colour}")
    return Panel(
        SegmentLines(body, new_lines=True), title=title, title_align="left", border_style=colour, height=height
    )


def _card(card: Card, now: int) -> RenderableType:
    bead = card.bead
    remarks = wording.remarks(card, now) + wording.evidence(card) or [(bead.issue_type, "")]
    title = style.single_line(style.priority(bead), text(bead.title, limit=200))
    return Group(title, _Flow([text(bead.id, style.ID), *_toned(remarks)]))


def _toned(remarks: list[Remark]) -> list[Text]:
    return [text(words, "magenta" if words.startswith("@") else style.TONES[tone]) for words, tone in remarks]


class _Flow:
    """Indented phrases, with lines broken only between them."""

    def __init__(self, phrases: list[Text]) -> None:
        self._phrases = phrases

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = [Text("  ")]
        for phrase in self._phrases:
            if len(line) > 1 and sum(part.cell_len + 1 for part in line) + phrase.cell_len > options.max_width:
                yield style.single_line(*line)
                line = [Text("  ")]
            line.append(phrase)
        yield style.single_line(*line)


def watch(console: Console, load: Callable[[], Board], wait: Callable[[], None]) -> None:
    """Fill the screen with the board, again after each `wait`, until interrupted."""
    with Live(console=console, screen=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        while True:
            try:
                live.update(BoardView(load(), fit=True), refresh=True)
            except BdError as error:
                lines = text(f"Error: {error.message}", "red"), text(wording.STILL_WATCHING, "dim")
                live.update(Group(*lines), refresh=True)
            wait()
