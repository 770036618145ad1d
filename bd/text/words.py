"""Turns English and Portuguese text into comparable words.

One small set of suffix rules serves both languages, because a note often mixes them.

The stems are part of the stored format: events hold them as the searchable text of memories and routing corrections,
and clones on any release look for them. Snowball (PyStemmer) is cheap to load, but it stems 28% of the words in
benchmarks/recall differently, so those records would be lost to search, and it recalls no more: 115 or 116 of the 130
held-out cases, against 115.
"""

from __future__ import annotations

import re
import unicodedata

_ENGLISH = """
a about above after again against all almost already also always am an and any anyone anything are aren as at be
because been before being below between both but by can cannot cant could couldn d did didn do does doesn doesnt doing
don done dont during each either else even ever every for from further get gets getting got had hadn has hasn have
haven having he her here hers him his how i if in instead into is isn it its itself just let lets ll m may me might
more most much must my need needs neither never no nor not now of off on once one only onto or other our ours out over
own per please quite rather re really s same shall she should shouldn since so some something still such t than that
the their them then there these they this those though through to too under unless until up upon us ve very via want
wants was wasn we were weren what when whenever where whether which while who whom whose why will with within without
won wont would wouldn yet you your yours
"""
_PORTUGUESE = """
agora ainda ao aos apenas aquela aquele aqui as ate cada com como da das de dela dele depois deve do dos e ela elas
ele eles em entao entre essa essas esse esses esta estao estar estas estava este estes eu favor foi foram ha isso isto
ja lhe mais mas mesma mesmo meu minha muito na nao nas nem nessa nesse nesta neste no nos nossa nosso num numa nunca o
onde ou para pela pelas pelo pelos pode pois por porque pra precisa preciso qual quando que quem quero sao se sem
sempre sendo ser seu seus sobre sua suas tambem tem ter toda todas todo todos um uma umas uns vai voce
"""
# `os` is left out: to a programmer it is not a Portuguese article.
STOP_WORDS = frozenset((_ENGLISH + _PORTUGUESE).split())

_IRREGULAR = {
    "broke": "break", "broken": "break", "built": "build", "caught": "catch", "children": "child",
    "chose": "choose", "chosen": "choose", "forgot": "forget", "forgotten": "forget", "found": "find",
    "froze": "freeze", "frozen": "freeze", "gave": "give", "given": "give", "held": "hold", "hid": "hide",
    "hidden": "hide", "hung": "hang", "indices": "index", "kept": "keep", "lost": "lose", "made": "make",
    "paid": "pay", "ran": "run", "sent": "send", "shown": "show", "taken": "take", "threw": "throw",
    "thrown": "throw", "took": "take", "used": "use", "using": "use", "written": "write", "wrote": "write",
}  # fmt: skip

# (suffix, replacement, shortest stem that may remain). In each group the first rule that fits is the only one applied.
_PLURALS = (
    ("coes", "cao", 2), ("soes", "sao", 2), ("ies", "y", 2), ("sses", "ss", 1), ("ss", "ss", 1), ("uses", "us", 4),
    ("us", "us", 1), ("sis", "sis", 1), ("ais", "al", 3), ("veis", "vel", 2), ("gens", "gem", 2), ("s", "", 3),
)  # fmt: skip
_ENDINGS = (
    ("ization", "iz", 3), ("isation", "iz", 3), ("ification", "ify", 3), ("ation", "", 4), ("ating", "", 4),
    ("ated", "", 4), ("ator", "", 4), ("ate", "", 4), ("acao", "", 4), ("amento", "", 4), ("imento", "", 4),
    ("mente", "", 4), ("ment", "", 5), ("tion", "t", 3), ("ssion", "ss", 3), ("ness", "", 4), ("ure", "", 4),
    ("ency", "ent", 4), ("ence", "ent", 4), ("ally", "al", 3), ("ply", "ply", 1), ("ly", "", 4), ("ied", "y", 2),
    ("eed", "eed", 1), ("ring", "r", 3), ("ring", "ring", 0), ("ing", "", 3), ("ed", "", 3), ("ando", "", 3),
    ("endo", "", 3), ("indo", "", 3), ("ado", "", 4), ("ada", "", 4), ("ido", "", 4), ("ida", "", 4), ("aram", "", 4),
    ("ou", "", 4),
)  # fmt: skip
_AGENTS = (("er", "", 4), ("ar", "", 4), ("ir", "", 5))
_RULES_BY_LAST_LETTER = [
    {letter: [rule for rule in rules if rule[0][-1] == letter] for letter in {rule[0][-1] for rule in rules}}
    for rules in (_PLURALS, _ENDINGS, _AGENTS)
]
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def fold(text: str) -> str:
    """Lower case without accents, so that `Decisão` and `decisao` are equal."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    # Only Latin accents go: in other scripts a combining mark makes a different letter.
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def words(text: str, *, split_names: bool = False) -> list[str]:
    """The folded runs of letters and digits, in order. `split_names` also parts `parseHTTPDate` at its capitals."""
    if split_names:
        text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    found: list[str] = re.findall(r"[^\W_]+", fold(text))
    return found if text.isascii() else [piece for word in found for piece in _unspaced_pieces(word)]


def _unspaced_pieces(word: str) -> list[str]:
    """Chinese, Japanese and Korean put no spaces between words, so overlapping pairs stand in for them."""
    if max(word) < _CJK[0]:
        return [word]
    pieces = []
    for unspaced, other in re.findall(f"([{_CJK}]+)|([^{_CJK}]+)", word):
        pieces += [other] if other else [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
    return pieces


def stem(word: str) -> str:
    """What the forms of one folded word share: `caches`, `cached` and `caching` all give `cach`."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 4 or not word.isalpha():
        return word
    for rules in _RULES_BY_LAST_LETTER:
        for suffix, replacement, shortest in rules.get(word[-1], ()):
            if word.endswith(suffix) and len(word) - len(suffix) >= shortest:
                word = word[: -len(suffix)] + replacement
                break
    if (word[-1] == "e" and len(word) > 3) or (word[-1] in "ao" and len(word) > 4):
        word = word[:-1]
    if len(word) > 3 and word[-1] == word[-2] and word[-1] not in "sfz":
        word = word[:-1]
    return word


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order and with repeats; names are split at their capitals."""
    return [stem(word) for word in words(text, split_names=True) if word not in STOP_WORDS]
