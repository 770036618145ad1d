"""Validates `config.yaml`, and edits it with its comments kept."""

from __future__ import annotations

import io
import os
import posixpath
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from bd.errors import InvalidFile, InvalidInput
from bd.model.config import CHOICES, setting_name
from bd.model.gate import GATE_TIMEOUT, MOST_RETRIES
from bd.model.programs import programs_named
from bd.model.sharing import KEYS as SHARING_KEYS
from bd.text.documents import fold_keys, parse_yaml, validate
from bd.text.files import read_text, write_atomically
from bd.text.jsonl import Json

_HINT = "Correct the file; docs/configuration.md lists the keys."
_UNDECLARED = ("prefix", "dolt.warn_stale", "hooks.warn", "git.author", "git.no_gpg_sign", "worktree.folder")


def _listed(value: object) -> object:
    return [word.strip() for word in value.split(",")] if isinstance(value, str) else value


def _inside(path: str) -> str:
    """One spelling for a path that stays within the folder it starts from."""
    plain = posixpath.normpath(path.strip().replace("\\", "/"))
    if not path.strip() or "\0" in plain or re.match(r"/|~|[A-Za-z]:|\.\.(/|$)", plain):
        raise ValueError(f"{path!r} is not a relative path inside the project")
    return plain


def _pattern(path: str) -> str:
    if path.startswith(("!", ":")) or "{" in path:
        raise ValueError(f"{path!r} is not understood: list folders, files, or patterns with * ? and [ ]")
    return posixpath.normpath(path) if path.startswith("../") else _inside(path)


def _command(value: object) -> object:
    if not isinstance(value, str):
        raise ValueError("needs a command as text (quote `true` or `false`)")
    return value


def _programs(names: list[str]) -> list[str]:
    try:
        programs_named(names)
    except InvalidInput as error:
        raise ValueError(f"{error.message}. {error.hint}") from None
    return names


def _one_of(key: str) -> BeforeValidator:
    def check(value: object) -> str:
        if (word := str(value).lower()) not in CHOICES[key]:
            raise ValueError(f"must be {' or '.join(CHOICES[key])}")
        return word

    return BeforeValidator(check)


Inside = Annotated[str, AfterValidator(_inside)]
Branch = Annotated[str, Field(pattern=r"^[^-\s~^:?*\[\\][^\s~^:?*\[\\]*$")]
Words = Annotated[list[str], BeforeValidator(_listed)]
Positive = Annotated[float, Field(gt=0, lt=1e7)]


class Gate(BaseModel):
    """`run` is None for a gate declared not applicable."""

    model_config = ConfigDict(extra="forbid")

    run: str | None
    timeout: Positive = GATE_TIMEOUT
    modes: Words = []
    paths: Annotated[list[Annotated[str, AfterValidator(_pattern)]], BeforeValidator(_listed)] = []
    dir: Inside = ""
    retries: int = Field(0, ge=0, le=MOST_RETRIES)
    junit: Inside = ""
    no_new_failures: bool = False

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        gate = fold_keys(value) if isinstance(value, dict) else {"run": value}
        run = gate.get("run")
        if not isinstance(run, str) or not run.strip():
            raise ValueError("needs a command as text (quote `true` or `false`), or `none` if it does not apply")
        if "cwd" in gate:
            if "dir" in gate:
                raise ValueError("`cwd` is another name for `dir`: give only one")
            gate["dir"] = gate.pop("cwd")
        return gate | {"run": None if run.strip().lower() == "none" else run.strip()}

    @model_validator(mode="after")
    def _has_names_to_compare(self) -> Gate:
        if self.no_new_failures and not self.junit:
            raise ValueError("`no_new_failures` needs `junit`, the report file that names each test")
        return self


class Settings(BaseModel):
    """Other keys are kept: upstream's config is free-form."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    issue_prefix: str | None = Field(None, pattern=r"^\S*$")
    actor: str | None = None
    json_output: bool | None = Field(None, alias="json")
    no_push: bool | None = None
    no_git_ops: bool | None = None
    notes: Annotated[Literal["append", "replace"], BeforeValidator(lambda value: str(value).lower())] | None = None
    allowed_prefixes: Words | None = None
    require_description: bool | None = Field(None, alias="create.require_description")
    custom_statuses: Words | None = Field(None, alias="status.custom")
    custom_types: Words | None = Field(None, alias="types.custom")
    auto_export: bool | None = Field(None, alias="export.auto")
    export_for: Annotated[Words, AfterValidator(_programs)] | None = Field(None, alias="export.for")
    remote: str | None = Field(None, alias="sync.remote")
    timeout: Positive | None = Field(None, alias="sync.timeout")
    lease: Positive | None = Field(None, alias="claims.lease")
    log_branch: Branch | None = Field(None, alias="sync.log_branch")
    setup: Annotated[str, BeforeValidator(_command)] | None = None
    proof: Annotated[str, _one_of("proof")] | None = None
    scratch_runs: bool | None = None
    copied_files: Annotated[list[Inside], BeforeValidator(_listed)] | None = Field(None, alias="worktree.copy")
    land_target: Branch | None = Field(None, alias="land.target")
    land_method: Annotated[str, _one_of("land.method")] | None = Field(None, alias="land.method")
    land_review: Annotated[str, _one_of("land.review")] | None = Field(None, alias="land.review")
    land_via: Annotated[str, _one_of("land.via")] | None = Field(None, alias="land.via")
    gates: dict[str, Gate] | None = None


def _is_read(name: str) -> bool:
    """Whether a key means anything to bd. The others are upstream's business."""
    declared = {field.alias or key for key, field in Settings.model_fields.items()}
    return name.partition(".")[0] == "gates" or name in declared or name in SHARING_KEYS or name in _UNDECLARED


def _as_text(value: object) -> str:
    """One spelling for `true` and "true", and for a list and its words joined by commas."""
    words = value if isinstance(value, list) else ("" if value is None else str(value)).split(",")
    return ",".join(str(word).strip().replace("True", "true").replace("False", "false") for word in words)


def _flatten(mapping: dict[Any, Any], source: str, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in mapping.items():
        name = prefix + setting_name(key)
        if name.startswith("gates."):
            raise InvalidFile(source, f"write {key} as an entry under `gates:`", hint=_HINT)
        if name == "gates" and isinstance(value, dict):
            entries: Json = {name: {str(gate).strip().lower(): spec for gate, spec in value.items()}}
            if len(entries[name]) < len(value):
                raise InvalidFile(source, "a gate is given twice", hint=_HINT)
        else:
            entries = _flatten(value, source, f"{name}.") if isinstance(value, dict) else {name: value}
        for entry in flat.keys() & entries.keys():
            if _is_read(entry) and _as_text(entries[entry]) not in ("", _as_text(flat[entry])):
                raise _given_twice(entry, source)
        flat |= {entry: item for entry, item in entries.items() if item is not None and item != ""}
    return flat


def without_repeats(text: str, source: str) -> str:
    """Valid YAML. Where a line repeats a key and leaves no doubt, the earlier one becomes a comment."""
    try:
        parse_yaml(text, source)
    except InvalidFile as error:
        if "duplicate key" not in error.cause:
            raise
        overruled = set(_overruled_lines(YAML(typ="safe", pure=True).compose(text), "", source))
        return "".join(f"# {line}" if at in overruled else line for at, line in enumerate(text.splitlines(True)))
    return text


def _overruled_lines(node: Node, prefix: str, source: str) -> Iterator[int]:
    earlier: dict[str, Node] = {}
    for key, value in node.value if isinstance(node, MappingNode) and not node.flow_style else ():
        name = prefix + setting_name(key.value)
        yield from _overruled_lines(value, f"{name}.", source)
        if isinstance(value, ScalarNode) and key.start_mark.line == value.end_mark.line:
            if (before := earlier.get(str(key.value))) and before.value != value.value and _is_read(name):
                raise _given_twice(name, source, key.start_mark.line + 1)
            yield from [before.start_mark.line] if before else []
            earlier[str(key.value)] = value


def _given_twice(name: str, source: str, line: int | None = None) -> InvalidFile:
    return InvalidFile(source, f"{name} is given twice, with two values", line=line, hint="Remove one of them.")


def parse_config(text: str, source: str) -> Json:
    data = parse_yaml(text := without_repeats(text, source), source)
    flat = _flatten(data, source) if isinstance(data, dict) else {} if data is None else data
    settings = validate(Settings, flat, source, text, hint=_HINT).model_dump(mode="json", by_alias=True)
    gates = settings.pop("gates")
    for name, gate in (gates or {}).items():
        gates[name] = {key: value for key, value in gate.items() if value or key in ("run", "modes")}
    return {"settings": {name: value for name, value in settings.items() if value is not None}, "gates": gates}


def edit_config(path: str, source: str, changes: Json) -> None:
    """Set dotted keys, or remove those whose value is None. Nothing is written unless the result is valid."""
    original = read_text(path, keep_line_ends=True) if os.path.exists(path) else ""
    text = without_repeats(original.replace("\r\n", "\n"), source)
    if not isinstance(parse_yaml(text, source) or {}, dict):
        raise InvalidFile(source, "expected `key: value` pairs", hint=_HINT)
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 4096
    document = editor.load(text)
    # ruamel drops the comments of a file that has no keys, so those are carried over by hand.
    preamble = re.sub(r"(?m)^\.\.\.\s*$", "", text).rstrip("\n") + "\n" if document is None and text.strip() else ""
    document = {} if document is None else document
    for key, value in changes.items():
        _assign(document, key, value)
    output = io.StringIO()
    if document:
        editor.dump(document, output)
    else:
        preamble = "".join(line for line in text.splitlines(keepends=True) if line.lstrip().startswith("#"))
    edited = preamble + output.getvalue()
    parse_config(edited, source)
    write_atomically(path, edited.replace("\n", "\r\n") if "\r\n" in original else edited)


def _key_within(mapping: dict[Any, Any], existing: object, key: str) -> str | None:
    """The rest of a dotted key, if it belongs in the section called `existing`."""
    name = setting_name(existing)
    if setting_name(key).startswith(f"{name}.") and isinstance(mapping[existing], dict):
        return key.split(".", name.count(".") + 1)[-1]
    return None


def _replace(mapping: dict[Any, Any], key: str, value: object) -> bool:
    """Change every spelling of the key, so that they cannot come to disagree. False if there is none."""
    found = False
    for existing in list(mapping):
        if setting_name(existing) == setting_name(key):
            found = True
            if value is None:
                del mapping[existing]
            else:
                mapping[existing] = value
        elif (inner := _key_within(mapping, existing, key)) is not None:
            found |= _replace(mapping[existing], inner, value)
    return found


def _assign(mapping: dict[Any, Any], key: str, value: object) -> None:
    """Change the key where it stands, nested or dotted; a new one goes in dotted, as upstream writes it."""
    if _replace(mapping, key, value):
        return
    for existing in mapping:
        if (inner := _key_within(mapping, existing, key)) is not None:
            _assign(mapping[existing], inner, value)
            return
    if value is not None and setting_name(key).startswith("gates."):
        mapping["gates"] = {key.split(".", 1)[1]: value}
    elif value is not None:
        mapping[key] = value
