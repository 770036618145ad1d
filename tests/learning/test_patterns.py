import pytest

from bd.learning import reflection
from bd.learning.patterns import detect
from bd.learning.reflection import Reflection
from bd.learning.sameness import gist, same_point
from tests.support import changing

TWICE = {"lint": {"runs": 3, "failures": 2, "passed": True}}
WORDINGS = ["Add more tests for edge cases", "Should have tested the edge cases", "edge-case test coverage was thin"]
# For each detector, tasks that together just reach its threshold.
AT_THRESHOLD = {
    "token_waste": [({"classification": "review", "compressions": 1}, {})] * 6,
    "misclassification": [({"classification": "devops", "clarifications": 1}, {})] * 4,
    "repeated_mistake": [({}, {"improvements": [text]}) for text in WORDINGS],
    "user_confusion": [({}, {"followups": 1})] * 3,
    "security_gap": [({}, {"security_gaps": ["Uploads are not size-limited"]})],
}
QUIET = ({}, {})


def found(tasks):
    window = [Reflection(f"t-{n}", facts, [review]) for n, (facts, review) in enumerate(tasks)]
    return [(pattern.type, pattern.frequency) for pattern in detect(window)]


@pytest.mark.parametrize("kind", AT_THRESHOLD)
def test_a_detector_fires_at_its_threshold_and_not_just_below(kind):
    tasks = AT_THRESHOLD[kind]
    assert found(tasks) == [(kind, len(tasks))]
    assert found([QUIET, *tasks[1:]]) == []


@pytest.mark.parametrize("kind", AT_THRESHOLD)
def test_a_pattern_ends_when_its_first_task_leaves_the_window_of_50(repo, tracker, kind):
    tasks = AT_THRESHOLD[kind]

    def record(number, facts, review):
        with changing(tracker) as change:
            change.put(reflection.SPACE, f"t-{number}", {"facts": facts})
            change.add_entry(reflection.SPACE, f"t-{number}", **review)

    for number, task in enumerate(tasks):
        record(number, *task)
    with changing(tracker) as change:
        for number in range(len(tasks), 50):
            change.put(reflection.SPACE, f"t-{number}", {"facts": {}})
    (pattern,) = repo.json("patterns")
    assert list(pattern) == ["type", "detail", "frequency", "beads", "action"]
    assert (pattern["type"], pattern["beads"]) == (kind, [f"t-{number}" for number in range(len(tasks))])
    record(50, *QUIET)
    assert repo.json("patterns") == []


def test_compressions_count_only_within_ten_tasks_of_each_other():
    heavy = ({"classification": "review", "compressions": 3}, {})
    assert found([heavy, *[QUIET] * 8, heavy, *[QUIET] * 20]) == [("token_waste", 6)]
    assert found([heavy, *[QUIET] * 9, heavy]) == []


def test_clarifications_count_by_category_and_a_correction_is_one():
    three = AT_THRESHOLD["misclassification"][:3]
    assert found([*three, ({"classification": "bug", "clarifications": 1}, {})]) == []
    assert found([*three, ({"classification": "devops", "corrected_from": "bug"}, {})]) == [("misclassification", 4)]


def test_one_task_that_repeats_itself_is_no_pattern():
    assert found([({}, {"improvements": WORDINGS})]) == []


def test_a_gate_that_keeps_failing_is_a_repeated_mistake_but_different_gates_are_not():
    assert found([({"gates": TWICE}, {})] * 3) == [("repeated_mistake", 3)]
    assert found([({"gates": {gate: TWICE["lint"]}}, {}) for gate in ("lint", "test", "typecheck")]) == []


def test_closing_past_a_failing_security_gate_is_a_gap():
    gates = {"security": {"runs": 1, "failures": 1, "passed": False}}
    assert found([({"gates": gates, "verdict": "waived"}, {})]) == [("security_gap", 1)]
    assert found([({"gates": gates, "verdict": "not done"}, {})]) == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Run the linter before committing", "Forgot to lint prior to the commit", True),
        ("Token budget exceeded by 12%", "exceeded the token budget by 30%", True),
        ("Could have included more testing examples", "Include more examples of tests", True),
        ("Write the failing test first", "should have written a failing test before the fix", True),
        ("Update the docs", "The documentation was not updated", True),
        ("Faltou testar os casos de borda", "testar mais casos de borda", True),
        ("Add more tests", "Needed better test coverage", True),
        ("Add tests for the parser", "Add tests for the exporter", False),
        ("Read the docs first", "Read the logs first", False),
        ("Write more tests", "The test database was left running after the load test on staging", False),
        ("Do better", "Try again", False),
    ],
)
def test_the_same_point_in_other_words_is_recognised(one, other, same):
    assert same_point(gist(one), gist(other)) is same
