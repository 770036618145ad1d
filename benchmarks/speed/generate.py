"""Seeded trackers shaped like real ones: 1.3 kB and five events a bead, 80% closed, 0.6 edges a bead.

They are written from docs/format.md, with none of bd's code, so that every revision is given the same data.
"""

import hashlib
import itertools
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DAY = 86_400_000_000  # times are microseconds since 1970
MOST_FILES = 5000
VOCABULARY = 20_000
_EVENTS_A_BEAD = 5
_LETTERS = "etaoinshrdlcumwfgypbvk"


@dataclass
class Sample:
    id: str
    title: str
    description: str
    note: str
    priority: int
    closed: bool
    edge: tuple[str, str] | None
    created: int

    def upstream_record(self) -> Json:
        """The bead as a line of upstream's issues.jsonl."""
        record: Json = {"id": self.id, "title": self.title, "description": self.description, "notes": self.note}
        record |= {"status": "closed" if self.closed else "open", "priority": self.priority, "issue_type": "task"}
        record |= dict.fromkeys(("created_at", "updated_at", *["closed_at"] * self.closed), format_time(self.created))
        if self.edge:
            edge = {"issue_id": self.id, "depends_on_id": self.edge[0], "type": self.edge[1]}
            record["dependencies"] = [edge | {"created_at": record["created_at"]}]
        return record


def _moment(instant: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=instant)


def format_time(instant: int) -> str:
    return f"{_moment(instant):%Y-%m-%dT%H:%M:%S.%fZ}"


def vocabulary() -> list[str]:
    """Made-up words, the commonest first."""
    dice = random.Random(0)
    weights = [1 / (rank + 4) for rank in range(len(_LETTERS))]
    return ["".join(dice.choices(_LETTERS, weights, k=dice.randint(3, 6 + 4 * (n > 200)))) for n in range(VOCABULARY)]


def samples(count: int) -> Iterator[Sample]:
    """Created over the past year, with words drawn by Zipf's law."""
    dice = random.Random(count)
    words = vocabulary()
    weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(VOCABULARY)))
    start = time.time_ns() // 1000 - 366 * DAY

    def text(length: int) -> str:
        return " ".join(dice.choices(words, cum_weights=weights, k=length))

    ids = [f"b-x{number:05x}" for number in dice.sample(range(16**5), count)]
    for position, bead_id in enumerate(ids):
        target = ids[max(position - dice.randint(1, 200), 0)]
        edge = (target, dice.choice(["blocks", "parent-child"])) if position and dice.random() < 0.6 else None
        created = start + position * 365 * DAY // count
        yield Sample(bead_id, text(7), text(130), text(30), dice.randrange(5), position % 5 != 0, edge, created)


def _events(sample: Sample) -> Iterator[bytes]:
    fields = {"title": sample.title, "description": sample.description, "priority": 2, "issue_type": "task"}
    link = [{"do": "link", "to": sample.edge[0], "type": sample.edge[1]}] if sample.edge else []
    changes: list[list[Json]] = [
        [{"do": "create", "fields": fields}, *link],
        [{"do": "set", "fields": {"priority": sample.priority}}],
        [{"do": "label", "add": [f"area-{len(sample.title) % 12}"]}],
        [{"do": "note", "text": sample.note}],
        [{"do": "close", "reason": "Done"} if sample.closed else {"do": "comment", "id": 1, "text": "Still wanted"}],
    ]
    for stamp, ops in enumerate(changes, start=sample.created):
        yield _event_line([op | {"bead": sample.id} for op in ops], stamp)


def _event_line(ops: list[Json], stamp: int) -> bytes:
    event = {"v": 1, "at": format_time(stamp), "actor": "agent", "ops": ops}
    body = json.dumps(event, separators=(",", ":")).encode().removeprefix(b"{")
    return b'{"id":"%s",%s' % (hashlib.blake2b(body, digest_size=16).hexdigest().encode(), body)


def write_log(beads_dir: Path, count: int, files: int | None = None) -> None:
    """By default, two beads go in a file, or as many more as keeps to MOST_FILES."""
    events = ((sample, line) for sample in samples(count) for line in _events(sample))
    files, total = files or min(count // 2, MOST_FILES), count * _EVENTS_A_BEAD
    for number, numbered in itertools.groupby(enumerate(events), key=lambda pair: pair[0] * files // total):
        batch = [event for _, event in numbered]
        path = beads_dir / "log" / f"{_moment(batch[0][0].created):%Y-%m/%d/%H%M%S}-{number:012x}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(line + b"\n" for _, line in batch))
