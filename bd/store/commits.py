"""Questions about the events themselves: how to stamp a new one, and which are unshared."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bd.errors import StorageError
from bd.ledger.clock import LATEST_OBSERVED, next_stamp
from bd.ledger.events import Event, claimed_id, is_intact, make_event, read_events
from bd.store.index import IN_LIST
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.store.replica import Replica

_NAMED_BEADS = 20
_RECENT_EVENTS = 200


def seal(replica: Replica, ops: list[Json], actor: str, time: int) -> Event:
    """An event stamped later than all that this clone has seen. The caller holds the lock."""
    sql = f"SELECT coalesce(max(stamp), 0) FROM ops WHERE space = '' AND key {IN_LIST}"
    on_these_beads = replica.rows(sql, (json.dumps(_beads_of(ops)),))[0][0]
    latest = max(replica.get("clock", 0), min(on_these_beads, LATEST_OBSERVED * 101 // 100))
    return make_event(ops, stamp=next_stamp(time, latest), time=time, actor=actor)


def commit(replica: Replica, ops: list[Json], actor: str, time: int, *, log: bool) -> None:
    """Store ops as one event. With `log` it also goes into the working tree. The caller holds the lock."""
    versions = unlogged_versions(replica, _beads_of(ops))
    replica.append([seal(replica, ops, actor, time).line], log=log, also_log=versions)


def unlogged_versions(replica: Replica, bead_ids: Iterable[str]) -> list[int]:
    """An edit to an adopted bead is only understood beside the version that it was made to."""
    sql = f"""SELECT seq FROM ops CROSS JOIN events e ON e.id = ops.event
        WHERE space = '' AND key {IN_LIST} AND actor = 'import' AND NOT logged"""
    return [row[0] for row in replica.rows(sql, (json.dumps([*bead_ids]),))]


def _beads_of(ops: list[Json]) -> list[str]:
    return list({op["bead"] for op in ops if "bead" in op})


def unknown_among(replica: Replica, event_ids: list[str]) -> list[str]:
    sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM events)"
    return [row[0] for row in replica.rows(sql, (json.dumps(event_ids),))]


def unshared(replica: Replica, remote: str | None) -> tuple[int, int, list[str]]:
    """How many events the remote lacks, how many of those are someone's work, and some beads that they concern."""
    # What went to another remote, or to this one's former address, is not known to be here.
    elsewhere = remote and replica.followed()[0] != replica.get("addresses", {}).get(remote)
    source = "FROM events" if elsewhere else "FROM events WHERE NOT shared"
    count, changes = replica.rows(f"SELECT count(*), coalesce(sum(NOT routine), 0) {source}")[0]
    if not (count and replica.journal):
        return count, changes, []
    places = replica.rows(f"SELECT position, length {source} ORDER BY seq DESC LIMIT {_RECENT_EVENTS}")
    events = read_events(b"\n".join(replica.journal.read(places)), "journal", lambda _: None)
    beads = (op["bead"] for event in events for op in event.ops if isinstance(op.get("bead"), str))
    return count, changes, list(dict.fromkeys(beads))[:_NAMED_BEADS]


def any_unshared(replica: Replica) -> bool:
    return bool(replica.rows("SELECT 1 FROM events WHERE NOT shared LIMIT 1"))


def has_unshared_sign_of_life(replica: Replica, space: str, key: str) -> bool:
    sql = """SELECT 1 FROM ops CROSS JOIN events e ON e.id = ops.event WHERE space = ? AND key = ?
        AND NOT shared AND json_extract(body, '$.do') IN ('claim', 'renew', 'put') LIMIT 1"""
    return bool(replica.rows(sql, (space, key)))


def unshared_lines(replica: Replica) -> list[bytes]:
    assert replica.journal
    for _ in range(2):
        rows = replica.rows("SELECT position, length, id FROM events WHERE NOT shared ORDER BY seq")
        lines = list(replica.journal.read(row[:2] for row in rows)) if rows else []
        if all(claimed_id(line) == row[2] and is_intact(line) for line, row in zip(lines, rows, strict=True)):
            return lines
        replica.rebuild()  # the journal was damaged after it was indexed
    raise StorageError("the journal keeps changing under bd", hint="Check the disk, then run `bd doctor`.")
