"""All of a project's memories: those in the ledger, and the lines of `.agents/memoria/` that it does not cover."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import NotFound
from bd.learning.memory import RETIRED, SPACE, Memory, from_record
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.learning.ranking import Query
    from bd.tracker.context import Context

_CANDIDATES = 24
# A word that this many memories have finds nothing in particular, and searching for it would cost more as they grow.
_TOO_COMMON = 200


class Library:
    """A view for one operation: it keeps what it has read."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._records = ctx.records
        self._frequencies: dict[str, int] = {}
        folder = os.path.join(ctx.workspace.work_root, ".agents", "memoria")
        self.folder = folder if os.path.isdir(folder) else None

    @cached_property
    def _files(self) -> Json:
        if not (folder := self.folder):
            return {"rows": [], "postings": {}, "problems": []}
        from bd.learning import memoria

        return self._ctx.cached("memoria", memoria.paths(folder), lambda: memoria.read(folder))

    @property
    def problems(self) -> list[str]:
        return list(self._files["problems"])

    def is_empty(self) -> bool:
        return not self._records.list(SPACE, limit=1) and not self._files["rows"]

    def count(self) -> int:
        return self._records.count(SPACE) + sum(1 for _ in self._from_files(self._files["rows"]))

    def get(self, key: str) -> Memory | None:
        if record := self._records.get(SPACE, key):
            return from_record(record)
        rows = (row for row in self._files["rows"] if key in (row[1]["key"], _spare_key(*row)))
        return next((memory for memory in self._from_files(rows) if memory.key == key), None)

    def with_digest(self, digest: str) -> Memory | None:
        """The memory that has this very text."""
        if records := self._records.list(SPACE, tag=digest, limit=1):
            return from_record(records[0])
        return next(self._from_files(row for row in self._files["rows"] if row[0] == digest), None)

    def newest(self, limit: int = 0) -> list[Memory]:
        """The ledger's most recently changed, then the files' last lines; a limit applies to each."""
        stored = map(from_record, self._records.list(SPACE, limit=limit))
        rows = sorted(self._files["rows"], key=lambda row: row[1]["date"])[::-1]
        return [*filter(self.stands, stored), *self._from_files(rows[: limit or None])]

    def search(self, text: str = "", kind: str | None = None) -> list[Memory]:
        """Those whose key or value contains `text`, whatever its case and accents, by key."""
        from bd.text.words import fold

        wanted = fold(text)
        found = (memory for memory in self.newest() if kind in (None, memory.kind))
        return sorted((m for m in found if wanted in fold(m.key) or wanted in fold(m.value)), key=lambda m: m.key)

    def unknown_key(self, key: str) -> NotFound:
        if near := [memory.key for memory in self.search(key)[:3]]:
            hint = f"Did you mean {' or '.join(near)}?"
        else:
            hint = "`bd memories` lists the keys, and `bd recall --about TEXT` finds what fits a request or an error."
        return NotFound(f"no memory has the key {key[:200]!r}", hint=hint)

    def stands(self, memory: Memory) -> bool:
        """False for a decision whose bead has been superseded, reopened or deleted."""
        if memory.kind != "decision" or memory.key != memory.source:
            return bool(memory.value)
        bead = self._ctx.beads.find(memory.source)
        return bead is not None and bead.status == "closed" and all(e["type"] != "supersedes" for e in bead.edges)

    def frequency(self, concept: str) -> int:
        if concept not in self._frequencies:
            stored = self._records.frequency(SPACE, _pattern(concept), at_most=_TOO_COMMON)
            self._frequencies[concept] = stored + len(self._files["postings"].get(concept, ()))
        return self._frequencies[concept]

    def candidates(self, query: Query) -> list[Memory]:
        """A bounded number of memories that share an error or uncommon words with the query."""
        from bd.learning.signatures import index_term
        from bd.learning.vocabulary import FILLER, spellings

        records = self._records.match(SPACE, map(index_term, query.signatures), _CANDIDATES)
        telling = [c for c in query.concepts if c not in FILLER and self.frequency(c) < _TOO_COMMON]
        records += self._records.match(SPACE, [_pattern(term) for c in telling for term in spellings(c)], _CANDIDATES)
        votes: Counter[int] = Counter()
        for concept in telling:
            votes.update(self._files["postings"].get(concept, ()))
        rows = [self._files["rows"][position] for position, _ in votes.most_common()[:_CANDIDATES]]
        return [*map(from_record, {record.key: record for record in records}.values()), *self._from_files(rows)]

    def _from_files(self, rows: Iterable[tuple[str, Json]]) -> Iterator[Memory]:
        for digest, row in rows:
            if not self._records.list(SPACE, tag=digest, limit=1) and not self._records.get(RETIRED, digest):
                key = _spare_key(digest, row) if self._records.get(SPACE, row["key"]) else row["key"]
                yield Memory(**row, in_ledger=False)._replace(key=key)


def _spare_key(digest: str, row: Json) -> str:
    """For a line whose usual key belongs to another memory."""
    return f"{row['key'][:51]}-{digest[:8]}"


def _pattern(term: str) -> str:
    """Memories imported from upstream are indexed as written, so a stem has to match as a prefix."""
    return f"{term}*" if len(term) > 3 else term
