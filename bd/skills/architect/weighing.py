"""A logistic regression that gives each architecture a probability, and shows what in the request weighed most.

`benchmarks/architect/train.py` fits the weights. Run it after any change to the evidence, the reading or a lexicon.
"""

import functools
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bd.skills.architect.architectures import ARCHITECTURES, Architecture
from bd.skills.architect.reading import Reading
from bd.text.display import counted
from bd.text.words import stem

# For each feature, hundredths of a unit of log-odds for each architecture. Sums of integers are the same everywhere.
Weights = Mapping[str, Sequence[int]]
WEIGHTS = Path(__file__).with_name("weights.json")
BIAS = "bias"

# Beyond this a count adds nothing, so that a long request cannot win by length alone.
_HIGHEST_COUNT = 4
_NOUN_LISTS = ("umbrellas", "organisations", "disciplines", "systems", "departments", "sources", "tools")
# What to call each joint and each kind of clause when it is cited.
_JOINTS = {
    "sentence": "further sentence",
    "but": "contrast",
    "then": "sequencing word",
    "list": "introduced list",
    "with": "attached phrase",
    "or": "alternative",
    "and": "conjunction",
    "comma": "comma",
}
_KINDS = {
    "intake": "fetching verb",
    "delivery": "delivering verb",
    "transform": "transforming verb",
    "making": "making verb",
    "duty": "standing duty",
    "broad": "managing verb",
    "other": "rare verb",
    "noun": "verbless clause",
}


class Verdict(NamedTuple):
    ranking: list[Architecture]  # likeliest first; the simpler wins a tie
    probabilities: dict[Architecture, float]
    # The log-odds of the first over the second are the head start plus the margins.
    head_start: float
    margins: dict[str, float]  # by the words that cite each piece of evidence, largest first


@functools.cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights


def weigh(evidence: Mapping[str, str], weights: Weights) -> Verdict:
    known = [feature for feature in evidence if feature in weights]
    rows = [weights[feature] for feature in (BIAS, *known)]
    scores = {name: sum(row[at] for row in rows) / 100 for at, name in enumerate(ARCHITECTURES)}
    ranking = sorted(ARCHITECTURES, key=lambda name: -scores[name])
    odds = {name: math.exp(score - scores[ranking[0]]) for name, score in scores.items()}
    first, second = map(ARCHITECTURES.index, ranking[:2])
    margins: Counter[str] = Counter()
    for feature in known:
        margins[evidence[feature]] += weights[feature][first] - weights[feature][second]
    probabilities = {name: each / sum(odds.values()) for name, each in odds.items()}
    head_start = (weights[BIAS][first] - weights[BIAS][second]) / 100
    return Verdict(ranking, probabilities, head_start, {words: margin / 100 for words, margin in margins.most_common()})


def evidence_in(reading: Reading) -> dict[str, str]:
    """Each feature of the request, with the words to cite it by. Features with the same words are cited as one."""
    evidence: dict[str, str] = {}
    for feature, words in (*_structure(reading), *_wording(reading)):
        evidence.setdefault(feature, words)
    return evidence


def _structure(reading: Reading) -> Iterator[tuple[str, str]]:
    lexicon, clauses = reading.lexicon, reading.clauses
    yield f"first:{clauses[0].kind}", f"opening with a {_KINDS[clauses[0].kind]}"
    yield f"last:{clauses[-1].kind}", f"ending with a {_KINDS[clauses[-1].kind]}"
    counts = Counter(_KINDS[clause.kind] for clause in clauses)
    counts.update(_JOINTS[clause.joint] for clause in clauses[1:])
    counts["optional part"] = len(reading.having("option"))
    counts["further clause"] = len(clauses) - 1
    counts["named task"] = sum(any(map(lexicon.is_activity, clause.content)) for clause in clauses)
    fields = {lexicon.field(word.folded) for clause in clauses for word in clause.words}
    counts["professional field"] = len(fields - lexicon.crafts - {None})
    for thing, count in counts.items():
        for below in range(min(count, _HIGHEST_COUNT)):
            yield f"{thing}>{below}", counted(count, thing)


def _wording(reading: Reading) -> Iterator[tuple[str, str]]:
    lexicon = reading.lexicon
    for index, clause in enumerate(reading.clauses):
        # A limit on the first clause is a trigger; on a later one it marks a part for some cases.
        for name, typed in clause.cues.items():
            yield f"{'later' if index else 'opening'}:{name}", f"“{typed.lower()}”"
        for joint in clause.glue.lower().split():
            yield f"word:{stem(joint)}", f"“{joint}”"
        for word in clause.words:
            cited = f"“{clause.text[word.start : word.end].lower()}”"
            yield f"word:{stem(word.folded)}", cited
            if word.folded in clause.content:
                yield from ((f"noun:{name}", cited) for name in _NOUN_LISTS if lexicon.has(word.folded, name))
                if lexicon.is_doer(word.folded):
                    yield "noun:doers", cited
