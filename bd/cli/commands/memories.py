from __future__ import annotations

from bd.api import learning
from bd.api.learning import KINDS, Memory
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option, switch
from bd.views.learned import memory_lines


@declare(
    argument("words", many=True, metavar="[TEXT]..."),
    option("-k", "--kind", repeat="refuse", help="Only this kind.", choices=KINDS),
    switch("--long", "in_full", help="Whole texts; in JSON, a list with kinds, sources and counts."),
)
def command(app: App, words: tuple[str, ...], kind: str | None, in_full: bool) -> dict[str, str] | list[Memory]:
    """List memories, or those whose key or text contains TEXT."""
    found, problems = learning.memories(app.ctx, " ".join(words), kind)
    app.warn(*problems)
    empty = "No memory matches." if words or kind else 'No memories yet. Add one with: bd remember "TEXT"'
    app.show([line for memory in found for line in memory_lines(memory, in_full=in_full)] or empty)
    app.versioned = False
    return found if in_full else {memory.key: memory.value for memory in found}
