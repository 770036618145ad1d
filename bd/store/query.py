"""Turns a query into SQL over the index. Values only ever go in as arguments."""

from __future__ import annotations

from collections.abc import Callable

from bd.errors import InvalidInput
from bd.model import values
from bd.model.expression import Comparison, Junction, Node, parse
from bd.model.vocabulary import STATUSES
from bd.store.beads import LAST_CHARACTER
from bd.store.selection import (
    LABELLED,
    NO_DESCRIPTION,
    PINNED,
    Condition,
    Selection,
    any_of,
    child_of,
    contains,
    field,
    has_metadata,
)
from bd.text.times import local_day, parse_when

_TIMES = ("created", "updated", "closed", "started", "due", "defer")
_FLAGS = ("pinned", "ephemeral", "template")
FIELDS = (
    *("status", "type", "priority", "assignee", "owner", "label", "title", "description", "notes", "id", "spec"),
    *("parent", *_TIMES, *_FLAGS, "mol_type", "has_metadata_key"),
)
_ALIASES = {"labels": "label", "desc": "description", "spec_id": "spec", "issue_type": "type", "defer_until": "defer"}
_ALIASES |= {f"{name}_at": name for name in _TIMES}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_UNSET = ("none", "null", "")


def select_matching(selection: Selection, expression: str, include_closed: bool) -> Selection:
    """Closed beads are left out, unless the expression speaks of `status`, or names them by id or closing time."""
    compiler = _Compiler(selection.now, selection.source.whole_id_or_text)
    sql, *arguments = compiler.compile(parse(expression))
    selection.known_statuses(compiler.statuses)
    selection.where(f"({sql})", *arguments)
    if include_closed or "status" in compiler.fields:
        return selection
    return selection.where(*any_of([("b.active",), *compiler.naming])) if compiler.naming else selection.unfinished()


def restate(expression: str) -> str:
    """The expression as it is understood, with its grouping spelled out. It raises as a query would."""
    tree = parse(expression)
    _Compiler(0, str).compile(tree)
    return str(tree)


def _field_name(node: Comparison) -> str:
    return _ALIASES.get(node.field.lower(), node.field.lower())


def _names_closed_beads(node: Comparison) -> bool:
    is_one_id = _field_name(node) == "id" and node.operator == "=" and not node.value.endswith("*")
    return is_one_id or _field_name(node) == "closed"


def _height(node: Node) -> int:
    return 1 + max(map(_height, node.parts)) if isinstance(node, Junction) else 0


class _Compiler:
    def __init__(self, now: int, whole_id: Callable[[str], str]) -> None:
        self._now = now
        self._whole_id = whole_id
        self.fields: set[str] = set()
        self.statuses: list[str] = []
        self.naming: list[Condition] = []  # the comparisons that ask for a bead even if it is closed

    def compile(self, node: Node) -> Condition:
        if isinstance(node, Comparison):
            sql, *arguments = self._comparison(node)
            if not node.negated and _names_closed_beads(node):
                self.naming.append((sql, *arguments))
            return f"NOT ({sql})" if node.negated else f"({sql})", *arguments
        # The deepest part goes first, where it takes least of the SQL parser's small stack.
        parts = [(part, self.compile(part)) for part in sorted(node.parts, key=_height, reverse=True)]
        texts = (f"({sql})" if isinstance(part, Junction) and part.word == "OR" else sql for part, (sql, *_) in parts)
        return f" {node.word} ".join(texts), *(argument for _, condition in parts for argument in condition[1:])

    def _comparison(self, node: Comparison) -> Condition:
        name = _field_name(node)
        if name not in FIELDS and not (name.startswith("metadata.") and name != "metadata."):
            raise InvalidInput(
                f"unknown field {node.field[:40]!r}",
                code="invalid_query",
                hint=f"{values.did_you_mean(name, FIELDS)}The fields are {', '.join(FIELDS)} and metadata.KEY.",
            )
        self.fields.add(name)
        if name == "status":
            self.statuses.append(node.value)
        if name == "priority":
            return f"b.priority {node.operator} ?", values.priority(node.value)
        if name in _TIMES:
            sql, *arguments = self._time(name, node.operator, node.value)
            return f"b.{name} IS NOT NULL AND {sql}", *arguments
        if node.operator not in ("=", "!="):
            raise InvalidInput(f"{name} has no order", code="invalid_query", hint=f"Compare {name} with = or !=.")
        if name.startswith("metadata."):
            sql, *arguments = has_metadata(node.field.partition(".")[2], node.value)
        else:
            sql, *arguments = _equals(name, self._whole_id(node.value) if name in ("id", "parent") else node.value)
        return sql if node.operator == "=" else f"NOT ({sql})", *arguments

    def _time(self, name: str, operator: str, value: str) -> Condition:
        instant = parse_when(value, self._now, unsigned=1 if name in ("due", "defer") else -1)
        is_date = len(value) == 10 and value.replace("-", "").isdecimal()
        if operator not in ("=", "!=") and not (is_date and operator == "<="):
            return f"b.{name} {operator} ?", instant
        try:
            start, end = local_day(instant)
        except (ValueError, OverflowError, OSError):
            raise InvalidInput(f"the time {value!r} is out of range", hint="Give a later or earlier day.") from None
        if operator == "<=":
            return f"b.{name} < ?", end
        return f"b.{name} {'NOT BETWEEN' if operator == '!=' else 'BETWEEN'} ? AND ?", start, end - 1


def _equals(name: str, value: str) -> Condition:
    unset = value.lower() in _UNSET
    if name == "status":
        status = values.status_name(value)
        # NOCASE forgoes the index.
        return "b.status = ?" if status in STATUSES else "b.status = ? COLLATE NOCASE", status
    if name == "type":
        return "b.type = ? COLLATE NOCASE", values.type_name(value)
    if name == "assignee":
        return "b.assignee = ?", "" if unset else value.casefold()
    if name in ("owner", "mol_type"):
        return f"{field(name)} = ? COLLATE NOCASE", value
    if name == "label":
        return (f"NOT {LABELLED})",) if unset else ("b.id IN (SELECT bead FROM labels WHERE label = ?)", value)
    if name == "description" and unset:
        return (NO_DESCRIPTION,)
    if name in ("title", "description", "notes"):
        return contains(name, value)
    if name in ("id", "spec"):
        column = "b.id" if name == "id" else field("spec_id")
        if value.endswith("*"):
            return f"{column} BETWEEN ? AND ?", value[:-1], value[:-1] + LAST_CHARACTER
        return f"{column} = ?", value
    if name == "parent":
        return child_of(value)
    if name == "has_metadata_key":
        return has_metadata(value)
    if value.lower() not in _TRUTHS:
        raise InvalidInput(f"{name} cannot be {value[:40]!r}", code="invalid_query", hint="Use true or false.")
    return f"{PINNED} = ?" if name == "pinned" else f"b.{name} = ?", _TRUTHS[value.lower()]
