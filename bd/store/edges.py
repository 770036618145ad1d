"""Questions about the graph as a whole: its loops, its loose ends, and what holds up what."""

from __future__ import annotations

import json
from collections.abc import Iterable

from bd.model.vocabulary import BLOCKING_EDGES, PARENT, SETTLED_STATUSES, WAITING_EDGES
from bd.store.blocking import BLOCKS_CHILDREN, EDGE_HOLDS
from bd.store.index import IN_LIST, sql_list
from bd.store.replica import Replica

_LIVE = "FROM edges e CROSS JOIN beads t ON t.id = e.target WHERE t.status != 'tombstone' AND e.type IN {}"


def types_between(replica: Replica, source: str, target: str) -> list[str]:
    sql = "SELECT type FROM edges WHERE source = ? AND +target = ?"
    return [row[0] for row in replica.rows(sql, (source, target))]


def targets_of(replica: Replica, source: str, kinds: tuple[str, ...]) -> list[str]:
    sql = f"SELECT e.target {_LIVE.format(sql_list(kinds))} AND e.source = ?"
    return [row[0] for row in replica.rows(sql, (source,))]


def is_pointed_at(replica: Replica, bead_id: str) -> bool:
    return bool(replica.rows("SELECT 1 FROM edges WHERE target = ? LIMIT 1", (bead_id,)))


def all_of(replica: Replica, kinds: tuple[str, ...]) -> list[tuple[str, str]]:
    """Source and target of every edge of these types to a bead that is not deleted."""
    replica.refresh()
    return replica.rows(f"SELECT e.source, e.target {_LIVE.format(sql_list(kinds))}")


def without_target(replica: Replica) -> list[tuple[str, str, str]]:
    replica.refresh()
    return replica.rows(
        """SELECT source, target, e.type FROM edges e CROSS JOIN beads s ON s.id = e.source
        WHERE s.status != 'tombstone' AND target NOT IN (SELECT id FROM beads) ORDER BY 1, 2"""
    )


def neighbours(replica: Replica, bead_ids: Iterable[str]) -> set[str]:
    sql = """SELECT id FROM beads WHERE +status != 'tombstone' AND id IN (
        SELECT target FROM edges WHERE source IN (SELECT value FROM json_each(?1))
        UNION SELECT source FROM edges WHERE target IN (SELECT value FROM json_each(?1)))"""
    return {row[0] for row in replica.rows(sql, (json.dumps([*bead_ids]),))}


def depending_on(replica: Replica, bead_ids: Iterable[str]) -> list[str]:
    """These beads, and all that cannot go on without them. One that merely mentions them, as `related` does, can."""
    sql = f"""WITH RECURSIVE doomed(id) AS (SELECT value FROM json_each(?) UNION
        SELECT b.id FROM doomed JOIN edges e ON e.target = doomed.id JOIN beads b ON b.id = e.source
        WHERE e.type IN {sql_list((*WAITING_EDGES, PARENT))} AND b.status != 'tombstone') SELECT id FROM doomed"""
    return [row[0] for row in replica.rows(sql, (json.dumps([*bead_ids]),))]


def sources_touching(replica: Replica, bead_ids: Iterable[str]) -> list[str]:
    """The source of each edge to or from these beads."""
    sql = f"""SELECT e.source FROM edges e CROSS JOIN beads s ON s.id = e.source LEFT JOIN beads t ON t.id = e.target
        WHERE (e.source {IN_LIST} OR e.target {IN_LIST}) AND s.status != 'tombstone' AND t.status IS NOT 'tombstone'"""
    listed = json.dumps([*bead_ids])
    return [row[0] for row in replica.rows(sql, (listed, listed))]


def child_counts(replica: Replica, parents: Iterable[str]) -> dict[str, tuple[int, int]]:
    """For those that have children: how many are closed, and how many there are."""
    sql = f"""SELECT e.target, sum(NOT b.active), count(*) FROM edges e CROSS JOIN beads b ON b.id = e.source
        WHERE e.target {IN_LIST} AND e.type = '{PARENT}' AND b.status != 'tombstone' GROUP BY e.target"""
    return {parent: (closed, total) for parent, closed, total in replica.rows(sql, (json.dumps([*parents]),))}


def holding_back(replica: Replica) -> list[tuple[str, str]]:
    """Each unfinished bead with one that it blocks directly, the most urgent first."""
    waiting = """FROM beads b CROSS JOIN edges e ON e.source = b.id CROSS JOIN beads t ON t.id = e.target {}
        WHERE b.active AND b.blocked"""
    direct = f"""SELECT t.id, b.id, t.priority, b.priority {waiting.format("")} AND (
        (e.type IN {sql_list(BLOCKING_EDGES)} AND {EDGE_HOLDS}) OR (e.type = '{PARENT}' AND {BLOCKS_CHILDREN}))"""
    # A `waits-for` edge is held by its target's children, not by the target.
    children = f"CROSS JOIN edges p ON p.target = t.id AND p.type = '{PARENT}' CROSS JOIN beads h ON h.id = p.source"
    through_children = f"""SELECT h.id, b.id, h.priority, b.priority {waiting.format(children)}
        AND e.type = 'waits-for' AND {EDGE_HOLDS} AND h.status NOT IN {sql_list(SETTLED_STATUSES)}"""
    replica.refresh()
    return [(row[0], row[1]) for row in replica.rows(f"{direct} UNION {through_children} ORDER BY 3, 1, 4, 2")]


def with_types(replica: Replica) -> list[tuple[str, str, str, str, str]]:
    """Source, target and type of every edge, then the types of the two beads. That of an absent bead is empty."""
    return replica.rows(
        """SELECT e.source, e.target, e.type, s.type, coalesce(t.type, '')
        FROM edges e CROSS JOIN beads s ON s.id = e.source LEFT JOIN beads t ON t.id = e.target"""
    )
