"""Checks what a caller gives for a bead's fields. Files are never held to these rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from bd.errors import InvalidInput, LimitExceeded
from bd.model.vocabulary import STATUSES, TYPE_ALIASES, TYPES
from bd.text import limits
from bd.text.jsonl import Json, compact, depth, parse_json
from bd.text.times import format_time, parse_deadline, parse_when

if TYPE_CHECKING:
    from bd.model.config import Config

_TEXT_FIELDS = ("description", "design", "acceptance_criteria", "external_ref", "spec_id")
COMMON_FIELDS = frozenset(
    (
        *(*_TEXT_FIELDS, "title", "notes", "priority", "issue_type", "assignee", "estimated_minutes"),
        *("due_at", "defer_until", "parent", "metadata", "ephemeral"),
    )
)


def check_size(name: str, text: str) -> str:
    if len(text) > limits.FIELD_BYTES // 4 and len(text.encode(errors="replace")) > limits.FIELD_BYTES:
        raise LimitExceeded(
            f"{name} is larger than {limits.FIELD_BYTES >> 20} MiB", hint="Keep it in a file and refer to that."
        )
    return text


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word[:100], list(choices), n=2)
    return f"Did you mean {' or '.join(f'`{choice}`' for choice in close)}? " if close else ""


def priority(value: int | str) -> int:
    digit = str(value).strip().upper().removeprefix("P")
    if digit not in ("0", "1", "2", "3", "4"):
        raise InvalidInput(f"invalid priority {value!r}", hint="Use 0 to 4, or P0 to P4; 0 is the most urgent.")
    return int(digit)


def limit(value: int) -> int:
    if value < 0:
        raise InvalidInput(f"invalid limit {value}", hint="Give 0 for no limit, or a positive number.")
    return value


def listed(value: str | int | Iterable[str | int]) -> list[str]:
    """One value or several."""
    return [str(value)] if isinstance(value, str | int) else [str(item) for item in value]


def words(value: str | int | Iterable[str | int]) -> list[str]:
    """One value or several, each of which may be a comma list."""
    return [word.strip() for item in listed(value) for word in item.split(",") if word.strip()]


def not_blank(name: str, value: Any) -> Any:
    """An empty filter is most often a variable that a script forgot to set, and must not come to mean everything."""
    if any(not item.replace(",", "").strip() for item in listed(value)):
        raise InvalidInput(f"the filter on {name.replace('_', ' ')} is empty", hint="Give it a value, or leave it out.")
    return value


def type_name(value: str) -> str:
    word = value.strip().lower()
    return TYPE_ALIASES.get(word, word)


def status_name(value: str) -> str:
    word = value.strip().lower()
    return "in_progress" if word in ("in-progress", "in progress") else word


def issue_type(value: str, config: Config) -> str:
    return _one_of("type", type_name(value), TYPES, config.words("types.custom"), "types.custom")


def status(value: str, config: Config) -> str:
    return _one_of("status", status_name(value), STATUSES, list(config.custom_statuses), "status.custom")


def _one_of(name: str, word: str, built_in: tuple[str, ...], custom: list[str], setting: str) -> str:
    for choice in (*built_in, *custom):
        if choice.lower() == word:
            return choice
    choices = [*built_in[:10], *custom]
    raise InvalidInput(
        f"invalid {name} {word!r}",
        hint=f"{did_you_mean(word, choices)}Use one of {', '.join(choices)}, or add it to `{setting}` in the config.",
    )


def title(value: str) -> str:
    if not value.strip():
        raise InvalidInput("the title is empty", hint="Give the bead a short title.")
    if len(value) > limits.TITLE_CHARACTERS:
        raise LimitExceeded(
            f"the title has {len(value):,} characters; the limit is {limits.TITLE_CHARACTERS}",
            hint="Move the detail to the description.",
        )
    return value


def labels(values: Iterable[str]) -> list[str]:
    given = [values] if isinstance(values, str) else values
    return sorted({check_size("a label", label.strip()) for label in given} - {""})


def required_text(name: str, value: str) -> str:
    if not value.strip():
        raise InvalidInput(f"{name} is empty", hint="Give some text.")
    return check_size(name, value)


def metadata(value: object) -> Json:
    if not isinstance(value, dict):
        raise InvalidInput("metadata must be a JSON object", hint='For example: {"team": "api"}.')
    if depth(value) > limits.NESTING - 10:  # the event adds levels of its own
        raise LimitExceeded(f"metadata nests deeper than {limits.NESTING - 10} levels", hint="Flatten it.")
    try:
        check_size("metadata", compact(value))
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"metadata is not JSON: {error}", hint="Use text, numbers, lists and objects.") from None
    return value


def typed_metadata(pairs: Mapping[str, str]) -> Json:
    """Metadata that is given as `key=text` pairs."""
    for key in pairs:
        if not (key.isascii() and key[:1] != "." and key.replace(".", "_").isidentifier()):
            raise InvalidInput(
                f"invalid metadata key {key!r}", hint="Use letters, digits, `_` and `.`, starting with a letter."
            )
    return {key: _typed(text) for key, text in pairs.items()}


def _typed(text: str) -> object:
    """A number, boolean or null, where the text is exactly that; `1.10` and `007` stay text."""
    try:
        value = parse_json(text)
    except ValueError:
        return text
    is_number = isinstance(value, int | float) and str(value) == text
    return value if is_number or text in ("true", "false", "null") else text


def fields(given: Mapping[str, Any], config: Config, now: int) -> Json:
    """The plain fields among `given`, ready to store. None there means "leave it"; in the result it clears."""
    checked: Json = {}
    for name, value in given.items():
        if value is None:
            continue
        if name in _TEXT_FIELDS:
            checked[name] = check_size(name, value) or None
        elif name == "due_at":
            checked[name] = format_time(parse_deadline(str(value), now)) if value else None
        elif name == "defer_until":
            checked[name] = format_time(parse_when(str(value), now)) if value else None
        elif name == "title":
            checked[name] = title(value)
        elif name == "priority":
            checked[name] = priority(value)
        elif name == "issue_type":
            checked[name] = issue_type(value, config)
        elif name == "status":
            checked[name] = status(value, config)
        elif name == "assignee":
            checked[name] = check_size(name, value.strip()) or None
        elif name == "ephemeral":
            checked[name] = bool(value) or None
        elif name == "estimated_minutes":
            if value != "" and not (str(value).isdecimal() and len(str(value)) < 10):
                raise InvalidInput(f"invalid estimate {value!r}", hint="Give whole minutes, 0 or more.")
            checked[name] = None if value == "" else int(value)
    return checked
