from __future__ import annotations

from typing import TypedDict

from bd.api import overview, reading
from bd.cli.app import App
from bd.cli.declaring import Group, bead_argument, switch
from bd.errors import InvalidInput
from bd.text.display import counted
from bd.views.drawing import Component, Graph, GraphJson, graphs_of
from bd.views.words import loop_text

command = Group(
    """Draw dependencies, with the critical path marked.

    `bd graph ID` draws everything joined to a bead, and `bd graph` all unfinished work. Add --compact or --box for
    another layout, or --mermaid, --dot or --html for another format.
    """
)


class CycleCount(TypedDict):
    cycle_count: int


class GraphCheck(TypedDict):
    clean: bool
    cycles: list[list[str]]
    summary: CycleCount


@command.add(
    "default",
    bead_argument(required=False),
    switch("--all", "everything", help="All unfinished work, as without an id."),
    switch("--compact", help="Layer by layer, naming what each bead needs."),
    switch("--box", help="Layer by layer, in boxes."),
    switch("--mermaid", help="Print a Mermaid flowchart."),
    switch("--dot", help="Print Graphviz DOT."),
    switch("--html", help="Print a self-contained page."),
    hidden=True,
)
def draw(app: App, /, bead_id: str | None, everything: bool, **forms: bool) -> GraphJson | list[Component] | None:
    """Draw everything joined to a bead, or all unfinished work."""
    chosen = [name for name, is_on in forms.items() if is_on]
    if len(chosen) > 1:
        raise InvalidInput(f"--{chosen[0]} and --{chosen[1]} exclude each other", code="usage", hint="Choose one.")
    if bead_id and everything:
        raise InvalidInput("--all and an id exclude each other", code="usage", hint="Leave one of them out.")
    web = overview.web_around(app.ctx, bead_id) if bead_id else overview.unfinished_web(app.ctx)
    graphs = [Graph(web, reading.resolve(app.ctx, bead_id))] if bead_id else graphs_of(web)
    if app.json:
        return graphs[0].to_json() if bead_id else [graph.to_component_json() for graph in graphs]
    if chosen == ["html"]:
        from bd.views.page.document import file_document
        from bd.views.page.snapshot import graph_snapshot

        app.say(file_document(graph_snapshot(app.ctx, graphs[0] if bead_id else None)))
    else:
        _show(app, graphs, chosen[0] if chosen else "lanes")
    return None


def _show(app: App, graphs: list[Graph], form: str) -> None:
    if form == "mermaid":
        from bd.views.diagrams import mermaid

        chart = mermaid(graphs)
        app.say(chart.lines)
        if chart.cut:
            app.notice(f"{chart.cut}. --dot and --html draw them all.")
    elif form == "dot":
        from bd.views.diagrams import dot

        app.say(dot(graphs))
    elif not graphs:
        app.say("No bead is unfinished.")
    elif app.terminal:
        from bd.views.terminal.graph import GraphView

        app.draw(GraphView(graphs, form))
    else:
        from bd.views.plain import graph_lines

        app.say(graph_lines(graphs, boxes=form == "box"))


@command.add("check")
def check(app: App) -> GraphCheck:
    """Look for cycles, and fail if there is one."""
    if not (loops := overview.cycles(app.ctx)):
        app.show("No cycles.")
    else:
        app.exit_code = 1
        app.say(f"{counted(len(loops), 'cycle')}; remove one dependency from each:")  # under --json, on stderr
        app.show(f"  {loop_text(loop)}  (bd dep remove {loop[-1]} {loop[0]})" for loop in loops)
    return {"clean": not loops, "cycles": loops, "summary": {"cycle_count": len(loops)}}
