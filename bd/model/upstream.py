"""One shape for the issue records of every upstream dialect."""

from __future__ import annotations

import contextlib
from datetime import datetime
from typing import Any

from bd.model.vocabulary import STATUSES
from bd.text.jsonl import Json, parse_json
from bd.text.times import SECOND, format_time, parse_time

CLOSING_FIELDS = ("closed_at", "close_reason", "closed_by_session")
DELETION_FIELDS = ("deleted_at", "deleted_by", "delete_reason", "original_type")

_KINDS_IN_ORDER: tuple[tuple[str, str], ...] = (
    ("text", "id title description design acceptance_criteria notes spec_id status"),
    ("integer", "priority"),
    ("text", "issue_type assignee owner"),
    ("integer", "estimated_minutes"),
    ("time", "created_at"),
    ("text", "created_by"),
    ("time", "updated_at started_at closed_at"),
    ("text", "close_reason closed_by_session"),
    ("time", "due_at defer_until"),
    ("text", "external_ref source_system"),
    ("any", "metadata"),
    ("integer", "compaction_level"),
    ("any", "compacted_at compacted_at_commit"),
    ("integer", "original_size"),
    ("list", "labels dependencies comments"),
    ("time", "deleted_at"),
    ("text", "deleted_by delete_reason original_type sender"),
    ("flag", "ephemeral pinned is_template no_history"),
    ("any", "hook_bead role_bead agent_state last_activity role_type rig"),
)
# Each field that upstream defines, in its key order, and the kind of value that it holds.
FIELD_KINDS = {name: kind for kind, names in _KINDS_IN_ORDER for name in names.split()}

# Other writers' names for a field. They count only where the usual name is absent, and are kept until it is edited.
ALIASES = {
    "issue_type": ("type",),
    "labels": ("tags",),
    "dependencies": ("depends_on", "deps"),
    "close_reason": ("closed_reason",),
    "ephemeral": ("wisp",),
}
DERIVED = ("_type", "content_hash", "dependency_count", "dependent_count", "comment_count", "parent")

_KNOWN_WORDS = frozenset(
    (*STATUSES, "tombstone", "bug", "feature", "task", "epic", "chore", "decision", "note", "spike", "story")
)
_EDGE_SPELLINGS = {
    name.replace("-", "_"): name for name in ("blocks", "parent-child", "conditional-blocks", "waits-for")
}
_FLAGS = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
_SUB_KEYS = ("issue_id", "depends_on_id", "type", "author", "text", "key", "value")
_USUAL_NAMES = {
    name[0] + name[1:].replace("_", ""): name
    for name in (*FIELD_KINDS, *DERIVED, *_SUB_KEYS, "tags", "depends_on", "deps")
}
_NEVER = "1970-01-01T00:00:00Z"


def fold_names(raw: Json) -> Json:
    """Give the keys that upstream defines their usual spelling: `Issue Type` and `issueType` are `issue_type`."""
    if all(key.islower() for key in raw):
        return raw
    folded = {}
    for key, value in raw.items():
        squeezed = key.lower() if key.startswith("_") else "".join(filter(str.isalnum, key.lower()))
        name = _USUAL_NAMES.get(squeezed, key)
        folded[key if name in raw else name] = value
    return folded


def normalise(raw: Json) -> Json:
    """Return the record with its usual names, types and defaults, or raise ValueError naming the field at fault."""
    record: Json = {}
    for name, value in raw.items():
        if value is None or value == "":
            continue
        is_plain = type(value) is str and FIELD_KINDS.get(name) == "text"
        if is_plain or (value := _read_field(name, value)) is not None:
            record[name] = value
    for name, aliases in ALIASES.items():
        for alias in aliases:
            if name not in record and record.get(alias) and (value := _read_field(name, record[alias])) is not None:
                record[name] = value
    if not record.get("id", "").strip():
        raise ValueError("has no id")
    record["id"] = record["id"].strip()
    record.setdefault("title", "")
    # Upstream's writers once left out a zero. A priority that is there but empty says nothing.
    record.setdefault("priority", 2 if "priority" in raw else 0)
    record["status"] = _word(record.get("status", "open"))
    record["issue_type"] = _word(record.get("issue_type", "task"))
    record.setdefault("created_at", record.get("updated_at") or record.get("closed_at") or _NEVER)
    created = record["created_at"]
    if "updated_at" not in record:
        record["updated_at"] = max(created, record.get("closed_at") or created, key=parse_time)
    if record["status"] == "closed" and "closed_at" not in record:
        record["closed_at"] = format_time(max(parse_time(created), parse_time(record["updated_at"])) + SECOND)
    if "labels" in record:
        record["labels"] = sorted({_text("labels", label) for label in record["labels"]})
    if "dependencies" in record:
        record["dependencies"] = [_edge(entry, record) for entry in record["dependencies"]]
    if "comments" in record:
        record["comments"] = [_comment(entry, record) for entry in record["comments"]]
    return record


def _read_field(name: str, value: Any) -> Any:
    """The value in its field's type; None when it is empty."""
    kind = FIELD_KINDS.get(name)
    if kind == "text":
        return _text(name, value)
    if kind == "time":
        return _time(name, value)
    if kind == "integer":
        digits = str(value).strip().removesuffix(".0")
        digits = digits.upper().removeprefix("P") if name == "priority" else digits
        if not digits.removeprefix("-").isdecimal() or len(digits) > 15:
            raise ValueError(f"{name} is {str(value)[:40]!r}, not a whole number")
        return int(digits)
    if kind == "flag":
        if (flag := _FLAGS.get(str(value).strip().lower())) is None:
            raise ValueError(f"{name} is {str(value)[:40]!r}, not true or false")
        return flag or None
    if kind == "list":
        if isinstance(value, str) and name != "comments":
            value = [part.strip() for part in value.split(",")]
        if not isinstance(value, list):
            raise ValueError(f"{name} is not a list")
        return [item for item in value if item is not None and item != ""] or None
    if name == "metadata":
        if isinstance(value, str) and value.startswith("{"):  # SQL dumps hold the object as text
            with contextlib.suppress(ValueError):
                value = parse_json(value)
        return None if value == {} else value
    return value


def _text(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list) and name in ("acceptance_criteria", "notes", "design", "description"):
        return "\n".join(_text("an entry of " + name, item) for item in value)
    raise ValueError(f"{name} is not text")


def _time(name: str, value: object) -> str:
    """ISO 8601 stays as it was written; any other spelling that can mean only one instant becomes ISO 8601."""
    if not isinstance(value, str):
        raise ValueError(f"{name} is not a time")
    try:
        instant = parse_time(value)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return format_time(instant)
    return value if len(value) > 18 and value[4] == "-" else format_time(instant)


def _word(value: str) -> str:
    """`In Progress` is `in_progress`. A word of the project's own stays as it is."""
    folded = value.strip().lower().replace(" ", "_").replace("-", "_")
    return folded if folded in _KNOWN_WORDS else value


def _edge(entry: object, record: Json) -> Json:
    edge = {"depends_on_id": entry}
    if isinstance(entry, dict):
        edge = fold_names(entry)
        if "depends_on_id" not in edge:  # the target itself, as `show --json` embeds it
            edge = {"depends_on_id": edge.get("id"), "type": edge.get("dependency_type", edge.get("type"))}
    kind = _text("a dependency's type", edge.get("type") or "blocks")
    known = {
        "issue_id": record["id"],
        "depends_on_id": _text("a dependency's target", edge["depends_on_id"]).strip(),
        "type": _EDGE_SPELLINGS.get(kind.strip().lower().replace("-", "_"), kind),
        "created_at": _time("a dependency's created_at", edge.get("created_at") or record["created_at"]),
    }
    return known | {key: edge[key] for key in sorted(edge) if key not in known and edge[key] not in (None, "")}


def _comment(entry: object, record: Json) -> Json:
    comment = fold_names(entry) if isinstance(entry, dict) else {"text": entry}
    known = {
        "id": "" if comment.get("id") is None else comment["id"],
        "issue_id": record["id"],
        "author": _text("a comment's author", comment.get("author") or ""),
        "text": _text("a comment's text", comment.get("text") or ""),
        "created_at": _time("a comment's created_at", comment.get("created_at") or record["created_at"]),
    }
    return known | {key: comment[key] for key in sorted(comment) if key not in known and comment[key] is not None}


def in_upstream_order(record: Json) -> Json:
    """Upstream's keys in its order, then the others by name."""
    ordered = {name: record[name] for name in FIELD_KINDS if name in record}
    if len(ordered) < len(record):
        ordered.update((name, record[name]) for name in sorted(record) if name not in FIELD_KINDS)
    return ordered
