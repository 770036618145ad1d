"""Names for skills and components: descriptive, ending in -cskill, and within the Agent Skills rules."""

import itertools
import re
from collections.abc import Collection, Iterable

from bd.errors import InvalidInput
from bd.skills.architect.architectures import LONGEST_NAME, SUFFIX
from bd.skills.architect.lexicon import Lexicon
from bd.skills.architect.reading import Part, Reading, follows_on
from bd.text.words import fold, stem

_MOST_NOUNS = 3
_TIMES = ("last", "next", "previous", "past", "current", "recent")
# Letters that are not a base letter with an accent, and so survive folding.
_LATIN = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})


def skill_name(text: str, tail: str = "") -> str:
    """Only letters, digits and single hyphens come out, so no name can be a path. `tail` survives shortening."""
    base = "-".join(_pieces(text)).removesuffix(SUFFIX)
    if not base:
        hint = "Give one in Latin letters or digits, such as --name tidy-csv."
        raise InvalidInput(f"cannot make a name from {text[:80]!r}", hint=hint)
    room = LONGEST_NAME - len(tail + SUFFIX)
    if len(base) > room:
        base = base[: room + 1].rpartition("-")[0] or base[:room]
    return base + tail + SUFFIX


def unused_name(text: str, taken: Collection[str]) -> str:
    name, number = skill_name(text), 1
    while name in taken:
        number += 1
        name = skill_name(text, f"-{number}")
    return name


def job_words(reading: Reading) -> list[str]:
    """`extract text from PDF` gives `pdf text extractor`: source, object, then the doer."""
    lexicon, work = reading.lexicon, [part.clause for part in reading.having("heading", "job", "step")]
    # `For every payment, add a line` opens with when the job is done.
    first = main = next((each for each in work if each.words[0].folded not in lexicon.grammar["prepositions"]), work[0])
    # Fetching is how most jobs begin, so the work after it says more.
    if first.kind in ("intake", "noun") and not any(map(lexicon.is_doer, first.head)):
        main = next((clause for clause in work if clause.kind in ("transform", "making", "duty")), first)
    later_nouns = [] if main is first else main.head[-2:]
    # `Draft them` and `crop, resize and pack avatars` name their object in another clause.
    if not first.head or follows_on(first, lexicon):
        first = next((clause for clause in reading.clauses if clause.head), first)
    # In `last week's failed payments`, the time cuts the run of nouns short and names nothing.
    content = [word for word in first.content if word not in _TIMES]
    head = [word for word in first.head if word not in _TIMES] or _run_from(content, first.object) or first.head
    nouns = head[-_MOST_NOUNS:]
    others = [word for word in content if word not in head]
    if not main.verb or main.kind == "broad":
        return head[-_MOST_NOUNS - 1 :] if len(nouns) > 1 else nouns + others[:1] or subject_words(reading)
    if len(nouns) < 2 or "from" in first.object:
        known = sorted(filter(lexicon.is_known_noun, others), key=lambda word: not lexicon.has(word, "sources"))
        qualifier = others[:1] if known and "from" in first.object else known[:1]
        # English puts what qualifies a noun before it: `totals from Stripe` are Stripe totals.
        is_before = lexicon.language == "en" and {"to", "into", "as"}.isdisjoint(first.object)
        nouns = qualifier + nouns if is_before else nouns + qualifier
    doer = lexicon.doer(main.verb.base)
    nouns = _distinct(word for word in (*nouns, *later_nouns) if stem(word) != stem(doer))
    return [doer, *nouns] if lexicon.language == "pt" else [*map(lexicon.singular, nouns), doer]


def _run_from(content: list[str], words: list[str]) -> list[str]:
    """The first unbroken run of `content` among `words`."""
    onwards = itertools.dropwhile(lambda word: word not in content, words)
    return list(itertools.takewhile(content.__contains__, onwards))


def whole_words(reading: Reading) -> list[str]:
    """The whole that the jobs belong to, such as `bakery`, if the first clause names one."""
    lexicon, (first, *later) = reading.lexicon, reading.clauses
    if not later or later[0].joint in ("list", "with") or reading.parts[0].role in ("heading", "context"):
        telling = [word for word in first.content if not lexicon.has(word, "umbrellas", "containers")]
        return _distinct(word for word in telling if not lexicon.cues["totality"].match(word))
    words = [word.folded for word in first.words if word.folded not in first.head or not first.verb]
    for before, word in itertools.pairwise(["", *words]):
        if lexicon.has(word, "organisations"):
            return _distinct(each for each in (before, word) if lexicon.is_content(each) and each not in lexicon.verbs)
    return []


def subject_words(reading: Reading) -> list[str]:
    """What several jobs are about: their whole, or else the main noun of each, which English puts last."""
    main = -1 if reading.lexicon.language == "en" else 0
    nouns = [clause.head[main] for clause in reading.clauses if clause.head]
    every_word = (word.folded for clause in reading.clauses for word in clause.words)
    return whole_words(reading) or _distinct(nouns or filter(reading.lexicon.is_content, every_word))


def component_words(part: Part, lexicon: Lexicon) -> list[str]:
    clause = part.clause
    nouns = clause.head if lexicon.language == "en" else clause.content
    nouns = _distinct(word for word in nouns if not lexicon.has(word, "containers"))
    if clause.verb and (clause.kind != "broad" or not nouns):
        return [*_pieces(clause.verb.base), *nouns[:2]] or ["part"]
    if len(nouns) == 1 and nouns[0].endswith("ed"):
        return [*_pieces(clause.subject)[-1:], *nouns]  # `cheques have to be banked`
    return nouns or _pieces(part.when or clause.text)[-2:] or ["part"]


def _pieces(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("['’]s?\\b", "", fold(text)).translate(_LATIN))


def _distinct(words: Iterable[str]) -> list[str]:
    """The first few that differ and can be written in a name."""
    return list({stem(word): word for word in words if _pieces(word)}.values())[:_MOST_NOUNS]
