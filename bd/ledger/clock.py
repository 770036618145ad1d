"""A hybrid logical clock, in microseconds."""

import time
from collections.abc import Callable

Clock = Callable[[], int]

_DAY = 86_400 * 1_000_000
_SCALE = 100_000

# How far ahead a stamp may be and still be taken for a clock's, as with a wrong time zone.
TOLERANCE = 2 * _DAY
# The year 9000. Stamps seen elsewhere are capped here, so that a broken clock always leaves room for a later one.
LATEST_OBSERVED = 221_845_392_000 * 1_000_000


def wall_clock() -> int:
    return time.time_ns() // 1000


def next_stamp(now: int, latest_seen: int) -> int:
    """The time, unless an event already seen is later: a change always follows what its writer saw.

    After a wild stamp, counting up from it would let the busier of two writers win, not the later. So the true time,
    scaled down to fit, becomes the time of day on the wild stamp's date or the next.
    """
    if latest_seen <= now + TOLERANCE:
        return max(now, latest_seen + 1)
    day, time_of_day = divmod(latest_seen, _DAY)
    if time_of_day > (now + TOLERANCE) // _SCALE:
        day += 1
    return max(day * _DAY + now // _SCALE, latest_seen + 1)
