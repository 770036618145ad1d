"""An agent's own review of a task: the questions, the rules that it must meet, and its YAML form."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from bd.errors import InvalidFile, InvalidInput, Refused
from bd.learning.remembering import refuse_secrets
from bd.text.documents import fold_key, fold_keys, parse_yaml, validate
from bd.text.jsonl import Json

TOP_SCORE = 5
_HINT = "`bd reflect ID --show` prints the format."


def _score(value: object) -> float:
    match = re.fullmatch(r"(\d(?:[.,]\d{1,2})?0*)(?:\s*/\s*5(?:[.,]0+)?)?", str(value).strip(), re.ASCII)
    if not match or (score := float(match[1].replace(",", "."))) > TOP_SCORE:
        raise ValueError(f"{str(value)[:40]!r} is not a score from 0 to 5, such as 4 or 3.5 / 5")
    return score


def _count(value: object) -> int:
    if not re.fullmatch(r"\d{1,4}(?:\.0)?", str(value).strip(), re.ASCII):
        raise ValueError(f"{str(value)[:40]!r} is not a whole number from 0 to 9999")
    return int(float(str(value)))


def _given(value: Any) -> Any:
    """A key with nothing after it, as in a form left partly blank, is as good as absent."""
    value = fold_keys(value)
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if item is not None and str(item).strip()}


def _remarks(value: object) -> object:
    items = [value] if isinstance(value, str | dict) else value
    if not isinstance(items, list):
        return items
    return [_sentence(item) for item in items if item is not None and str(item).strip()]


def _sentence(item: object) -> object:
    """YAML reads an unquoted `Tests: too few` as a mapping."""
    if isinstance(item, dict) and len(item) == 1:
        ((before, after),) = item.items()
        if isinstance(after, str | int | float) and not isinstance(after, bool):
            return f"{before}: {after}"
    return item


def _names(value: object) -> object:
    return [name for name in value.split(",") if name.strip()] if isinstance(value, str) else value


_Text = Annotated[str, Field(min_length=1, max_length=4000)]
_Remarks = Annotated[list[_Text], BeforeValidator(_remarks), Field(max_length=50)]
_Count = Annotated[int, BeforeValidator(_count)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    _fold = model_validator(mode="before")(_given)


class _Pattern(_Section):
    type: _Text
    detail: _Text
    frequency: _Count = 1


class _Trigger(_Section):
    skill: _Text | None = None
    suggestion: _Text


class Review(_Section):
    """`timestamp` and `facts` are accepted so that `--show` reads back, but bd's own record of them stands."""

    task_id: _Text | None = None
    timestamp: Any = None
    facts: Any = None
    classification: Annotated[_Text, BeforeValidator(fold_key)] | None = None
    chain: Annotated[list[_Text], BeforeValidator(_names)] = []
    scores: Annotated[dict[_Text, Annotated[float, BeforeValidator(_score)]], BeforeValidator(_given)] = {}
    wins: _Remarks = []
    improvements: _Remarks = []
    security_gaps: _Remarks = []
    followups: _Count | None = None
    patterns: list[_Pattern] = []
    evolution_triggers: list[_Trigger] = []

    def stored(self) -> Json:
        return self.model_dump(exclude={"task_id", "timestamp", "facts"}, exclude_defaults=True)


class _File(_Section):
    reflection: Review


def parse_review(text: str, source: str) -> Review:
    """Read the YAML (or JSON) form, with or without its `reflection:` heading."""
    if fenced := re.fullmatch(r"(\s*)```\w*[ \t]*(\n.*\n)```\s*", text, re.DOTALL):  # as a model writes it
        text = fenced[1] + fenced[2]
    data = parse_yaml(text, source)
    if not data:
        raise InvalidFile(source, "holds no review", hint=_HINT)
    if isinstance(data, dict) and "reflection" in map(fold_key, data):
        data.pop("schema_version", None)
        return validate(_File, data, source, text, hint=_HINT).reflection
    return validate(Review, data, source, text, hint=_HINT)


def extend(review: Review | None, **given: Any) -> Review:
    """Add what was given as options; `scores` holds `NAME=VALUE` texts."""
    data = review.model_dump() if review else {}
    for name in ("wins", "improvements", "security_gaps"):
        data[name] = [*data.get(name, ()), *given.get(name, ())]
    for pair in given.get("scores", ()):
        name, _, value = pair.partition("=")
        if not name.strip() or not value.strip():
            raise InvalidInput(f"cannot read the score {pair[:60]!r}", hint="Write NAME=VALUE, as in correctness=4.")
        data.setdefault("scores", {})[fold_key(name)] = value
    if given.get("followups") is not None:
        data["followups"] = given["followups"]
    try:
        return Review.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
        raise InvalidInput(cause, hint="Correct that option and run the command again.") from None


def check(review: Review) -> None:
    if not review.improvements and not review.security_gaps:
        raise Refused(
            "a review needs at least one improvement",
            code="no_improvement",
            hint='Add --improve "what you would do differently".',
        )
    if review.scores and min(review.scores.values()) == TOP_SCORE:
        raise Refused(
            "every score is 5, which an honest review with an improvement cannot be",
            code="perfect_scores",
            hint="Lower the score that the improvement bears on, or leave the scores out.",
        )
    refuse_secrets("the review", "\n".join(_strings(review.stored())))


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [text for item in value for text in _strings(item)] if isinstance(value, list) else [str(value)]


def to_yaml(document: Mapping[str, Any]) -> str:
    """Every text is quoted, so that `no` or `1.10` reads back as text in any YAML reader."""

    def quoted(value: object) -> object:
        if isinstance(value, dict):
            return {key: quoted(item) for key, item in value.items()}
        if isinstance(value, list):
            return [quoted(item) for item in value]
        return DoubleQuotedScalarString(value) if isinstance(value, str) else value

    scores = {
        name: f"{score:.1f} / 5" if score == round(score, 1) else f"{score} / 5"
        for name, score in document["scores"].items()
    }
    writer, output = YAML(), io.StringIO()
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.width = 1 << 20
    writer.dump(
        {"reflection": {key: scores if key == "scores" else quoted(value) for key, value in document.items()}}, output
    )
    return output.getvalue()
