"""The note that a damaged journal leaves behind, until its user has been told and nothing is missing."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable

from bd.ledger.journal import Journal
from bd.text.files import write_atomically


class Mishap:
    """`done` is what the mending did. `lacking` has, for each event that it did not find, the ids it may have."""

    def __init__(self, journal: Journal, done: list[str], lacking: list[list[str]]) -> None:
        self.path = journal.mishap_path
        self.done = done
        self.lacking = lacking

    @classmethod
    def of(cls, journal: Journal) -> Mishap | None:
        try:
            with open(journal.mishap_path, "rb") as file:
                return cls(journal, **json.load(file))
        except (OSError, ValueError, TypeError):
            return None

    def lost(self, unknown_among: Callable[[list[str]], list[str]]) -> list[str]:
        """The events that neither the log nor the shared branch has brought back since."""
        unknown = set(unknown_among([event_id for choices in self.lacking for event_id in choices]))
        return list(dict.fromkeys(choices[0] for choices in self.lacking if unknown.issuperset(choices)))

    def save(self) -> None:
        write_atomically(self.path, json.dumps({"done": self.done, "lacking": self.lacking}))

    def dismiss(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self.path)
