"""Finds beads by their text: exactly, for a search, and by topic, for related work."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from bd.errors import InvalidInput, StorageError
from bd.model.bead import Bead, Page
from bd.store import substrings
from bd.store.beads import Beads
from bd.store.records import quoted
from bd.store.replica import Replica
from bd.store.selection import USUAL_ORDER, Selection
from bd.store.substrings import COLUMNS

_MANY_HITS = 1000
_MOST_TERMS = 12
_COMMON = 200  # a word in more beads than this says little, and costs more with every bead


def search(selection: Selection, text: str, *, only_active: bool, limit: int, sort: str | None, reverse: bool) -> Page:
    """An id or title that matches comes before other text; then the usual order."""
    needle = text.strip().casefold().replace("\0", " ")
    if not needle:
        raise InvalidInput("there is nothing to search for", hint='For example: bd search "login".')
    beads = selection.source
    unfiltered = len(selection.conditions) == 1
    if only_active:
        selection.unfinished()
    scanned = selection.narrowed(
        f"EXISTS (SELECT 1 FROM texts t WHERE t.n = b.n AND {_scan(COLUMNS)})", *[needle] * len(COLUMNS)
    )
    literal = f"CAST(x'{needle.encode(errors='replace').hex()}' AS TEXT)"
    in_heading = f"(instr(b.title,{literal}) OR instr(lower(b.id),{literal}))"
    best_first = f"lower(b.id) = {literal} DESC, {in_heading} DESC, {USUAL_ORDER}"
    if not only_active or len(needle) < 3:  # the substring index holds trigrams, of beads that are not closed
        return scanned.page(limit=limit, sort=sort, reverse=reverse, order=best_first)
    _index_the_backlog(beads.replica)
    matching, arguments = _matching(needle, COLUMNS)
    indexed = selection.narrowed(f"b.n IN ({matching})", *arguments)
    if not unfiltered:
        return indexed.page(limit=limit, sort=sort, reverse=reverse, order=best_first)
    hits = beads.replica.rows(f"SELECT count(*) FROM ({matching})", arguments)[0][0]
    if hits < _MANY_HITS or not limit or sort or reverse:
        ids = indexed.ids(limit=limit, sort=sort, reverse=reverse, order=best_first)
    else:  # ranking so many would cost more than walking the beads in order until the page is full
        matching, arguments = _matching(needle, ("heading",))
        ids = selection.narrowed(f"+b.n IN ({matching})", *arguments).ids(limit=limit)
        if len(ids) < limit:
            ids += scanned.where(f"NOT {in_heading}").ids(limit=limit - len(ids))
    page = Page(beads.load(ids))
    page.total = hits
    return page


def _scan(columns: Sequence[str]) -> str:
    return f"({' OR '.join(f'instr(t.{column}, ?)' for column in columns)})"


def _matching(needle: str, columns: Sequence[str]) -> tuple[str, list[str]]:
    """SQL for the row numbers of the unfinished beads that have the text, and its arguments."""
    sql = f"""SELECT rowid FROM substrings WHERE substrings MATCH ? AND +rowid NOT IN (SELECT n FROM unsearched)
        UNION ALL SELECT n FROM unsearched CROSS JOIN beads USING (n) CROSS JOIN texts t USING (n)
        WHERE active AND {_scan(columns)}"""
    return sql, [
        f"{{{' '.join(columns)}}}:{quoted(needle)}" if columns != COLUMNS else quoted(needle),
        *[needle] * len(columns),
    ]


def _index_the_backlog(replica: Replica) -> None:
    if replica.rows("SELECT 1 FROM unsearched LIMIT 1 OFFSET ?", (substrings.MOST_UNSEARCHED,)):
        with contextlib.suppress(StorageError):  # where nothing can be written, scanning gives the same answer
            replica.take(lambda intake: substrings.catch_up(intake.index))


def related(beads: Beads, text: str, limit: int, exclude: Sequence[str]) -> list[Bead]:
    """Score each bead by the rarity of the words that it shares with `text`; a title counts double."""
    from math import log

    from bd.text.words import STOP_WORDS, words

    beads.replica.refresh()
    rows = beads.replica.rows
    terms = list(dict.fromkeys(word for word in words(text[:2000]) if len(word) > 2 and word not in STOP_WORDS))
    terms = [term for term in terms if term not in _VERBS][:_MOST_TERMS]
    size = rows("SELECT coalesce(max(n), 0) FROM beads")[0][0]
    scores: dict[int, float] = {}
    whole = 0.0
    sql = f"SELECT rowid FROM topics WHERE topics MATCH ? ORDER BY rowid DESC LIMIT {_COMMON}"
    for term in terms:
        found = rows(sql, (quoted(term),))
        titled = rows(sql, (f"heading:{quoted(term)}",))
        weight = 1.0 if len(found) == _COMMON else log(2 + size / max(len(found), 1))
        whole += weight if found else min(weight, 1.0)
        for (n,) in found + titled:
            scores[n] = scores.get(n, 0) + weight / 2
    best = sorted((n for n in scores if scores[n] >= 0.3 * whole), key=lambda n: (-scores[n], -n))
    found_ids = [rows("SELECT id FROM beads WHERE n = ?", (n,))[0][0] for n in best[: 2 * limit + len(exclude)]]
    return [bead for bead in beads.load(found_ids) if bead.id not in exclude][:limit]


# These say what to do, not what it is about.
_VERBS = frozenset(
    ("add", "fix", "implement", "create", "make", "update", "write", "use", "support", "new", "bug", "please", "need")
)
