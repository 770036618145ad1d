"""Reads and validates `<mode>.md` files. This loads pydantic, so it runs only when the cache is stale."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator

from bd.errors import InvalidFile
from bd.text.documents import fold_key, fold_keys, line_of, load_yaml, split_front_matter
from bd.text.files import read_text
from bd.workflow.evidence import RULES

_HINT = "The keys are summary, first_action, evidence, gates and transitions."


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [word for word in map(str.strip, value.split(",")) if word]
    return [] if value is None else value


def _evidence_kind(word: str) -> str:
    kind = fold_key(word).replace("_", "-")
    if kind not in RULES:
        raise ValueError(f"{word!r} is not one of {', '.join(RULES)}; commands go under `gates`")
    return kind


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Listed = BeforeValidator(_as_list)


class FrontMatter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    summary: _Text = ""
    first_action: _Text = ""
    evidence: Annotated[list[Annotated[_Text, AfterValidator(_evidence_kind)]], _Listed] = []
    gates: Annotated[list[Annotated[_Text, AfterValidator(str.lower)]], _Listed] = []
    transitions: Annotated[list[Annotated[_Text, AfterValidator(str.upper)]], _Listed] = []

    _fold = model_validator(mode="before")(fold_keys)


def load_modes(paths: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each mode's fields. A later file for the same mode replaces only the keys, and the guide, that it gives."""
    found: dict[str, dict[str, Any]] = {}
    headers: dict[str, str] = {}
    for path in paths:
        name = os.path.splitext(os.path.basename(path))[0].upper()
        if not re.fullmatch(r"[A-Z][A-Z0-9_-]*", name):
            raise InvalidFile(path, "is not named as a mode", hint="Use letters, digits and hyphens, as in hotfix.md.")
        if name in found and os.path.dirname(found[name]["source"]) == os.path.dirname(path):
            raise InvalidFile(path, f"defines {name}, as does {found[name]['source']}", hint="Keep one of the two.")
        headers[name], body = split_front_matter(read_text(path), path)
        front = load_yaml(FrontMatter, headers[name], path, hint=_HINT)
        mode = found.setdefault(name, {"name": name, **FrontMatter().model_dump(), "guide": ""})
        mode |= front.model_dump(exclude_unset=True) | {"guide": body.strip() or mode["guide"], "source": path}
        if not mode["first_action"]:
            raise InvalidFile(path, "a new mode needs `first_action`", line=1, hint=_HINT)
    for name, mode in found.items():
        if unknown := [target for target in mode["transitions"] if target not in found]:
            raise InvalidFile(
                mode["source"],
                f"transitions: there is no mode {unknown[0]}",
                line=line_of(headers[name], ["transitions"]),
                hint=f"The modes are {', '.join(found)}.",
            )
    return found
