"""How a line says what an upstream program would refuse: a value that it accepts, and a label with the true one.

Labels are the only place for this that all three programs keep.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bd.ledger.events import digest
from bd.text.jsonl import Json

PREFIX = "bd:"
CUT = "… [cut short by bd]"
ID, EDGE = f"{PREFIX}id:", f"{PREFIX}edge:"
TEXTS = ("title", "description", "design", "acceptance_criteria", "notes")

_FIELDS = {"type": "issue_type", "status": "status", "priority": "priority", "ref": "external_ref"}
_HEADS = (ID, EDGE, *(f"{PREFIX}{word}:" for word in _FIELDS))
_LABEL_BYTES = 250


def cut(text: str, size: int) -> str:
    """At most `size` bytes."""
    if len(data := text.encode()) <= size:
        return text
    return data[: max(size - len(CUT.encode()), 0)].decode(errors="ignore") + CUT


def uncut(text: str, whole: str) -> str:
    """`whole`, if that is what was cut, with anything that has been added since."""
    head, mark, added = text.partition(CUT)
    return whole + added if mark and whole.startswith(head) else text


def label_for(field: str, stand_in: object, value: object) -> str:
    """As in `bd:type:task:decision`."""
    word = next(word for word, name in _FIELDS.items() if name == field)
    return cut(f"{PREFIX}{word}:{stand_in}:{value}", _LABEL_BYTES)


def alias_for(bead_id: str, prefix: str) -> str:
    """An id that every program accepts. Its digest tells a true `bd:id:` label from one that a child inherited."""
    kept = "".join(c for c in bead_id.removeprefix(f"{prefix}-").lower() if c.isascii() and c.isalnum())
    return f"{prefix}-{kept[-20:]}{_check(bead_id)}"


def _check(bead_id: str) -> str:
    return digest(bead_id.encode())[:4]


def aliased_id(line: Json) -> str | None:
    """The id that the line's own stands in for."""
    labels = line.get("labels")
    named = (str(label)[len(ID) :] for label in labels if str(label).startswith(ID)) if type(labels) is list else ()
    return next((bead_id for bead_id in named if str(line.get("id")).endswith(_check(bead_id))), None)


def renamed(line: Json, ids: dict[str, str]) -> Json:
    """The line with other ids, in its edges and comments too."""

    def rename(entry: Any, *keys: str) -> Any:
        if not isinstance(entry, dict):
            return entry
        return entry | {key: ids[entry[key]] for key in keys if type(entry.get(key)) is str and entry[key] in ids}

    parts = (name for name in ("dependencies", "comments") if isinstance(line.get(name), list))
    inner = {name: [rename(entry, "issue_id", "depends_on_id") for entry in line[name]] for name in parts}
    return dict(rename(line, "id")) | inner


def _replaced(record: Json) -> Iterator[tuple[str, str]]:
    """Each field that still holds its stand-in, with the true value."""
    for label in record.get("labels", ()):
        word, _, rest = label.removeprefix(PREFIX).partition(":")
        stand_in, _, value = rest.partition(":")
        if label.startswith(PREFIX) and word in _FIELDS and value and str(record.get(_FIELDS[word], "")) == stand_in:
            yield _FIELDS[word], value


def restored(record: Json, base: Json | None = None) -> Json:
    """A normalised record with the true values, and without the labels that carried them.

    Upstream may keep a label that is out of date. So given the `base` that a line was made from, a label counts only
    if it agrees with that.
    """
    true = dict(record)
    if any(label.startswith(_HEADS) for label in record.get("labels", ())):
        for field, value in _replaced(record):
            if base is None:
                true[field] = value if field != "priority" else _whole_number(value, record[field])
            elif field in base and uncut(value, str(base[field])) == str(base[field]):
                true[field] = base[field]
        true["labels"] = [label for label in record["labels"] if not label.startswith(_HEADS)]
        if not true["labels"]:
            del true["labels"]
    if true.get("source_system", "").startswith(PREFIX):
        del true["source_system"]
    return true


def _whole_number(text: str, otherwise: int) -> int:
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 16 else otherwise


def with_whole_texts(record: Json, base: Json) -> Json:
    whole = {name: uncut(record[name], base.get(name, "")) for name in TEXTS if CUT in record.get(name, "")}
    if any(CUT in comment["text"] for comment in record.get("comments", ())):
        whole_comments = [_whole_comment(comment, base.get("comments", [])) for comment in record["comments"]]
        return record | whole | {"comments": whole_comments}
    return record | whole if whole else record


def _whole_comment(comment: Json, known: list[Json]) -> Json:
    same_author = (one for one in known if one["author"] == comment["author"] and CUT in comment["text"])
    return next((one for one in same_author if uncut(comment["text"], one["text"]) == one["text"]), comment)
