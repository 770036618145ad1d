from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING

from bd.api.requests import CATEGORIES, MODES, Requests, Routed
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option, switch
from bd.cli.input import read_source, words_or_file
from bd.cli.options import text_options
from bd.errors import InvalidInput
from bd.views import routes

if TYPE_CHECKING:
    from bd.api.results import RoutingMetrics
    from bd.api.route_json import RouteJson


@declare(
    argument("words", many=True, metavar="[TEXT]..."),
    option("--category", metavar="NAME", help=f"Settle the kind of work: {', '.join(CATEGORIES)}."),
    option("--mode", metavar="MODE", help=f"Settle the mode: {', '.join(MODES)}."),
    switch("--start", help="Create a bead with this mode, chain and gates, and start on it."),
    option("--bead", "bead_id", metavar="ID", help="Route a bead that exists.", names_beads=True),
    switch("--strict", help="Fail if a skill of the chain is missing, or skills form a cycle."),
    switch("--correct", help="Teach the project that TEXT, or your last request, is --category/--mode."),
    option("--confirm", metavar="KEY", help="Settle an unsure request as --category/--mode, and learn from it."),
    switch("--stats", help="Measure routing from this clone's log."),
    option(
        "--batch",
        repeat="refuse",
        metavar="FILE",
        help='Route each {"text": ...} line of FILE, or of stdin for -. Logs nothing.',
    ),
    *text_options(),
    variants={"stats": "RoutingMetrics"},
)
def command(
    app: App,
    words: tuple[str, ...],
    category: str | None,
    mode: str | None,
    start: bool,
    bead_id: str | None,
    strict: bool,
    correct: bool,
    confirm: str | None,
    stats: bool,
    batch: str | None,
    file: str | None,
    stdin: bool,
) -> RouteJson | RoutingMetrics | None:
    """Decide how to go about a request: mode, skills and checks.

    When it is unsure it lists the likely readings, starts nothing and exits with 0.
    """
    actions = {"--start": start, "--correct": correct, "--stats": stats, "--batch": batch is not None}
    given = [name for name, chosen in actions.items() if chosen]
    if confirm is not None:
        given = ["--confirm", *(name for name in given if name != "--start")]
    if (stats or batch is not None or confirm is not None) and (words or file or stdin or bead_id):
        given.append("a request")
    if len(given) > 1:
        raise InvalidInput(f"{given[0]} cannot be used with {given[1]}", code="usage", hint="Run them one at a time.")
    needs_tracker = start or correct or stats or bead_id or confirm is not None
    requests = Requests(app.ctx if needs_tracker else app.optional_ctx, app.env, os.getcwd())
    if confirm is not None:
        return _show(app, requests.confirm(confirm, mode=mode, category=category, strict=strict, start=start))
    if stats:
        app.show(routes.statistics_lines(figures := requests.statistics()))
        return figures
    if batch is not None:
        for result in requests.route_each(*read_source(batch), mode=mode, category=category, strict=strict):
            sys.stdout.write(json.dumps(result) + "\n")  # ASCII, so that no reader finds a line end inside a string
            if "error" in result:
                app.fail(InvalidInput(str(result["error"]), hint=str(result["hint"])), as_json=False)
        return None
    if correct and category is None and mode is None:
        words, category, mode = _take_label(words)
    text = words_or_file("the request", words, file, stdin)
    if correct:
        app.confirm(
            routes.corrected_lines(corrected := requests.correct(text, bead_id=bead_id, mode=mode, category=category))
        )
        return corrected

    def route(mode: str | None, category: str | None) -> Routed:
        return requests.route(text, mode=mode, category=category, strict=strict, bead_id=bead_id, start=start)

    routed = route(mode, category)
    if routed.result["uncertain"] and app.interactive:
        if not (answer := _ask(app, routed.result)):
            return None
        routed = route(answer.get("mode"), answer.get("category"))
    return _show(app, routed)


def _show(app: App, routed: Routed) -> RouteJson:
    result, recalled, briefing = routed.result, routed.recalled, routed.briefing
    app.warn(*result["warnings"])
    if briefing:
        from bd.cli.commands.start import show_briefing

        app.show([*routes.started_lines(result), ""])
        show_briefing(app, briefing)
        result["briefing"] = briefing.to_json()
        return result
    app.show(routes.decision_lines(result))
    if recalled:
        from bd.api.learning import describe

        app.show(describe(recalled))
    return result


def _label(word: str) -> dict[str, str]:
    """`review`, `plan`, `debug` and `refactor` name both; in capitals they are the mode."""
    if word not in MODES and (category := word.lower().replace("-", "_")) in CATEGORIES:
        return {"category": category}
    return {"mode": word.upper()} if word.upper() in MODES else {}


def _take_label(words: tuple[str, ...]) -> tuple[tuple[str, ...], str | None, str | None]:
    """`--correct bug` is short for `--correct --category bug`. Among loose words, a label is just a word."""
    labels = [word for word in words if _label(word)]
    rest = tuple(word for word in words if word not in labels)
    if len(labels) != 1 or len(rest) > 1 or (rest and " " not in rest[0]):
        return words, None, None
    return rest, _label(labels[0]).get("category"), _label(labels[0]).get("mode")


def _ask(app: App, decision: RouteJson) -> dict[str, str]:
    from bd.cli.clicking import ask

    app.say(routes.question_lines(decision))
    numbered = {str(number): candidate for number, candidate in enumerate(decision["candidates"], start=1)}
    while reply := ask("A number, category or mode (Enter to leave it)"):
        if answer := numbered.get(reply) or _label(reply):
            return dict(answer)
    return {}
