"""Manners towards a host: push no more often than it advises, and stay away when it says so."""

from __future__ import annotations

import re
import time

from bd.git.remotes import Remote
from bd.tracker.context import Context

# Pushes a minute to one repository, where the host publishes a figure.
_ADVISED = {"github.com": 6}
_TOO_MANY = re.compile(r"\b429\b|rate.?limit|too many requests|slow down|abuse detection|try again (?:later|in)", re.I)
_HOW_LONG = re.compile(r"(?:retry.after|try again in|retry in|wait)\D{0,3}(\d{1,6}) ?(m\b|min)?", re.I)
_LONGEST_REST = 3600
REST_SECONDS = 60


def asks_for_rest(complaint: str) -> bool:
    return bool(_TOO_MANY.search(complaint))


def rest_asked(complaint: str) -> int | None:
    """In seconds, if the host says."""
    found = _HOW_LONG.search(complaint)
    return min(int(found[1]) * (60 if found[2] else 1), _LONGEST_REST) if found else None


def rest(ctx: Context, seconds: float) -> None:
    """Only `bd sync` tries the network meanwhile."""
    ctx.replica.remember("rest_until", time.time() + seconds)


def is_resting(ctx: Context) -> bool:
    return bool(0 < ctx.replica.get("rest_until", 0) - time.time() <= _LONGEST_REST)


def recent_pushes(ctx: Context) -> list[float]:
    return [moment for moment in ctx.replica.get("pushes", []) if 0 <= time.time() - moment < 60]


def has_had_enough(ctx: Context, remote: Remote) -> bool:
    advised = _ADVISED.get(remote.place.partition("/")[0])
    return advised is not None and len(recent_pushes(ctx)) >= advised
