"""Decides which claims on a bead won. Each names the claim that it succeeds, and only siblings compete."""

from __future__ import annotations

from bd.model.fold.ops import ELSEWHERE, Op
from bd.text.times import format_time


class Succession:
    """The line of winning claims, from the first to the present one."""

    def __init__(self, ops: list[Op]) -> None:
        self.claims: dict[str, Op] = {}
        self._confirmed_after: dict[str, str] = {}
        self._confirmed_elsewhere: set[str] = set()
        self.last_sign: dict[str, Op] = {}
        for op in ops:
            if (claim := op.body.get("claim")) is None:
                continue
            if op.do == "confirm":
                if op.body.get(ELSEWHERE):
                    self._confirmed_elsewhere.add(claim)
                else:
                    self._confirmed_after.setdefault(claim, op.body.get("after", ""))
                continue
            if op.do == "claim":
                self.claims.setdefault(claim, op)
            self.last_sign[claim] = op
        self.winners: list[str] = []
        self.taken_over: set[str] = set()
        if self.claims:
            self._settle()

    def is_confirmed(self, claim: str) -> bool:
        return claim in self._confirmed_after

    def predecessor(self, claim: str) -> str:
        """A confirmation has the last word on this, because its writer saw all that was shared."""
        return str(self._confirmed_after.get(claim, self.claims[claim].body.get("after", "")))

    def is_orphan(self, claim: str) -> bool:
        """The claim that it succeeds has not arrived."""
        return bool(self.predecessor(claim)) and self.predecessor(claim) not in self.claims

    def _settle(self) -> None:
        successors: dict[str, list[str]] = {}
        orphans = []
        for claim in self.claims:  # in stamp order
            if self.is_orphan(claim):
                orphans.append(claim)
            elif not self._overtook_a_live_holder(claim):
                successors.setdefault(self.predecessor(claim), []).append(claim)
        last, last_stamp = "", -(2**63)
        while rivals := successors.pop(last, None) or [c for c in orphans if self.claims[c].stamp > last_stamp]:
            settled = (claim for claim in rivals if self._is_history(claim, successors))
            winner = next(filter(self.is_confirmed, rivals), None) or next(settled, rivals[0])
            if "takeover" in self.claims[winner].body and last:
                self.taken_over.add(last)
            self.winners.append(winner)
            last, last_stamp = winner, max(last_stamp, self.claims[winner].stamp)

    def _is_history(self, claim: str, successors: dict[str, list[str]]) -> bool:
        """Confirmed elsewhere, and over. Otherwise a copy of the repository would undo work that is long done."""
        is_over = claim in successors or self.last_sign[claim].do in ("close", "set")
        return claim in self._confirmed_elsewhere and is_over

    def _overtook_a_live_holder(self, claim: str) -> bool:
        """A takeover for silence fails if the holder turns out to have spoken since, unless it is confirmed."""
        seen = self.claims[claim].body.get("seen")
        if seen is None or self.is_confirmed(claim):
            return False
        sign = self.last_sign.get(self.predecessor(claim))
        return bool(format_time(sign.stamp if sign else 0) > seen)
