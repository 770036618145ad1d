"""Honest agents: the order of the work, retries, questions, caps, and what each attempt is told."""

import os

import jsonschema
import pytest

from bd.agents import reservations
from bd.learning.setbacks import stage_setback
from bd.tracker.transaction import transaction
from benchmarks import swarm
from tests.delivery.scenes import push_to_main, shop
from tests.running.scenes import BREAK, WORK, Crew, says, wait_until


def test_a_plan_lands_in_order_and_its_epics_close(crew):
    crew.bead("e", "-t", "epic")
    crew.bead("phase", "-t", "epic", parent="t-e")
    crew.bead("a", parent="t-e")
    crew.bead("b", "-p", "0", parent="t-phase")
    crew.bead("apart")
    crew.clone.bd("dep", "add", "t-phase", "t-a")
    crew.clone.write("src/mine.py", "use my own unfinished work\n")
    preview = crew.clone.json("run", "--command", "true", "--parent", "t-e", "--dry-run")
    assert [[bead["id"] for bead in beads] for beads in preview["rounds"]] == [["t-a"], ["t-b"]]

    uses_a = 'test -e src/t-a.py && echo "use t-a" > src/t-b.py && git add src && git commit -qm Own && bd close t-b'
    report = crew.run(WORK, "--parent", "t-e", "-j", "2", b=uses_a)

    assert (report["outcome"], report["cost"], crew.diary()) == ("done", None, ["t-a", "t-b"])
    assert (report.ids("landed"), report.ids("closed")) == (["t-a", "t-b"], ["t-e", "t-phase"])
    assert crew.on_main() == ["t-a", "t-b"]
    jsonschema.validate(report, crew.clone.json("schema", "run"))
    assert crew.clone.git("worktree", "list").count("\n") == 0
    other = crew.world.clone(crew.world.remote, "other")
    other.bd("sync")
    assert [bead["id"] for bead in other.json("list")] == ["t-apart"]
    assert (other.json("list", "--unlanded"), other.show("t-e")["doubts"]) == ([], [])


def test_a_retry_is_told_why_and_later_beads_recall_the_fix(crew):
    crew.bead("a", "-p", "0")
    crew.bead("b")
    crew.clone.bd("remember", "Names are defined under src")
    mended = f"{WORK}\n{says(type='result', result='Define a name before its use')}"

    report = crew.run(a=f"if first; then {BREAK}; else {mended}\nfi")

    assert (report.entry("landed", "t-a")["attempts"], crew.on_main()) == (2, ["t-a", "t-b"])
    assert "nothing is not defined" in crew.prompt("t-a", 2)
    for words in ("nothing is not defined", "Define a name before its use", "Names are defined", "IMPLEMENT"):
        assert words in crew.prompt("t-b")
    assert crew.world.remote.git("log", "--format=%s", "main").splitlines()[:3] == ["Add b", "Add a", "A small project"]
    assert "nothing is not defined" in crew.clone.bd("reflect", "t-a", "--json")


def test_a_bead_that_always_fails_is_set_aside_across_restarts_and_an_answer_frees_it(crew):
    crew.bead("bad", "-p", "0")
    crew.bead("good")
    crew.bead("behind", "--deps", "t-bad")
    crew.bead("hers", "--assignee", "ana")
    priced = f"{BREAK}\n{says(type='result', total_cost_usd=1)}"
    assert crew.run(priced, "--max-cost", "1")["outcome"] == "capped"

    report = crew.run(bad=BREAK)

    assert crew.diary() == ["t-bad", "t-bad", "t-good"]
    assert (report["outcome"], report["code"], report.ids("landed")) == ("stuck", "not_landed", ["t-good"])
    assert {one["id"]: one["reason"] for one in report["blocked"]} == {
        "t-behind": "it waits for t-bad",
        "t-hers": "it is assigned to ana",
    }
    aside = report.entry("set_aside", "t-bad")
    assert "nothing is not defined" in aside["reason"] and os.path.isfile(aside["log"])
    assert crew.world.remote.git("show", f"{aside['branch']}:src/t-bad.py") == "use nothing"
    assert aside["log"] in crew.clone.bd("human")

    crew.clone.bd("human", "respond", "t-bad", "Define it instead")
    report = crew.run()
    assert (report["outcome"], crew.on_main()) == ("blocked", ["t-bad", "t-behind", "t-good"])
    assert "Response: Define it instead" in crew.prompt("t-bad")
    assert "bd/t-bad" not in crew.world.remote.git("branch")


def test_a_question_sets_a_bead_aside_at_once_and_no_agent_answers_it(crew):
    for name in ("asks", "wonders"):
        crew.bead(name)
    report = crew.run(
        asks=f'{WORK}; bd human t-asks "Which port?"; bd human respond t-asks Any', wonders="echo 'Tabs or spaces?'"
    )
    assert (report.why("t-asks"), report.why("t-wonders")) == ("Which port?", "its agent asks: Tabs or spaces?")
    assert (len(crew.diary()), crew.on_main()) == (2, [])
    assert [bead["status"] for bead in crew.clone.json("human")] == ["open", "open"]


@pytest.mark.long_run
def test_beads_that_conflict_go_back_to_an_agent_with_the_files_named(crew):
    crew.bead("a")
    crew.bead("b")
    edit = 'touch "$D/$BEADS_BEAD"; await t-a; await t-b; echo "def $BEADS_BEAD" > src/both.py'
    script = f'if first; then {edit}; elif [ "$BEADS_ATTEMPT" = 3 ]; then sed -i.made "/^[<=>]/d" src/both.py; fi'

    report = crew.run(script, "-j", "2", "--attempts", "3")

    loser = crew.diary()[-1]
    assert report.ids("landed") == ["t-a", "t-b"]
    assert "do not rebase:\n  src/both.py" in crew.prompt(loser, 2)
    assert "conflict markers are left in src/both.py" in crew.prompt(loser, 3)
    assert sorted(crew.world.remote.git("show", "main:src/both.py").splitlines()) == ["def t-a", "def t-b"]


@pytest.mark.long_run
def test_beads_whose_paths_overlap_take_turns(crew):
    crew.bead("a", "-p", "0", "--metadata", '{"paths": "src/api/x.py, docs"}')
    crew.bead("b", "-p", "1")
    crew.bead("free")
    crew.clone.bd("agent", "register", "--name", "planner", "--role", "planner")
    crew.clone.bd("agent", "reserve", "src/api", "--bead", "t-b", "--agent", "planner")
    report = crew.run(
        WORK, "-j", "3", a=f"await free; {WORK}", b=f"test -e src/t-a.py && {WORK}", free=f'touch "$D/free"; {WORK}'
    )
    assert [entry["attempts"] for entry in report["landed"]] == [1, 1, 1]


@pytest.mark.long_run
def test_research_closes_on_its_notes_and_agents_that_file_more_do_not_keep_the_run_going(crew):
    crew.bead("look", "-t", "spike")
    report = crew.run('bd note t-look --kind finding "greet is defined in src/base.py, line 1"; bd q One; bd q Two')
    assert (report.ids("closed"), report["landed"], crew.diary()) == (["t-look"], [], ["t-look"])
    assert len(crew.clone.json("ready")) == 2
    assert crew.clone.git("worktree", "list").count("\n") == 0


@pytest.mark.long_run
def test_nothing_starts_past_a_cap_and_an_unknown_cost_is_not_zero(crew):
    for name in "abcd":
        crew.bead(name)
    report = crew.run(f"{WORK}\n{says(type='result', total_cost_usd=0.25)}", "--max-beads", "1", "-j", "4")
    assert (report["ok"], report["outcome"], report["cost"], len(report["not_started"])) == (True, "capped", 0.25, 3)

    printed = crew.clone.bd("run", "--command", crew.script(), "--max-cost", "$50")
    assert "Cost: unknown." in printed and "reported no cost" in printed
    assert crew.run(WORK, "--max-time", "0.001s")["outcome"] == "capped"
    assert len(crew.diary()) == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "no agent is given"),
        (["--agent", "clod"], "there is no agent 'clod'"),
        (["--agent", "codex", "--max-cost", "5"], "codex reports no cost"),
        (["--agent", "claude", "t-a"], "'t-a' is no flag"),
        (["--command", "true", "--max-cost", "5,00"], "--max-cost cannot be '5,00'"),
        (["--command", "true", "--max-cost", "nan"], "--max-cost cannot be"),
        (["--command", "true", "--timeout", "20 parsecs"], "--timeout cannot be"),
        (["--command", "true", "-j", "0"], "--jobs cannot be '0'"),
        (["--command", "true", "--max-beads", "1", "--max-beads", "9"], "given twice"),
        (["--command", "true", "--parent", "t-absent"], "not found"),
        (["--command", "true", "--id", "t-absent"], "not found"),
    ],
)
def test_a_mistyped_setting_starts_nothing(repo, words, cause):
    assert cause in repo.fails("run", *words)["error"]


def test_defaults_come_from_the_config_and_a_mistyped_key_is_refused(repo):
    repo.configure("run:\n  agent: codex\n  jobs: 3\n  timeout: 1h30m\n  args:\n    codex: -s\xa0workspace-write")
    preview = repo.json("run", "--dry-run", "--attempts", "5")
    assert preview["command"] == "codex exec --json -C WORKTREE -s workspace-write -"
    assert (preview["jobs"], preview["timeout"], preview["attempts"]) == (3, 5400, 5)
    repo.configure("run.max-costs: 5")
    assert "unknown key run.max_costs" in repo.fails("run")["error"]


def test_gates_that_are_not_on_the_target_refuse_the_run(two_clones):
    two_clones[0].configure("gates: {test: 'false'}")
    assert two_clones[0].fails("run", "--command", "true")["code"] == "no_gates"


@pytest.mark.long_run
def test_a_red_target_is_named_once_and_costs_no_bead_its_attempts(crew):
    for name in "abcde":
        crew.bead(name)
    push_to_main(crew.world, {"src/red.py": "use gone\n"})

    report = crew.run(WORK, "--attempts", "1")

    assert (report["code"], len(crew.diary())) == ("target_red", 3)
    assert "gone is not defined" in report["error"]
    assert crew.clone.json("human") == []
    crew.bead("mend", "-p", "0")
    report = crew.run(WORK, "--attempts", "1", "--max-beads", "4", mend="echo 'def gone' > src/mend.py")
    assert len(report["landed"]) == 4


def test_with_no_remote_it_lands_on_the_local_branch_but_not_without_gates(repo):
    repo.create("Add a file")
    assert "no gates" in repo.fails("run", "--command", "true")["error"]
    repo.configure("gates: {test: 'true', lint: none, typecheck: none}")
    repo.commit()
    assert "1 landed on the local main" in repo.bd("run", "--command", "echo 1 > made.txt")
    assert (repo.path / "made.txt").read_text() == "1\n"


@pytest.mark.long_run
def test_bytecode_does_not_land_and_other_output_of_a_gate_is_named(crew):
    crew.bead("a")
    report = crew.run(WORK, env={"DURING_GATE": "mkdir -p __pycache__; echo $$ > __pycache__/a.pyc; echo 1 > out.txt"})
    assert "the gates wrote out.txt." in report.printed
    assert crew.on_main() == ["t-a"] and "pyc" not in crew.world.remote.git("ls-tree", "-r", "main")


@pytest.mark.long_run
def test_a_timer_that_has_run_out_frees_its_bead(crew):
    crew.bead("a")
    crew.clone.bd("gate", "create", "--blocks", "t-a", "--type", "timer", "--timeout", "1s")
    wait_until(lambda: crew.clone.json("gate", "check", "--dry-run")["resolved"])
    assert crew.run().ids("landed") == ["t-a"]


@pytest.mark.long_run
def test_a_small_swarm_takes_its_graph_to_a_green_main(tmp_path):
    result = swarm.play(tmp_path, swarm.SCENES["graph"]._replace(beads=4, clones=2, jobs=1), seed=1, timeout=400)
    assert (result["problems"], sum(result["landed_by_clone"])) == ([], 4)
    env = swarm.sealed_environment(tmp_path)
    (tmp_path / "judge/parts/bad.sh").write_text("needs=absent\n")
    for words in ("add parts", "commit -m Bad", "fetch", "rebase origin/main", "push origin HEAD:main"):
        swarm.git(tmp_path / "judge", env, *words.split())
    (tmp_path / "judge").rename(tmp_path / "used")
    faults = swarm.faults_of_main(tmp_path, env, {"job-9": []})
    assert [fault[:14] for fault in faults] == ["job-9 landed 0", "main is red at"]


@pytest.mark.long_run
def test_the_next_agent_starts_while_gates_run_and_a_retry_waits_for_a_seat(crew):
    for priority, name in enumerate("abc"):
        crew.bead(name, "-p", str(priority))
    count = 'mkdir "$D/in-$BEADS_BEAD"; ls -d "$D"/in-* | wc -l >> "$D/counts"; {}; rmdir "$D/in-$BEADS_BEAD"'
    gate = f"until [ -e {crew.desk}/third ]; do sleep 0.05; done"
    failed = (
        'until bd reflect t-a --json | grep -q "nothing is not defined"; do sleep 0.2; done; sleep 1; touch "$D/seen"'
    )
    report = crew.run(
        WORK,
        *("-j", "2", "--timeout", "3m"),
        env={"DURING_GATE": gate},
        a=count.format(f"first && {BREAK} || {WORK}"),
        b=count.format(f"await seen; {WORK}"),
        c=count.format(f'touch "$D/third"; {failed}; {WORK}'),
    )
    assert (len(report["landed"]), len(crew.diary())) == (3, 4)
    assert max((crew.desk / "counts").read_text().split()) == "2"


@pytest.mark.long_run
def test_where_work_goes_by_pull_request_what_depends_on_it_waits(world):
    crew = Crew(world, shop(world, config="land.via: pr")[0])
    crew.bead("a")
    crew.bead("b", "--deps", "t-a")
    env = crew.host("gh", 'case "$*" in *create*) echo https://example.com/pull/1;; *) echo "[]";; esac')
    for report in (crew.run(env=env), crew.run(env=env)):
        assert (report["ok"], report.ids("proposed"), report.ids("blocked")) == (True, ["t-a"], ["t-b"])
    assert (crew.diary(), crew.on_main()) == (["t-a"], [])


def test_what_is_reserved_for_a_bead_is_open_to_the_agent_that_a_run_gives_it_to(repo):
    bead = repo.create("Add a part")
    repo.bd("agent", "register", "--name", "planner", "--role", "planner")
    repo.bd("agent", "reserve", "src", "--bead", bead, "--agent", "planner")
    for given, count in ((bead, 0), ("t-other", 1)):
        ctx = repo.context("worker", env={**os.environ, "BEADS_BEAD": given})
        assert len(reservations.reserved_by_others(ctx, "src/a.py")) == count


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        (
            "--- FAIL: TestSum (0.00s)\n    sum_test.go:7: got 3, want 4\nFAIL\nFAIL\tshop\t0.002s\nFAIL",
            "got 3, want 4",
        ),
        ("FAIL", None),
    ],
)
def test_a_failure_is_remembered_by_a_line_that_says_something(repo, output, kept):
    bead = repo.create("Add a sum")
    reason = "\n".join(["it owes test", *(f"    | {line}" for line in output.splitlines())])
    with transaction(repo.context()) as tx:
        tx.change.fact(bead, "attempt", stage="failed", reason=reason)
        memory = stage_setback(tx, tx.beads.get(bead))
    assert kept in memory.symptom if kept else memory is None
