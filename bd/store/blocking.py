"""Keeps `blocked` and `hidden_until` right, touching only the beads that a change can reach."""

from __future__ import annotations

import json
from collections.abc import Iterable

from bd.model.vocabulary import BLOCKING_EDGES, PARENT, SETTLED_STATUSES, WAITING_EDGES
from bd.store.index import Index, sql_list

_FOR_EVER = 2**62
_SETTLED = sql_list(SETTLED_STATUSES)
_GIVEN = "(SELECT value FROM json_each(?))"
_CHILD = f"SELECT 1 FROM edges k JOIN beads c ON c.id = k.source WHERE k.target = e.target AND k.type = '{PARENT}'"

# True of an edge `e`, with its target `t`, that holds its source back.
EDGE_HOLDS = f"""(
    (e.type IN {sql_list(BLOCKING_EDGES)} AND t.status NOT IN {_SETTLED})
    OR (e.type = 'waits-for' AND t.status != 'tombstone' AND EXISTS ({_CHILD} AND c.status NOT IN {_SETTLED})
        AND NOT (e.any_child AND EXISTS ({_CHILD} AND c.status = 'closed'))))"""

# True of a bead `t` whose children are blocked with it, whether by its edges or by hand.
BLOCKS_CHILDREN = "(t.blocked OR t.status = 'blocked')"
# Until when a bead `t` is put off, and its children with it. A deferral without a time has no end.
_PUT_OFF = f"""CASE WHEN t.status IN {_SETTLED} THEN NULL
    WHEN t.status = 'deferred' THEN coalesce(t.defer, {_FOR_EVER}) ELSE t.defer END"""


def update_blocking(index: Index, changed: Iterable[str], former_parents: Iterable[str]) -> None:
    """`changed` are beads whose status, deferral or edges moved."""
    db = index.db
    beads = json.dumps(list(changed))
    affected = index.rows(
        f"""SELECT value FROM json_each(?)
        UNION SELECT source FROM edges WHERE target IN {_GIVEN} AND type IN {sql_list((*WAITING_EDGES, PARENT))}
        UNION SELECT source FROM edges WHERE type = 'waits-for' AND target IN (
            SELECT target FROM edges WHERE source IN {_GIVEN} AND type = '{PARENT}'
            UNION SELECT value FROM json_each(?))""",
        (beads, beads, beads, json.dumps(list(former_parents))),
    )
    beads = json.dumps([row[0] for row in affected])
    db.execute(
        f"""UPDATE beads SET waiting = status NOT IN {_SETTLED} AND EXISTS (
            SELECT 1 FROM edges e JOIN beads t ON t.id = e.target WHERE e.source = beads.id AND {EDGE_HOLDS})
        WHERE id IN {_GIVEN}""",
        (beads,),
    )
    _inherit(index, beads)


def _inherit(index: Index, beads: str) -> None:
    """Work out the subtrees afresh, so that a loop of parents cannot keep itself blocked or put off."""
    region = index.rows(
        f"""WITH RECURSIVE below(id) AS (
            SELECT value FROM json_each(?)
            UNION SELECT source FROM edges JOIN below ON target = below.id AND type = '{PARENT}')
        SELECT b.id, b.blocked, b.hidden_until, b.status NOT IN {_SETTLED}, b.waiting,
            t.id, t.blocked, t.hidden_until, t.status = 'blocked', {_PUT_OFF}
        FROM below CROSS JOIN beads b ON b.id = below.id
        LEFT JOIN edges e ON e.source = b.id AND e.type = '{PARENT}' LEFT JOIN beads t ON t.id = e.target""",
        (beads,),
    )
    before = {row[0]: (bool(row[1]), row[2]) for row in region}
    children: dict[str, list[str]] = {}
    blocked_at_source: list[str] = []
    put_off_at_source: list[tuple[int, str]] = []
    for bead, _, _, live, waiting, parent, parent_blocked, parent_hidden, set_blocked, put_off in region:
        if not live:
            continue
        if parent in before:
            children.setdefault(parent, []).append(bead)
            parent_blocked = parent_hidden = None  # being worked out here
        if waiting or parent_blocked or set_blocked:
            blocked_at_source.append(bead)
        put_off_at_source += [(until, bead) for until in (put_off, parent_hidden) if until is not None]

    blocked = _spread([(True, bead) for bead in blocked_at_source], children)
    hidden = _spread(sorted(put_off_at_source, reverse=True), children)
    after = {bead: (bead in blocked, hidden.get(bead)) for bead in before}
    changes = [(*state, bead) for bead, state in after.items() if state != before[bead]]
    index.db.executemany("UPDATE beads SET blocked = ?, hidden_until = ? WHERE id = ?", changes)


def _spread(sources: list[tuple[int, str]], children: dict[str, list[str]]) -> dict[str, int]:
    """Give each source's value to it and to its descendants. Of two that reach a bead, the first counts."""
    reached: dict[str, int] = {}
    for value, source in sources:
        queue = [source]
        for bead in queue:
            if bead not in reached:
                reached[bead] = value
                queue.extend(children.get(bead, ()))
    return reached
