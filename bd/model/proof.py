"""What a close leaves on its bead: the verdict, the evidence behind it, and where the code is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bd.model.bead import Bead
from bd.model.doubt import Doubt, doubt_lines, parse_doubts
from bd.model.receipt import Receipt, parse_receipt
from bd.model.vocabulary import Verdict
from bd.text.jsonl import Json


class Proof(NamedTuple):
    """`gates` has each gate's command, or None for one that does not apply.

    `files` has the blob ids of a few changed files, by which the code is known after a rebase or a squash.
    The `untouched` gates did not apply because nothing under their `paths` changed.
    `change` is the digest of the change since the commit `base`, or of the notes if no file changed.
    `buried` has the base and the tip of each run of the bead's own commits that lies beneath `base`.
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
    untouched: Sequence[str] = ()
    base: str | None = None
    change: str = ""
    buried: Sequence[Sequence[str | None]] = ()
    closed_by: str = ""
    receipt: Receipt | None = None
    doubts: Sequence[Doubt] = ()

    def stored(self) -> Json:
        stored = {_KEYS.get(name, name): value for name, value in self._asdict().items() if value}
        receipt = self.receipt or Receipt()
        return stored | {"receipt": receipt._asdict(), "doubts": [doubt._asdict() for doubt in self.doubts]}

    def summary(self) -> list[str]:
        """In words, as `Closed.advice` gives it to a program."""
        if self.verdict == "not done":
            return [f"not done ({self.dropped_as})"]
        shown = ", ".join([*self.evidence, *map(self._gate_outcome, self.gates)])
        if self.verdict == "waived":
            first = f"waived: {self.waiver}" + (f" (without {', '.join(self.missing)})" if self.missing else "")
        else:
            first = f"{self.verdict}: {shown}" if shown else self.verdict
        receipt = self.receipt.lines() if self.receipt else []
        return [first, *receipt, *doubt_lines(self.doubts), *(f"warning: {warning}" for warning in self.warnings)]

    def _gate_outcome(self, gate: str) -> str:
        if not self.gates[gate]:
            return f"{gate} n/a"
        if self.receipt and self.receipt.had_old_failures(gate):
            return f"{gate} had no new failures"
        return f"{gate} passed (red, then green)" if gate == "test" and self.red_then_green else f"{gate} passed"


_KEYS = {"dropped_as": "as"}


def proof_of(bead: Bead) -> Proof | None:
    """None for a bead that is open, or that was closed outside bd."""
    if not (data := bead.proof):
        return None
    proof = Proof(**{name: data[key] for name in Proof._fields if (key := _KEYS.get(name, name)) in data})
    receipt = parse_receipt(data["receipt"]) if "receipt" in data else None
    return proof._replace(receipt=receipt, doubts=parse_doubts(bead.doubts))
