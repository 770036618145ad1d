import json
import os

import pytest

from bd.routing.log import RoutingLog
from bd.routing.router import CORRECTIONS
from tests.support import changing, finish

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
BUG = "The login page crashes with a 500 error"
BUG_CHAIN = ["debug-specialist", "root-cause-analyzer", "bug-hunter", "integration-test-engineer", "professor-mode"]
OVERRIDE = ".beads/workflows/routing.yaml"


def skills(decision):
    return [step["skill"] for step in decision["chain"]]


def logged(repo):
    return RoutingLog(repo.tracker().home).all()


def test_a_clear_request_gets_a_mode_a_chain_and_gates_and_changes_nothing_shared(repo):
    decision = repo.json("route", BUG)
    assert (decision["category"], decision["mode"], decision["composition"]) == ("bug", "DEBUG", "debug_session")
    assert (decision["uncertain"], decision["question"]) == (False, None)
    assert decision["candidates"][0] == {key: decision[key] for key in ("category", "mode", "confidence")}
    assert skills(decision) == BUG_CHAIN
    assert sum(step["tokens"] for step in decision["chain"]) == decision["tokens"] <= decision["budget"] == 2000
    assert decision["quality_gates"] == ["security", "completeness"]
    assert "reproduce" in decision["first_action"] and "the root cause noted" in decision["evidence"]
    assert [(row["request"], row["chain"]) for row in logged(repo)] == [(BUG, BUG_CHAIN)]
    assert repo.git("status", "--porcelain") == ""


def test_outside_a_workspace_it_answers_and_leaves_only_a_cache(world, sealed):
    folder = world.folder("nowhere")
    decision = folder.json("route", BUG)
    assert (decision["mode"], decision["related"], decision["memories"]) == ("DEBUG", [], [])
    assert list(folder.path.iterdir()) == []
    assert not any(BUG in path.read_text() for path in sealed.rglob("*") if path.is_file())
    assert folder.fails("route", BUG, "--start")["code"] == "no_beads_directory"


def test_a_vague_request_gets_a_question_which_a_flag_answers(repo):
    asked = repo.json("route", "hmm")
    assert (asked["category"], asked["mode"], asked["uncertain"]) == ("unknown", None, True)
    assert asked["question"] and "bd route --confirm" in repo.bd("route", "hmm") and asked["candidates"]
    assert repo.json("route", "hmm", "--mode", "review")["mode"] == "REVIEW"
    assert repo.json("route", "hmm", "--category", "optimize")["mode"] == "REFACTOR"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_on_a_terminal_the_question_is_put_to_the_person(repo):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"what?\ndocument\n")
    try:
        assert repo.spawn("route", "hmm", stdin=terminal, stdout=terminal, stderr=terminal).wait(120) == 0
    finally:
        os.close(terminal)
        os.close(keyboard)
    assert [row["category"] for row in logged(repo)] == ["unknown", "document"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "the request is empty"),
        (("  \n",), "the request is empty"),
        (("x", "--mode", "FIX"), "'FIX' is not a mode"),
        (("x", "--category", "bugs"), "'bugs' is not a category"),
        (("x", "--stats"), "--stats cannot be used with a request"),
        (("--batch", "-", "--start"), "--start cannot be used with --batch"),
        (("--batch", "absent.jsonl"), "absent.jsonl: cannot be read"),
        (("--batch", "-"), "stdin: holds no requests"),
        (("--correct", "???", "--mode", "DEBUG"), "no words to learn from"),
        (("--correct", "--mode", "DEBUG"), "you have routed nothing here yet"),
        (("--correct", "some request"), "no correction is given"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_a_next_step(repo, arguments, cause):
    error = repo.fails("route", *arguments)
    assert cause in error["error"] and error["hint"]
    assert logged(repo) == []


def test_related_beads_and_memories_are_shown(repo, tracker):
    fixed = tracker.create("Login page crashes for new accounts")
    tracker.close(fixed.id)
    waiting = tracker.create("Login page error message is unclear")
    tracker.create("Export invoices")
    repo.bd("remember", "The login page crashes with a 500 when the session store is empty", "--kind", "trap")
    related = {bead["id"]: bead["status"] for bead in repo.json("route", BUG)["related"]}
    assert related == {fixed.id: "closed", waiting.id: "open"}
    assert "when the session store is empty" in repo.bd("route", BUG)


def test_the_log_holds_no_secret_and_no_more_than_the_ends_of_a_paste(repo):
    paste = f"Deploy fails with an error using {TOKEN}\n" + "log line\n" * 120_000 + "please fix it"
    assert repo.json("route", "-", stdin=paste)["mode"] == "DEBUG"
    [row] = logged(repo)
    assert row["request"].startswith("Deploy fails with an error using [REDACTED]") and len(row["request"]) < 2100


def test_a_missing_skill_is_skipped_unless_strict(repo):
    repo.write(OVERRIDE, "categories: {bug: {add: [absent]}}")
    result = repo.run("--json", "route", BUG)
    assert (result.code, skills(result.json), result.json["missing"]) == (0, BUG_CHAIN, ["absent"])
    assert "the skill absent is not installed" in result.err
    assert repo.fails("route", BUG, "--strict", "--start")["missing"] == ["absent"]
    assert repo.json("list") == []


def test_the_output_says_what_shrank_and_what_was_dropped(repo):
    repo.write(OVERRIDE, "categories: {bug: {budget: 80}}")
    text = repo.bd("route", BUG)
    assert "1. debug-specialist (summary only" in text
    assert "Dropped to fit the budget: bug-hunter, integration-test-engineer, professor-mode" in text


def test_a_projects_skill_is_suggested_beside_a_broken_one(repo, sealed):
    repo.write(".claude/skills/auth/login/SKILL.md", "---\ndescription: How our login page works.\n---\nSSO.")
    (sealed / ".agents/skills/bad").mkdir(parents=True)
    (sealed / ".agents/skills/bad/SKILL.md").write_text("no front matter")
    decision = repo.json("route", BUG, "--strict")
    assert [(skill["name"], skill["source"]) for skill in decision["skills"]] == [("login", "project")]
    assert "has no front matter" in decision["warnings"][0]


def test_a_mode_that_the_project_added_can_be_named(repo):
    repo.write(".beads/workflows/hotfix.md", "---\nsummary: Now.\nfirst_action: Page someone.\n---\nGo.\n")
    decision = repo.json("route", BUG, "--mode", "hotfix")
    assert (decision["category"], decision["mode"], decision["first_action"]) == ("bug", "HOTFIX", "Page someone.")


def test_a_follow_up_takes_after_this_agents_last_request(repo):
    repo.bd("route", "Add a fade-in animation to the header", "--actor", "ana")
    decision = repo.json("route", "same for the footer", "--actor", "ana")
    assert (decision["category"], decision["composition"]) == ("new_feature", "web_cinematic")
    assert decision["follows"]["request"] == "Add a fade-in animation to the header"
    assert repo.json("route", "same for the footer", "--actor", "bo")["uncertain"]
    assert repo.json("route", "hmm", "--actor", "ana")["uncertain"]


def test_a_follow_up_takes_after_the_bead_in_hand(repo, tracker):
    bead = tracker.claim(tracker.create("Header overlaps the menu", issue_type="bug").id)
    decision = repo.json("route", "same for the footer")
    assert (decision["mode"], decision["follows"]["bead"]) == ("DEBUG", bead.id)


def test_a_correction_reaches_another_clone_and_similar_requests(two_clones):
    ours, theirs = two_clones
    similar = "please water the bonsai cluster"
    assert theirs.json("route", similar)["category"] != "optimize"
    ours.bd("route", "Water the bonsai cluster")
    assert ours.json("route", "--correct", "--category", "optimize")["request"] == "Water the bonsai cluster"
    ours.bd("sync")
    theirs.bd("sync")
    assert theirs.json("route", similar)["category"] == "optimize"
    assert theirs.json("route", BUG)["category"] == "bug"


def test_correcting_again_replaces_the_first_correction(repo, tracker):
    repo.bd("route", "Water the bonsai cluster", "--correct", "optimize")
    repo.bd("route", "--correct", "DESIGN", "water the Bonsai cluster!")
    assert repo.json("route", "Water the bonsai cluster")["mode"] == "DESIGN"
    assert tracker.context.records.count(CORRECTIONS) == 1


def test_examples_in_the_table_teach_too_and_labels_from_a_later_release_are_passed_over(repo, tracker):
    repo.write(OVERRIDE, "examples: [{text: Water the bonsai cluster, category: optimize}]")
    with changing(tracker) as change:
        change.put(CORRECTIONS, "later", {"text": BUG, "category": "incident", "mode": "DEBUG"}, text="login page")
    assert [tracker.route(text)["category"] for text in ("water the bonsai cluster", BUG)] == [
        "optimize",
        "bug",
    ]


def test_an_old_correction_holds_after_hundreds_of_others(repo, tracker):
    repo.bd("route", "Water the bonsai cluster", "--correct", "optimize")
    with changing(tracker) as change:
        for number in range(300):
            text = f"cluster job {number}"
            change.put(CORRECTIONS, text, {"text": text, "category": "devops", "mode": "IMPLEMENT"}, text=text)
    assert repo.json("route", "Water the bonsai cluster")["category"] == "optimize"


def test_stats_count_questions_and_corrections(repo):
    for arguments in ([BUG], ["hmm"], ["hmm", "--mode", "PLAN"], ["Write tests for the cart"], ["--correct", "review"]):
        repo.bd("route", *arguments)
    stats = repo.json("route", "--stats")
    assert (stats["decisions"], stats["classification_accuracy"]["value"]) == (4, 0.5)
    assert (stats["clarification_rate"]["count"], stats["clarification_rate"]["of"]) == (1, 3)
    assert "1 of 2 answers left uncorrected" in repo.bd("route", "--stats")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_answers_line_for_line_and_logs_nothing(repo, encoding):
    rows = [{"text": BUG, "category": ["teach"]}, {"Text": "same for the footer"}]
    content = "\r\n\r\n".join(map(json.dumps, rows)).encode(encoding)
    answers = [json.loads(line) for line in repo.bd("route", "--batch", "-", stdin=content).splitlines()]
    assert [answer["category"] for answer in answers] == ["bug", "unknown"]
    assert logged(repo) == []
    assert {**answers[0], "schema_version": 1} == repo.json("route", BUG)


def test_a_bad_line_keeps_its_place_in_a_batch(repo):
    repo.write("in.jsonl", '{"text": 5}\nnot json\n{"text": " "}\n["x"]\n' + json.dumps({"text": BUG}))
    result = repo.run("route", "--batch", "in.jsonl")
    answers = [json.loads(line) for line in result.out.splitlines()]
    assert (result.code, [answer.get("line") for answer in answers]) == (1, [1, 2, 3, 4, None])
    assert answers[4]["category"] == "bug" and "in.jsonl:3: the request is empty" in result.err


def test_a_broken_chain_costs_a_strict_batch_only_its_own_line(repo):
    repo.write(OVERRIDE, "categories: {bug: {add: [absent]}}")
    lines = "\n".join(json.dumps({"text": text}) for text in (BUG, "Write unit tests for the parser"))
    result = repo.run("route", "--batch", "-", "--strict", stdin=lines)
    refused, routed = map(json.loads, result.out.splitlines())
    assert (result.code, refused["line"], refused["missing"], routed["category"]) == (1, 1, ["absent"], "test")


@pytest.mark.parametrize("in_workspace", [True, False])
def test_once_cached_routing_loads_no_heavy_library(world, in_workspace):
    folder = world.project() if in_workspace else world.folder("nowhere")
    for path in folder.path.glob(".beads/*"):
        os.utime(path, (1, 1))
    folder.bd("route", BUG)
    result = finish(folder.spawn("route", BUG, env={"PYTHONPROFILEIMPORTTIME": "1"}))
    imported = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
    assert "bd.routing.router" in imported and "DEBUG" in result.out
    assert not imported & {"pydantic", "ruamel.yaml", "rich", "git", "filelock"}
