"""Reads beads, and the edges between them, from the index."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal

from bd.errors import AmbiguousId, NotFound
from bd.model.bead import Bead
from bd.model.vocabulary import PARENT, WAITING_EDGES
from bd.store.index import IN_LIST, sql_list

if TYPE_CHECKING:
    from bd.model.fold.ops import Op
    from bd.model.shapes import HistoryEntry
    from bd.store.replica import Replica

Direction = Literal["down", "up"]  # along a bead's own edges, or against those that point at it

HAS_PARENT = f"EXISTS (SELECT 1 FROM edges WHERE source = b.id AND type = '{PARENT}')"
# Joined by an edge, or by a dotted id where there is no edge. `children_of` gives the arguments.
CHILD_IDS = f"""SELECT source FROM edges WHERE target = ? AND type = '{PARENT}'
    UNION SELECT id FROM beads b WHERE id > ? AND id < ? AND instr(substr(id, ?), '.') = 0 AND NOT {HAS_PARENT}"""
LAST_CHARACTER = "\U0010ffff"

# json() has SQLite find a damaged value while the index can still be rebuilt and the read repeated.
_LOAD = "SELECT json(record), json(detail), blocked FROM {} JOIN documents d USING (n)"
# What a script prints when it has no id to give. These must not pass for the start of one.
_NO_VALUE = ("null", "none", "nil", "undefined", "nan", "true", "false")
_SUFFIX_CHARACTERS = 6


def children_of(parent: str) -> tuple[object, ...]:
    return parent, f"{parent}.", f"{parent}/", len(parent) + 2


class Beads:
    """A method that takes an id as a user typed it first takes in any news. The others answer as of the last read."""

    def __init__(self, replica: Replica, prefix: Callable[[], str]) -> None:
        self.replica = replica
        self.prefix = prefix
        self._rows = replica.rows

    def load(self, bead_ids: Iterable[str], *, deleted: bool = False) -> list[Bead]:
        """The beads with exactly these ids, in this order. Absent ones are left out."""
        sql = _LOAD.format("json_each(?) j CROSS JOIN beads b ON b.id = j.value") + " WHERE ? OR status != 'tombstone'"
        return [Bead(*row) for row in self._rows(sql, (json.dumps([*bead_ids]), deleted))]

    def _load_found(self, sql: str, *arguments: object) -> list[Bead]:
        return self.load(row[0] for row in self._rows(sql, arguments))

    def get(self, bead_id: str, *, deleted: bool = False) -> Bead:
        return self.load([self.resolve(bead_id, deleted=deleted)], deleted=True)[0]

    def find(self, bead_id: str) -> Bead | None:
        """The bead with exactly this id, unless it is absent or deleted."""
        self.replica.refresh()
        return next(iter(self.load([bead_id])), None)

    def resolve(self, text: str, *, deleted: bool = False) -> str:
        """The whole id that `text` stands for. It never guesses."""
        self.replica.refresh()
        text = text.strip().encode(errors="replace").decode()
        found = self._exactly(text) or self._exactly(f"{self.prefix()}-{text}") or self._abbreviated(text, deleted)
        usable = sorted(bead_id for bead_id, status in found if deleted or status != "tombstone")
        if len(usable) > 1:
            raise AmbiguousId(text, usable)
        if usable:
            return usable[0]
        if found:
            gone = found[0][0]
            raise NotFound(f"{gone} not found: it was deleted", hint=f"`bd restore {gone}` brings it back.")
        hint = "Find its id with `bd list` or `bd search`; `bd sync` fetches others' beads."
        raise NotFound(f"bead {text[:100]!r} not found", hint=hint)

    def whole_id_or_text(self, text: str) -> str:
        """For where an id may name a bead that has not arrived here yet, or that lives in another tracker."""
        try:
            return self.resolve(text)
        except NotFound:
            return text.strip()

    def _exactly(self, bead_id: str) -> list[tuple[str, str]]:
        return self._rows("SELECT id, status FROM beads WHERE id = ?", (bead_id,))

    def _abbreviated(self, text: str, deleted: bool) -> list[tuple[str, str]]:
        """By the part after any prefix, by a child's own suffix, or by how either the id or that part begins."""
        short = text.removeprefix(f"{self.prefix()}-").lower()
        if not short or short in _NO_VALUE:
            return []
        is_bare = short == text.lower()
        # `1` is a position among siblings, which many parents' children share.
        is_position = short.isdecimal() and len(short) < _SUFFIX_CHARACTERS
        for column in ("suffix",) if is_position else ("suffix", "leaf"):
            if is_bare and (found := self._rows(f"SELECT id, status FROM beads WHERE {column} = ?", (short,))):
                return found
        # `bd-1` is not short for `bd-12`.
        if short.rpartition("-")[2].rpartition(".")[2].isdecimal() or short.endswith("-"):
            return []
        column, start = ("suffix", short) if is_bare and "-" not in short else ("id", text)
        sql = f"SELECT id, status FROM beads WHERE {column} BETWEEN ? AND ? AND (? OR status != 'tombstone') LIMIT 11"
        return self._rows(sql, (start, start + LAST_CHARACTER, deleted))

    def is_id_taken(self, bead_id: str) -> bool:
        """Deleted beads count, and so do those whose creation has not arrived."""
        return bool(self._rows("SELECT 1 FROM ops WHERE space = '' AND key = ? LIMIT 1", (bead_id,)))

    def first_ids(self, limit: int) -> list[str]:
        sql = "SELECT id FROM beads WHERE NOT ephemeral AND instr(id, '-wisp-') = 0 ORDER BY n LIMIT ?"
        return [row[0] for row in self._rows(sql, (limit,))]

    def for_export(self, *, everything: bool, hidden_types: tuple[str, ...]) -> list[tuple[str, bool]]:
        """Every id in order, deleted ones included, and whether an export holds it unasked."""
        usual = "1" if everything else f"NOT template AND NOT ephemeral AND type NOT IN {sql_list(hidden_types)}"
        return self._rows(f"SELECT id, {usual} FROM beads ORDER BY id")

    def ops(self, bead_id: str) -> list[Op]:
        from bd.store.projection import stored_ops

        return stored_ops(self._rows, "", bead_id)

    def history(self, bead_id: str) -> list[HistoryEntry]:
        """The bead's events, newest first, with old and new values."""
        from bd.model.replay import history

        whole_id = self.resolve(bead_id, deleted=True)
        return history(whole_id, self.ops(whole_id))

    def children(self, bead_id: str) -> list[Bead]:
        """Closed ones included, the most urgent first."""
        sql = f"SELECT id FROM beads WHERE id IN ({CHILD_IDS}) ORDER BY priority, created DESC, id"
        return self._load_found(sql, *children_of(self.resolve(bead_id)))

    def open_children(self, bead_id: str) -> list[str]:
        sql = f"SELECT id FROM beads WHERE id IN ({CHILD_IDS}) AND +active ORDER BY created, id"
        return [row[0] for row in self._rows(sql, children_of(bead_id))]

    def linked(self, whole_id: str, direction: Direction) -> list[tuple[Bead, str]]:
        """The beads at the other end of its edges, each with the edge's type."""
        near, far = ("source", "target") if direction == "down" else ("target", "source")
        sql = f"""SELECT record, detail, blocked, e.type FROM edges e CROSS JOIN beads b ON b.id = e.{far}
            JOIN documents USING (n) WHERE e.{near} = ? AND b.status != 'tombstone' ORDER BY b.created, b.id, e.type"""
        return [(Bead(*row[:3]), row[3]) for row in self._rows(sql, (whole_id,))]

    def blockers_of(self, bead_ids: Iterable[str], *, inherited: bool = True) -> dict[str, list[str]]:
        """What each bead's own edges wait for; failing that, the parent that it inherits a block from."""
        from bd.store.blocking import BLOCKS_CHILDREN, EDGE_HOLDS

        found: dict[str, list[str]] = {bead_id: [] for bead_id in bead_ids}
        sql = """SELECT DISTINCT e.source, t.id FROM json_each(?) j CROSS JOIN edges e ON e.source = j.value
            JOIN beads t ON t.id = e.target WHERE {} ORDER BY t.id"""
        for test in (EDGE_HOLDS, f"e.type = '{PARENT}' AND {BLOCKS_CHILDREN}") if inherited else (EDGE_HOLDS,):
            if wanting := [bead_id for bead_id, blockers in found.items() if not blockers]:
                for source, blocker in self._rows(sql.format(test), (json.dumps(wanting),)):
                    found[source].append(blocker)
        return found

    def blockers(self, bead_id: str, *, inherited: bool = True) -> list[str]:
        whole_id = self.resolve(bead_id)
        return self.blockers_of([whole_id], inherited=inherited)[whole_id]

    def held_back_near(self, bead: Bead) -> list[str]:
        """The beads that closing this one might free, with their descendants."""
        sql = f"""WITH RECURSIVE near(id) AS (
            SELECT source FROM edges WHERE target = ?1 AND type IN {sql_list((*WAITING_EDGES, PARENT))}
            UNION SELECT source FROM edges WHERE target = ?2 AND type = 'waits-for'
            UNION SELECT source FROM edges JOIN near ON target = near.id AND type = '{PARENT}')
            SELECT b.id FROM near CROSS JOIN beads b ON b.id = near.id WHERE b.blocked"""
        return [row[0] for row in self._rows(sql, (bead.id, bead.parent))]

    def deleted_among(self, bead_ids: list[str]) -> set[str]:
        sql = f"SELECT id FROM beads WHERE id {IN_LIST} AND +status = 'tombstone'"
        return {row[0] for row in self._rows(sql, (json.dumps(bead_ids),))}

    def blocking_counts(self, bead_ids: list[str]) -> Counter[str]:
        """How many beads have a `blocks` edge to each."""
        sql = f"""SELECT e.target FROM edges e CROSS JOIN beads b ON b.id = e.source
            WHERE e.target {IN_LIST} AND e.type = 'blocks' AND b.status != 'tombstone'"""
        return Counter(row[0] for row in self._rows(sql, (json.dumps(bead_ids),)))

    def held_under(self, name: str) -> list[Bead]:
        """The beads that any agent of this name holds, in any checkout."""
        return self._load_found("SELECT id FROM beads WHERE holder = ?", name)

    def held(self, limit: int = -1) -> list[Bead]:
        """The beads that anyone holds."""
        beads = self._load_found("SELECT id FROM beads WHERE holder IS NOT NULL LIMIT ?", limit)
        return sorted(beads, key=lambda bead: bead.id)

    def unconfirmed(self) -> list[Bead]:
        """Those with a winning claim that no push has confirmed, deleted ones included."""
        return self.load((row[0] for row in self._rows("SELECT id FROM beads WHERE unconfirmed")), deleted=True)

    def provisionally_held(self) -> list[str]:
        # Sorted here, since SQLite would walk every bead to get them in order.
        return sorted(row[0] for row in self._rows("SELECT id FROM beads WHERE unconfirmed AND holder IS NOT NULL"))

    def lost_by(self, name: str, limit: int) -> list[Bead]:
        """Those on which an agent of this name has lost a claim, the latest first."""
        return self._load_found(
            "SELECT bead FROM lost_claims WHERE assignee = ? ORDER BY renewed DESC LIMIT ?", name, limit
        )

    def standing_for_agents(self, label: str) -> list[Bead]:
        sql = """SELECT id FROM beads WHERE active AND type = 'agent'
            UNION SELECT id FROM labels CROSS JOIN beads ON id = bead WHERE label = ? AND active"""
        return self._load_found(sql, label)

    def open_gates(self) -> list[Bead]:
        """The oldest first."""
        gates = self._load_found("SELECT id FROM beads WHERE active AND type = 'gate'")
        return sorted(gates, key=lambda gate: (gate.instant("created_at"), gate.id))

    def last_worked_on_by(self, name: str) -> int | None:
        """When a bead that is assigned to this name last changed."""
        instant: int | None = self._rows("SELECT max(updated) FROM beads WHERE assignee = ?", (name.casefold(),))[0][0]
        return instant
