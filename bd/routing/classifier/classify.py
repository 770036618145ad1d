"""Classifies a request, or says what to ask when it cannot."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bd.errors import InvalidInput
from bd.routing.classifier import labels
from bd.routing.classifier.corrections import Correction, Match, nearest
from bd.routing.classifier.features import features_of
from bd.routing.classifier.labels import REQUEST, THRESHOLD, UNKNOWN, Reading
from bd.routing.classifier.language import UNSUPPORTED, language_of
from bd.routing.classifier.model import Belief, Odds, confidence_of, rank, shipped_model
from bd.routing.classifier.questions import question_for
from bd.routing.classifier.sizing import complexity_of, is_small, urgency_of
from bd.routing.classifier.structure import parse
from bd.routing.classifier.tokens import excerpt

_MOST_CANDIDATES = 3
_NEW_PROJECT, _NEW_FEATURE = ("new_project", "IMPLEMENT"), ("new_feature", "IMPLEMENT")
_NEGLIGIBLE = 0.005
_SUREST = 0.99  # only an answer given by the caller is certain


class Candidate(NamedTuple):
    category: str
    mode: str
    confidence: float


class Classification(NamedTuple):
    category: str
    mode: str | None
    confidence: float
    uncertain: bool
    question: str | None
    candidates: tuple[Candidate, ...]
    urgency: str
    complexity: str
    language: str
    turn: str = REQUEST
    small: bool = False


def classify(
    text: str,
    *,
    corrections: Sequence[Correction] = (),
    category: str | None = None,
    mode: str | None = None,
    has_code: Callable[[], bool] = lambda: False,
) -> Classification:
    """`category` and `mode` answer the question: what they leave open is still read from the text.

    `has_code` says whether the project has any, and is called only if the request may be for a new one.
    """
    text = excerpt(text)
    if not text.strip():
        raise InvalidInput("the request is empty", hint='Say what you want done, such as "fix the login redirect".')
    request = parse(text)
    language = language_of(request.own_words)
    belief = shipped_model().belief(features_of(request))
    if belief.odds[_NEW_PROJECT] > _NEGLIGIBLE and has_code():
        belief = _within_a_project(belief)
    odds, confidence = belief.odds, 0.0 if language == UNSUPPORTED else confidence_of(belief)

    if (match := nearest(text, corrections)) and _applies(match, odds, confidence):
        odds, confidence = _swayed(odds, confidence, match.reading, match.pull)
    if category is None and mode is None:
        candidates = _candidates(rank(odds), min(confidence, _SUREST))
    else:
        candidates = (Candidate(*_answered(odds, category, mode), 1.0),)

    best = candidates[0]
    uncertain = best.confidence < THRESHOLD
    readings = [(candidate.category, candidate.mode) for candidate in candidates]
    return Classification(
        category=UNKNOWN if uncertain else best.category,
        mode=None if uncertain else best.mode,
        confidence=best.confidence,
        uncertain=uncertain,
        question=question_for(readings, language) if uncertain else None,
        candidates=candidates,
        urgency=urgency_of(request.words, readings[0]),
        complexity=complexity_of(request.words, readings[0]),
        language=language,
        turn=_likeliest_turn(belief) if uncertain and language != UNSUPPORTED else REQUEST,
        small=is_small(request.words),
    )


def _likeliest_turn(belief: Belief) -> str:
    return max(belief.turns, key=belief.turns.__getitem__)


def _within_a_project(belief: Belief) -> Belief:
    """Where there is code, "build me a booking system" adds to it."""
    odds = belief.odds | {_NEW_PROJECT: 0.0, _NEW_FEATURE: belief.odds[_NEW_FEATURE] + belief.odds[_NEW_PROJECT]}
    return belief._replace(odds=odds)


def _applies(match: Match, odds: Odds, confidence: float) -> bool:
    """Not when the model is sure and has not repeated the corrected mistake: that is other work on the same subject."""
    if match.same_words or confidence < THRESHOLD:
        return True
    mistake = rank(shipped_model().belief(features_of(parse(excerpt(match.text)))).odds)[0][0]
    return _alike(rank(odds)[0][0], mistake) or _alike(rank(odds)[0][0], match.reading)


def _alike(one: Reading, other: Reading) -> bool:
    return labels.same_work(one[0], other[0]) and one[1] == other[1]


def _swayed(odds: Odds, confidence: float, reading: Reading, pull: float) -> tuple[Odds, float]:
    """Mix the model's belief with a correction's."""
    mixed = {other: (1 - pull) * share for other, share in odds.items()}
    mixed[reading] = mixed.get(reading, 0.0) + pull
    (before, _), (after, share) = rank(odds)[0], rank(mixed)[0]
    if _alike(before, after):
        return mixed, (1 - pull) * confidence + pull * _alike(reading, after)
    return mixed, share


def _candidates(ranked: list[tuple[Reading, float]], confidence: float) -> tuple[Candidate, ...]:
    """The runners-up divide the doubt left by the best, but get no more than the model gave them."""
    (best, best_share), *others = ranked[:_MOST_CANDIDATES]
    scale = min(1.0, (1 - confidence) / max(1 - best_share, 1e-9))
    runners_up = (Candidate(*reading, round(min(share * scale, confidence), 2)) for reading, share in others)
    return (Candidate(*best, round(confidence, 2)), *runners_up)


def _answered(odds: Odds, category: str | None, mode: str | None) -> Reading:
    category = None if category is None else labels.known_category(category)
    mode = None if mode is None else labels.known_mode(mode)
    if category and mode:
        return category, mode
    allowed = [reading for reading in odds if reading[0] == category or reading[1] == mode]
    # Naming `plan` means planning, unless the text itself clearly reads as triage or design.
    if category and max(odds[reading] for reading in allowed) < 0.25:
        return category, labels.usual_mode(category)
    return max(allowed, key=odds.__getitem__)
