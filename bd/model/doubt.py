"""A reason to disbelieve a close, although its gates passed."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from bd.model.shapes import DoubtJson
from bd.text.display import one_line

DoubtCode = Literal[
    "no_change",
    "tests_weakened",
    "checks_weakened",
    "gates_skipped",
    "no_failing_test",
    "gate_blind",
    "criteria_open",
    "thin_evidence",
    "flaky",
    "secret_added",
    "stub_added",
    "lint_failed",
]
# What mends each, besides the approval that settles any.
REMEDIES: dict[str, str] = {
    "no_change": "make the change, or close with --wontfix",
    "tests_weakened": "put the test back as it was",
    "checks_weakened": "put the check back as it was",
    "gates_skipped": "undo the change, or have gates run on it: bd mode ID IMPLEMENT",
    "no_failing_test": "add a test that fails without the fix",
    "gate_blind": "have the test gate run the changed code",
    "criteria_open": 'meet it, then: bd note ID --tick N "what shows it"',
    "thin_evidence": 'say what you found: bd note ID --kind KIND "..."',
    "flaky": "find what makes the gate fail at times",
    "secret_added": "remove and revoke it, or mark a harmless line with `bd:allow`",
    "stub_added": "finish it, or name a bead as in TODO(ID)",
    "lint_failed": "mend what lint reports",
}


class Doubt(NamedTuple):
    """`detail` names the file and line, where there is one."""

    code: DoubtCode
    detail: str

    def to_json(self) -> DoubtJson:
        return {"code": self.code, "detail": self.detail}


def parse_doubts(stored: Sequence[Mapping[str, Any]]) -> list[Doubt]:
    return [Doubt(doubt["code"], doubt.get("detail", "")) for doubt in stored]


def doubt_lines(doubts: Sequence[Doubt], mend_on: str = "") -> list[str]:
    """With a bead's id in `mend_on`, the last doubt of each kind says what would settle those."""
    last = {doubt.code: doubt for doubt in doubts}
    lines = []
    for doubt in sorted(doubts, key=lambda doubt: list(last).index(doubt.code)):
        remedy = REMEDIES.get(doubt.code, "") if mend_on and last[doubt.code] is doubt else ""
        advice = f" -> {remedy.replace(' ID ', f' {mend_on} ')}" if remedy else ""
        lines.append(f"doubt {doubt.code}: {one_line(doubt.detail, 300)}{advice}")
    return lines
