from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bd.api import learning
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option, switch
from bd.cli.input import read_source
from bd.errors import InvalidInput
from bd.text import limits
from bd.text.files import decode
from bd.views import learned

if TYPE_CHECKING:
    from bd.api.results import Document, ReflectionMetrics


@declare(
    bead_argument(required=False),
    option("--win", "wins", repeat="list", default=(), metavar="TEXT", help="What went well. Repeatable."),
    option(
        "--improve",
        "improvements",
        repeat="list",
        default=(),
        metavar="TEXT",
        help="What to do differently. Repeatable.",
    ),
    option(
        "--score",
        "scores",
        repeat="list",
        default=(),
        metavar="NAME=VALUE",
        help="From 0 to 5. Optional and repeatable.",
    ),
    option(
        "--security-gap", "security_gaps", repeat="list", default=(), metavar="TEXT", help="A check that was missed."
    ),
    option("--followups", metavar="N", help="How often the user had to ask for an explanation."),
    option(
        "-f",
        "--file",
        repeat="refuse",
        metavar="PATH",
        help="Read the review from YAML, as --show prints it (`-` is stdin).",
    ),
    switch("--show", help="Print the reflection as YAML."),
    switch("--stats", help="Print the metrics of all reflections."),
    variants={"stats": "ReflectionMetrics"},
)
def command(
    app: App, /, bead_id: str | None, file: str | None, show: bool, stats: bool, **given: Any
) -> Document | ReflectionMetrics:
    """Review a task: see the questions, answer them, read it back."""
    reviewing = file is not None or any(value not in (None, ()) for value in given.values())
    if stats and (bead_id or show or reviewing):
        raise InvalidInput("--stats covers all beads and takes nothing else", hint="Run `bd reflect --stats` alone.")
    if stats:
        app.show(learned.metrics_lines(metrics := learning.reflection_metrics(app.ctx)))
        return metrics
    if reviewing:
        data, source = (b"", "") if file is None else read_source(file, limits.YAML_BYTES, as_text=True)
        done = learning.review(app.ctx, bead_id, None if file is None else (decode(data, source), source), **given)
        bead_id = done.bead
        if not show:
            app.confirm(f"✓ Reviewed {done.bead}")
            app.confirm(f"Proposed {bead.id}: {bead.title} (bd evolve {bead.id})" for bead in done.proposals)
    document = learning.reflection(app.ctx, bead_id or app.last_touched(), with_questions=not (reviewing or show))
    if show:
        app.show(learned.reflection_yaml(document))
    elif not reviewing:
        app.show(learned.question_lines(document))
    return document
