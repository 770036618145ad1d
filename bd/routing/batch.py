"""Reads a file of requests, one `{"text": ...}` a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from bd.errors import InvalidFile, Refused
from bd.text.jsonl import numbered_lines, parse_json

_HINT = 'Write one object a line, in UTF-8, such as {"text": "fix the login redirect"}.'


def route_each(
    data: bytes, source: str, route: Callable[[str], Mapping[str, object]]
) -> Iterator[Mapping[str, object]]:
    """One result for each line that is not blank. A bad line gives an error in its place, so the rest stay aligned."""
    lines = list(numbered_lines(data))
    if not lines:
        raise InvalidFile(source, "holds no requests", hint=_HINT)
    for number, line in lines:
        try:
            text = _text_of(parse_json(line))
        except ValueError as error:
            yield {**InvalidFile(source, str(error), line=number, hint=_HINT).to_json(), "line": number}
            continue
        try:
            yield route(text)
        except Refused as error:  # a broken chain under --strict; other requests have other chains
            yield {**error.to_json(), "error": f"{source}:{number}: {error.message}", "line": number}


def _text_of(row: object) -> str:
    """Other keys are ignored: in a labelled file they hold the answers."""
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    texts = [row["text"]] if "text" in row else [value for key, value in row.items() if key.strip().lower() == "text"]
    if len(texts) != 1 or not isinstance(texts[0], str):
        raise ValueError('needs one "text", which is a string')
    if not texts[0].strip():
        raise ValueError("the request is empty")
    return texts[0]
