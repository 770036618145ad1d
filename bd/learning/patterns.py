"""The five detectors. Each is a pure function of a window of reflections, oldest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypedDict

from bd.learning.reflection import Improvement, Reflection
from bd.learning.sameness import Gist, gist, same_point

# A detector fires above its number.
COMPRESSIONS, COMPRESSION_TASKS = 5, 10
CLARIFICATIONS = 3
REPEATS = 2
FOLLOWUPS = 2

Window = Sequence[Reflection]


class PatternJson(TypedDict):
    type: str
    detail: str
    frequency: int
    beads: list[str]
    action: str


class Pattern(NamedTuple):
    """`subject` is the category or the remark that it is about. `evidence` pairs each reflection with what it shows."""

    type: str
    subject: str
    detail: str
    frequency: int
    evidence: list[tuple[Reflection, str]]
    action: str
    worded: bool = False  # the subject is someone's wording, so other words may mean the same

    @property
    def beads(self) -> list[str]:
        return list(dict.fromkeys(reflection.bead for reflection, _ in self.evidence))

    def to_json(self) -> PatternJson:
        return PatternJson(
            type=self.type, detail=self.detail, frequency=self.frequency, beads=self.beads, action=self.action
        )


def detect(window: Window) -> list[Pattern]:
    """The most urgent kind first."""
    detectors = (_security_gaps, _repeated_mistakes, _misclassification, _user_confusion, _token_waste)
    return [pattern for detector in detectors for pattern in detector(window)]


def _heaviest_category(reflections: Window, amount: Callable[[Reflection], int]) -> str:
    totals: Counter[str] = Counter()
    for reflection in reflections:
        totals[reflection.category] += amount(reflection)
    return min(totals, key=lambda category: (not category, -totals[category], category))


def _token_waste(window: Window) -> Iterator[Pattern]:
    def compressions(reflection: Reflection) -> int:
        return reflection.facts.get("compressions", 0)

    runs = [window[max(end - COMPRESSION_TASKS, 0) : end] for end in range(len(window), 0, -1)]
    worst = [r for r in max(runs, key=lambda run: sum(map(compressions, run)), default=[]) if compressions(r)]
    if (total := sum(map(compressions, worst))) > COMPRESSIONS:
        category = _heaviest_category(worst, compressions)
        evidence = [(r, f"{r.category}: {compressions(r)} shrunk or dropped") for r in worst]
        detail = f"{total} skills were shrunk or dropped within {COMPRESSION_TASKS} tasks, most of them for {category}"
        yield Pattern("token_waste", category, detail, total, evidence, f"Raise the token budget of {category}")


def _misclassification(window: Window) -> Iterator[Pattern]:
    def doubts(reflection: Reflection) -> int:
        return max(reflection.facts.get("clarifications", 0), "corrected_from" in reflection.facts)

    for category in sorted({reflection.category for reflection in window} - {"", "unknown"}):
        unclear = [r for r in window if r.category == category and doubts(r)]
        if (total := sum(map(doubts, unclear))) > CLARIFICATIONS:
            detail = f"{category} requests had to be clarified or corrected {total} times"
            evidence = [(r, r.facts.get("request", "")) for r in unclear]
            yield Pattern(
                "misclassification", category, detail, total, evidence, f"Add routing examples for {category}"
            )


def _user_confusion(window: Window) -> Iterator[Pattern]:
    confused = [reflection for reflection in window if reflection.followups]
    if (total := sum(reflection.followups for reflection in confused)) > FOLLOWUPS:
        category = _heaviest_category(confused, lambda reflection: reflection.followups)
        evidence = [(r, f"follow-up questions: {r.followups}") for r in confused]
        action = f"Add a teaching step to the chain{f' for {category}' if category else ''}"
        yield Pattern("user_confusion", category, f"users asked {total} follow-up questions", total, evidence, action)


def _repeated_mistakes(window: Window) -> Iterator[Pattern]:
    for group in _grouped([(r, item) for r in window for item in r.improvements if item.topic]):
        if len({reflection.bead for reflection, _ in group}) > REPEATS:
            yield _about_remark("repeated_mistake", group, "Add the lesson to a skill")


def _security_gaps(window: Window) -> Iterator[Pattern]:
    for group in _grouped([(r, Improvement(gap, "text")) for r in window for gap in r.security_gaps]):
        yield _about_remark("security_gap", group, "Add the check to the security skill now")


Remarks = list[tuple[Reflection, Improvement]]


def _about_remark(kind: str, group: Remarks, action: str) -> Pattern:
    first = group[0][1]
    worded = first.topic == "text"
    tasks = len({reflection.bead for reflection, _ in group})
    evidence = [(reflection, item.text) for reflection, item in group]
    return Pattern(kind, first.text if worded else first.topic, first.text, tasks, evidence, action, worded)


def _grouped(remarks: Remarks) -> list[Remarks]:
    """Remarks that are linked by making the same point, each group in its original order."""
    gists: list[Gist] = [gist(item.text) if item.topic == "text" else {item.topic + ":": 1.0} for _, item in remarks]
    groups: list[list[int]] = []
    for position, own in enumerate(gists):
        linked = [group for group in groups if any(same_point(own, gists[other]) for other in group)]
        groups = [group for group in groups if group not in linked]
        groups.append(sorted([position, *(member for group in linked for member in group)]))
    return [[remarks[position] for position in group] for group in sorted(groups)]
