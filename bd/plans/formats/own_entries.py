"""Reads bd's own form in YAML, JSON or Markdown into one flat list of entries, each able to name its line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from bd.errors import InvalidFile
from bd.plans.formats.own_markdown import read_markdown
from bd.plans.source import Source
from bd.text.documents import fold_key, line_of, parse_yaml

MOST_BEADS = 50_000

_LIST_KEYS = ("beads", "issues", "tasks")
_SPELLINGS = {
    "key": ("id",),
    "issue_type": ("type",),
    "acceptance_criteria": ("acceptance",),
    "labels": ("label", "tags"),
    "depends_on": ("dependencies", "dependency", "deps", "blocked_by", "needs"),
    "due": ("due_at", "due_date"),
    "defer": ("defer_until",),
    "estimate": ("estimated_minutes",),
}
_FIELDS = {spelling: field for field, spellings in _SPELLINGS.items() for spelling in spellings}


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_text(value: object) -> object:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(f"- {item}" for item in value)
    return value


_Words = Annotated[list[str], BeforeValidator(_as_list)]
_Prose = Annotated[str, BeforeValidator(_as_text)]


class Fields(BaseModel):
    """One bead as it is written. Its values are checked later, by the rules that `bd create` applies."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    title: str
    key: str = ""
    issue_type: str = ""
    priority: str = ""
    description: _Prose = ""
    design: _Prose = ""
    acceptance_criteria: _Prose = ""
    notes: _Prose = ""
    assignee: str = ""
    labels: _Words = []
    depends_on: _Words = []
    blocks: _Words = []
    parent: str = ""
    mode: str = ""
    due: str = ""
    defer: str = ""
    estimate: str = ""
    external_ref: str = ""
    children: list[Any] = []

    @model_validator(mode="before")
    @classmethod
    def _one_spelling(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        fields: dict[str, Any] = {}
        for key, item in value.items():
            name = field_named(str(key)) or str(key)
            if name in fields:
                raise ValueError(f"{key!r} is given twice")
            fields[name] = item
        return {name: item for name, item in fields.items() if item is not None}


def field_named(spelling: str) -> str | None:
    """The field that `Acceptance Criteria`, `dependsOn` or `DEPS` stands for."""
    name = fold_key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", spelling))
    return name if name in Fields.model_fields else _FIELDS.get(name)


class Entry(NamedTuple):
    """`outer` is the position of the entry that this one is nested in. `place` is a path, or each field's line."""

    fields: Fields
    outer: int | None
    place: tuple[object, ...] | dict[str, int]


class Entries:
    def __init__(self, source: Source) -> None:
        self.source = source.path
        self.parent = ""
        self._text = source.text
        self.entries: list[Entry] = []
        for raw, outer, place in self._read(source):
            self._add(raw, outer, place)
        if not self.entries:
            hint = "List them under `beads:`, or give each a `## Title` or a `- [ ]` box."
            raise InvalidFile(self.source, "holds no beads", hint=hint)

    def line_at(self, place: tuple[object, ...] | dict[str, int], field: str) -> int | None:
        if isinstance(place, dict):
            return place.get(field, place["title"])
        spelling = next((key for key in self._keys_at(place) if field_named(str(key)) == field), field)
        return line_of(self._text, [*place, spelling])

    def _fault(self, place: tuple[object, ...] | dict[str, int], field: str, cause: str, hint: str) -> InvalidFile:
        line = self.line_at(place, field)
        return InvalidFile(self.source, cause, line=line, hint=f"{hint or 'Correct the plan.'} Nothing was created.")

    def _keys_at(self, place: tuple[object, ...]) -> list[object]:
        value = self._data
        for step in place:
            value = value[step]
        return list(value) if isinstance(value, dict) else []

    def _add(self, raw: Any, outer: int | None, place: tuple[object, ...] | dict[str, int]) -> None:
        if len(self.entries) == MOST_BEADS:
            raise InvalidFile(self.source, f"holds more than {MOST_BEADS:,} beads", hint="Split the plan.")
        try:
            fields = Fields.model_validate({"title": raw} if isinstance(raw, str) else raw)
        except ValidationError as error:
            first = max(error.errors(), key=lambda found: found["type"] == "extra_forbidden")
            field = str(first["loc"][0]) if first["loc"] else ""
            cause = {
                "extra_forbidden": f"unknown key {field!r}",
                "missing": "a bead needs a title",
                "model_type": "a bead is a title or `key: value` pairs",
                "string_type": f"{field} must be text; put it in quotes",
            }.get(first["type"], f"{field or 'bead'}: {first['msg'].removeprefix('Value error, ')}")
            raise self._fault(place, field, cause, f"The keys are {', '.join(Fields.model_fields)}.") from None
        self.entries.append(Entry(fields, outer, place))
        if fields.children and isinstance(place, tuple):
            position, key = len(self.entries) - 1, next(key for key in raw if field_named(str(key)) == "children")
            for number, child in enumerate(fields.children):
                self._add(child, position, (*place, key, number))

    def _read(self, source: Source) -> Iterator[tuple[Any, None, tuple[object, ...] | dict[str, int]]]:
        if source.syntax == "markdown":
            for fields, lines in read_markdown(self._text, self.source, section_named):
                labels = re.split(r"[,\s]+", fields.get("labels", ""))  # upstream parts them at spaces too
                yield fields | {"labels": labels}, None, lines
            return
        self._data = source.json if source.syntax == "json" else _parse_yaml(self._text, self.source)
        if isinstance(self._data, list):
            yield from ((raw, None, (number,)) for number, raw in enumerate(self._data))
        elif not isinstance(self._data, dict):
            return
        elif key := next((key for key in self._data if fold_key(key) in _LIST_KEYS), None):
            yield from ((raw, None, (key, number)) for number, raw in enumerate(self._listed(key)))
        else:
            yield self._data, None, ()

    def _listed(self, list_key: object) -> list[Any]:
        for key, value in self._data.items():
            if fold_key(key) == "parent" and isinstance(value, str):
                self.parent = value
            elif key != list_key:
                raise self._fault((), str(key), f"unexpected key {key!r}", "A plan has `beads` and may have `parent`.")
        if not isinstance(listed := self._data[list_key] or [], list):
            raise self._fault((), str(list_key), f"{list_key} must be a list", "Start each bead with `- title:`.")
        return listed


def section_named(heading: str) -> str | None:
    field = field_named(heading)
    return None if field == "children" else field


def _parse_yaml(text: str, source: str) -> Any:
    if cut := re.search(r"(?im)^[ -]*+(?:title|description): ++[^'\"#|>\n][^\n#]*+(?<= )#\d", text):
        raise InvalidFile(
            source,
            "YAML would take the `#` and all after it for a comment",
            line=text.count("\n", 0, cut.start()) + 1,
            hint="Put the text in quotes.",
        )
    return parse_yaml(text, source)
