from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from bd.cli.app import App
from bd.cli.declaring import argument, commas, declare, option, switch
from bd.cli.options import basic_filters, read_filters, single
from bd.errors import Refused
from bd.views.words import named_ids

if TYPE_CHECKING:
    from bd.api.running.loop import Asked
    from bd.api.running.results import News, Preview, Report
    from bd.model.arguments import Filters


@declare(
    argument("args", many=True, metavar="[-- HOST_FLAGS...]"),
    single("--agent", metavar="HOST", help="claude, codex, gemini or opencode."),
    single("--command", metavar="CMD", help="Any other agent: a shell command that reads its briefing on stdin."),
    single("--reviewer", metavar="HOST|CMD", help="A second agent, which must approve each bead."),
    single("-j", "--jobs", metavar="N", help="Agents at a time (1)."),
    single("--attempts", metavar="N", help="Attempts for each bead (2)."),
    single("--timeout", metavar="TIME", help="For one attempt (20m)."),
    single("--max-beads", metavar="N", help="Start no more beads than this."),
    single("--max-cost", metavar="DOLLARS", help="Start nothing once this is spent."),
    single("--max-time", metavar="TIME", help="Start nothing after this long."),
    switch("--dry-run", help="Show the agent's command and the order of the beads."),
    option("--parent", "under", repeat="list", metavar="ID", help="Only its descendants."),
    commas("--id", "ids", help="Only these beads."),
    *(one for one in basic_filters() if one.name != "assignee"),
)
def command(app: App, /, dry_run: bool, **given: Any) -> Report | Preview:
    """Have agents work through the ready beads, unattended, and land what they prove.

    The words after `--` go to the host, which gets no permission but those.
    """
    from bd.api.running import loop
    from bd.views import runs

    asked = loop.Asked(**{name: given.pop(name) for name in loop.Asked._fields})
    filters: Any = read_filters(given)
    if dry_run:
        preview = loop.preview(app.ctx, asked, filters)
        app.show(runs.preview_lines(preview))
        app.warn(*preview.notices)
        return preview
    report = _run(app, asked, filters)
    app.show(runs.report_lines(report))
    if report.outcome == "interrupted":
        app.notice("Interrupted. The next `bd run` goes on from here.")
        app.exit_code = 130
    elif not report.ok:
        raise _failure(report)
    return report


def _run(app: App, asked: Asked, filters: Filters) -> Report:
    from bd.api.running import loop
    from bd.views.prompts import prompts
    from bd.views.runs import news_lines

    def tell(news: News) -> None:
        if news.kind == "warning":
            app.notice("\n".join(news_lines(news)))
        elif not app.switches.get("quiet"):
            app.say(news_lines(news))
            sys.stdout.flush()  # whoever reads a pipe is following along

    ctx = app.ctx
    if not app.terminal or app.switches.get("quiet"):
        return loop.run(ctx, asked, filters, prompts(app.env), tell=tell)
    from bd.views.terminal.runs import LiveRun

    with LiveRun(app.console) as view:
        return loop.run(ctx, asked, filters, prompts(app.env), tell=view.tell, show=view.show)


def _failure(report: Report) -> Refused:
    if (stop := report.stopped) and report.outcome == "stopped":
        return Refused(f"the run stopped: {stop.reason}", code=stop.code, hint=stop.hint, **report._asdict())
    missed = [entry.id for entry in (*report.set_aside, *report.unfinished)]
    hint = "`bd human` and `bd review` list what waits for you." if report.set_aside else "`bd run` goes on from here."
    return Refused(f"not landed: {named_ids(missed)}", code="not_landed", hint=hint, **report._asdict())
