"""Cuts a request into clauses, and finds in each who acts, the verb, its object and the words that limit it."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bd.skills.architect.lexicon import WORD, Lexicon, Verb
from bd.text.words import fold

_PUNCTUATION = {
    "sentence": re.compile(r"(?:^|\n)\s*(?:[-*•]|\d+[.)])\s|(?<!\bi\.e)(?<!\be\.g)[.!?;]+(?=\s|$)|\n"),
    "then": re.compile(r"-+>|=>|→"),
    "list": re.compile(r":(?=\s)|\s[-–]+\s|—|(?<!\w)\("),
    "comma": re.compile(r",(?!\d{3})|\)(?![\w)])|\s[+/]\s|\s\d\)"),
    "with": re.compile(r"\bw/(?=\s)"),
}
# Where joints meet (`, and then`), the one that says the most stands for them all.
_JOINTS = ("sentence", "but", "then", "list", "with", "or", "and", "comma")
# These say how often or how freely something is done, and are no part of what is done.
_ADVERBIAL = ("preamble", "option", "frequency", "core", "addition", "schedule", "separation", "parallel")
_LONGEST_SUBJECT = 4


class Word(NamedTuple):
    folded: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Clause:
    text: str  # as typed
    joint: str  # what joins it to the clause before
    glue: str  # that joint as typed
    words: list[Word]
    cues: dict[str, str]  # the kinds of cue in it, each with its words as typed
    when: str  # the words that limit it to some cases, as typed
    subject: str  # who has a need of their own, as typed: `legal`, `scanned pages`
    is_department: bool  # the subject is one
    verb: Verb | None
    object: list[str]  # the words after the verb; with no verb, all that is asked for
    content: list[str]  # those of them that carry meaning
    head: list[str]  # the first unbroken run of those
    label: str  # from the verb to the end of the object, as typed

    @property
    def kind(self) -> str:
        return self.verb.kind if self.verb else "noun"


def read_clauses(request: str, lexicon: Lexicon) -> list[Clause]:
    # Folded letter by letter, so that a position in one text is a position in the other.
    folded = "".join(fold(character)[:1] or " " for character in request).replace("’", "'")
    if re.search(r"(?:^|: )1[.)] ", folded):
        # Numbers along one line part the items of a list, and end no sentence.
        folded = re.sub(r"(?<= )\d+[.)](?= )", lambda number: ",".ljust(len(number[0])), folded)
    clauses: list[Clause] = []
    position, last, joints = 0, 0, {"sentence"}
    for start, end, joint in [*sorted(_joints(folded, lexicon)), (len(request), len(request), "sentence")]:
        if WORD.search(piece := folded[position:start]):
            first = start - len(piece.lstrip())
            glue, last = request[last:first], position + len(piece.rstrip())
            strongest = min(joints, key=_JOINTS.index)
            clauses.append(_read(request[first:last], folded[first:last], strongest, glue, clauses, lexicon))
            joints = set()
        joints.add(joint)
        position = max(position, end)
    return clauses


def _joints(folded: str, lexicon: Lexicon) -> Iterator[tuple[int, int, str]]:
    # The `and` of `now and then` joins nothing.
    unbroken = _blanked(folded, lexicon, "frequency", "core", "preamble", "condition", "option", "management")
    for patterns, text in ((_PUNCTUATION, folded), (lexicon.joints, unbroken)):
        for joint, pattern in patterns.items():
            yield from ((*match.span(), joint) for match in pattern.finditer(text))


def _blanked(folded: str, lexicon: Lexicon, *cues: str) -> str:
    spans = [match.span() for name in cues for match in lexicon.cues[name].finditer(folded)]
    for start, end in spans:
        folded = folded[:start] + " " * (end - start) + folded[end:]
    return folded


def _words(folded: str) -> list[Word]:
    return [Word(match[0], *match.span()) for match in WORD.finditer(folded)]


def _read(text: str, folded: str, joint: str, glue: str, earlier: list[Clause], lexicon: Lexicon) -> Clause:
    def typed(words: list[Word]) -> str:
        return text[words[0].start : words[-1].end] if words else ""

    found = {name: match for name, cue in lexicon.cues.items() if (match := cue.search(folded))}
    cues = {name: text[match.start() : match.end()] for name, match in found.items()}
    words = _words(_blanked(folded, lexicon, *_ADVERBIAL))
    limit: list[Word] = []
    if limits := [found[name].span() for name in ("subset", "condition", "occasion") if name in found]:
        also = found["addition"].start() if "addition" in found else len(text)
        limit, words = _split_limit(words, min(limits), also, lexicon)
    subject, words = _split_subject(words, bool(earlier) and joint in ("sentence", "and", "but"), lexicon)

    # A doubtful word is a verb in a list of verbs: `crop, resize and pack photos`, `track vans, schedule servicing`.
    is_listed = joint == "comma" and earlier[-1].verb is not None and len(words) > 1
    start, verb = _find_verb(words, is_listed or (not earlier and len(words) == 1), lexicon)
    if "management" in found:
        start, verb = sum(word.end <= found["management"].end() for word in words), Verb("manage", "broad")
    said = words[start:]
    rest = [word.folded for word in said]
    if verb and "management" not in found:
        rest = rest[1:]
    head = _head(rest, lexicon)
    if verb and verb.kind == "making" and not earlier and head and lexicon.is_tool(head[-1]):
        verb, said = None, said[1:]  # `build a log analyser` asks for the analyser; building is not its job
    if not verb:
        said = list(itertools.dropwhile(lambda word: not lexicon.is_content(word.folded), said))
    while said and said[-1].folded in lexicon.function_words - lexicon.grammar["closing"]:
        said = said[:-1]
    is_timed = "option" in found and found["option"][0].split()[0] in lexicon.grammar["timing"]
    timed_option = cues["option"] if is_timed else ""
    return Clause(
        text=text,
        joint=joint,
        glue=glue,
        words=_words(folded),
        cues=cues,
        when=typed(limit) or cues.get("frequency") or timed_option,
        subject=typed(subject),
        is_department=bool(subject) and lexicon.has(subject[-1].folded, "departments"),
        verb=verb,
        object=rest,
        content=list(filter(lexicon.is_content, rest)),
        head=head,
        label=typed(said),
    )


def _head(words: list[str], lexicon: Lexicon) -> list[str]:
    from_first = itertools.dropwhile(lambda word: not lexicon.is_content(word), words)
    run = itertools.takewhile(lambda word: word not in lexicon.function_words, from_first)
    return list(filter(lexicon.is_content, run))


def _split_limit(words: list[Word], cue: tuple[int, int], also: int, lexicon: Lexicon) -> tuple[list[Word], list[Word]]:
    """Part `for large accounts` or `if it snows` from what is to be done then."""
    start, end = cue
    before = [word for word in words if word.start < start]
    after = words[len(before) :]
    if any(lexicon.is_content(word.folded) for word in before):
        return after, before
    # With no comma to show where a leading limit ends, it ends at `also`, a verb or a pronoun.
    has_named = False
    for index, word in enumerate(after[:-1]):
        if word.start >= end and word.folded in lexicon.grammar["needing"]:
            return after[:index], after[index + 1 :]
        opens = word.folded in lexicon.verbs or word.folded in lexicon.grammar["pronouns"]
        if (has_named and opens) or start < also < word.start:
            return after[:index], after[index:]
        has_named = word.start >= end and lexicon.is_content(word.folded)
    return after, []


def _split_subject(words: list[Word], is_later: bool, lexicon: Lexicon) -> tuple[list[Word], list[Word]]:
    """Find `finance needs ...`, `scanned pages go through ...` or, after the first clause, `cheques have to ...`."""
    grammar = lexicon.grammar
    for index in range(1, min(len(words) - 1, _LONGEST_SUBJECT + 1)):
        noun, verb = words[index - 1].folded, words[index].folded
        if noun in grammar["determiners"] or lexicon.is_tool(noun):
            continue
        if noun in lexicon.function_words or _has_object(words, index - 1, lexicon):
            break
        if verb in grammar["needing"] or (is_later and noun.endswith("s") and verb in grammar["applying"]):
            return words[:index], words[index + 1 :]
        if lexicon.has(noun, "departments") and verb in lexicon.verbs and _has_object(words, index, lexicon):
            return words[:index], words[index:]
    return [], words


def _has_object(words: list[Word], index: int, lexicon: Lexicon) -> bool:
    following = words[index + 1].folded if index + 1 < len(words) else ""
    return following in lexicon.grammar["determiners"] or following in ("it", "them", "me", "us")


def _find_verb(words: list[Word], is_expected: bool, lexicon: Lexicon) -> tuple[int, Verb | None]:
    """The verb is the first word with meaning, or one that `to`, `should`, `we` or the like announces."""
    grammar = lexicon.grammar
    openers = (grammar["lead"] | grammar["pronouns"] | grammar["auxiliaries"]) - grammar["copulas"]
    is_first = True
    for index, word in enumerate(words):
        if word.folded in lexicon.function_words:
            continue
        previous = words[index - 1].folded if index else ""
        verb = lexicon.verbs.get(word.folded)
        if verb and (previous in openers or (is_first and previous not in grammar["determiners"])):
            is_announced = word.folded == verb.base and (previous in openers or (is_expected and not index))
            if is_announced or _has_object(words, index, lexicon) or not _is_noun(words[index:], verb, lexicon):
                return index, verb
        elif is_first and lexicon.is_content(word.folded) and previous not in grammar["determiners"]:
            # A word that the lexicon lacks is a verb where only a verb could stand.
            is_infinitive = lexicon.language == "pt" and word.folded.endswith(("ar", "er", "ir"))
            if is_infinitive or previous == "to" or _has_object(words, index, lexicon):
                return index, Verb(word.folded, "other")
        if lexicon.is_content(word.folded) or previous in grammar["determiners"]:
            is_first = False
    return 0, None


def _is_noun(words: list[Word], verb: Verb, lexicon: Lexicon) -> bool:
    """`invoice` is a noun alone and in `invoice validator` or `invoice processing`, and a verb in `invoice clients`."""
    first, *rest = itertools.takewhile(lambda word: word not in lexicon.function_words, (each.folded for each in words))
    is_known, is_inflected = lexicon.is_known_noun(first), first != verb.base
    if len(words) == 1:
        return is_known or is_inflected
    if not rest or lexicon.language == "pt":
        return is_known and is_inflected
    if verb.kind in ("making", "broad"):
        return False
    names_work = lexicon.is_tool(rest[-1]) or rest[-1].endswith(tuple(lexicon.grammar["activity_endings"]))
    return lexicon.is_doer(rest[-1]) or (names_work and (is_known or is_inflected))
