"""The trigram index that makes a search exact and quick. It holds the beads that are not closed.

Filling it is the dearest part of a write, so a write only notes the bead in `unsearched`. A search scans those few
directly, and brings the index up to date once there are many.
"""

from __future__ import annotations

from bd.store.index import Index

MOST_UNSEARCHED = 200
COLUMNS = ("heading", "description", "notes", "rest")

_LISTED = ", ".join(COLUMNS)


def catch_up(index: Index) -> None:
    """Entries go out with the text that they went in with, which `unsearched` keeps."""
    index.db.execute(
        f"""INSERT INTO substrings (substrings, rowid, {_LISTED})
        SELECT 'delete', n, {_LISTED} FROM unsearched WHERE heading IS NOT NULL ORDER BY n"""
    )
    index.db.execute(
        f"""INSERT INTO substrings (rowid, {_LISTED}) SELECT n, {", ".join(f"t.{column}" for column in COLUMNS)}
        FROM unsearched CROSS JOIN beads USING (n) CROSS JOIN texts t USING (n) WHERE active ORDER BY n"""
    )
    index.db.execute("DELETE FROM unsearched")
