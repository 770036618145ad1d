"""What routing makes of the project, of the bead in hand, and of the caller's confirmations."""

import json
import shlex

import pytest

from bd.api.requests import Requests
from bd.routing.project import Project
from bd.routing.router import CORRECTIONS

BUG = "The login page crashes with a 500 error"
JARGON = "the bonsai quorum for Tuesday"
FEATURE = "Let tenants download their lease"


def skills(decision):
    return [step["skill"] for step in decision["chain"]]


def run_offered(repo, command):
    return repo.json(*shlex.split(command)[1:])


class TestProject:
    def test_a_new_project_is_a_feature_where_there_is_code(self, repo, tracker):
        request = "Build a birdwatching app from scratch"
        repo.write("README.md", "Soon.")
        repo.write("node_modules/left/index.js", "")
        assert tracker.route(request)["category"] == "new_project"
        repo.write("src/birds/app.py", "")
        assert tracker.route(request)["category"] == "new_feature"
        assert tracker.route(request, category="new_project")["category"] == "new_project"

    @pytest.mark.parametrize(
        ("files", "traits"),
        [
            ({"pubspec.yaml": "dependencies:\n  flutter:\n", "lib/a.dart": ""}, {"dart", "flutter", "mobile"}),
            ({"web/package.json": '{"dependencies": {"vue": "^3"}}'}, {"vue", "browser"}),
            ({"requirements.txt": "Django>=5\n", "a.py": ""}, {"python", "django", "server"}),
            ({"package.json": '{"dependencies": {"preact-like": "1"'}, set()),
        ],
    )
    def test_languages_and_frameworks_are_found(self, world, files, traits):
        folder = world.folder("project")
        for name, content in files.items():
            folder.write(name, content)
        assert Project(str(folder.path)).traits == traits

    @pytest.mark.parametrize(
        ("manifest", "engineer"),
        [({"react": "19"}, "frontend"), ({"expo": "52"}, "mobile"), ({"react": "19", "express": "5"}, "backend")],
    )
    def test_the_stack_picks_the_engineer(self, repo, tracker, manifest, engineer):
        repo.write("package.json", json.dumps({"dependencies": manifest}))
        chain = skills(tracker.route(FEATURE))
        assert [name for name in chain if name.endswith("end-engineer") or "mobile" in name] == [f"{engineer}-engineer"]

    def test_a_project_adds_a_rule_for_its_stack(self, repo, tracker):
        repo.write(".beads/workflows/routing.yaml", "stacks: {go: {categories: bug, has: Go, add: logging-expert}}")
        assert "logging-expert" not in skills(tracker.route(BUG))
        repo.write("main.go", "")
        assert "logging-expert" in skills(tracker.route(BUG))


class TestChains:
    @pytest.mark.parametrize(
        "text",
        [
            "make the save button on the profile page blue",
            "more padding in the form, and a bigger title",
            "tidy up @src/theme/main.scss a bit",
            "deixa o botão com a borda arredondada",
        ],
    )
    def test_looks_alone_get_no_backend(self, tracker, text):
        assert skills(tracker.route(text, category="new_feature")) == ["frontend-engineer"]

    @pytest.mark.parametrize("text", ["store each user's theme in the database", "paging for app/controllers/a.rb"])
    def test_work_behind_the_screen_keeps_it(self, tracker, text):
        assert "backend-engineer" in skills(tracker.route(text, category="new_feature"))

    def test_a_small_fix_gets_one_skill_and_the_same_gates(self, tracker):
        small, usual = (tracker.route(text, category="bug") for text in ("Fix the typo in the greeting", BUG))
        assert (skills(small), small["quality_gates"]) == (["debug-specialist"], usual["quality_gates"])
        assert len(skills(tracker.route("A typo in the config crashes production", category="bug"))) == 5

    def test_a_skill_made_by_the_architect_leads_the_chain(self, repo, tracker):
        name = repo.json("skill", "new", "Review database migrations for locking problems")["name"]
        decision = tracker.route("please review my new database migration", start=True)
        assert skills(decision)[0] == decision["skills"][0]["name"] == name
        assert "locking problems" in repo.json("step", decision["bead"])["text"]
        assert name not in skills(tracker.route(BUG))


class TestStart:
    @pytest.mark.parametrize(
        ("title", "issue_type", "mode", "first"),
        [
            (BUG, "task", "DEBUG", "debug-specialist"),
            ("Write unit tests for the timetable parser", "task", "IMPLEMENT", "unit-test-engineer"),
            ("Footer", "bug", "DEBUG", "debug-specialist"),
            (BUG, "epic", "PLAN", "planning-engine"),
        ],
    )
    def test_a_created_bead_gets_a_mode_and_a_chain_once(self, tracker, title, issue_type, mode, first):
        bead = tracker.create(title, issue_type=issue_type)
        briefing = tracker.start(bead.id)
        assert (briefing.mode.name, briefing.standing.mode, briefing.steps[0]) == (mode, mode, first)
        assert Requests(tracker.context).step(bead.id)["skill"] == first
        assert len(tracker.start(bead.id).bead.facts("implied_route")) == 1

    def test_a_chosen_mode_outranks_the_words_and_brings_its_own_chain(self, tracker):
        bead = tracker.create(BUG)
        tracker.start(bead.id)
        tracker.set_mode(bead.id, "REVIEW", "only a second opinion is wanted")
        briefing = tracker.start(bead.id)
        assert briefing.mode.name == "REVIEW" and "debug-specialist" not in briefing.steps

    @pytest.mark.parametrize("title", [BUG, "How does the cache expire?"])
    def test_a_reading_neither_adds_to_what_a_close_needs_nor_takes_from_it(self, repo, tracker, title):
        repo.configure("gates: {test: 'git --version', lint: none, typecheck: none, build: none}")
        read, plain = (repo.json("start", repo.create(text)) for text in (title, FEATURE))
        assert read["mode"] != plain["mode"] == "IMPLEMENT"
        assert [item["name"] for item in read["evidence"]] == [item["name"] for item in plain["evidence"]] != []
        assert f"bd mode {read['id']} {read['mode']}" in repo.bd("start", read["id"])

    def test_a_broken_table_costs_the_chain_and_not_the_claim(self, repo):
        repo.write(".beads/workflows/routing.yaml", "categories: [")
        text = repo.bd("start", bead := repo.create(BUG))
        assert f"Started {bead}" in text and "it got no chain" in text and "routing.yaml" in text


class TestFollowUps:
    @pytest.mark.parametrize("text", ["a little bit bigger", "nope, it's still doing it", "why did you do that?"])
    def test_a_follow_up_stays_in_the_mode_and_on_the_bead(self, tracker, text):
        bead = tracker.route("Split the booking class into smaller modules", start=True)["bead"]
        decision = tracker.route(text, start=True)
        assert (decision["mode"], decision["turn"], decision["bead"]) == ("REFACTOR", "follow_up", bead)
        assert tracker.count() == 1

    def test_a_new_request_leaves_the_mode(self, tracker):
        tracker.route(BUG, start=True)
        assert (tracker.route(FEATURE)["mode"], tracker.route(FEATURE)["follows"]) == ("IMPLEMENT", None)

    def test_the_hook_speaks_only_of_new_work(self, repo, tracker):
        def said(prompt):
            call = {"cwd": str(repo.path), "session_id": "one", "prompt": prompt}
            return repo.bd("host-hook", "claude", "prompt", stdin=json.dumps(call))

        repo.bd("remember", "Commit that and push it only after the linter has run")
        assert "mode DEBUG" in said(BUG)
        tracker.route(BUG, start=True)
        quiet = ("ok commit that and push it", "nope, it's still doing it", "the login page crashes on submit", JARGON)
        assert [said(prompt) for prompt in quiet] == [""] * len(quiet)
        assert "mode IMPLEMENT" in said(FEATURE)


class TestConfirming:
    def test_one_command_settles_starts_and_teaches(self, repo, tracker):
        unsure = repo.json("route", "--start", JARGON)
        assert (unsure["bead"], len(unsure["confirm"])) == (None, len(unsure["candidates"]))
        settled, chosen = run_offered(repo, unsure["confirm"][1]), unsure["candidates"][1]
        assert (settled["mode"], tracker.get(settled["bead"]).title) == (chosen["mode"], JARGON)
        later = tracker.route("the bonsai quorum for Friday")
        assert (later["category"], later["uncertain"], later["confirm"]) == (chosen["category"], False, [])

    def test_the_text_offers_commands_in_place_of_a_question(self, repo):
        text = repo.bd("route", JARGON)
        assert text.count("bd route --confirm ") == 3 and "--start" not in text and "?" not in text

    def test_a_long_request_reaches_its_bead_whole(self, repo, tracker):
        text = "\n".join(f"{{row: {number}}};" for number in range(2000))
        settled = run_offered(repo, repo.json("route", "--start", "-", stdin=text)["confirm"][0])
        assert tracker.get(settled["bead"]).description == text

    def test_confirming_a_beads_reading_starts_that_bead(self, repo, tracker):
        bead = tracker.create(JARGON)
        assert run_offered(repo, repo.json("route", "--start", "--bead", bead.id)["confirm"][0])["bead"] == bead.id

    @pytest.mark.parametrize("text", ["fix it", "yes go ahead", "same for the footer"])
    def test_words_that_mean_something_else_each_time_are_not_learned(self, repo, tracker, text):
        assert not run_offered(repo, tracker.route(text)["confirm"][0])["uncertain"]
        assert tracker.context.records.count(CORRECTIONS) == 0

    def test_an_answer_is_shared_only_if_the_request_is(self, tracker):
        tracker.route(JARGON)
        tracker.route(JARGON, category="devops")
        assert tracker.context.records.count(CORRECTIONS) == 0
        tracker.route(JARGON, category="devops", start=True)
        assert tracker.context.records.count(CORRECTIONS) == 1

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            (("../x", "--mode", "DEBUG"), "no unsure request"),
            (("abc",), "no reading is given"),
            (("abc", "text", "--mode", "DEBUG"), "--confirm cannot be used with a request"),
            (("abc", "--correct"), "--confirm cannot be used with --correct"),
        ],
    )
    def test_bad_input_names_its_cause(self, repo, arguments, cause):
        error = repo.fails("route", "--confirm", *arguments)
        assert cause in error["error"] and error["hint"]
