"""What the model sees of a request. Training and routing both use this, so any change here needs `make train`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import sqrt
from operator import mul
from typing import NamedTuple

from bd.routing.classifier.cues import CUES
from bd.routing.classifier.structure import Clause, Request
from bd.routing.classifier.tables import shipped
from bd.routing.classifier.tokens import is_word
from bd.routing.classifier.vocabulary import look_up

_FUNCTION_WORD = 5.9
_STEM = 5
_MOST_STEPS = 60


class Step(NamedTuple):
    """One token of the request."""

    names: list[str]
    meaning: list[float]


class Features(NamedTuple):
    named: dict[str, float]
    meaning: list[float]
    steps: list[Step]


def features_of(request: Request) -> Features:
    tokens = [*request.tag, *(token for clause in request.clauses for token in clause.tokens)]
    named: dict[str, float] = {}
    groups = (
        (_wording(request), 2.0),
        (_grammar(request.ask), 1.2),
        (_cues(request), 2.0),
        (_openings(request), 1.5),
        ((f"message {token}" for token in request.message), 0.7),
    )
    for names, weight in groups:  # each group keeps its total weight however long the request is
        unique = dict.fromkeys(names)
        named |= dict.fromkeys(unique, weight / sqrt(len(unique) + 3))
    named |= dict.fromkeys(_outline(request, tokens), 0.6)
    return Features(named, _blend(tokens), _steps(request))


def _wording(request: Request) -> Iterator[str]:
    for tokens in (request.tag, *(clause.tokens for clause in request.clauses)):
        yield from (f"word {token}" for token in tokens)
        yield from (f"stem {token[:_STEM]}" for token in tokens)
        yield from (f"pair {one} {two}" for one, two in pairwise(["^", *tokens]))
    yield from (f"ask {token[:_STEM]}" for token in request.ask.tokens[:6])


def _openings(request: Request) -> Iterator[str]:
    """A long turn makes several requests, and each shows its kind in its first words."""
    for clause in request.clauses:
        first, second = (*clause.tokens, "$")[:2]
        yield f"opens {first}"
        yield f"form {clause.form} {first}"
        yield f"opens {_shape(first)} {_shape(second)} {clause.mark == '?'}"
        if clause.opener:
            yield f"opener {' '.join(clause.opener[-2:])}"
    for clause in request.clauses[-1:]:
        yield f"closes {clause.tokens[0]} {clause.mark == '?'}"
        yield f"closes {clause.form}"


def _shape(token: str) -> str:
    word = look_up(token)
    return token if not is_word(token) or word.zipf >= _FUNCTION_WORD else word.tag


def _grammar(ask: Clause) -> Iterator[str]:
    """Parts of speech tell "Cursor skips hidden rows" from "Skip hidden rows" whatever the subject."""
    shapes = ["^", *map(_shape, ask.tokens), "$"]
    yield from (f"shape {shape}" for shape in shapes[2:-1])
    yield from (f"shape {one} {two}" for one, two in pairwise(shapes))
    yield from (f"shape {' '.join(shapes[start : start + 3])}" for start in range(len(shapes) - 2))


def _cues(request: Request) -> Iterator[str]:
    yield from (f"tag cue {name}" for _, name in CUES.find(request.tag))
    for clause in request.clauses:
        found = list(CUES.find(clause.tokens))
        for position, name in found:
            yield f"cue {name}"
            yield f"{clause.form} cue {name}"
            if position == 0:
                yield f"leading cue {name}"
            if clause is request.ask:
                yield f"ask cue {name} {min(position, 1)}"
        yield from (f"cues {one} {two}" for (_, one), (_, two) in pairwise(found))


def _outline(request: Request, tokens: list[str]) -> Iterator[str]:
    ask, length = request.ask, len(tokens)
    yield f"length {length if length < 6 else 3 + length.bit_length()}"
    yield f"question {any(clause.question for clause in request.clauses)}"
    yield f"forms {' '.join(sorted({clause.form for clause in request.clauses}))}"
    yield f"polite {ask.polite}"
    yield from (f"tag {token}" for token in request.tag)
    yield from (f"pasted {kind}" for kind in request.pasted)
    if ask.tokens:
        yield f"first {ask.tokens[0]}"
        yield f"first two {' '.join(ask.tokens[:2])}"
        yield f"first shape {_shape(ask.tokens[0])}"
    if not request.pasted and all(look_up(token).zipf >= _FUNCTION_WORD and is_word(token) for token in tokens[1:]):
        yield "no subject"  # "fix it", as against "fix search"
    if request.numbered:
        yield "numbered"
    if request.refused:
        yield "refused"


def _steps(request: Request) -> list[Step]:
    tokens = ["^", *(kind.upper() for kind in request.pasted), *request.tag]
    if request.tag:
        tokens.append(":")
    asking = range(0)
    roles: dict[int, list[str]] = {}
    for clause in request.clauses:
        start = len(tokens)
        tokens += [*clause.opener, *clause.tokens, clause.mark]
        roles |= {at: [f"token in {clause.form}"] for at in range(start, len(tokens))}
        place = "first" if clause is request.clauses[0] else "last" if clause is request.clauses[-1] else "inner"
        roles[start + len(clause.opener)] += [f"token opens {clause.form}", f"token opens {place} {request.numbered}"]
        asking = range(start, len(tokens)) if clause is request.ask else asking
    names = [[f"token {token}", f"token shape {_shape(token)}", *roles.get(at, ())] for at, token in enumerate(tokens)]
    for position, name in CUES.find(tokens):
        names[position].append(f"token cue {name}")
    names[0].append(f"token length {len(tokens).bit_length()}")
    for position in set(range(len(tokens))).difference(asking):
        names[position].append("token aside")
    # A long request keeps the clause that asks, then what is nearest to either end.
    kept = sorted(range(len(tokens)), key=lambda at: (at not in asking, min(at, len(tokens) - at)))[:_MOST_STEPS]
    return [Step(names[at], _meaning(tokens[at])) for at in sorted(kept)]


@lru_cache(maxsize=8192)
def _meaning(token: str) -> list[float]:
    return _blend([token])


def _blend(tokens: list[str]) -> list[float]:
    """The direction of the words' vectors, in which common words count for little."""
    words = (look_up(token) for token in dict.fromkeys(tokens) if is_word(token))
    found = [(word.vector, min(1.0, (8 - word.zipf) / 3)) for word in words if word.vector is not None]
    if len(found) == 1:
        return _unit(found[0][0])
    weights = [weight for _, weight in found]
    return _unit([sum(map(mul, column, weights)) for column in zip(*(vector for vector, _ in found), strict=True)])


def _unit(vector: Sequence[float]) -> list[float]:
    length = sqrt(sum(map(mul, vector, vector)))
    return [value / length for value in vector] if length else [0.0] * (shipped("words").width - 2)
