"""What a test checks: its assertions, how much each demands, and the cases of its tables."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

from bd.workflow.change import reach
from bd.workflow.change.outline import Part, words_of
from bd.workflow.change.source import Source, Span
from bd.workflow.change.syntax import GO, PYTHON

_CONSTANTS = frozenset(("True", "true", "False", "false", "None", "null", "nil", "undefined"))
_VOCABULARY = re.compile(
    r"(?:debug_)?assert\w*|expect|require|self|t|if|not|is|in|and|or|to[A-Z]\w*|is[A-Z]\w*|to|be|ok|strict"
    r"|\w*[eE]quals?|eql|NotNil|Nil|NoError"
)
_CALL = re.compile(r"(?<![\w$])[A-Za-z_]\w*(?=\()")
_CHAIN = re.compile(r"\s*\.\s*\w+|!? ?(?=[(\[])|<[^<>()]*(?:<[^<>()]*>)?>(?=\()")
_ALWAYS_TRUE = re.compile(r" (?:or|\|\|) (?:True|true|1|not False)\b(?! [=!<>.])|(?:^assert|\() (?:True or|true \|\|) ")
_NEVER_TRUE = re.compile(r"^if (?:.* ; )?false\b(?! [=!|])| && false\b(?! [=!])")
_FAILS = re.compile(
    r"^(?:raise |panic|fail|t \. fail|\w+ \. (?:Error|Fatal|Fail|fail))|^assert\w*(?: !)?(?: \()? (?:[fF]alse|0)\b"
)
# Comparing with one of these says no more than a test of truth does.
_BOOLEAN = re.compile(
    r"(?:==|===|is|\(|,) (?:[tT]rue|[fF]alse|None|null|nil|undefined|\[ \]|\{ \}|0|\"\"|'')(?: \)| ,|$)"
)
_OPERATORS = frozenset(("==", "===", "!=", "!==", "is", ",", "<=", ">="))


class Strength(IntEnum):
    TRIVIAL = 0
    VAGUE = 1
    PLAIN = 2
    EXACT = 3


class Assertion(NamedTuple):
    """`strength` is None for a call of a helper. `disabled` says why a failure would go unseen."""

    key: str
    offset: int
    words: list[str]
    strength: Strength | None
    disabled: str | None
    conditions: int

    @property
    def is_live(self) -> bool:
        return self.strength != Strength.TRIVIAL and not self.disabled


class Case(NamedTuple):
    key: str
    offset: int
    words: list[str]


def is_literal(word: str) -> bool:
    return word[0] == '"' or word[0].isdigit() or word in _CONSTANTS


def is_subject(word: str) -> bool:
    """Whether a word names something of the project's, rather than a value or a part of the framework."""
    return not is_literal(word) and not _VOCABULARY.fullmatch(word)


def assertions(part: Part, helpers: Collection[str] = (), hollow: Collection[str] = ()) -> list[Assertion]:
    """`helpers` names the functions that are known to check something, and `hollow` those known not to."""
    source, body = part.file.source, Span(part.body_start, part.span.end)
    starts = {found.start(): found for found in part.file.find(part.file.framework.assertion, body)}
    starts |= {found.start(): found for found in _CALL.finditer(source.shape, *body) if found[0] in helpers}
    flow = reach.Flow(part)
    found_all, end = [], 0
    for start, found in sorted(starts.items()):
        is_helper = found[0] in helpers
        if (start < end and source.shape[start] == ".") or found[0] in hollow:
            continue  # a later link of the same chain, or a call that checks nothing
        span = _condition(source, flow, found) or Span(start, _end(source, found))
        end, tokens = span.end, _tidy(source.tokens(*span))
        strength = None if is_helper else _strength(part, tokens)
        conditions = flow.conditions(span.start)
        found_all.append(
            Assertion(" ".join(tokens), span.start, words_of(tokens), strength, flow.disabled(start), conditions)
        )
    return found_all


def _tidy(tokens: list[str]) -> list[str]:
    """Without what a formatter may alter: the style of quotes, and a comma before a closing bracket."""
    following = [*tokens, ""][1:]
    kept = (
        token for token, after in zip(tokens, following, strict=True) if token != "," or after not in (")", "]", "}")
    )
    return [f'"{token[1:-1]}"' if token[0] == "'" else token for token in kept]


def _end(source: Source, found: re.Match[str]) -> int:
    if (found[0].strip() == "assert" and source.syntax is PYTHON) or found[0].startswith(
        ("raise ", "should", "assert ")
    ):
        return source.statement_end(found.start())
    end = found.end()
    while link := _CHAIN.match(source.shape, end):
        after = source.closers.get(link.end(), link.end())
        if after == end:
            break
        end = after
    return end


def _condition(source: Source, flow: reach.Flow, found: re.Match[str]) -> Span | None:
    """In Go the `if` around `t.Error` is the assertion."""
    if source.syntax is not GO or not re.match(r"\w{1,2}\.(?:Error|Fatal|Fail)", found[0]):
        return None
    around = [branch for branch in flow.branches if branch.holds(found.start())]
    brace = source.opening_brace(around[-1].start) if around else None
    return Span(around[-1].start, brace) if brace else None


def _strength(part: Part, tokens: list[str]) -> Strength | None:
    text, framework = (
        " ".join('"_"' if len(token) > 2 and token[0] in '"`' else token for token in tokens),
        part.file.framework,
    )
    if _FAILS.match(text):
        return Strength.PLAIN
    if _is_trivial(part, tokens, text):
        return Strength.TRIVIAL
    if re.search(framework.vague, text):
        return Strength.VAGUE
    if re.search(framework.exact, text):
        compares_boolean = _BOOLEAN.search(text) and sum(map(is_literal, words_of(tokens[-4:]))) < 2
        return Strength.PLAIN if compares_boolean and not re.search(r"\b0\b", text[-6:]) else Strength.EXACT
    is_unknown = re.match(r"(?:\. )?_?(?:check|verify|ensure|expect[A-Z_]|assert_)", text)
    return None if is_unknown else Strength.PLAIN


def _is_trivial(part: Part, tokens: list[str], text: str) -> bool:
    if _ALWAYS_TRUE.search(text) or _NEVER_TRUE.search(text):
        return True
    words = words_of(tokens)
    takes_subject = tokens[0] == "." or re.match(
        r"should|assert_|assert\w*(?:Raises|Logs|Warns)|check|verify|ensure|expect\w", text
    )
    is_interpolated = any("{" in word for word in words)
    if not takes_subject and not is_interpolated and any(map(is_literal, words)) and not any(map(is_subject, words)):
        return True
    operands = list(_operands(tokens))
    if tokens[:2] == ["expect", "("] and tokens[-1] != ")" and re.fullmatch(r"to[A-Z]\w*", tokens[-1]):
        return True  # the matcher is never called
    if tokens[:2] == ["expect", "("] and _closing(tokens, 1) == len(tokens) - 1:
        return True
    if part.file.source.syntax is PYTHON and tokens[:2] == ["assert", "("] and _closing(tokens, 1) == len(tokens) - 1:
        inner = tokens[2:-1]
        if "," in _outermost(inner) and "for" not in inner:
            return True  # a tuple is always true
    is_negated = re.search(r"\b[nN]ot(?![a-z])|_ne\b", text)
    return len(operands) > 1 and not is_negated and _resolved(part, operands[0]) == _resolved(part, operands[1])


def _closing(tokens: list[str], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index] in ("(", "[", "{")) - (tokens[index] in (")", "]", "}"))
        if not depth:
            return index
    return len(tokens) - 1


def _outermost(tokens: list[str]) -> list[str]:
    """The tokens, with each bracket and its content joined into one."""
    joined, index = [], 0
    while index < len(tokens):
        end = _closing(tokens, index) + 1
        joined.append(" ".join(tokens[index:end]))
        index = end
    return joined


def _operands(tokens: list[str]) -> Iterator[str]:
    """The things compared: both sides of an operator, or the arguments of the calls in a chain."""
    outer = _outermost(tokens)
    if tokens[0] in ("assert", "if") and tokens[1:2] != ["."] and len(outer) > 2:
        stretches = [outer[1:]]
    else:
        openings = [index for index, token in enumerate(tokens) if token == "("]
        calls = [
            i for i in openings if not any(j < i < _closing(tokens, j) for j in openings[: openings.index(i)][-8:])
        ]
        stretches = [_outermost(tokens[index + 1 : _closing(tokens, index)]) for index in calls[:2]]
    for stretch in stretches:
        operand: list[str] = []
        for token in [*stretch, ","]:
            if token not in _OPERATORS:
                operand.append(token)
                continue
            if operand and operand != ["t"]:
                yield " ".join(operand)
            operand = []


def _resolved(part: Part, operand: str) -> str:
    """A name that the test assigns once stands for what it was given."""
    if not operand.isidentifier():
        return operand
    given = [found for found in part.file.find(r"(\w+) *:?=(?![=>])", part.span) if found[1] == operand]
    if len(given) != 1:
        return operand
    source = part.file.source
    value = " ".join(_tidy(source.tokens(given[0].end(), source.statement_end(given[0].end())))).removesuffix(" ;")
    # Two equal literals or constructions are a fair way to test a change of state or equality.
    return value if re.match(r"[a-z_][\w .]*(?: \( [^)].*\))?$", value) and not value.startswith("new ") else operand


def cases(part: Part) -> list[Case]:
    """The rows of the tables that drive a test."""
    source, framework = part.file.source, part.file.framework
    openings = {found.end() - 1 for found in part.file.find(framework.table, part.span)}
    for found in part.file.find(r"\b(\w+) *(?::[^=\n]+)?:?= *(?:&|vec!)?(?=[\[({]|map\[)", part.span):
        if _is_iterated(part, found[1]):
            openings.add(_rows_opening(source, found.end()))
    for found in part.file.find(r"\brange +(?=\[\]|map\[)|(?<=[\n;(])\s*(?=\[)", part.span):
        opening = _rows_opening(source, found.end())
        if found[0].startswith("range") or source.shape.startswith(".forEach", source.after_bracket(opening)):
            openings.add(opening)
    rows = [row for opening in sorted(openings) for row in _rows(source, opening)]
    rows += [
        Span(found.start(), source.after_bracket(found.end() - 1))
        for found in part.file.find(framework.case, part.span)
    ]
    return [
        Case(" ".join(tokens), row.start, words_of(tokens)) for row in rows if (tokens := _tidy(source.tokens(*row)))
    ]


def _is_iterated(part: Part, name: str) -> bool:
    uses = rf"\b(?:for\b[^\n]*\b(?:in|of|range) +&?|each\(|params *= *|parametrize\([^\n]*, *){name}\b"
    uses += rf"|\b{name}\.(?:forEach|iter)\("
    return bool(re.search(uses, part.file.source.shape if part.role == "value" else part.text))


def _rows_opening(source: Source, start: int) -> int:
    """Go puts the type of a table before its rows."""
    return (source.opening_brace(start) or start) if source.syntax is GO else start


def _rows(source: Source, opening: int) -> list[Span]:
    rows = source.items(opening)
    cut = re.compile(r"\[ *(\d*) *: *(-?\d*) *\]|\.slice\((\d+)(?:, *(-?\d+))?\)").match(
        source.shape, source.after_bracket(opening)
    )
    if not cut:
        return rows
    first, last = cut[1] or cut[3], cut[2] or cut[4]
    return rows[int(first or 0) : int(last) if last and last != "-" else None]
