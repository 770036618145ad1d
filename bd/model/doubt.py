"""A reason to disbelieve a close, although its gates passed."""

from typing import Literal, NamedTuple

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
]


class Doubt(NamedTuple):
    """`detail` names the file and line, where there is one."""

    code: DoubtCode
    detail: str
