"""A reflection: the facts of one finished task, what they show, and the reviews that agents added."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, cast

from bd.learning.memory import times
from bd.model.attempts import attempts_of, failures
from bd.model.facts import GateRun, ModeChoice, Route, Step, last_route, mode_name, recorded
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.text.secrets import redact
from bd.text.times import SECOND

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.model.record import Record
    from bd.tracker.context import Context
    from bd.tracker.transaction import Transaction

SPACE = "reflection"
WINDOW = 50
_REQUEST_CHARACTERS = 500


class GateRuns(TypedDict):
    runs: int
    failures: int
    passed: bool  # on its last run


class Facts(TypedDict, total=False):
    """What bd saw. A key that would be empty or zero is left out."""

    at: str
    request: str
    classification: str
    corrected_from: str
    composition: str
    mode: str
    chain: list[str]
    tokens_per_skill: dict[str, int]
    budget: int
    tokens_wanted: int
    compressions: int
    clarifications: int
    skills_outside_chain: list[str]
    gates: dict[str, GateRuns]
    mode_changes: list[str]
    attempts: int
    failures: list[str]
    verdict: str
    waiver: str
    seconds: int


class Improvement(NamedTuple):
    """`topic` says which items are the same mistake: a fixed name, `text` for the same words, or nothing for none."""

    text: str
    topic: str = ""


class Reflection:
    """Reviews add up: lists are joined, and of a score or a count the latest stands."""

    def __init__(self, bead_id: str, facts: Facts, reviews: list[Json]) -> None:
        self.bead = bead_id
        self.facts = facts
        self.reviews = reviews
        self.at = facts.get("at", "")
        self.last_change = max([self.at, *(review.get("at", "") for review in reviews)])
        self.category: str = facts.get("classification") or self._latest("classification") or ""
        self.chain: list[str] = facts.get("chain") or self._latest("chain") or []
        self.followups: int = self._latest("followups") or 0
        self.scores = {name: score for review in reviews for name, score in review.get("scores", {}).items()}
        self.wins = self._texts("wins")
        self.security_gaps = list(dict.fromkeys((*_gaps_shown_by(facts), *self._texts("security_gaps"))))
        self.derived = list(_improvements_shown_by(facts))
        shown = {item.text for item in self.derived}
        own = [Improvement(text, "text") for text in self._texts("improvements") if text not in shown]
        self.improvements = self.derived + own

    def _latest(self, name: str) -> Any:
        return next((review[name] for review in reversed(self.reviews) if name in review), None)

    def _texts(self, name: str) -> list[str]:
        return list(dict.fromkeys(text for review in self.reviews for text in review.get(name, ())))

    def noted(self, name: str) -> list[Json]:
        """The `patterns` or `evolution_triggers` that reviewers wrote themselves."""
        items = [item for review in self.reviews for item in review.get(name, ())]
        return [item for position, item in enumerate(items) if item not in items[:position]]


def gather(bead: Bead) -> Facts:
    route = last_route(bead) or Route()
    chain = route.chain
    gates: dict[str, GateRuns] = {}
    for run in recorded(bead, GateRun):
        tally = gates.setdefault(run.gate, {"runs": 0, "failures": 0, "passed": False})
        tally["passed"] = run.status == "pass"
        tally["runs"] += 1
        tally["failures"] += 0 if tally["passed"] else 1
    began, ended = bead.instant("started_at"), bead.instant("closed_at")
    facts = {
        "at": bead.closed_at or bead.updated_at,
        "request": one_line(redact(route.request or bead.title), _REQUEST_CHARACTERS),
        "classification": route.category,
        "mode": mode_name(bead),
        "chain": [link["skill"] for link in chain],
        "tokens_per_skill": {link["skill"]: link["tokens"] for link in chain},
        "tokens_wanted": route.wanted,
        **{
            name: getattr(route, name)
            for name in ("corrected_from", "composition", "budget", "compressions", "clarifications")
        },
        "skills_outside_chain": [step.skill for step in recorded(bead, Step) if step.reason],
        "gates": gates,
        "mode_changes": [f"{one.previous} -> {one.mode}" for one in recorded(bead, ModeChoice) if one.previous],
        "attempts": sum(attempt.stage == "began" for attempt in attempts_of(bead)),
        "failures": [one_line(reason, _REQUEST_CHARACTERS) for reason in failures(bead, ever=True)],
        "verdict": bead.verdict,
        "waiver": one_line(redact(bead.proof.get("waiver") or ""), _REQUEST_CHARACTERS),
        "seconds": max(ended - began, 0) // SECOND if began and ended else None,
    }
    return cast(Facts, {name: value for name, value in facts.items() if value})


def _improvements_shown_by(facts: Facts) -> Iterator[Improvement]:
    for gate, tally in facts.get("gates", {}).items():
        # One red run of the tests is how test-first work starts, and one slip at another gate is no habit yet.
        if tally["failures"] > 1 or not tally["passed"] or (tally["failures"] and gate != "test"):
            ending = "before passing" if tally["passed"] else "and did not pass in the end"
            topic = f"gate {gate}" if tally["failures"] > 1 else ""
            yield Improvement(f"{gate} failed {times(tally['failures'])} {ending}", topic)
    if failed := facts.get("failures"):
        yield Improvement(f"unattended, it failed {times(len(failed))}, last: {one_line(failed[-1], 200)}")
    if waiver := facts.get("waiver"):
        yield Improvement(f"evidence was waived: {waiver}", "waiver")
    if len(changes := facts.get("mode_changes", [])) > 2:
        yield Improvement(f"the mode changed {times(len(changes))}", "mode changes")
    for skill in dict.fromkeys(facts.get("skills_outside_chain", ())):
        yield Improvement(f"{skill} was needed but was not in the chain", f"skill {skill}")
    # The rest have detectors of their own.
    if count := facts.get("compressions"):
        yield Improvement(f"the chain did not fit its budget: {count} of its skills shrank or were dropped")
    if wrong := facts.get("corrected_from"):
        yield Improvement(f"the request was first classified as {wrong}")
    elif count := facts.get("clarifications"):
        yield Improvement(f"the request had to be clarified {times(count)}")


def _gaps_shown_by(facts: Facts) -> list[str]:
    scan = facts.get("gates", {}).get("security")
    shipped = facts.get("verdict") in ("verified", "unverified", "waived")
    return ["closed while the security gate was failing"] if scan and shipped and not scan["passed"] else []


def stage_reflection(tx: Transaction, bead: Bead) -> None:
    facts, stored = gather(bead), tx.records.get(SPACE, bead.id)
    if not stored or stored.fields.get("facts") != facts:
        tx.change.put(SPACE, bead.id, {"facts": facts})


def _from_record(record: Record) -> Reflection:
    return Reflection(record.key, record.fields.get("facts", {}), record.entries)


def reflection_of(ctx: Context, bead: Bead) -> Reflection:
    """As recorded at its close; for a bead that is open or was imported closed, as its facts stand."""
    record = ctx.records.get(SPACE, bead.id)
    if record and bead.status == "closed":
        return _from_record(record)
    return Reflection(bead.id, gather(bead), record.entries if record else [])


def latest(ctx: Context, limit: int = WINDOW) -> list[Reflection]:
    """The reflections most recently made or reviewed, in the order in which their tasks ended. 0 gives all."""
    return sorted(map(_from_record, reversed(ctx.records.latest(SPACE, limit))), key=lambda found: found.at)
