"""The words and phrases that the architect knows, read from one data file per language."""

import functools
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bd.text.words import fold

WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_PLURALS = {
    "en": (("ies", "y"), ("s", ""), *((f"{end}es", end) for end in ("s", "x", "ch", "sh", "o"))),
    "pt": (("oes", "ao"), ("ais", "al"), ("eis", "el"), ("ns", "m"), ("s", ""), *((f"{end}es", end) for end in "rsz")),
}


class Verb(NamedTuple):
    base: str
    kind: str  # intake, delivery, transform, making, duty or broad; "other" when only its position shows it is a verb


class Lexicon:
    """Every method takes words that are already folded."""

    def __init__(self, language: str) -> None:
        own, english = _load(language), _load("en")
        self.language = language
        self.grammar = {name: frozenset(text.split()) for name, text in own["grammar"].items()}
        small = ("determiners", "pronouns", "prepositions", "auxiliaries", "lead")
        self.function_words = {word for name in small for word in self.grammar[name]}
        self._empty_words = self.grammar["vague"] | self.grammar["time_words"]
        self.cues = {name: _any_of(patterns) for name, patterns in own["cues"].items()}
        self.joints = {name: _any_of(patterns) for name, patterns in own["joints"].items()}
        self.crafts = frozenset(own["crafts"])
        self.typical_jobs: dict[str, list[str]] = english["typical"]

        # People who write Portuguese use the English names of trades and tools.
        self._nouns = {name: set(f"{text} {english['nouns'][name]}".split()) for name, text in own["nouns"].items()}
        self._fields: dict[str, str] = {}
        for table in (own["fields"], own["crafts"], english["fields"], english["crafts"]):
            for field, text in table.items():
                self._fields = dict.fromkeys(text.split(), field) | self._fields

        self._doers: dict[str, str] = own["doers"]
        bases = {base: Verb(base, kind) for kind, text in own["verbs"].items() for base in text.split()}
        forms = _english_forms if language == "en" else _portuguese_forms
        self.verbs = {form: verb for verb in bases.values() for form in forms(verb.base)}
        self.verbs |= {form: bases[base] for form, base in own["irregular"].items()}
        # Where verbs share a doer (`turn` and `convert`), the one that it is spelled from comes last and wins.
        related_last = sorted(bases, key=lambda base: self.doer(base).startswith(base[:-1]))
        self._verbs_by_doer = {self.doer(base).replace("iz", "is"): base for base in related_last}

    def singulars(self, word: str) -> Iterator[str]:
        yield word.removesuffix("'s")
        for ending, replacement in _PLURALS[self.language]:
            if word.endswith(ending) and len(word) > len(ending) + 1:
                yield word.removesuffix(ending) + replacement

    def singular(self, word: str) -> str:
        """Only where the lexicon lists the singular: `kubernetes` and `status` are not plurals."""
        listed = self._fields.keys() | self._nouns["activities"] | self._nouns["sources"] | self._nouns["outputs"]
        return next((form for form in self.singulars(word) if form != word and form in listed), word)

    def has(self, word: str, *lists: str) -> bool:
        """Whether the noun, in either number, is in one of the named lists."""
        return any(form in self._nouns[name] for form in self.singulars(word) for name in lists)

    def is_content(self, word: str) -> bool:
        is_a_word = word not in self.function_words and any(map(str.isalpha, word))
        return is_a_word and self._empty_words.isdisjoint(self.singulars(word))

    def field(self, word: str) -> str | None:
        forms = [*self.singulars(word), *word.split("-")]
        if verb := self.verbs.get(word):
            forms.append(verb.base)
        return next((self._fields[form] for form in forms if form in self._fields), None)

    def is_known_noun(self, word: str) -> bool:
        return bool(self.field(word)) or self.has(word, "activities", "sources", "outputs")

    def is_activity(self, word: str) -> bool:
        """`billing`, `detection`, `payroll`: a noun that names work."""
        endings = tuple(self.grammar["activity_endings"])
        return self.has(word, "activities") or any(len(f) > 5 and f.endswith(endings) for f in self.singulars(word))

    def is_doer(self, word: str) -> bool:
        return self.verb_of(word) is not None

    def is_tool(self, word: str) -> bool:
        """`extractor`, `bot`, `platform`: a noun for the thing that is asked for."""
        return self.is_doer(word) or self.has(word, "tools", "umbrellas", "systems")

    def verb_of(self, doer: str) -> str | None:
        """`extract` for `extractor`."""
        is_spelled_so = doer.endswith(tuple(self.grammar["tool_endings"]))
        return self._verbs_by_doer.get(doer.replace("iz", "is")) if is_spelled_so else None

    def doer(self, base: str) -> str:
        if base in self._doers:
            return self._doers[base]
        if self.language == "pt":
            return base[:-1] + "dor"
        if base.endswith("ate"):
            return base[:-1] + "or"
        return re.sub("(?<=[^aeiou])y$", "i", _before_vowel(base)) + "er"


def lexicon_for(text: str) -> Lexicon:
    """The lexicon that knows the most of the text's small words and verbs; English on a tie."""
    words = WORD.findall(fold(text))

    def known(lexicon: Lexicon) -> int:
        return sum(word in lexicon.verbs or lexicon.is_doer(word) or not lexicon.is_content(word) for word in words)

    return max(_lexicons(), key=known)


@functools.cache
def _lexicons() -> list[Lexicon]:
    return [Lexicon("en"), Lexicon("pt")]


@functools.cache
def _load(language: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "lexicons" / f"{language}.toml").read_text(encoding="utf-8"))


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    longest_first = "|".join(sorted(patterns, key=len, reverse=True))
    return re.compile(rf"(?<![\w'-])(?:{longest_first})(?![\w'-])")


def _before_vowel(base: str) -> str:
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]|format|debug|commit", base):
        return base + base[-1]
    return base.removesuffix("e")


def _english_forms(base: str) -> Iterator[str]:
    """Past forms are left out: at the start of a clause they describe a noun (`scanned pages`)."""
    for spelling in (base, re.sub("([iy])se$", r"\1ze", base)):
        yield spelling
        yield _before_vowel(spelling) + "ing"
        if re.search("[^aeiou]y$", spelling):
            yield spelling[:-1] + "ies"
        else:
            yield spelling + ("es" if spelling.endswith(("s", "x", "sh", "ch", "o")) else "s")


def _portuguese_forms(base: str) -> Iterator[str]:
    root, vowel = base[:-2], base[-2]
    yield base
    if len(root) > 2:
        yield from (root + ending for ending in ("a", "e", "o", "am", "em", f"{vowel}mos", f"{vowel}ndo"))
