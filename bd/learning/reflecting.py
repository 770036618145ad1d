"""`bd reflect`: asks the questions, takes a review, and gives a reflection back as one document."""

from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

from bd.errors import InvalidInput, NotFound
from bd.learning import proposals, reflection
from bd.learning.patterns import detect
from bd.model.bead import Bead
from bd.model.vocabulary import NOT_WORK_TYPES, Time
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

if TYPE_CHECKING:
    from bd.learning.review import Review

QUESTIONS = {
    "quality": [
        "Is anything that was asked for missing or unanswered?",
        "How do you know that the result is correct?",
        "What could be cut without loss?",
    ],
    "process": [
        "Did the category and the mode fit the work?",
        "Which skill in the chain was useless, and which was missing?",
        "What did you need to know that you were not told?",
    ],
    "security": [
        "Could a secret have reached code, logs or notes?",
        "Does the change trust input or grant access that it should not?",
        "What did you run or read to check that?",
    ],
    "teaching": [
        "Does the user know why, as well as what?",
        "Was the explanation at their level, and how often did they have to ask again?",
    ],
    "efficiency": [
        "Did the work stay within its token budget?",
        "Which step took the longest, and what would have shortened it?",
    ],
}


class Reviewed(NamedTuple):
    bead: str
    proposals: list[Bead]


class NoticedPattern(TypedDict):
    type: str
    detail: str
    frequency: int


class Trigger(TypedDict):
    skill: NotRequired[str]
    suggestion: str


class Document(TypedDict):
    """A bead's reflection, under the keys of the YAML format."""

    task_id: str
    timestamp: Time
    classification: str | None
    chain: list[str]
    scores: dict[str, float]
    wins: list[str]
    improvements: list[str]
    security_gaps: list[str]
    followups: int
    patterns: list[NoticedPattern]
    evolution_triggers: list[Trigger]
    facts: dict[str, Any]
    questions: NotRequired[dict[str, list[str]]]


class ReflectionMetrics(TypedDict):
    """A rate is null while there is nothing to divide by."""

    closed: int
    reflections: int
    reviews: int
    tasks_reflected: float | None
    improvements_per_task: float | None
    patterns: int
    evolution_triggers: int
    triggers_per_10_tasks: float | None


def bead_named_in(ctx: Context, review: "Review") -> str | None:
    """The bead that a review's file is about, if it says."""
    if review.task_id and not ctx.beads.find(review.task_id):
        raise NotFound(
            f"the review's task_id, {review.task_id[:100]!r}, is not a bead here",
            hint="Name the bead that it is about: bd reflect ID --file PATH.",
        )
    return review.task_id


def stage_review(tx: Transaction, bead_id: str, review: "Review") -> Reviewed:
    """Add a review to a bead's reflection, and file a proposal for any pattern that it completes."""
    from bd.learning.review import check

    bead = tx.beads.get(bead_id)
    # Another tool's task id is harmless; another bead's means that the wrong file was given.
    if review.task_id not in (None, bead.id) and tx.beads.find(review.task_id or ""):
        raise InvalidInput(f"the review is of {review.task_id}, not {bead.id}", hint="Correct the id or its task_id.")
    check(review)
    reflection.stage_reflection(tx, bead)
    tx.change.add_entry(reflection.SPACE, bead.id, **review.stored())
    return Reviewed(bead.id, proposals.stage_proposals(tx))


def document(ctx: Context, bead_id: str) -> Document:
    found = reflection.reflection_of(ctx, ctx.beads.get(bead_id))
    detected = [pattern for pattern in detect(reflection.latest(ctx)) if found.bead in pattern.beads]
    patterns = [
        NoticedPattern(type=noted["type"], detail=noted["detail"], frequency=noted.get("frequency", 1))
        for noted in found.noted("patterns")
    ]
    patterns += [NoticedPattern(type=p.type, detail=p.detail, frequency=p.frequency) for p in detected]
    triggers = [_trigger(noted.get("skill"), noted["suggestion"]) for noted in found.noted("evolution_triggers")]
    triggers += [_trigger(p.change.get("skill"), p.summary) for p in proposals.filed(ctx) if found.bead in p.beads]
    return {
        "task_id": found.bead,
        "timestamp": found.at,
        "classification": found.category or None,
        "chain": found.chain,
        "scores": found.scores,
        "wins": found.wins,
        "improvements": [item.text for item in found.improvements],
        "security_gaps": found.security_gaps,
        "followups": found.followups,
        "patterns": list({(p["type"], p["detail"]): p for p in patterns}.values()),
        "evolution_triggers": list({trigger["suggestion"]: trigger for trigger in triggers}.values()),
        "facts": {name: value for name, value in found.facts.items() if name not in ("at", "classification", "chain")},
    }


def _trigger(skill: str | None, suggestion: str) -> Trigger:
    return {"skill": skill, "suggestion": suggestion} if skill else {"suggestion": suggestion}


def statistics(ctx: Context) -> ReflectionMetrics:
    reflections = reflection.latest(ctx, 0)
    closed = set(ctx.select(status="closed").not_ephemeral().not_of_types(NOT_WORK_TYPES).ids())
    improvements = [len(found.improvements) + len(found.security_gaps) for found in reflections]
    triggers = len(proposals.filed(ctx))

    def rate(amount: int, total: int) -> float | None:
        return round(amount / total, 2) if total else None

    return {
        "closed": len(closed),
        "reflections": len(reflections),
        "reviews": sum(bool(found.reviews) for found in reflections),
        "tasks_reflected": rate(sum(found.bead in closed for found in reflections), len(closed)),
        "improvements_per_task": rate(sum(improvements), len(reflections)),
        "patterns": len(detect(reflection.latest(ctx))),
        "evolution_triggers": triggers,
        "triggers_per_10_tasks": rate(10 * triggers, len(reflections)),
    }
