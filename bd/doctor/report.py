"""What a check finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from bd.version import __version__

Status = Literal["ok", "warning", "error"]


class CheckJson(TypedDict):
    name: str
    status: Status
    message: str
    category: str
    detail: NotRequired[str]
    fix: NotRequired[str]
    fixable: NotRequired[bool]
    repaired: NotRequired[list[str]]


class ReportJson(TypedDict):
    path: str
    checks: list[CheckJson]
    overall_ok: bool
    cli_version: str


@dataclass
class Finding:
    """An error means that answers are wrong or work is stuck. `repair` does what `fix` says, and tells what it did."""

    status: Status
    message: str
    details: Sequence[str] = ()
    fix: str = ""
    repair: Callable[[], list[str]] | None = None


@dataclass
class Check:
    name: str
    category: str
    finding: Finding
    repaired: Sequence[str] = ()

    def to_json(self) -> CheckJson:
        found = self.finding
        shown: CheckJson = {
            "name": self.name,
            "status": found.status,
            "message": found.message,
            "category": self.category,
        }
        if found.details:
            shown["detail"] = "\n".join(found.details)
        if found.fix:
            shown["fix"] = found.fix
        if found.repair:
            shown["fixable"] = True
        if self.repaired:
            shown["repaired"] = list(self.repaired)
        return shown


@dataclass
class Report:
    path: str
    checks: list[Check]

    @property
    def ok(self) -> bool:
        return all(check.finding.status != "error" for check in self.checks)

    def to_json(self) -> ReportJson:
        checks = [check.to_json() for check in self.checks]
        return {"path": self.path, "checks": checks, "overall_ok": self.ok, "cli_version": __version__}
