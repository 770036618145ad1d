"""What a check of a gate itself found."""

from typing import Literal, NamedTuple


class Problem(NamedTuple):
    code: Literal["red", "cannot_fail", "rewrites_files", "leaves_files", "no_tests", "not_fresh", "not_configured"]
    detail: str
    hint: str
    output: str = ""


class CheckedGate(NamedTuple):
    """`caught` and `missed` are planted faults. `run` is None for a gate that does not apply, or is not configured."""

    name: str
    run: str | None
    problems: list[Problem]
    caught: list[str]
    missed: list[str]
