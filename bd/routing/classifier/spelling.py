"""Mends slips of the fingers, so that "udpate teh buton" is read as the words that were meant."""

from functools import lru_cache

from bd.routing.classifier.tables import shipped
from bd.routing.classifier.tokens import is_word

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_MOST_TRIED = 16  # each costs a few hundred look-ups
_LENGTHS = range(3, 14)
_COMMON = 38  # in tenths of a Zipf unit. A rarer neighbour is less likely than a name that the table lacks.
_SHORTEST_WITH_A_LETTER_WRONG = 4


def respelled(tokens: list[str]) -> list[str]:
    table = shipped("words")
    unknown = [
        token
        for token in dict.fromkeys(tokens)
        if len(token) in _LENGTHS and is_word(token) and token.isalpha() and table.get(token) is None
    ]
    meant = {word: _meant(word) for word in unknown[:_MOST_TRIED]}
    return [meant.get(token, token) for token in tokens]


@lru_cache(maxsize=4096)
def _meant(word: str) -> str:
    """The commonest word with two letters swapped, or else with one added or left out. The first letter stays."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    if swapped := _commonest([head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]):
        return swapped
    if len(word) < _SHORTEST_WITH_A_LETTER_WRONG:
        return word
    longer = [head + letter + tail for head, tail in cuts for letter in _LETTERS]
    shorter = [head + tail[1:] for head, tail in cuts if len(tail) > 1 and len(word) > _SHORTEST_WITH_A_LETTER_WRONG]
    return _commonest(longer + shorter) or word


def _commonest(words: list[str]) -> str | None:
    table = shipped("words")
    found = [(row[1], word) for word in words if (row := table.get(word)) is not None and row[1] >= _COMMON]
    return max(found)[1] if found else None
