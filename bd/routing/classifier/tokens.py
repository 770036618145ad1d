"""Turns text into the model's tokens: folded words, and upper-case stand-ins for code, paths and numbers.

The weights are keyed by these tokens, so any change here needs `make train`.
"""

from __future__ import annotations

import re
import unicodedata

EDGE = 1000

_PIECE = re.compile(
    r"`[^`\n]{1,200}`|\"[^\"\n]{1,200}\"|(?<!\S)--?\w[\w-]*|(?<!\S)@[\w.~/][\w~/\\:.-]*(?<![.:])"
    r"|https?://\S*[\w/]|\w+(?:(?:://|::|['./\\@])\w+)*(?:\(\))?|[^\w\s]"
)
_MARKS = frozenset(".,;:!?()[]—–")
_ENDINGS = {"s": "is", "re": "are", "m": "am", "ve": "have", "ll": "will", "d": "would"}
_SHORT = "do does did is are was were has have should could would"
_SPELLINGS = {
    **{f"{verb}nt": f"{verb} not" for verb in _SHORT.split()},
    **dict.fromkeys(("cant", "cannot"), "can not"),
    **dict.fromkeys(("pls", "plz"), "please"),
    **dict.fromkeys(("pf", "pfv", "pfvr"), "por favor"),
    "wont": "will not",
    "whats": "what is",
    "im": "i am",
    "ive": "i have",
    "lets": "lets",
    "u": "you",
    "ur": "your",
    "thats": "that is",
    "theres": "there is",
    "wanna": "want to",
    "idk": "i do not know",
    "thx": "thanks",
    "vc": "voce",
    "pq": "por que",
    "tb": "tambem",
    "tbm": "tambem",
    "oq": "o que",
    "pra": "para",
    "ta": "esta",
}
_FILES = {
    **dict.fromkeys(("md", "rst", "adoc", "mdx", "mdc"), "DOCFILE"),
    **dict.fromkeys(("yml", "yaml", "tf", "toml", "ini", "conf", "env"), "CONFIGFILE"),
}


def excerpt(text: str) -> str:
    """The head and tail of a long paste. People ask before or after it, and the cost must not grow with it."""
    if len(text) > 2 * EDGE:
        text = text.strip()
    if len(text) <= 2 * EDGE:
        return text
    return f"{text[:EDGE]}\n{text[-EDGE:]}"


def fold(text: str) -> str:
    """Without accents, since Portuguese is often typed that way."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKD", text.translate({0x2019: "'", 0x201C: '"', 0x201D: '"'}))
    return "".join(letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cs"))


def tokenise(text: str) -> list[str]:
    tokens: list[str] = []
    for piece in _PIECE.findall(fold(text)):
        tokens += _tokens_of(piece)
    return tokens


def words_of(text: str) -> list[str]:
    return [token for token in tokenise(text) if is_word(token)]


def is_word(token: str) -> bool:
    return token[0].isalpha() and not token.isupper()


def _tokens_of(piece: str) -> list[str]:
    low = piece.lower()
    if not (piece[0].isalnum() or piece[0] == "_"):
        return _symbols(piece)
    if piece[0].isdigit():
        return ["STATUS" if len(low) == 3 and low[:2] in ("40", "41", "42", "50") else _number(low)]
    if "'" in low:
        stem, _, ending = low.rpartition("'")
        if ending == "t" or stem == "let":
            return _SPELLINGS.get(stem + ending, stem).split()
        return [stem, _ENDINGS[ending]] if ending in _ENDINGS else [stem, ending]
    if piece.endswith(("Error", "Exception", "Warning")) and low not in ("error", "exception", "warning"):
        return ["ERRORNAME"]
    if piece.isalnum():
        humped = piece[:2].islower() and not piece.islower()
        return ["NAME"] if humped else _SPELLINGS.get(low, low).split()
    if "://" in piece:
        return ["URL"]
    if _file_kind(low) == "TESTFILE":
        return ["TESTFILE"]
    if low.count("/") == 1 and low.replace("/", "").isalpha():
        return low.split("/")
    if "." in piece or "/" in piece:
        return [_file_kind(low)]
    return ["NAME"]


def _file_kind(path: str) -> str:
    is_test = path.startswith("test") or "_test" in path or ".test" in path or ".spec" in path
    return "TESTFILE" if is_test else _FILES.get(path.rpartition(".")[2], "PATH")


def _symbols(piece: str) -> list[str]:
    if len(piece) == 1:
        return [piece] if piece in _MARKS else []
    if piece[0] == "@":
        return [f"MENTION{kind}" if (kind := _file_kind(piece[1:].lower())) != "PATH" else "MENTION"]
    if piece[0] == '"':
        return ["QUOTE", *words_of(piece[1:-1])]
    return ["FLAG" if piece[0] == "-" else "NAME"]


def _number(low: str) -> str:
    return "AMOUNT" if low.lstrip("0123456789.") in ("s", "ms", "mb", "gb", "kb", "k", "x", "min", "fps") else "NUMBER"
