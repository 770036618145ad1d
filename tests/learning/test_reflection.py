import pytest
from ruamel.yaml import YAML

from bd.learning.lessons import stage_lessons
from bd.tracker.transaction import transaction
from tests.support import changing

REVIEW = """\
reflection:
  task_id: "job-0042"
  timestamp: "2026-03-02T09:00:00Z"
  classification: "refactor"
  chain: ["design", "testing"]
  scores:
    completeness: 4.5 / 5
    Teaching: 3,5
    correctness: 5.0 / 5
    conciseness:
  wins: The split was clean
  improvements:
    - Tests: too few
  patterns:
    - {type: token_waste, detail: Long listings, frequency: 2}
  evolution_triggers:
    - {skill: backend-engineer, suggestion: Shorten the listings}
"""


@pytest.fixture
def done(repo):
    bead = repo.create("Split the importer")
    repo.bd("close", bead)
    return bead


def test_a_close_records_the_facts_and_what_they_show(repo):
    now = [1_800_000_000_000_000]
    tracker = repo.tracker(clock=lambda: now[0])
    bead = tracker.claim(tracker.create("Ship it").id).id
    chain = [{"skill": "backend-engineer", "tokens": 300, "form": "summary"}]
    with changing(tracker) as change:
        change.fact(
            bead, "route", request="Add export", category="new_feature", chain=chain, compressions=1, clarifications=1
        )
        change.fact(bead, "mode", mode="IMPLEMENT", previous="DESIGN", reason="")
        for gate, status in [("lint", "fail")] * 3 + [("lint", "pass"), ("test", "fail"), ("test", "pass")]:
            change.fact(bead, "gate", gate=gate, status=status, command=gate, tail="", content="", exit=0, seconds=1)
    now[0] += 90_000_000
    advice = tracker.close(bead, waive="CI is down").advice
    assert "To improve: lint failed 3 times before passing" in advice
    assert any(f"bd reflect {bead}" in line for line in advice)
    shown = repo.json("reflect", bead, "--show")
    assert (shown["classification"], shown["chain"], shown["scores"]) == ("new_feature", ["backend-engineer"], {})
    assert shown["facts"] == {
        "request": "Add export",
        "mode": "IMPLEMENT",
        "tokens_per_skill": {"backend-engineer": 300},
        "compressions": 1,
        "clarifications": 1,
        "gates": {
            "lint": {"runs": 4, "failures": 3, "passed": True},
            "test": {"runs": 2, "failures": 1, "passed": True},
        },
        "mode_changes": ["DESIGN -> IMPLEMENT"],
        "verdict": "waived",
        "waiver": "CI is down",
        "seconds": 90,
    }
    assert shown["improvements"] == [
        "lint failed 3 times before passing",
        "evidence was waived: CI is down",
        "the chain did not fit its budget: 1 of its skills shrank or were dropped",
        "the request had to be clarified once",
    ]


def test_a_smooth_task_gets_no_invented_lesson_and_learning_twice_writes_nothing(repo, tracker, done):
    assert repo.json("reflect", done, "--show")["improvements"] == []
    size = tracker.context.replica.journal.size()
    with transaction(tracker.context) as tx:
        stage_lessons(tx, tx.beads.get(done))
    assert tracker.context.replica.journal.size() == size


def test_the_questions_cover_five_dimensions(repo, done):
    assert list(repo.json("reflect", done)["questions"]) == ["quality", "process", "security", "teaching", "efficiency"]
    assert f"bd reflect {done} --improve" in repo.bd("reflect", done)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--win", "All good"], "no_improvement"),
        (["--improve", " "], "no_improvement"),
        (["--improve", "Less", "--score", "a=5", "--score", "b=5.0/5"], "perfect_scores"),
        (["--improve", "Less", "--score", "a=6"], "invalid_input"),
        (["--improve", "Less", "--score", "a=4/10"], "invalid_input"),
        (["--improve", "Less", "--score", "a=nan"], "invalid_input"),
        (["--improve", "Less", "--score", "4"], "invalid_input"),
        (["--improve", "Less", "--followups", "-1"], "invalid_input"),
        (["--improve", "Rotate ghp_" + "a1B2c3D4e5F6" * 3], "secret"),
    ],
)
def test_a_review_that_breaks_a_rule_is_refused_whole(repo, done, options, code):
    assert repo.fails("reflect", done, *options)["code"] == code
    assert repo.json("reflect", "--stats")["reviews"] == 0


def test_reviews_add_up_and_the_latest_score_stands(repo, done):
    repo.bd("reflect", done, "--improve", "One", "--score", "quality=2", "--followups", "2")
    shown = repo.json("reflect", done, "--improve", "Two", "--score", "quality=3")
    assert (shown["improvements"], shown["scores"], shown["followups"]) == (["One", "Two"], {"quality": 3}, 2)


def test_a_review_is_read_from_yaml_however_it_was_saved(repo, done):
    path = repo.write("review.yaml", f"```yaml\n{REVIEW}```\n".replace("\n", "\r\n").encode("utf-16"))
    shown = repo.json("reflect", done, "--file", path)
    assert shown["scores"] == {"completeness": 4.5, "teaching": 3.5, "correctness": 5}
    assert (shown["wins"], shown["improvements"]) == (["The split was clean"], ["Tests: too few"])
    assert (shown["task_id"], shown["classification"], shown["chain"]) == (done, "refactor", ["design", "testing"])
    assert shown["patterns"] == [{"type": "token_waste", "detail": "Long listings", "frequency": 2}]
    assert shown["evolution_triggers"] == [{"skill": "backend-engineer", "suggestion": "Shorten the listings"}]


def test_what_show_prints_reads_back_unchanged(repo, done):
    texts = ["no", "1.10", 'a: "b" # c\n- d', "ação \x1b[31m \u2028 \x85 🙂"]
    repo.bd("reflect", done, *(f"--improve={text}" for text in texts), "--score=a=4.25", "--security-gap=Open port")
    printed = repo.bd("reflect", done, "--show")
    assert YAML(typ="safe").load(printed)["reflection"]["improvements"] == texts
    assert repo.bd("reflect", "--file", "-", "--show", stdin=printed) == printed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (REVIEW.replace("wins:", "wims:"), "stdin:11: reflection.wims: unknown key"),
        (REVIEW.replace("4.5 / 5", "9 / 10"), "stdin:7: reflection.scores.completeness: '9 / 10' is not a score"),
        ("", "stdin: holds no review"),
        ("- a list", "expected `key: value` pairs"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(repo, done, text, message):
    assert message in repo.fails("reflect", done, "--file", "-", stdin=text)["error"]


def test_the_review_of_another_bead_is_refused(repo, done):
    other = repo.create("Other")
    assert other in repo.fails("reflect", done, "-f", "-", stdin=REVIEW.replace("job-0042", other))["error"]


def test_statistics_measure_the_log(repo):
    assert repo.json("reflect", "--stats")["tasks_reflected"] is None
    repo.write(".beads/issues.jsonl", '{"id": "t-old", "title": "Imported", "status": "closed"}\n')
    beads = [repo.create(title) for title in "abc"]
    repo.bd("close", *beads)
    repo.bd("reflect", beads[0], "--improve", "Plan", "--improve", "Rest", "--security-gap", "Open port")
    figures = repo.json("reflect", "--stats")
    names = ("tasks_reflected", "improvements_per_task", "triggers_per_10_tasks", "reviews", "patterns")
    assert [figures[name] for name in names] == [0.75, 1.0, 3.33, 1, 1]
    assert "75% (4 closed" in repo.bd("reflect", "--stats")


def test_a_file_about_another_tools_task_asks_for_the_bead(repo):
    repo.write("review.yaml", "reflection: {task_id: task-001, improvements: [Test first]}")
    bead = repo.create("A task")
    assert "bd reflect ID --file" in repo.fails("reflect", "--file", "review.yaml")["hint"]
    assert repo.json("reflect", bead, "--file", "review.yaml")["improvements"] == ["Test first"]


def test_a_close_with_nothing_to_learn_from_asks_for_no_review(tracker):
    bead = tracker.start(tracker.create("Ship it").id).bead
    advice = tracker.close(bead.id).advice
    assert advice and not any("bd reflect" in line for line in advice)
