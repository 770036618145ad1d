"""Parses the query language into a tree. What the fields mean is in `store.query`."""

from __future__ import annotations

from bd.errors import InvalidInput, LimitExceeded

# Both keep the SQL within what every SQLite build can parse.
MOST_NESTING = 32
MOST_COMPARISONS = 500

_OPERATORS = ("!=", "<=", ">=", "=", "<", ">")
_DELIMITERS = "()=!<>\"'"
_ESCAPES = {"n": "\n", "t": "\t"}
_HINT = "For example: status=open AND (priority<2 OR label=urgent). Quote a value that has spaces."


class Comparison:
    __slots__ = ("field", "negated", "operator", "value")

    def __init__(self, field: str, operator: str, value: str, *, negated: bool) -> None:
        self.field = field
        self.operator = operator
        self.value = value
        self.negated = negated

    def __str__(self) -> str:
        value = self.value
        if not value or any(character.isspace() or character in _DELIMITERS for character in value):
            value = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\t", "\\t")
            value = f'"{value}"'
        return f"{'NOT ' if self.negated else ''}{self.field}{self.operator}{value}"


class Junction:
    """`AND` or `OR` over its parts. A `NOT` above it has been moved down onto the comparisons."""

    __slots__ = ("parts", "word")

    def __init__(self, word: str, parts: list[Node]) -> None:
        self.word = word
        self.parts = parts

    def __str__(self) -> str:
        return f" {self.word} ".join(f"({part})" if isinstance(part, Junction) else str(part) for part in self.parts)


Node = Comparison | Junction
Token = tuple[str, str, int]  # kind (word, quoted, operator, `(`, `)` or end), text, column


def parse(expression: str) -> Node:
    parser = _Parser(_tokens(expression))
    tree = parser.either(negated=False, depth=0)
    parser.expect(("end",), "AND, OR or the end")
    return tree


def _invalid(cause: str, column: int) -> InvalidInput:
    return InvalidInput(f"invalid query at column {column + 1}: {cause}", code="invalid_query", hint=_HINT)


def _tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    start = 0
    while start < len(text):
        character, end = text[start], start + 1
        if character in "()":
            tokens.append((character, character, start))
        elif character in "\"'":
            value, end = _quoted(text, start)
            tokens.append(("quoted", value, start))
        elif character in _DELIMITERS:
            if (operator := next((sign for sign in _OPERATORS if text.startswith(sign, start)), None)) is None:
                raise _invalid("`!` stands only in `!=`; write NOT", start)
            tokens.append(("operator", operator, start))
            end = start + len(operator)
        elif not character.isspace():
            while end < len(text) and text[end] not in _DELIMITERS and not text[end].isspace():
                end += 1
            tokens.append(("word", text[start:end], start))
        start = end
    return [*tokens, ("end", "", len(text))]


def _quoted(text: str, start: int) -> tuple[str, int]:
    characters: list[str] = []
    position = start + 1
    while position < len(text):
        character = text[position]
        if character == text[start]:
            return "".join(characters), position + 1
        if character == "\\":
            position += 1
            character = text[position : position + 1]
            character = _ESCAPES.get(character, character)
        characters.append(character)
        position += 1
    raise _invalid("this quote is never closed", start)


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens[::-1]
        self._comparisons = 0

    def expect(self, kinds: tuple[str, ...], wanted: str) -> str:
        kind, text, column = self._tokens[-1]
        if kind not in kinds:
            raise _invalid(f"expected {wanted}, found {'nothing' if kind == 'end' else repr(text[:40])}", column)
        self._tokens.pop()
        return text

    def _take(self, keyword: str) -> bool:
        kind, text, _ = self._tokens[-1]
        if found := kind != "quoted" and text.upper() == keyword:
            self._tokens.pop()
        return found

    def either(self, *, negated: bool, depth: int) -> Node:
        terms: list[Node] = []
        while not terms or self._take("OR"):
            factors = [self._factor(negated, depth)]
            while self._take("AND"):
                factors.append(self._factor(negated, depth))
            terms.append(factors[0] if len(factors) == 1 else Junction("OR" if negated else "AND", factors))
        return terms[0] if len(terms) == 1 else Junction("AND" if negated else "OR", terms)

    def _factor(self, negated: bool, depth: int) -> Node:
        while self._take("NOT"):
            negated = not negated
        if self._take("("):
            if depth == MOST_NESTING:
                raise LimitExceeded(f"the query nests deeper than {MOST_NESTING} levels", hint="Use fewer brackets.")
            inner = self.either(negated=negated, depth=depth + 1)
            self.expect((")",), "AND, OR or `)`")
            return inner
        self._comparisons += 1
        if self._comparisons > MOST_COMPARISONS:
            raise LimitExceeded(f"the query has more than {MOST_COMPARISONS} comparisons", hint="Split it in two.")
        field = self.expect(("word",), "a field")
        operator = self.expect(("operator",), f"one of {' '.join(_OPERATORS)} after {field[:40]!r}")
        return Comparison(field, operator, self.expect(("word", "quoted"), "a value"), negated=negated)
