"""Reads shared records: the state that syncs like beads but is not one."""

from __future__ import annotations

import builtins
import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from bd.model.record import Record
from bd.store.index import IN_LIST

if TYPE_CHECKING:
    from bd.store.replica import Replica


def quoted(term: str) -> str:
    """A full-text phrase that can never be read as query syntax."""
    return '"' + term.replace("\0", " ").replace('"', '""').encode(errors="replace").decode() + '"'


class Records:
    def __init__(self, replica: Replica) -> None:
        self.replica = replica

    def _select(self, sql: str, *arguments: object) -> list[Record]:
        self.replica.refresh()
        return [
            Record(key, json.loads(body))
            for key, body in self.replica.rows(f"SELECT key, json(body) FROM records WHERE {sql}", arguments)
        ]

    def get(self, space: str, key: str) -> Record | None:
        return next(iter(self._select("space = ? AND key = ?", space, key)), None)

    def exists(self, space: str) -> bool:
        """Whether the space has any record, as of the last read."""
        return bool(self.replica.rows("SELECT 1 FROM records WHERE space = ? LIMIT 1", (space,)))

    def starting_with(self, space: str, column: Literal["key", "tag"], start: str) -> list[Record]:
        return self._select(f"space = ? AND {column} BETWEEN ? AND ?", space, start, start + "\U0010ffff")

    def match(self, space: str, terms: Iterable[str], limit: int = 50) -> list[Record]:
        """Records whose text has any of the terms, best first. A term that ends in `*` matches as a prefix."""
        if not (terms := list(terms)):
            return []
        self.replica.refresh()
        sql = """SELECT key, json(body) FROM (
            SELECT rowid, rank FROM record_words WHERE record_words MATCH ? ORDER BY rank LIMIT ?) found
            CROSS JOIN records ON n = found.rowid WHERE space = ? ORDER BY found.rank, key"""
        return [
            Record(key, json.loads(body))
            for key, body in self.replica.rows(sql, (_expression(space, terms), limit, space))
        ]

    def frequency(self, space: str, term: str, *, at_most: int = -1) -> int:
        """How many records have the term. It does not look for news, so call it after another read."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM record_words WHERE record_words MATCH ? LIMIT ?)"
        return int(self.replica.rows(sql, (_expression(space, [term]), at_most))[0][0])

    def count(self, space: str, *, tag: str | None = None) -> int:
        self.replica.refresh()
        where, arguments = _within(space, tag)
        return int(self.replica.rows(f"SELECT count(*) FROM records WHERE {where}", arguments)[0][0])

    def list_where(self, space: str, tag: str, field: str, values: Sequence[str], limit: int) -> builtins.list[Record]:
        """As `list`, of those with one of these values in a field."""
        sql = f"space = ? AND tag = ? AND json_extract(body, ?) {IN_LIST} ORDER BY stamp DESC, key LIMIT ?"
        return self._select(sql, space, tag, f"$.fields.{field}", json.dumps(values), limit)

    def latest(self, space: str, limit: int) -> builtins.list[Record]:
        """As `list`, and in a transaction with the records that it has changed."""
        return self.list(space, limit=limit)

    def list(self, space: str, *, tag: str | None = None, limit: int = 0) -> list[Record]:
        """The most recently changed first. A limit of 0 is none."""
        where, arguments = _within(space, tag)
        return self._select(f"{where} ORDER BY stamp DESC, key LIMIT ?", *arguments, limit or -1)


def _within(space: str, tag: str | None) -> tuple[str, tuple[str, ...]]:
    return ("space = ?", (space,)) if tag is None else ("space = ? AND tag = ?", (space, tag))


def _expression(space: str, terms: list[str]) -> str:
    phrases = (quoted(term[:-1]) + "*" if term.endswith("*") else quoted(term) for term in terms)
    return f"space:{quoted(space)} AND text:({' OR '.join(phrases)})"
