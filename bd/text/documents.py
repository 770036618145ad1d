"""YAML, front matter and model validation, with errors that name file, line and cause.

This loads ruamel.yaml and pydantic, so everyday commands import it only when a cache is stale.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from bd.errors import InvalidFile
from bd.text import limits

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")

# Front matter is no part of Markdown, so markdown-it does not know it.
_FRONT_MATTER = re.compile(r"\A(\s*)---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_FALSE_SPACE = re.compile(r"^ *(?:-|(?:- )?[\w.-]+:|(?=[\xa0 ]{1,80}(?:- |[\w.-]+:)))\xa0", re.MULTILINE)


class _TextKeepingConstructor(SafeConstructor):
    """Leaves as text the scalars that would not read back as typed: dates, 1.10, 007."""

    def construct_number(self, node: Any) -> object:
        for kind in (int, float):
            try:
                number = kind(node.value)
            except ValueError:
                continue
            return number if str(number) == node.value else node.value
        return node.value


_TextKeepingConstructor.add_constructor("tag:yaml.org,2002:int", _TextKeepingConstructor.construct_number)
_TextKeepingConstructor.add_constructor("tag:yaml.org,2002:float", _TextKeepingConstructor.construct_number)
_TextKeepingConstructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def parse_yaml(text: str, source: str) -> Any:
    """Return the plain values of one YAML document; None when it is empty."""
    if len(text) > limits.YAML_BYTES:
        raise InvalidFile(source, f"is larger than {limits.YAML_BYTES >> 20} MiB", hint="Split the file.")
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _TextKeepingConstructor
    _refuse_false_spaces(text, source)
    try:
        _check_limits(text, source)
        return reader.load(text)
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = " ".join(str(getattr(error, "problem", None) or error).split())
        raise InvalidFile(source, f"invalid YAML: {cause}", line=mark.line + 1 if mark else None) from None


def _refuse_false_spaces(text: str, source: str) -> None:
    """YAML takes a no-break space, as pasted from a web page, for a letter, and would silently read another shape."""
    if found := _FALSE_SPACE.search(text):
        raise InvalidFile(
            source,
            "has a no-break space where YAML needs an ordinary one",
            line=text.count("\n", 0, found.end()) + 1,
            hint="Type the spaces on that line again.",
        )


def _check_limits(text: str, source: str) -> None:
    """Measure depth and alias expansion on the event stream, before anything is built."""
    sizes: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    count = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_nodes):
                raise InvalidFile(source, f"alias *{event.anchor} refers to itself", line=line)
            count += sizes.get(event.anchor, 1)
        elif isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
            count += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            if anchor:
                sizes[anchor] = count - start
        elif isinstance(event, events.ScalarEvent):
            size = 1 + len(event.value) // 64
            count += size
            if event.anchor:
                sizes[event.anchor] = size
        if len(open_nodes) > limits.NESTING:
            raise InvalidFile(source, f"nests deeper than {limits.NESTING} levels", line=line)
        if count > limits.YAML_NODES:
            raise InvalidFile(source, f"expands to more than {limits.YAML_NODES:,} values", line=line)


def split_front_matter(text: str, source: str) -> tuple[str, str]:
    """Return a Markdown file's YAML header, padded so that its line numbers are the file's, and its body."""
    match = _FRONT_MATTER.match(text)
    if not match:
        raise InvalidFile(source, "has no front matter", line=1, hint="Start it with YAML between two `---` lines.")
    return "\n" * (match[1].count("\n") + 1) + match[2], text[match.end() :]


def fold_key(key: object) -> str:
    """One spelling for `First Action`, `first-action` and `FIRST_ACTION`."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


def fold_keys(value: Any) -> Any:
    """Fold a mapping's own keys; made for a pydantic `model_validator(mode="before")`."""
    if not isinstance(value, dict):
        return value
    folded: dict[str, Any] = {}
    for key, item in value.items():
        if fold_key(key) in folded:
            raise ValueError(f"{key!r} is given twice")
        folded[fold_key(key)] = item
    return folded


def line_of(text: str, path: Sequence[object]) -> int | None:
    """The line of the deepest part of `path` that the YAML (or JSON) text has."""
    try:
        node = YAML(typ="safe", pure=True).compose(text)
    except YAMLError:
        return None
    line = None
    for step in path:
        if isinstance(node, MappingNode):
            for key, value in node.value:
                if fold_key(key.value) == fold_key(step):
                    node, line = value, key.start_mark.line + 1
                    break
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line + 1
    return line


def validate(model: type[Model], data: object, source: str, text: str = "", *, hint: str = "") -> Model:
    """Check parsed data against a model; `text` is the source, used to find the line at fault."""
    from pydantic import ValidationError

    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(step) for step in first["loc"])
        cause = {"extra_forbidden": "unknown key", "model_type": "expected `key: value` pairs"}.get(
            first["type"], first["msg"].removeprefix("Value error, ")
        )
        raise InvalidFile(
            source, f"{place}: {cause}" if place else cause, line=line_of(text, first["loc"]), hint=hint
        ) from None


def load_yaml(model: type[Model], text: str, source: str, *, hint: str = "") -> Model:
    data = parse_yaml(text, source)
    return validate(model, {} if data is None else data, source, text, hint=hint)
