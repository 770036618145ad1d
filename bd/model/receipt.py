"""What a close read in its change, and what it ran."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from bd.text.display import counted


class GateTime(TypedDict):
    """A gate passes with an `exit` other than 0 where a team accepts the failures that it had before."""

    gate: str
    status: str
    exit: int | None
    seconds: float


class Outcome(TypedDict):
    """How a trial in a scratch copy ended."""

    state: str
    why: str


class Receipt(NamedTuple):
    """`tests_before` and `tests_after` count those that ran. `unread` says why the change could not be read."""

    files: int = 0
    lines_added: int = 0
    lines_removed: int = 0
    tests_added: int = 0
    tests_removed: int = 0
    gates: Sequence[GateTime] = ()
    fail_to_pass: Outcome | None = None
    blindness: Outcome | None = None
    tests_before: int | None = None
    tests_after: int | None = None
    unread: str | None = None

    def size(self) -> str:
        if self.unread:
            return f"{counted(self.files, 'file')} changed, not read: {self.unread}"
        if not self.files:
            return "no change"
        lines, tests = f"+{self.lines_added:,} -{self.lines_removed:,}", f"+{self.tests_added} -{self.tests_removed}"
        return f"{counted(self.files, 'file')}, {lines} lines, {tests} tests"

    def had_old_failures(self, gate: str) -> bool:
        return any(run["gate"] == gate and run["status"] == "pass" and run.get("exit") for run in self.gates)

    def trials(self) -> dict[str, str]:
        outcomes = {"fail-to-pass": self.fail_to_pass, "blindness": self.blindness}
        return {
            name: f"{outcome['state'].replace('_', ' ')} ({outcome['why']})"
            for name, outcome in outcomes.items()
            if outcome and outcome["why"]
        }

    def lines(self) -> list[str]:
        """A trial gets a line only where it has news that no doubt brings."""
        times = ", ".join(f"{run['gate']} {run['seconds']:.1f}s" for run in self.gates)
        lines = ["receipt: " + "; ".join(filter(None, (self.size(), times)))]
        name, outcome = ("fail-to-pass", self.fail_to_pass) if self.fail_to_pass else ("blindness", self.blindness)
        if outcome and outcome["state"] in ("confirmed", "not_checked") and name in self.trials():
            lines.append(f"{name}: {self.trials()[name]}")
        return lines


def parse_receipt(stored: Mapping[str, Any]) -> Receipt:
    """Another release may have written more fields, or fewer."""
    return Receipt(**{name: stored[name] for name in Receipt._fields if name in stored})
