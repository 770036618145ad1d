from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.api import learning
from bd.api.learning import KINDS
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option
from bd.cli.input import words_or_file
from bd.cli.options import text_options
from bd.views.learned import remembered_lines


class Remembered(TypedDict):
    key: str
    value: str
    action: str
    kind: str
    recurrence_of: NotRequired[str]
    recurrences: NotRequired[int]


@declare(
    argument("words", many=True, metavar="[TEXT]..."),
    option("--key", help="Its name; by default its first words. A key that you give replaces what it held."),
    option("-k", "--kind", help="What sort of lesson it is.", choices=KINDS),
    *text_options(),
)
def command(
    app: App, words: tuple[str, ...], key: str | None, kind: str | None, file: str | None, stdin: bool
) -> Remembered:
    """Keep a lesson for every agent, to be recalled when it fits."""
    done = learning.remember(app.ctx, words_or_file("the memory", words, file, stdin), key=key, kind=kind)
    app.warn(*done.warnings)
    app.confirm(remembered_lines(done))
    shown = Remembered(key=done.memory.key, value=done.memory.value, action=done.action, kind=done.memory.kind)
    if done.recurred:
        shown["recurrence_of"], shown["recurrences"] = done.recurred.key, done.recurred.recurrences
    return shown
