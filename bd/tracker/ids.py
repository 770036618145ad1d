"""Issues ids without a counter, and works out the prefix of an adopted tracker."""

from __future__ import annotations

import os
from collections import Counter

from bd.store.beads import Beads

_ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyz"
_PREFIX_SAMPLE = 2000
_MOST_LEVELS = 3


def random_suffix(entropy: bytes | None = None) -> str:
    number = int.from_bytes(entropy or os.urandom(8))
    return "".join(_ALPHABET[number // 36**place % 36] for place in range(6))


def new_id(prefix: str, parent: str | None) -> str:
    if parent and parent.count(".") < _MOST_LEVELS:
        # Upstream wants a 32-bit number after a dot. Nine digits are about as many choices as six characters.
        return f"{parent}.{10**8 + int.from_bytes(os.urandom(8)) % (9 * 10**8)}"
    return f"{prefix}-{random_suffix()}"


def tidy_prefix(name: str) -> str:
    kept = "".join(c if c.isalnum() or c in "-_" else "_" if c == "." else "-" for c in name.strip().lstrip("."))
    return kept.strip("-") or "bd"


def usual_prefix(beads: Beads, folder: str) -> str:
    """The longest prefix that most ids share, else the folder's name."""
    counts: Counter[str] = Counter(
        bead_id[:place]
        for bead_id in beads.first_ids(_PREFIX_SAMPLE)
        for place, character in enumerate(bead_id)
        if character == "-" and place
    )
    if not counts:
        return tidy_prefix(os.path.basename(folder))
    first = min(counts, key=lambda prefix: (-counts[prefix], prefix))
    return max((p for p in counts if p.startswith(first) and counts[p] > counts[first] / 2), key=len)
