"""What the page shows, as JSON. Beads are referred to by their place in `beads`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bd.api.overview import Card, Survey
from bd.model.bead import Bead
from bd.model.facts import GateRun
from bd.model.vocabulary import WAITING_EDGES
from bd.text.display import one_line, plain
from bd.text.jsonl import Json
from bd.text.times import format_time
from bd.views import board, detail
from bd.views.drawing import Graph, graphs_of
from bd.views.page.agents import agents
from bd.views.page.layout import cells, drawn_edges
from bd.views.page.trends import gate_runs, trends
from bd.views.words import local, local_text, state_of

_LONGEST_TEXT = 20_000
_RUNS = 12


def board_content(survey: Survey) -> Json:
    beads = survey.web.beads
    place = {bead.id: number for number, bead in enumerate(beads)}
    graphs = [graph for graph in graphs_of(survey.web._replace(beads=_with_context(beads))) if len(graph.beads) > 1]
    return graph_content(survey, graphs) | {
        "columns": [
            {"name": name, "heading": board.HEADINGS[name], "beads": [place[bead] for bead in ids if bead in place]}
            for name, ids in survey.columns.items()
        ],
        "holdups": [[place[bead.id], waiting] for bead, waiting in survey.holdups],
        "agents": agents(survey, place),
        "trends": trends(beads, survey.now),
    }


def _with_context(beads: list[Bead]) -> list[Bead]:
    """Unfinished beads, with the closed ones that they waited for or are made of."""
    unfinished = {bead.id for bead in beads if bead.status != "closed"}
    needed = {
        edge["depends_on_id"]
        for bead in beads
        if bead.id in unfinished
        for edge in bead.edges
        if edge["type"] in WAITING_EDGES
    }
    return [bead for bead in beads if bead.id in unfinished or bead.id in needed or bead.parent in unfinished]


def graph_content(survey: Survey, graphs: Sequence[Graph]) -> Json:
    place = {card.bead.id: number for number, card in enumerate(survey.cards)}
    return {
        "project": one_line(survey.prefix),
        "now": f"{local(format_time(survey.now)):%Y-%m-%d %H:%M %Z}",
        "beads": [_bead(survey, card, place) for card in survey.cards],
        "graphs": [_graph(graph, place) for graph in graphs],
    }


def _bead(survey: Survey, shown: Card, place: dict[str, int]) -> Json:
    bead = shown.bead
    standing = shown.standing or survey.standings.get(bead.id)
    always = {"id": bead.id, "title": one_line(bead.title), "priority": bead.priority, "type": bead.issue_type}
    optional = {
        "status": detail.full_status(bead),
        "state": state_of(bead),
        "holder": detail.holder(bead),
        "remarks": board.remarks(shown, survey.now),
        "evidence": board.evidence(shown),
        "fields": detail.short_fields(bead),
        "handoff": detail.handoff_lines(bead),
        "standing": standing.to_json() if standing else None,
        "proof": detail.proof_lines(bead),
        "runs": [_run(run) for run in gate_runs(bead)[-_RUNS:]],
        "texts": detail.long_texts(bead),
        "notes": detail.notes(bead),
        "comments": detail.comments(bead),
        "edges": [[place[e["depends_on_id"]], e["type"]] for e in bead.edges if e["depends_on_id"] in place],
    }
    harmless: Json = _harmless(always | {name: value for name, value in optional.items() if value})
    return harmless


def _run(run: GateRun) -> Json:
    shown = ("gate", "command", "status", "seconds", *(() if run.status == "pass" else ("tail",)))
    return {name: getattr(run, name) for name in shown} | {"at": local_text(run.at)}


def _harmless(value: Any) -> Any:
    """A browser hides control characters and obeys direction overrides, so they are spelt out here too."""
    if isinstance(value, str):
        cut = "\n… (cut here; bd show has all of it)" if len(value) > _LONGEST_TEXT else ""
        return plain(value[:_LONGEST_TEXT]) + cut
    if isinstance(value, dict):
        return {name: _harmless(item) for name, item in value.items()}
    return [_harmless(item) for item in value] if isinstance(value, list | tuple) else value


def _graph(graph: Graph, place: dict[str, int]) -> Json:
    edges = drawn_edges(graph)
    return {
        "root": place[graph.root],
        "path": [place[bead] for bead in graph.critical_path],
        "nodes": [[place[bead], *cell] for bead, cell in cells(graph, edges).items()],
        "edges": [
            [
                place[edge.target],
                place[edge.source],
                "critical" if graph.is_critical(edge) else "needs" if edge.type in WAITING_EDGES else "tie",
            ]
            for edge in edges
        ],
    }
