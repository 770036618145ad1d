"""What bd records on a bead as the work goes on.

Every field has a default, because another release may have written less than this one reads.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar

from bd.model.bead import Bead
from bd.text.jsonl import Json

RunStatus = Literal["pass", "fail", "timeout", "error"]


class GateRun(NamedTuple):
    """`content` is what it ran on, `changed` the files that moved under it. A `reused` pass was made earlier.

    `folder` is where it ran, from the top of the checkout. `tests` is how many ran, if the runner said. `failed` has
    the failing tests of a JUnit report. A `flaky` gate has both failed and passed on this content. One that `was_red`
    failed before the work began too; if it passes all the same, it had no `new_failures`. A pass comes `after_red` if
    the gate was seen to fail on the old code with the same tests.
    """

    gate: str = ""
    command: str = ""
    status: RunStatus = "error"
    exit: int | None = None
    seconds: float = 0
    tail: str = ""
    content: str = ""
    changed: Sequence[str] = ()
    reused: bool = False
    actor: str = ""
    at: str = ""
    folder: str = ""
    tests: int | None = None
    failed: Sequence[str] = ()
    flaky: bool = False
    was_red: bool = False
    new_failures: Sequence[str] = ()
    after_red: bool = False

    @property
    def holds(self) -> bool:
        """A pass proves nothing about content that changed under it."""
        return self.status == "pass" and not self.changed


class Untouched(NamedTuple):
    """A gate was not run on `content`, because the work had changed nothing under its `paths`."""

    gate: str = ""
    content: str = ""
    paths: Sequence[str] = ()


class ModeChoice(NamedTuple):
    mode: str = ""
    previous: str | None = None
    reason: str | None = None


class Baseline(NamedTuple):
    """The content and commit that work began on. Unknown content is empty, and counts as changed.

    `strict` and the commands in `gates` are as the config had them then, since the config need not be committed.
    """

    content: str = ""
    commit: str | None = None
    at: str = ""
    strict: bool = False
    gates: Mapping[str, str | None] = {}


class Debt(NamedTuple):
    """The gates of a mode that was left with changed files. They are owed until the files are as in `content`."""

    mode: str | None = None
    gates: Sequence[str] = ()
    content: str = ""


class Link(TypedDict):
    """One skill of a chain, and what it costs to read in that form."""

    skill: str
    tokens: int
    form: str


class Route(NamedTuple):
    """How a request was read. `wanted` is the tokens that the whole chain would have taken."""

    request: str = ""
    category: str | None = None
    mode: str | None = None
    confidence: float = 0
    composition: str | None = None
    chain: Sequence[Link] = ()
    budget: int = 0
    tokens: int = 0
    quality_gates: Sequence[str] = ()
    skills: Sequence[str] = ()
    wanted: int = 0
    compressions: int = 0
    clarifications: int = 0
    corrected_from: str | None = None


class ImpliedRoute(Route):
    """Read from a bead's words at its start. It guides the work, and changes nothing that is owed.

    It is a kind of its own so that earlier releases, which would take it for a binding route, pass over it.
    """


class Step(NamedTuple):
    """A skill that was worked through. It has a `reason` if it was not the next in the chain."""

    skill: str = ""
    note: str = ""
    reason: str | None = None
    actor: str = ""


class Withdrawal(NamedTuple):
    """A claim that lost at once, so that nobody worked under it."""

    claim: str = ""


Fact = GateRun | Untouched | ModeChoice | Baseline | Debt | Route | Step | Withdrawal
F = TypeVar("F", bound=Fact)

KINDS: dict[type, str] = {
    GateRun: "gate",
    Untouched: "untouched",
    ModeChoice: "mode",
    Baseline: "baseline",
    Debt: "debt",
    Route: "route",
    ImpliedRoute: "implied_route",
    Step: "step",
    Withdrawal: "withdrawn",
}
_FROM_THE_EVENT = ("actor", "at")
_ONLY_WHEN_SET: dict[type, tuple[str, ...]] = {
    GateRun: ("changed", "reused", "folder", "failed", "flaky", "was_red", "new_failures", "after_red"),
    Baseline: ("strict", "gates"),
}


def stored(fact: Fact) -> Json:
    """A fact as an op holds it."""
    unset = {name for name in _ONLY_WHEN_SET.get(type(fact), ()) if not getattr(fact, name)}
    if isinstance(fact, GateRun) and fact.tests is None:
        unset.add("tests")
    return {name: value for name, value in fact._asdict().items() if name not in unset and name not in _FROM_THE_EVENT}


def parse(kind: type[F], data: Mapping[str, Any]) -> F:
    return kind(**{name: data[name] for name in kind._fields if data.get(name) is not None})


def recorded(bead: Bead, kind: type[F]) -> list[F]:
    """The bead's facts of one kind, oldest first."""
    return [parse(kind, data) for data in bead.facts(KINDS[kind])]


def fresh(bead: Bead, kind: type[F]) -> list[F]:
    """Those that were recorded since the bead was last reopened after being done."""
    return [parse(kind, data) for data in bead.facts(KINDS[kind], fresh=True)]


TYPES_OF_ANY_MODE = ("task", "chore")
_MODE_BY_TYPE = {"bug": "DEBUG", "decision": "DESIGN", "epic": "PLAN", "spike": "RESEARCH", "note": None}


def mode_of_type(issue_type: str) -> str | None:
    return _MODE_BY_TYPE.get(issue_type, "IMPLEMENT")


def chosen_mode(bead: Bead) -> str | None:
    """The mode that someone set on the bead, as opposed to the one that its type implies."""
    choices = recorded(bead, ModeChoice)
    return choices[-1].mode if choices else None


def mode_name(bead: Bead) -> str | None:
    return chosen_mode(bead) or mode_of_type(bead.issue_type)


def working_mode(bead: Bead) -> str | None:
    """The mode whose guide is followed. It is the one that a close is judged by, unless the words implied another."""
    route, name = last_route(bead), mode_name(bead)
    is_open_to_reading = not chosen_mode(bead) and bead.issue_type in TYPES_OF_ANY_MODE
    return route.mode if isinstance(route, ImpliedRoute) and is_open_to_reading else name


def last_route(bead: Bead) -> Route | None:
    routes = recorded(bead, Route) or recorded(bead, ImpliedRoute)
    return routes[-1] if routes else None


def pending_skills(bead: Bead) -> list[str]:
    """The skills of the bead's chain, in order, that no step has finished."""
    done = {step.skill for step in recorded(bead, Step)}
    return [link["skill"] for link in (last_route(bead) or Route()).chain if link["skill"] not in done]
