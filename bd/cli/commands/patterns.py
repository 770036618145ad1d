from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import learning
from bd.cli.app import App
from bd.cli.declaring import declare
from bd.views.learned import pattern_lines

if TYPE_CHECKING:
    from bd.api.results import Pattern


@declare()
def command(app: App) -> list[Pattern]:
    """Show what keeps going wrong in the last 50 reflections."""
    patterns, reflections = learning.patterns(app.ctx)
    app.show(pattern_lines(patterns, reflections))
    return patterns
