"""What `bd run` records on a bead. The count of its attempts derives from this, so it outlasts any run."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bd.model.bead import Bead
from bd.model.delivery import LANDING
from bd.model.facts import mode_name
from bd.text.jsonl import Json
from bd.text.times import SECOND, parse_time

ATTEMPT, SET_ASIDE = "attempt", "set_aside"
HUMAN = "human"  # the label of a bead that waits for a person
QUESTION, RESPONSE = "Question: ", "Response: "  # each opens a comment
LOG_FOLDER = "run-logs"  # in the clone's home
Stage = Literal["began", "closed", "failed", "stalled", "uncounted", "refunded"]
_LONGEST_JUDGING = 600  # seconds for which a run is trusted to be alive after its agent's time is up


class Attempt(NamedTuple):
    """One step of an attempt, which `began` in `mode`, with `seconds` to use, as one of at `most` so many.

    `stalled`: it is closed, and its run cannot land it. An `uncounted` attempt failed through no fault of the bead,
    and `refunded` says so of all before it. `voids` has the times of approvals that do not count.
    `said` are the agent's last words.
    """

    stage: Stage = "began"
    run: str = ""
    agent: str = ""
    mode: str = ""
    most: int = 0
    reason: str = ""
    said: str = ""
    log: str = ""
    seconds: float = 0
    cost: float | None = None
    voids: Sequence[str] = ()
    at: str = ""

    def stored(self) -> Json:
        return {name: value for name, value in self._asdict().items() if value or (name == "cost" and value == 0)}


def attempts_of(bead: Bead) -> list[Attempt]:
    return [Attempt(**{name: fact[name] for name in Attempt._fields if name in fact}) for fact in bead.facts(ATTEMPT)]


def last_attempt(bead: Bead) -> Attempt | None:
    return next(reversed(attempts_of(bead)), None)


def under_way(bead: Bead, now: int) -> Attempt | None:
    """An attempt that its run has yet to judge. It lapses, since that run's machine may be gone for good."""
    last = last_attempt(bead)
    if last is None or last.stage != "began":
        return None
    return last if now < parse_time(last.at) + (last.seconds + _LONGEST_JUDGING) * SECOND else None


def failures(bead: Bead, *, ever: bool = False) -> list[str]:
    """Why each attempt or landing failed, since the bead was last set aside."""
    found: list[str] = []
    for fact in bead.facts():
        if (fact["kind"], fact.get("stage") or fact.get("outcome")) in ((ATTEMPT, "failed"), (LANDING, "failed")):
            found.append(str(fact.get("reason", "")))
        elif not ever and (fact["kind"] == SET_ASIDE or (fact["kind"], fact.get("stage")) == (ATTEMPT, "refunded")):
            found.clear()
    return found


def facts_since_attempt(bead: Bead, kind: str) -> list[Json]:
    """Those of one kind that came after the last step of an attempt."""
    facts = bead.facts()
    last = max((place for place, fact in enumerate(facts) if fact["kind"] == ATTEMPT), default=-1)
    return [fact for fact in facts[last + 1 :] if fact["kind"] == kind]


def approvals_since_attempt(bead: Bead) -> list[str]:
    """Their times."""
    return [fact["at"] for fact in facts_since_attempt(bead, "review") if fact.get("action") == "approved"]


def first_mode(bead: Bead) -> str:
    """The mode of the first attempt since a person last had the bead."""
    mode = None
    for fact in bead.facts():
        if fact["kind"] == ATTEMPT and fact.get("stage") == "began" and mode is None:
            mode = str(fact.get("mode", ""))
        elif fact["kind"] == SET_ASIDE:
            mode = None
    return (mode_name(bead) or "") if mode is None else mode


def was_refunded(bead: Bead) -> bool:
    return any(fact.get("stage") == "refunded" for fact in bead.facts(ATTEMPT))


def why_set_aside(bead: Bead) -> str:
    """Empty for a bead that is itself the question."""
    return next((str(fact.get("reason", "")) for fact in reversed(bead.facts(SET_ASIDE))), "")


def last_log(bead: Bead) -> str:
    """The name of the file with its last agent's output, in the clone where that ran."""
    return next((attempt.log for attempt in reversed(attempts_of(bead)) if attempt.log), "")
