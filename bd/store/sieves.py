"""Narrows a selection by what the fold keeps beside a bead's fields, so that most beads need not be loaded.

A sieve may let through more than was asked for, and its caller judges each bead.
"""

from __future__ import annotations

from bd.store.selection import Selection
from bd.text.jsonl import compact


def _holding(selection: Selection, *texts: str) -> Selection:
    found = " OR ".join("instr(d.detail, ?)" for _ in texts)
    return selection.where(f"EXISTS (SELECT 1 FROM documents d WHERE d.n = b.n AND ({found}))", *texts)


def _member(name: str, value: str) -> str:
    return compact({name: value})[1:-1]


def with_detail(selection: Selection, name: str, value: str) -> Selection:
    """Those with a fact or a proof in which `name` has this value."""
    return _holding(selection, _member(name, value))


def perhaps_awaiting_review(selection: Selection, *, every_change: bool) -> Selection:
    signs = [_member("kind", "review"), _member("verdict", "waived"), '"doubts":[{']
    return _holding(selection, *signs, *['"receipt":'] * every_change)
