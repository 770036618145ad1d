"""Reads a SKILL.md as leniently as the hosts do. This loads pydantic, so it runs only when the cache is stale."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from bd.errors import InvalidFile
from bd.skills.matching import index
from bd.text import limits
from bd.text.documents import fold_keys, parse_yaml, split_front_matter, validate
from bd.text.files import read_text
from bd.text.jsonl import Json


def skill_name(value: object) -> str:
    """One spelling for `Bug Hunter`, `bug_hunter` and `skills/bug-hunter`."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("expected the name of a skill")
    if not (name := re.sub(r"[\s_]+", "-", str(value).strip().rstrip("/").rpartition("/")[2].lower())):
        raise ValueError("the name of a skill cannot be empty")
    if not name.isprintable():  # a folder's name need not be Unicode, and this one gets stored on beads
        raise ValueError("the name of a skill must be printable text")
    return name


def given_keys(value: Any) -> Any:
    """Fold a mapping's keys, and treat one left empty, as when its lines are commented out, as absent."""
    value = fold_keys(value)
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


def _split_names(value: object) -> object:
    return re.findall(r"[^\s,]+", value) if isinstance(value, str) else value


SkillName = Annotated[str, BeforeValidator(skill_name)]
_Names = Annotated[list[SkillName], BeforeValidator(_split_names)]


class _Lenient(BaseModel):
    """Hosts add keys of their own, so unknown ones are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    _fold = model_validator(mode="before")(given_keys)


class _Metadata(_Lenient):
    after: _Names = []
    requires: _Names = []


class _Header(_Lenient):
    name: str = ""
    description: str = Field(min_length=1)
    metadata: _Metadata = _Metadata()
    disable_model_invocation: Any = None


def read_skill(path: str) -> Json:
    if os.path.getsize(path) > limits.YAML_BYTES:
        raise InvalidFile(path, f"is larger than {limits.YAML_BYTES >> 20} MiB")
    front, body = split_front_matter(read_text(path), path)
    front = front.replace("\xa0", " ")  # pasted from a web page; YAML does not take it for a space
    try:
        data = parse_yaml(front, path)
    except InvalidFile:
        data = parse_yaml(quote_free_text(front), path)
    if isinstance(data, dict) and isinstance(metadata := data.get("metadata"), dict):
        # Other tools keep a mapping under `requires`, for programs and variables.
        data["metadata"] = {key: item for key, item in metadata.items() if not isinstance(item, dict)}
    header = validate(_Header, {} if data is None else data, path, front)
    folder = os.path.basename(os.path.dirname(path))
    name = skill_name(header.name if re.fullmatch(r"[\w-]{1,64}", header.name) else folder)
    description = " ".join(header.description.split())
    return {
        "name": name,
        "description": description,
        "body": body.strip(),
        "after": header.metadata.after,
        "requires": header.metadata.requires,
        "is_for_users": str(header.disable_model_invocation).lower() in ("true", "yes", "on", "1"),
        "index": index(name, description),
    }


def quote_free_text(front: str) -> str:
    """`description: Use when: ...` and `argument-hint: [a] [b]` are not YAML, but are common and hosts take them."""
    return re.sub(
        r"(?im)^((?:description|argument-hint|when_to_use): +)([^\s\"'|>].*)$",
        lambda match: match[1] + json.dumps(match[2], ensure_ascii=False),
        front,
    )


def read_skills(paths: Iterable[str]) -> dict[str, Json]:
    """Each file's skill, or `{"problem": why}`: one broken file must not hide the rest."""
    found = {}
    for path in paths:
        try:
            found[path] = read_skill(path)
        except InvalidFile as error:
            found[path] = {"problem": error.message}
        except (OSError, ValueError) as error:
            found[path] = {"problem": f"{path}: {error}"}
    return found
