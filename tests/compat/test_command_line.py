"""Parsing, failures and output, as agents and scripts meet them."""

import re
import shutil
import subprocess

import pytest

from bd.cli import table
from tests.compat.upstream import LIVE, ids, jsonl, record
from tests.support import finish

AWKWARD = "-`id` $HOME $(x) \"a\" 'b' \\n\r\n\ttab \x1b[31m 日本語 🎉\n\n"


def test_flags_are_read_as_upstream_reads_them(repo):
    bead = repo.json(
        "--no-daemon", "create", "-p1", "Title", "--sandbox", "-t=bug", "-d", "--json", "--lock-timeout", "5s"
    )
    assert (bead["priority"], bead["issue_type"], bead["description"]) == (1, "bug", "--json")
    assert "description" not in repo.json("update", "--description", "", bead["id"], "--claim=false")[0]
    assert repo.bd("list", "--tree=false", "--format", "json") == repo.bd("list", env={"BD_JSON": "1"})
    assert repo.json("list", env={"BD_JSON_ENVELOPE": "1"})["data"][0]["status"] == "open"
    for text in ("- a list item", "--flag=is what broke", "-5"):
        assert repo.json("comment", bead["id"], text)["text"] == text
    assert repo.json("comment", bead["id"], "--", "--stdin")["text"] == "--stdin"
    for words in (("list", "--stat", "open"), ("list", "extra"), ("create", "--", "-x"), ("--wat", "list")):
        assert repo.fails(*words)["code"] == "usage"
    assert repo.json("create", "--title", "-x")["title"] == "-x"


def test_a_flag_that_cannot_apply_is_refused(repo):
    bead = repo.create("A")
    error = repo.fails("update", bead, "--title")
    assert (error["error"], error["hint"]) == ("--title needs a value", "See `bd update --help`.")
    assert "only to a close" in repo.fails("update", bead, "--waive", "why")["error"]
    assert repo.show(bead)["title"] == "A"


def test_a_long_list_is_brief_and_says_that_it_was_shortened(repo):
    repo.write(LIVE, jsonl(*(record(f"t-{n}", description="long " * 400) for n in range(300))))
    for words, shown in (
        (["list"], 50),
        (["ready"], 20),
        (["query", "priority=2"], 50),
        (["search", "long"], 50),
        (["stale"], 50),
    ):
        lines = repo.bd(*words).splitlines()
        assert lines[-1] == f"Showing {shown} of 300; pass --limit 0 for all." and max(map(len, lines)) < 100
        result = repo.run(*words, "--json")
        assert "of 300; pass --limit 0" in result.err and result.json[0]["description"].startswith("long")
    brief = repo.json("list", "--brief", "--limit", "0")
    assert len(brief) == 300 and "description" not in brief[0] and "title" in brief[0]


@pytest.mark.parametrize(
    "words",
    [("update", "-p", "0"), ("show",), ("reopen",), ("defer",), ("restore",), ("dep", "list", "--direction=up")],
)
def test_one_unknown_id_among_three_is_named_and_fails_the_command(repo, words):
    repo.write(LIVE, jsonl(record("t-a", dependencies=["t-b"]), record("t-b", dependencies=["t-a"])) + "damaged\n")
    result = (
        finish(repo.spawn(*words, "t-a", "t-missing", "t-b", "--json"))
        if words[0] == "update"
        else repo.run(*words, "t-a", "t-missing", "t-b", "--json")
    )
    assert (result.code, sorted(ids(result.json))) == (1, ["t-a", "t-b"])
    assert "t-missing" in result.err and "issues.jsonl:3" in result.err


@pytest.mark.parametrize(
    ("words", "meant"), [(["lsit"], "list"), (["dep", "ad", "a", "b"], "add"), (["label", "remov"], "remove")]
)
def test_a_mistyped_command_gets_a_suggestion(repo, words, meant):
    result = repo.run(*words, "--json")
    assert result.code == 1 and f"`{meant}`" in result.json["hint"] and result.json["error"] in result.err


@pytest.mark.parametrize(
    ("words", "by_file", "by_stdin", "field"),
    [
        (["update", "t-a"], "--body-file", ["--stdin"], "description"),
        (["update", "t-a"], "--design-file", ["--design", "-"], "design"),
        (["update", "t-a"], "--acceptance-file", ["--acceptance", "-"], "acceptance_criteria"),
        (["update", "t-a"], "--notes-file", ["--notes", "-"], "notes"),
        (["update", "t-a"], "--set-notes-file", ["--set-notes", "-"], "notes"),
        (["note", "t-a"], "--file", ["--stdin"], "notes"),
        (["close", "t-a"], "--reason-file", ["--reason", "-"], "close_reason"),
        (["comment", "t-a"], "--file", ["--stdin"], "comments"),
        (["reopen", "t-a"], "--reason-file", ["--reason", "-"], "comments"),
    ],
)
def test_long_text_comes_back_unchanged_from_a_file_and_from_stdin(world, words, by_file, by_stdin, field):
    repo = world.folder("plain")
    repo.write(LIVE, jsonl(record("t-a"), record("t-b")))
    text = AWKWARD + ("0123456789" * 100 + "\n") * (1000 if field == "description" else 2)
    repo.bd(*words, by_file, repo.write("text", text))
    repo.bd(words[0], "t-b", *by_stdin, stdin=text)
    for bead in repo.json("show", "t-a", "t-b"):
        assert (bead[field][0]["text"] if field == "comments" else bead[field]) == text


def test_what_is_not_supported_says_so_and_names_a_way_that_exists(repo):
    commands = "sql vc branch diff backup purge prune rename todo batch federation repo cook ship mail"
    commands += " compact gc flatten jira linear github gitlab ado notion edit create-form"
    flags = "--global list,init --server-host h,list --repo x,ready --mol x,ready --gated,show x --as-of y,list --watch"
    for words in (
        *commands.split(),
        *flags.split(","),
        "close x --continue",
        "mol bond",
        "swarm list",
        "dolt remote add -v",
    ):
        error = repo.fails(*words.split())
        assert error["code"] == "unsupported" and error["hint"], words
        assert all(table.load(name) for name in re.findall(r"`bd ([a-z]+)", error["hint"])), words


def test_the_guides_need_no_tracker_and_name_real_commands(world):
    for guide in ("quickstart", "onboard"):
        names = re.findall(r"(?:  |`)bd ([a-z]+)", world.folder("empty").bd(guide))
        assert len(names) > 4 and [name for name in names if not table.load(name)] == []


def test_help_is_short_and_every_command_has_its_own(world):
    folder = world.folder("empty")
    overview = folder.bd("--help")
    assert len(overview.splitlines()) < 80 and "supersede" not in overview and "dolt" not in overview
    for name in table.names():
        assert f"Usage: bd {name}" in folder.bd(name, "--help")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_flags_and_ids(repo):
    repo.write(LIVE, jsonl(record("t-abc"), record("t-abd", status="closed"), record("t-xyz")))
    script = """eval "$(bd completion bash)"
        for line in "bd rest" "bd dep add t-xyz t-ab" "bd update --clai"; do
            COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
            _bd_completion bd; echo "${COMPREPLY[*]}"
        done"""
    done = subprocess.run(["bash", "-c", script], cwd=repo.path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["restore", "t-abc t-abd", "--claim"], done.stderr


def test_the_step_named_for_unfetched_beads_pushes_nothing_and_ends_the_warning(world):
    founder, clone = world.team(2, synced=False)
    assert founder.run("ready").err == ""
    assert "`bd sync --no-push`" in clone.run("ready").err
    assert clone.run("sync", "--no-push").err == clone.run("ready").err == ""
    assert world.remote.git("branch", "--list", "beads-log") == ""
