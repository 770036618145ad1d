"""A bead's own page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.model.attempts import attempts_of
from bd.model.criteria import criteria_in
from bd.model.delivery import has_code
from bd.model.handoff import PARTS, latest_handoff
from bd.model.proof import Proof, proof_of
from bd.model.review import reviews_of
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.views import timeline
from bd.views.page.cards import card, filled, link, moment
from bd.views.page.change import findings
from bd.views.page.prose import prose
from bd.views.page.trends import gate_runs

if TYPE_CHECKING:
    from bd.api.dossier import Dossier
    from bd.model.bead import Bead
    from bd.model.shapes import FieldChange, HistoryEntry

_TEXTS = ("description", "design", "acceptance_criteria", "close_reason")
_PLUMBING = {
    "baseline": ("gates", "strict"),
    "branch": ("made", "checkout", "opened_from"),
}  # it means nothing to a reader
_RUNS = 12
_HISTORY = 200


def sheet(dossier: Dossier) -> Json:
    bead, standing, history = dossier.card.bead, dossier.standing, dossier.history or []
    criteria, record = criteria_in(bead.acceptance_criteria), bead.record
    return card(dossier.card) | filled(
        mark=dossier.mark,
        storedTitle=bead.title != one_line(bead.title) and bead.title,
        labels=bead.labels,
        external=record.get("external_ref"),
        author=record.get("created_by"),
        created=moment(bead.created_at),
        updated=moment(bead.updated_at),
        due=moment(record.get("due_at")),
        texts={name: prose(record[name]) for name in _TEXTS if record.get(name)},
        criteria=criteria and [sum(one.is_met for one in criteria), len(criteria)],
        standing=standing and standing.to_json(),
        handoff=_handoff(bead),
        proof=bead.verdict and _proof(dossier),
        awaited=dossier.awaited,
        runs=[
            {name: getattr(run, name) for name in ("gate", "command", "status", "seconds", "tail", "actor")}
            | {"at": moment(run.at)}
            for run in reversed(gate_runs(bead)[-_RUNS:])
        ],
        attempts=[
            {"stage": one.stage, "agent": one.agent, "reason": one.reason, "said": one.said, "at": moment(one.at)}
            for one in attempts_of(bead)
            if one.stage in ("failed", "uncounted", "stalled")
        ],
        talk=_talk(bead),
        needs=[link(other) | {"edge": kind} for other, kind in dossier.needs],
        neededBy=[link(other) | {"edge": kind} for other, kind in dossier.needed_by],
        history=[*map(_step, history[:_HISTORY])],
        older=max(len(history) - _HISTORY, 0),
    )


def _handoff(bead: Bead) -> Json | None:
    if not (handoff := latest_handoff(bead)):
        return None
    parts = [[name.capitalize(), prose(str(text))] for name in (*PARTS, "note") if (text := handoff.get(name))]
    return {"who": handoff["actor"], "to": handoff.get("to"), "at": moment(handoff["at"]), "parts": parts}


def _proof(dossier: Dossier) -> Json:
    bead, proof, code = dossier.card.bead, proof_of(dossier.card.bead), dossier.code
    closers = (entry["actor"] for entry in dossier.history or () if entry["action"] == "close" and entry["applied"])
    shown = {"summary": _summary(bead, proof), "by": (proof and proof.closed_by) or next(closers, "")}
    if proof is None or bead.verdict == "not done":
        return shown
    place = code and {"state": code.state, "words": str(code)}
    found = findings(proof.receipt, proof.doubts)
    return shown | found | filled(warnings=proof.warnings, code=place, hasCode=has_code(bead), change=proof.change)


def _summary(bead: Bead, proof: Proof | None) -> str:
    if proof is None:
        return "It was closed outside bd, or imported as closed, so no gate ran and no evidence was recorded."
    if bead.verdict == "not done":
        return f"It was dropped ({proof.dropped_as}), so no evidence was owed."
    if bead.verdict != "unverified":
        applied = {gate: command for gate, command in proof.gates.items() if command}
        return proof._replace(gates=applied).summary()[0].partition(": ")[2]
    if not proof.gates:
        return "Nothing was checked: the project had no gates, or none was owed" + (
            f" in mode {proof.mode}." if proof.mode else "."
        )
    causes = [
        f"nothing under the paths of {gate} changed" if gate in proof.untouched else f"{gate} is declared as none"
        for gate in proof.gates
    ]
    return f"No gate ran: {'; '.join(causes)}."


def _talk(bead: Bead) -> list[Json]:
    """Notes, comments and reviews, oldest first."""
    entries = [
        *((note.at, note.actor, note.kind or "note", note.text) for note in bead.note_entries),
        *((entry["created_at"], entry["author"], "comment", entry["text"]) for entry in bead.comments),
        *((one.at, one.actor, f"review {one.action}", one.text) for one in reviews_of(bead)),
    ]
    entries.sort(key=lambda entry: moment(entry[0]) or 0)
    return [{"at": moment(at), "who": who, "kind": kind, "body": prose(text)} for at, who, kind, text in entries]


def _step(entry: HistoryEntry) -> Json:
    """Of a list, only what came and went is shown."""
    changes = [*map(_difference, entry["changes"])]
    told = timeline.changes(entry | {"changes": changes})
    return {
        "at": moment(entry["at"]),
        "who": entry["actor"],
        "did": timeline.action(entry).replace("_", " "),
        "changes": [one for one in told if one[0] not in _PLUMBING.get(entry["action"], ())],
    }


def _difference(change: FieldChange) -> FieldChange:
    if change["field"] not in ("labels", "dependencies"):
        return change
    old, new = change["old"] or [], change["new"] or []
    moved = [*(f"+{item}" for item in new if item not in old), *(f"−{item}" for item in old if item not in new)]
    return {"field": change["field"], "old": None, "new": moved}
