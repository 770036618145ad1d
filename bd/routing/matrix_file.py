"""Validates and merges routing.yaml files. This loads pydantic, so it runs only when the cache is stale."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from bd.errors import InvalidFile
from bd.routing.classifier.labels import CATEGORIES, MODES, UNKNOWN, usual_mode
from bd.routing.cues import compile_cue
from bd.skills.skill_file import SkillName, given_keys
from bd.text.documents import fold_key, line_of, load_yaml
from bd.text.files import read_text
from bd.text.jsonl import Json

_HINT = (
    "Sections are categories, compositions, stacks, small_work, study_first and examples, "
    "as in `categories: {bug: {budget: 900}}`."
)
_REQUIRED = (
    ("compositions", "categories", "new_feature"),
    ("stacks", "categories", "new_feature"),
    ("stacks", "has", "django"),
)
_BUILT_IN_GATES = ("security", "style", "completeness", "clarity")


def _one_of(kind: str, known: Sequence[str]) -> Callable[[str], str]:
    def check(value: str) -> str:
        for name in known:
            if fold_key(name) == fold_key(value):
                return name
        raise ValueError(f"{value!r} is not a {kind} ({', '.join(known)})")

    return check


def _whole_number(value: object) -> int:
    # "2.000" is two or two thousand, depending on who wrote it.
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", str(value)) or not int(str(value)):
        raise ValueError(f"{value!r} is not a number of tokens; write digits only, such as 2000")
    return int(str(value))


def _listed(value: object) -> object:
    return [item for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _gate(name: str) -> str:
    return name.lower() if name.lower() in _BUILT_IN_GATES else name


_Text = Annotated[str, Field(min_length=1)]
_Category = Annotated[str, AfterValidator(_one_of("category", CATEGORIES))]
_Row = Annotated[str, AfterValidator(_one_of("category", (*CATEGORIES, UNKNOWN)))]
_Mode = Annotated[str, AfterValidator(_one_of("mode", MODES))]
_Skills = Annotated[list[SkillName], BeforeValidator(_listed)]
_Categories = Annotated[list[_Category], BeforeValidator(_listed)]
_Names = Annotated[list[Annotated[_Text, AfterValidator(str.lower)]], BeforeValidator(_listed)]
_Cues = Annotated[list[Annotated[str, AfterValidator(compile_cue)]], BeforeValidator(_listed)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    _fold = model_validator(mode="before")(given_keys)


class _Chain(_Section):
    chain: _Skills | None = None
    add: _Skills = []
    drop: _Skills = []
    budget: Annotated[int, BeforeValidator(_whole_number)] | None = None
    quality_gates: Annotated[list[Annotated[_Text, AfterValidator(_gate)]], BeforeValidator(_listed)] = []


class _Composition(_Chain):
    categories: _Categories = []
    modes: Annotated[list[_Mode], BeforeValidator(_listed)] = []
    when: _Cues = []
    paths: _Names = []
    unless: _Cues = []
    enabled: bool = True


class _Stack(_Section):
    categories: _Categories = []
    has: _Names = []
    lacks: _Names = []
    unless: _Cues = []
    swap: dict[SkillName, SkillName] = {}
    add: _Skills = []
    drop: _Skills = []
    enabled: bool = True


class _SmallWork(_Section):
    categories: _Categories = []
    drop: _Skills = []


class _StudyFirst(_Section):
    skill: SkillName = ""
    categories: _Categories = []
    when: _Cues = []


class _Example(_Section):
    text: _Text
    category: _Category
    mode: _Mode | None = None


class RoutingFile(_Section):
    categories: Annotated[dict[_Row, _Chain], BeforeValidator(given_keys)] = {}
    compositions: Annotated[dict[str, _Composition], BeforeValidator(given_keys)] = {}
    stacks: Annotated[dict[str, _Stack], BeforeValidator(given_keys)] = {}
    small_work: _SmallWork = _SmallWork()
    study_first: _StudyFirst = _StudyFirst()
    examples: list[_Example] = []


def parse(text: str, source: str) -> RoutingFile:
    return load_yaml(RoutingFile, text, source, hint=_HINT)


def merge(paths: Sequence[str]) -> Json:
    """Lay each file over those before it, key by key."""
    matrix: Json = RoutingFile().model_dump()
    for path in paths:
        text = read_text(path)
        file = parse(text, path)
        given = file.model_dump(exclude_unset=True)
        for section, blank in (("categories", _Chain()), ("compositions", _Composition()), ("stacks", _Stack())):
            known, changes = matrix[section], given.get(section, {})
            # Ties go to the earlier composition, so a project's new ones are put first.
            matrix[section] = {name: blank.model_dump() for name in changes if name not in known} | known
            for name, keys in changes.items():
                matrix[section][name].update(keys)
        for section, key, example in _REQUIRED:
            for name in (name for name, rule in matrix[section].items() if not rule[key]):
                raise InvalidFile(
                    path,
                    f"{section}.{name}: has an empty `{key}`, so it would never apply",
                    line=line_of(text, [section, name]),
                    hint=f"Give it `{key}: [{example}]`, or check its name; `enabled: false` turns one off.",
                )
        for section in ("study_first", "small_work"):
            matrix[section].update(given.get(section, {}))
        matrix["examples"] += [[row.text, row.category, row.mode or usual_mode(row.category)] for row in file.examples]
    return matrix
