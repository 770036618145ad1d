"""Questions about the events themselves: how to stamp a new one, and which are unshared."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bd.errors import StorageError
from bd.ledger.clock import LATEST_OBSERVED, next_stamp
from bd.ledger.events import Event, claimed_id, is_intact, make_event, read_events
from bd.model.fold.ops import subject_of
from bd.model.masking import Masking
from bd.store.index import IN_LIST, not_private
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.store.replica import Replica

_NAMED_BEADS = 20
_RECENT_EVENTS = 200


def seal(replica: Replica, ops: list[Json], actor: str, time: int) -> Event:
    """An event stamped later than all that it builds on. The caller holds the lock."""
    subjects = json.dumps(list({subject for op in ops if (subject := subject_of(op))}))
    sql = """SELECT coalesce(max(CASE WHEN time > ?2 THEN ?2 ELSE stamp END), 0) FROM json_each(?1) j
        CROSS JOIN ops ON space = json_extract(j.value, '$[0]') AND ops.key = json_extract(j.value, '$[1]')"""
    on_these = min(replica.rows(sql, (subjects, LATEST_OBSERVED))[0][0], LATEST_OBSERVED * 101 // 100)
    stamp = next_stamp(max(time, replica.get("clock", 0) + 1), on_these)
    return make_event(ops, stamp=stamp, time=time, actor=actor)


def commit(replica: Replica, parts: list[list[Json]], actor: str, time: int, *, log: bool) -> None:
    """Store each list of ops as one event, all or none, with secrets masked. The caller holds the lock.

    With `log` they also go into the working tree.
    """
    masking = Masking()
    lines = [seal(replica, [*map(masking.op, ops)], actor, time).line for ops in parts]
    versions = unlogged_versions(replica, [bead_id for ops in parts for bead_id in _beads_of(ops)])
    replica.append(lines, log=log, also_log=versions)
    if masking.found:
        replica.notices.append(masking.notice())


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


def unshared(replica: Replica) -> tuple[int, int, list[str]]:
    """How many events the remote lacks, how many of those are someone's work, and some beads that they concern."""
    # What went to another remote, or to this one's former address, is not known to be here.
    elsewhere = (address := replica.team().get("address")) and replica.followed()[0] != address
    may_leave, *arguments = not_private(replica.sharing().private_types)
    source = f"FROM events WHERE {may_leave}" + ("" if elsewhere else " AND NOT shared")
    count, changes = replica.rows(f"SELECT count(*), coalesce(sum(NOT routine), 0) {source}", arguments)[0]
    if not (count and replica.journal):
        return count, changes, []
    places = replica.rows(f"SELECT position, length {source} ORDER BY seq DESC LIMIT {_RECENT_EVENTS}", arguments)
    events = read_events(b"\n".join(replica.journal.read(places)), "journal", lambda _: None)
    beads = (op["bead"] for event in events for op in event.ops if isinstance(op.get("bead"), str))
    return count, changes, list(dict.fromkeys(beads))[:_NAMED_BEADS]


def held_aside(replica: Replica) -> dict[str, list[str]]:
    """By file, the outsiders' events that have not come in by some other way since."""
    held = replica.held()
    return {path: waiting for path, event_ids in held.items() if (waiting := unknown_among(replica, event_ids))}


def ahead_of(replica: Replica, instant: int) -> list[tuple[str, str, int]]:
    """Each bead with an event whose writer's clock, or whose own date, was later: that writer, and the time."""
    return replica.rows("SELECT key, actor, max(time) FROM ops WHERE space = '' AND time > ? GROUP BY key", (instant,))


def any_unshared(replica: Replica) -> bool:
    may_leave, *arguments = not_private(replica.sharing().private_types)
    return bool(replica.rows(f"SELECT 1 FROM events WHERE NOT shared AND {may_leave} LIMIT 1", arguments))


def has_unshared_sign_of_life(replica: Replica, space: str, key: str) -> bool:
    sql = """SELECT 1 FROM ops CROSS JOIN events e ON e.id = ops.event WHERE space = ? AND key = ?
        AND NOT shared AND json_extract(body, '$.do') IN ('claim', 'renew', 'put') LIMIT 1"""
    return bool(replica.rows(sql, (space, key)))


def unshared_lines(replica: Replica) -> list[bytes]:
    assert replica.journal
    may_leave, *arguments = not_private(replica.sharing().private_types)
    for _ in range(2):
        rows = replica.rows(
            f"SELECT position, length, id FROM events WHERE NOT shared AND {may_leave} ORDER BY seq", arguments
        )
        lines = list(replica.journal.read(row[:2] for row in rows)) if rows else []
        if all(claimed_id(line) == row[2] and is_intact(line) for line, row in zip(lines, rows, strict=True)):
            return lines
        replica.rebuild()  # the journal was damaged after it was indexed
    raise StorageError("the journal keeps changing under bd", hint="Check the disk, then run `bd doctor`.")
