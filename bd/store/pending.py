"""Reads that see the ops of a transaction before it lands, so that one step of a use case can build on another.

Only reads by id or key do. Lists, and questions about edges, answer from the index alone.
"""

from __future__ import annotations

from collections.abc import Iterable

from bd.model.bead import Bead
from bd.model.change import Change
from bd.model.fold.applying import fold_bead
from bd.model.fold.ops import BEADS, Op, subject_of
from bd.model.fold.shared import fold_record
from bd.model.record import Record
from bd.store.beads import Beads
from bd.store.projection import stored_ops
from bd.store.records import Records
from bd.store.replica import Replica
from bd.text.jsonl import compact


class Pending:
    """The event that a change will become, as far as it has got."""

    def __init__(self, replica: Replica, change: Change, actor: str, time: int) -> None:
        self._replica = replica
        self._change = change
        self._actor = actor
        self._time = time
        self._positions: dict[tuple[str, str], list[int]] = {}
        self._indexed = 0

    def touches(self, space: str, key: str) -> bool:
        ops = self._change.ops
        for position in range(self._indexed, len(ops)):
            if subject := subject_of(ops[position]):
                self._positions.setdefault(subject, []).append(position)
        self._indexed = len(ops)
        return (space, key) in self._positions

    def keys_in(self, space: str) -> list[str]:
        self.touches(space, "")
        return [key for touched, key in self._positions if touched == space]

    def take_back(self, kept: int) -> None:
        """Drop all but the first `kept` ops."""
        del self._change.ops[kept:]
        self._positions, self._indexed = {}, 0

    def ops(self, space: str, key: str) -> list[Op]:
        """Those that have landed on a subject that it touches, then its own."""
        landed = stored_ops(self._replica.rows, space, key)
        stamp = max([self._time, *(op.stamp + 1 for op in landed)])
        bodies = ((position, self._change.ops[position]) for position in self._positions[space, key])
        return landed + [Op(stamp, "pending", position, self._time, self._actor, body) for position, body in bodies]


class PendingBeads(Beads):
    def __init__(self, landed: Beads, pending: Pending) -> None:
        super().__init__(landed.replica, landed.prefix)
        self._pending = pending

    def load(self, bead_ids: Iterable[str], *, deleted: bool = False) -> list[Bead]:
        wanted = list(bead_ids)
        found = {bead.id: bead for bead in super().load(wanted, deleted=True)}
        for bead_id in wanted:
            if self._pending.touches(BEADS, bead_id) and (
                folded := fold_bead(bead_id, self._pending.ops(BEADS, bead_id))
            ):
                found[bead_id] = Bead(
                    compact(folded[0]), compact(folded[1]), bead_id in found and found[bead_id].blocked
                )
        beads = (found[bead_id] for bead_id in wanted if bead_id in found)
        return [bead for bead in beads if deleted or bead.status != "tombstone"]

    def _exactly(self, bead_id: str) -> list[tuple[str, str]]:
        if self._pending.touches(BEADS, bead_id):
            return [(bead.id, bead.status) for bead in self.load([bead_id], deleted=True)]
        return super()._exactly(bead_id)


class PendingRecords(Records):
    def __init__(self, replica: Replica, pending: Pending) -> None:
        super().__init__(replica)
        self._pending = pending

    def get(self, space: str, key: str) -> Record | None:
        if not self._pending.touches(space, key):
            return super().get(space, key)
        folded = fold_record(self._pending.ops(space, key))
        return Record(key, folded) if folded else None

    def latest(self, space: str, limit: int) -> list[Record]:
        touched = self._pending.keys_in(space)
        own = [record for key in touched if (record := self.get(space, key))]
        landed = [record for record in super().latest(space, limit) if record.key not in touched]
        return (own + landed)[: limit or None]
