"""What a close leaves on its bead: the verdict, the evidence behind it, and where the code is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bd.model.bead import Bead
from bd.model.vocabulary import Verdict
from bd.text.jsonl import Json


class Proof(NamedTuple):
    """`gates` has each gate's command, or None for one that does not apply.

    `files` has the blob ids of a few changed files, by which the code is known after a rebase or a squash.
    """

    verdict: Verdict = "unverified"
    waiver: str | None = None
    dropped_as: str = ""  # wontfix, duplicate or superseded
    mode: str | None = None
    evidence: Sequence[str] = ()
    gates: Mapping[str, str | None] = {}
    missing: Sequence[str] = ()
    content: str = ""
    red_then_green: bool = False
    warnings: Sequence[str] = ()
    branch: str | None = None
    commit: str | None = None
    uncommitted: bool = False
    files: Mapping[str, str] = {}

    def stored(self) -> Json:
        return {_KEYS.get(name, name): value for name, value in self._asdict().items() if value}

    def summary(self) -> list[str]:
        """In words, as `Closed.advice` gives it to a program."""
        if self.verdict == "not done":
            return [f"not done ({self.dropped_as})"]
        shown = ", ".join([*self.evidence, *map(self._gate_outcome, self.gates)])
        if self.verdict == "waived":
            first = f"waived: {self.waiver}" + (f" (without {', '.join(self.missing)})" if self.missing else "")
        else:
            first = f"{self.verdict}: {shown}" if shown else self.verdict
        return [first, *(f"warning: {warning}" for warning in self.warnings)]

    def _gate_outcome(self, gate: str) -> str:
        if not self.gates[gate]:
            return f"{gate} n/a"
        return f"{gate} passed (red, then green)" if gate == "test" and self.red_then_green else f"{gate} passed"


_KEYS = {"dropped_as": "as"}


def proof_of(bead: Bead) -> Proof | None:
    """None for a bead that is open, or that was closed outside bd."""
    if not (data := bead.proof):
        return None
    return Proof(**{name: data[key] for name in Proof._fields if (key := _KEYS.get(name, name)) in data})
