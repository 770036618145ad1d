"""Labelled requests: reading them, and turning their labels into the model's outputs."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from bd.errors import InvalidFile, InvalidInput
from bd.routing.classifier.labels import (
    CHATTER,
    FOLLOW_UP,
    OUTPUTS,
    READINGS,
    REQUEST,
    VAGUE,
    Reading,
    known_category,
    known_mode,
)
from bd.routing.classifier.tokens import tokenise

DATA = Path(__file__).parent / "data"
VALIDATION = DATA / "core-validation.jsonl"
LANGUAGE_SAMPLES = DATA / "core-languages.jsonl"
PASTES = DATA / "pastes.jsonl"
_TURNS = {"clear": REQUEST, "follow_up": FOLLOW_UP, "chatter": CHATTER, "vague": VAGUE}
_FORMAT = 'Each line is like {"text": "Add search", "category": ["new_feature"], "mode": ["IMPLEMENT"]}.'


class Row(NamedTuple):
    """The lists hold every acceptable label, best first. Both are empty where no work can be inferred."""

    text: str
    category: tuple[str, ...]
    mode: tuple[str, ...]
    lang: str = "en"
    turn: str = REQUEST
    conversational: bool = False


def read_rows(path: Path) -> list[Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise InvalidFile(str(path), f"cannot be read ({error})", hint="Give the path of a UTF-8 JSONL file.") from None
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows += [_row(line)] if line.strip() else []
        except (ValueError, KeyError, TypeError, AttributeError, InvalidInput) as error:
            raise InvalidFile(str(path), f"not a labelled row ({error})", line=number, hint=_FORMAT) from None
    if not rows:
        raise InvalidFile(str(path), "has no rows", hint=_FORMAT)
    return rows


def _row(line: str) -> Row:
    data = json.loads(line)
    categories, modes = tuple(map(known_category, data["category"])), tuple(map(known_mode, data["mode"]))
    if not data["text"].strip():
        raise ValueError("the text is blank")
    if bool(categories) != bool(modes):
        raise ValueError("category and mode must both be filled, or both empty")
    kind = data.get("kind", "clear" if modes else "vague")
    if kind not in _TURNS:
        raise ValueError(f"the kind is not one of {', '.join(_TURNS)}")
    if kind == "clear" and not modes:
        raise ValueError("a clear request needs a category and a mode")
    return Row(data["text"], categories, modes, data.get("lang", "en"), _TURNS[kind])


def training_rows(folder: Path = DATA) -> list[Row]:
    """Every row in the folder once, except any that the model could not tell from a validation row."""
    held_out = folder / VALIDATION.name
    seen = {_identity(row) for row in read_rows(held_out)} if held_out.exists() else set()
    rows = []
    for path in sorted(folder.glob("*.jsonl")):
        for row in read_rows(path) if path.name not in (VALIDATION.name, LANGUAGE_SAMPLES.name, PASTES.name) else ():
            if _identity(row) not in seen:
                seen.add(_identity(row))
                rows.append(row._replace(conversational=path.name.startswith("conversation")))
    return rows


def _identity(row: Row) -> tuple[str, ...]:
    return tuple(token for token in tokenise(row.text) if token != ".")


def targets(row: Row) -> list[tuple[int, float]]:
    """The outputs that a row teaches, with its weight shared among them."""
    if not row.category or row.turn in (CHATTER, VAGUE):
        return [(OUTPUTS.index((VAGUE if row.turn == REQUEST else row.turn, None)), 1.0)]
    fitting = [
        OUTPUTS.index((row.turn, reading))
        for mode in row.mode
        # A pairing that the model has no output for, such as a failing pipeline, is taught by its mode.
        for reading in [(category, mode) for category in row.category if (category, mode) in READINGS]
        or ([_by_mode(mode)] if mode == row.mode[0] and len(row.mode) == 1 else [])
    ] or [OUTPUTS.index((row.turn, _by_mode(row.mode[0])))]
    first, *others = fitting
    return [(first, 0.75), *((other, 0.25 / len(others)) for other in others)] if others else [(first, 1.0)]


def _by_mode(mode: str) -> Reading:
    return next(reading for reading in READINGS if reading[1] == mode)
