"""Builds the SQL that picks beads out of the index. Users' text only ever goes in as an argument."""

from __future__ import annotations

import contextlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from bd.errors import InvalidInput, NotFound
from bd.model import values
from bd.model.bead import Bead, Page
from bd.model.vocabulary import AGENT_LABEL, NOT_WORK_TYPES, PARENT, SLOT_LABEL
from bd.store.beads import CHILD_IDS, HAS_PARENT, Beads, children_of
from bd.store.index import IN_LIST, TALLIED, sql_list
from bd.text.times import HOUR, parse_when

if TYPE_CHECKING:
    from bd.model.config import Config

Condition = tuple[Any, ...]  # SQL over the bead `b`, then its arguments

USUAL_ORDER = "b.priority, b.created DESC, b.id"
ORDERS = {
    "priority": USUAL_ORDER,
    "created": "b.created DESC, b.id",
    "updated": "b.updated DESC, b.id",
    "closed": "b.closed DESC, b.id",
    "status": f"b.status, {USUAL_ORDER}",
    "type": f"b.type, {USUAL_ORDER}",
    "title": "b.title, b.id",
    "assignee": f"b.assignee, {USUAL_ORDER}",
    "oldest": "b.created, b.id",
}
LABELLED = "EXISTS (SELECT 1 FROM labels WHERE bead = b.id"
PINNED = "(b.pinned OR b.status = 'pinned')"
NO_DESCRIPTION = "(SELECT description FROM texts t WHERE t.n = b.n) = ''"
_METADATA = "EXISTS (SELECT 1 FROM documents d, json_each(d.record, '$.metadata') m WHERE d.n = b.n AND m.key = ?"
_DEFERRAL_IS_OVER = "+b.status = 'deferred' AND b.defer <= ?"
_TIMES = ("created", "updated", "closed", "due", "defer")


def field(name: str) -> str:
    """SQL for a field that has no column; `name` is ours, never a user's."""
    return f"coalesce((SELECT json_extract(record, '$.{name}') FROM documents d WHERE d.n = b.n), '')"


def contains(column: str, text: str) -> Condition:
    source = "b.title" if column == "title" else f"(SELECT {column} FROM texts t WHERE t.n = b.n)"
    return f"instr({source}, ?) > 0", text.casefold()


def child_of(parent: str) -> Condition:
    return f"b.id IN ({CHILD_IDS})", *children_of(parent)


def descendant_of(parent: str) -> Condition:
    sql = f"""b.id != ? AND b.id IN (WITH RECURSIVE below(id) AS (
        SELECT ? UNION SELECT id FROM beads b WHERE id > ? AND id < ? AND NOT {HAS_PARENT}
        UNION SELECT source FROM edges JOIN below ON target = below.id AND type = '{PARENT}') SELECT id FROM below)"""
    return sql, parent, parent, f"{parent}.", f"{parent}/"


def has_metadata(key: str, value: str | None = None) -> Condition:
    if value is None:
        return f"{_METADATA})", key
    as_text = "CASE WHEN m.type IN ('true', 'false', 'null') THEN m.type ELSE CAST(m.value AS TEXT) END"
    return f"{_METADATA} AND {as_text} = ?)", key, value


def any_of(conditions: Sequence[Condition]) -> Condition:
    sql = " OR ".join(f"({condition[0]})" for condition in conditions) or "0"
    return f"({sql})", *(argument for condition in conditions for argument in condition[1:])


def _one_of(column: str, choices: Sequence[object]) -> Condition:
    return f"{column} IN ({', '.join('?' for _ in choices)})", *choices


def _none_of(column: str, choices: Sequence[object]) -> Condition:
    return _one_of(f"{column} NOT", choices)


def _with_any_label(names: Iterable[str]) -> Condition:
    return f"+b.id IN (SELECT bead FROM labels WHERE label {IN_LIST})", json.dumps([*names])


_SWITCHES = {
    "unassigned": "b.assignee = ''",
    "no_labels": f"NOT {LABELLED})",
    "empty_description": NO_DESCRIPTION,
    "no_parent": f"NOT {HAS_PARENT}",
    "deferred": "(b.status = 'deferred' OR b.defer IS NOT NULL)",
}
# Every text has the empty text in it, and leaving nothing out is no mistake.
_MAY_BE_EMPTY: dict[str, Callable[[Any], Condition]] = {
    "title_contains": lambda text: contains("title", text),
    "description_contains": lambda text: contains("description", text),
    "notes_contains": lambda text: contains("notes", text),
    "external_contains": lambda text: (f"instr(lower({field('external_ref')}), lower(?)) > 0", text),
    "exclude_types": lambda names: _none_of("b.type", [*map(values.type_name, values.words(names))]),
    "exclude_labels": lambda names: (f"NOT {LABELLED} AND label {IN_LIST})", json.dumps(values.listed(names))),
}
_PLAIN: dict[str, Callable[[Any], Condition]] = {
    "issue_type": lambda names: _one_of("b.type COLLATE NOCASE", [*map(values.type_name, values.words(names))]),
    "assignee": lambda names: _one_of("b.assignee", [name.casefold() for name in values.listed(names)]),
    "priority": lambda levels: _one_of("b.priority", [*map(values.priority, values.words(levels))]),
    "priority_min": lambda level: ("b.priority >= ?", values.priority(level)),
    "priority_max": lambda level: ("b.priority <= ?", values.priority(level)),
    "labels_any": lambda names: _with_any_label(values.listed(names)),
    "label_pattern": lambda glob: (f"{LABELLED} AND label GLOB ?)", glob),
    "spec": lambda prefix: (f"instr({field('spec_id')}, ?) = 1", prefix),
    "has_metadata_key": has_metadata,
    "pinned": lambda wanted: (PINNED if wanted else f"NOT {PINNED}",),
}
GROUPINGS = {
    "status": "b.status",
    "priority": "'P' || b.priority",
    "type": "b.type",
    "assignee": f"coalesce(nullif({field('assignee')}, ''), '(unassigned)')",
    "label": "(SELECT json_group_array(label) FROM labels WHERE bead = b.id)",
}


class Selection:
    """The beads that pass some filters, to narrow further, count or page. Deleted beads are never selected."""

    def __init__(self, beads: Beads, config: Config, now: int, filters: Mapping[str, Any]) -> None:
        self.source = beads
        self.now = now
        self._config = config
        self._filters = {name: value for name, value in filters.items() if value is not None}
        self.conditions: list[Condition] = [("b.status != 'tombstone'",)]
        beads.replica.refresh()
        for name, value in self._filters.items():
            self._filter(name, value)

    def where(self, sql: str, *arguments: object) -> Selection:
        self.conditions.append((sql, *arguments))
        return self

    def narrowed(self, sql: str, *arguments: object) -> Selection:
        """A copy with one more condition."""
        copy = Selection(self.source, self._config, self.now, {})
        copy.conditions = [*self.conditions, (sql, *arguments)]
        return copy

    def _filter(self, name: str, value: Any) -> None:
        if name in _SWITCHES or name == "overdue":
            if value:
                self.where(*(("b.active AND b.due < ?", self.now) if name == "overdue" else (_SWITCHES[name],)))
        elif name in _MAY_BE_EMPTY:
            if value:
                self.where(*_MAY_BE_EMPTY[name](value))
        elif name == "exclude_status":
            self.where(*_none_of("b.status", self.known_statuses(values.words(value))))
        elif name == "metadata":
            self.conditions += [has_metadata(key, text) for key, text in value.items()]
        elif name == "ids":
            self.where(f"b.id {IN_LIST}", json.dumps(self._whole_ids(values.listed(values.not_blank(name, value)))))
        else:
            self.conditions += self._conditions(name, values.not_blank(name, value))

    def _conditions(self, name: str, value: Any) -> list[Condition]:
        column, _, side = name.partition("_")
        if name in _PLAIN:
            return [_PLAIN[name](value)]
        if column in _TIMES and side in ("after", "before"):
            return [(f"b.{column} {'>' if side == 'after' else '<'} ?", parse_when(value, self.now))]
        if name == "status":
            words = [*map(values.status_name, values.words(value))]
            return [] if "all" in words else [_one_of("b.status", self.known_statuses(words))]
        if name == "labels":
            return [_with_any_label([label]) for label in values.labels(value)]
        if name == "label_regex":
            return [_with_any_label(self._labels_matching(value))]
        if name in ("parent", "under"):
            below = child_of if name == "parent" else descendant_of
            return [any_of([below(self.source.resolve(bead_id)) for bead_id in values.words(value)])]
        raise TypeError(f"unknown filter {name!r}")

    def known_statuses(self, words: list[str]) -> list[str]:
        """A status that only a file uses is no typo."""
        in_use = "SELECT 1 FROM beads WHERE status = ? LIMIT 1"
        names = map(values.status_name, words)
        return [
            name
            if name.isprintable() and self.source.replica.rows(in_use, (name,))
            else values.status(name, self._config)
            for name in names
        ]

    def _whole_ids(self, given: list[str]) -> list[str]:
        """An id may be abbreviated, as anywhere else. One that names no bead matches nothing."""
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM beads)"
        found = list(given)
        for (text,) in self.source.replica.rows(sql, (json.dumps(given),)):
            with contextlib.suppress(NotFound):
                found.append(self.source.resolve(text))
        return found

    def _labels_matching(self, pattern: str) -> list[str]:
        import re

        try:
            search = re.compile(pattern).search
        except re.error as error:
            raise InvalidInput(f"invalid label pattern: {error}", hint="Give a regular expression.") from None
        return [row[0] for row in self.source.replica.rows("SELECT DISTINCT label FROM labels") if search(row[0])]

    def names(self, *filters: str) -> bool:
        """Whether any of these filters was given. What a filter asks for by name, no default may hide."""
        return any(name in self._filters for name in filters)

    def unfinished(self) -> Selection:
        return self.where("b.active")

    def closed(self) -> Selection:
        return self.where("b.status = 'closed'")

    def maybe_unlanded(self) -> Selection:
        return self.closed().where("b.unlanded")

    def not_pinned(self) -> Selection:
        return self.where("NOT b.pinned AND b.status != 'pinned'")

    def not_templates(self) -> Selection:
        return self.where("NOT b.template")

    def not_ephemeral(self) -> Selection:
        return self.where("NOT b.ephemeral")

    def in_statuses(self, statuses: Sequence[str]) -> Selection:
        return self.where(*_one_of("b.status", statuses))

    def not_in_statuses(self, statuses: Sequence[str]) -> Selection:
        return self.where(*_none_of("b.status", statuses)) if statuses else self

    def not_of_types(self, types: Sequence[str]) -> Selection:
        """Unless the filters name types or beads."""
        return self if not types or self.names("issue_type", "ids") else self.where(*_none_of("b.type", types))

    def blocked(self, *, by_hand_too: bool = False) -> Selection:
        return self.where(
            "b.active AND (b.blocked OR b.status = 'blocked')" if by_hand_too else "b.active AND b.blocked"
        )

    def labelled(self) -> Selection:
        return self.where("b.id IN (SELECT bead FROM labels)")

    def unfinished_with_rare_label(self, label: str) -> Selection:
        """It starts from the label's beads. The usual filter starts from the order, which suits a common label."""
        return self.where("b.id IN (SELECT bead FROM labels WHERE label = ?) AND +b.active", label)

    def unchanged_since(self, instant: int) -> Selection:
        return self.where("b.updated < ?", instant)

    def since(self, time: str, instant: int) -> Selection:
        """`time` is created or closed."""
        return self.where(f"b.{time} > ?", instant)

    def starting_with(self, text: str) -> Selection:
        return self.where("instr(b.id, ?) = 1", text)

    def without_open_parts(self) -> Selection:
        """Leave out the epics whose work is still in their children."""
        dotted = "SELECT 1 FROM beads c WHERE c.id > b.id || '.' AND c.id < b.id || '/' AND +c.active"
        dotted += f" AND NOT {HAS_PARENT.replace('b.id', 'c.id')}"
        linked = f"""SELECT 1 FROM edges e CROSS JOIN beads c ON c.id = e.source
            WHERE e.target = b.id AND e.type = '{PARENT}' AND c.active"""
        return self.where(f"(b.type != 'epic' OR NOT (EXISTS ({linked}) OR EXISTS ({dotted})))")

    def only_ready(self, *, deferred: bool = False, ephemeral: bool = False) -> Selection:
        """The flags lift the tests that hide deferred beads and ephemeral beads."""
        now = self.now
        self.where("b.active AND NOT b.blocked AND NOT b.pinned AND NOT b.template")
        # `+` keeps SQLite on the index that is already in order.
        self.where(*any_of([_one_of("+b.status", self._config.open_statuses), (_DEFERRAL_IS_OVER, now)]))
        if not self.names("issue_type"):
            asked = [label for name in ("labels", "labels_any") for label in values.listed(self._filters.get(name, ()))]
            hidden = tuple(kind for kind in NOT_WORK_TYPES if kind != "agent" or AGENT_LABEL not in asked)
            self.where(f"b.type NOT IN {sql_list(hidden)}")
            marks = json.dumps([label for label in (AGENT_LABEL, SLOT_LABEL) if label not in asked])
            if marked := self.source.replica.rows(f"SELECT bead FROM labels WHERE label {IN_LIST}", (marks,)):
                self.where(f"b.id NOT {IN_LIST}", json.dumps([row[0] for row in marked]))
        if not deferred:
            self.where("(b.defer IS NULL OR b.defer <= ?)", now)
            self.where("(b.hidden_until IS NULL OR b.hidden_until <= ?)", now)
        return self if ephemeral else self.not_ephemeral()

    def _rows(self, columns: str, tail: str = "", *, table: str = "beads b") -> list[Any]:
        sql = " AND ".join(condition[0] for condition in self.conditions)
        arguments = [argument for condition in self.conditions for argument in condition[1:]]
        try:
            return self.source.replica.rows(f"SELECT {columns} FROM {table} WHERE {sql} {tail}", arguments)
        except UnicodeEncodeError:
            raise InvalidInput("the text is not valid Unicode", hint="Pass it as UTF-8.") from None

    def count(self) -> int:
        tested = {word for condition in self.conditions for word in _columns(condition[0])}
        if tested.issubset(TALLIED):
            return int(self._rows("total(beads)", table="tallies b")[0][0])
        return int(self._rows("count(*)")[0][0])

    def count_by(self, grouping: str) -> list[tuple[str, int]]:
        """Each group with its size, by name. A bead counts under every label that it has."""
        if grouping != "label":
            return self._rows(f"{GROUPINGS[grouping]}, count(*)", "GROUP BY 1 ORDER BY 1")
        lists = (json.loads(row[0]) or ["(no labels)"] for row in self._rows(GROUPINGS[grouping]))
        return sorted(Counter(label for labels in lists for label in labels).items())

    def mean_lead_time(self) -> float:
        """From creation to close, in microseconds."""
        finished = self.narrowed("b.status = 'closed' AND b.closed >= b.created")
        return float(finished._rows("avg(b.closed - b.created)")[0][0] or 0)

    def titles(self) -> list[tuple[str, str]]:
        """Each id with its title, case-folded."""
        return self._rows("b.id, b.title", "ORDER BY b.id")

    def order(self, name: str) -> str:
        """One of ORDERS, or an order that only some commands offer."""
        recent_first = f"CASE WHEN b.created > {self.now - 48 * HOUR} THEN b.priority ELSE 1e18 END"
        return {
            **ORDERS,
            "hybrid": f"{recent_first}, b.created, b.id",
            "stalest": "b.updated, b.id",
            "unfinished": "b.active DESC, b.id",
        }[name]

    def page(self, *, limit: int = 0, sort: str | None = None, reverse: bool = False, order: str = USUAL_ORDER) -> Page:
        """`sort` is a user's choice, and `order` the one to use when there is none. A limit of 0 is no limit."""
        page = Page(self.source.load(self.ids(limit=limit, sort=sort, reverse=reverse, order=order)))
        page.total = self.count() if limit and len(page) == limit else len(page)
        return page

    def ids(
        self, *, limit: int = 0, sort: str | None = None, reverse: bool = False, order: str = USUAL_ORDER
    ) -> list[str]:
        limit = min(values.limit(limit), 2**62)
        if sort == "id":
            return sorted((row[0] for row in self._rows("b.id")), key=_natural, reverse=reverse)[: limit or None]
        if sort and sort not in ORDERS:
            raise InvalidInput(f"cannot sort by {sort!r}", hint=f"Sort by one of: id, {', '.join(ORDERS)}.")
        order = ORDERS[sort] if sort else order
        tail = f"ORDER BY {_reversed(order) if reverse else order} LIMIT {limit or -1}"
        return [row[0] for row in self._rows("b.id", tail)]

    def beads(self) -> list[Bead]:
        return list(self.page())


def _columns(sql: str) -> list[str]:
    """Each name that follows `b.`."""
    return ["".join(takewhile(str.isidentifier, rest)) for rest in sql.split("b.")[1:]]


def _reversed(order: str) -> str:
    return ", ".join(
        term.removesuffix(" DESC") if term.endswith(" DESC") else f"{term} DESC" for term in order.split(", ")
    )


def _natural(bead_id: str) -> list[tuple[int, str]]:
    import re

    return [(len(part), part) if part.isdecimal() else (0, part) for part in re.split(r"(\d+)", bead_id)]
