"""How many tests ran, as a test runner's output tells it. Skipped tests did not run."""

import re
from typing import NamedTuple


class Summary(NamedTuple):
    """In each match of `lines`, the numbers that `ran` finds are added up, less those that `skipped` finds."""

    lines: str
    ran: str = r"(\d+) (?:passed|failed)"
    skipped: str = ""


_PYTEST_WORDS = r"passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+"
SUMMARIES = {
    "pytest": Summary(rf"^(?:=+ )?(?:no tests ran|(?:\d+ (?:{_PYTEST_WORDS})(?:, )?)+) in [\d.]+(?:s| seconds)\b"),
    "unittest": Summary(
        r"^Ran \d+ tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN).*",
        ran=r"Ran (\d+)",
        skipped=r"(?:skipped|expected failures)=(\d+)",
    ),
    "jest": Summary(r"^Tests: +(?:\d+ \w+, )*\d+ total$|^No tests found\b"),
    "vitest": Summary(r"^ +Tests {2,}(?:no tests|\d+ \w.* \(\d+\))$|^No test files found\b"),
    "node:test": Summary(r"^[#ℹ] pass \d+\n[#ℹ] fail \d+$", ran=r"(\d+)"),
    "mocha": Summary(r"^  \d+ passing \(\d+\w+\)(?:\n  \d+ (?:pending|failing))*$", ran=r"(\d+) (?:passing|failing)"),
    "cargo test": Summary(r"^test result: \w+\. \d+ passed; \d+ failed;"),
    "cargo nextest": Summary(r"^ +Summary \[.*\] \d+ tests? run: .*"),
    # Maven's line for one class goes on with the time that it took, so only the totals match.
    "maven": Summary(
        r"^(?:\[\w+\] )?(?:Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?"
        r"|No tests to run\.|Tests are skipped\.)$",
        ran=r"Tests run: (\d+)",
        skipped=r"Skipped: (\d+)",
    ),
    "gradle": Summary(r"^\d+ tests? completed, \d+ failed.*", ran=r"(\d+) tests? completed", skipped=r"(\d+) skipped"),
}


class Listing(NamedTuple):
    """A runner that gives no total. Each match of `test` is one test, and is printed for all only after `verbose`.

    Otherwise the output can tell only that none ran: it has a match of `empty`, and none of `busy`.
    """

    verbose: str
    test: str
    empty: str
    busy: str


LISTINGS = {
    "go test": Listing(
        verbose=r'^=== RUN |"Action":"run"',
        test=r'^ *--- (?:PASS|FAIL): |"Action":"(?:pass|fail)","Package":"[^"]*","Test":',
        empty=r"^(?:\?|ok) +\t\S+\t.*\[no (?:test files|tests to run)\]$",
        busy=r"^(?:ok +|FAIL)\t(?!.*\[no tests to run\]$)",
    ),
}


def tests_run(output: str) -> int | None:
    """The total over every runner that reports in `output`. None if that is not known."""
    counts = [
        max(0, _total(summary.ran, found[0]) - _total(summary.skipped, found[0]))
        for summary in SUMMARIES.values()
        for found in re.finditer(summary.lines, output, re.MULTILINE)
    ]
    for listing in LISTINGS.values():
        if re.search(listing.verbose, output, re.MULTILINE):
            counts.append(len(re.findall(listing.test, output, re.MULTILINE)))
        elif re.search(listing.busy, output, re.MULTILINE):
            return None
        elif re.search(listing.empty, output, re.MULTILINE):
            counts.append(0)
    return sum(counts) if counts else None


def _total(pattern: str, text: str) -> int:
    return sum(map(int, re.findall(pattern, text))) if pattern else 0
