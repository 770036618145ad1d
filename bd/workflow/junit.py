"""Reads the JUnit XML reports that a gate writes."""

import glob
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from bd.text.files import signature

# These tools write reports unasked, and may print no total.
_USUAL_REPORTS = {r"\bgradlew?\b": "**/build/test-results/*/*.xml", r"\bmvnw?\b": "**/target/surefire-reports/*.xml"}


class Report(NamedTuple):
    """`ran` leaves out skipped tests."""

    ran: int
    failed: list[str]


def usual_reports(command: str) -> str:
    """Where the tool that a command runs puts its reports; empty if that is not known."""
    return next((pattern for tool, pattern in _USUAL_REPORTS.items() if re.search(tool, command)), "")


def report_marks(folder: str, pattern: str) -> set[tuple[str, str]]:
    """Each report that is there now, with a mark that changes when it is written."""
    names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True) if pattern else []
    return {(path, signature(path)) for path in (os.path.join(folder, name) for name in names)}


def read_reports(paths: Sequence[str]) -> Report | None:
    """None if there is no report, or if one cannot be read: a part of the failures must not pass for all of them."""
    if not paths:
        return None
    from xml.etree import ElementTree

    ran, failed = 0, []
    for path in paths:
        try:
            root = ElementTree.parse(path).getroot()
        except (OSError, ElementTree.ParseError, ValueError, LookupError):
            return None
        # node:test gives every case the same class, so only the suite tells two of one name apart.
        suites = {case: suite.get("name") for suite in root.iter("testsuite") for case in suite}
        for case in root.iter("testcase"):
            ran += case.find("skipped") is None
            if case.find("failure") is not None or case.find("error") is not None:
                owner = suites.get(case) if case.get("classname") in (None, "", "test") else case.get("classname")
                failed.append("::".join(filter(None, (owner, case.get("name")))))
    return Report(ran, failed)
