"""Priorities, ids and modes mean what their giver meant."""

import json

import pytest

from tests.everyday.helpers import add, call_tool, events

NULL_ROW = json.dumps({"id": "t-job", "title": "Work", "priority": None}) + "\n"
WITH_NULL_PRIORITY = {
    "import": lambda repo: repo.bd("import", "-", stdin=NULL_ROW),
    "issues.jsonl": lambda repo: repo.write(".beads/issues.jsonl", NULL_ROW),
    "JSON plan": lambda repo: repo.bd("plan", repo.write("plan.json", '[{"title": "Work", "priority": null}]')),
    "YAML plan": lambda repo: repo.bd("plan", repo.write("plan.yaml", "- title: Work\n  priority:\n")),
    "Python": lambda repo: repo.tracker().create("Work", priority=None),
    "MCP": lambda repo: call_tool(repo, "create", title="Work", priority=None),
}


@pytest.mark.parametrize("way", WITH_NULL_PRIORITY)
def test_a_null_priority_is_the_default(repo, way):
    WITH_NULL_PRIORITY[way](repo)
    assert [bead["priority"] for bead in repo.json("list")] == [2]
    assert [repo.json("count", "-p", level)["count"] for level in (0, 2)] == [0, 1]
    assert json.loads(repo.bd("export"))["priority"] in (2, None)


def test_a_null_priority_in_an_update_changes_nothing(repo, tracker):
    add(repo, "job", priority=3)
    assert tracker.update("t-job", title="New", priority=None).priority == 3
    assert call_tool(repo, "update", id="t-job", title="Newer", priority=None)["priority"] == 3


def test_a_childs_own_suffix_names_it_everywhere(repo, tracker):
    add(repo, "top", "other")
    add(repo, "top.k3x9qa", parent="t-top")
    add(repo, "top.k3x9qa.m7w2zb", parent="t-top.k3x9qa")
    assert repo.show("k3x9qa")["id"] == tracker.resolve("k3x9qa") == "t-top.k3x9qa"
    assert call_tool(repo, "show", id="m7w2zb")["id"] == "t-top.k3x9qa.m7w2zb"
    for finding in (["list", "--id", "m7w2zb"], ["list", "--parent", "k3x9qa"], ["query", "parent=k3x9qa"]):
        assert [bead["id"] for bead in repo.json(*finding)] == ["t-top.k3x9qa.m7w2zb"]
    repo.bd("dep", "add", "t-other", "m7w2zb")
    assert tracker.blockers("t-other") == ["t-top.k3x9qa.m7w2zb"]
    repo.bd("delete", "m7w2zb", "--force")
    repo.bd("restore", "m7w2zb")
    assert repo.json("close", "m7w2zb")[0]["id"] == "t-top.k3x9qa.m7w2zb"


def test_a_suffix_that_two_children_share_is_ambiguous(repo):
    add(repo, "ant", "bee")
    for parent in ("ant", "bee"):
        add(repo, f"{parent}.k3x9qa", parent=f"t-{parent}")
    assert repo.fails("show", "k3x9qa")["code"] == "ambiguous_id"


@pytest.mark.parametrize("word", ["null", "None", "undefined"])
def test_a_scripts_word_for_no_value_is_not_the_start_of_an_id(repo, word):
    add(repo, f"{word.lower()}4x", "job")
    before = events(repo)
    for line in (f"close {word}", f"note {word} Tried", f"dep add t-job {word}", f"create New --parent {word}"):
        assert repo.run(*line.split()).code == 1, line
    assert events(repo) == before


@pytest.mark.parametrize("spelling", ["HOTFIX", "hotfix"])
def test_a_route_is_corrected_to_a_mode_of_the_project(repo, spelling):
    repo.write(".beads/workflows/hotfix.md", "---\nfirst_action: Stop the damage.\n---\nBe quick.")
    repo.bd("route", "the login page crashes with a TypeError, please fix it")
    assert "HOTFIX" in repo.bd("--json", "route", "--correct", "--mode", spelling)
    assert "HOTFIX" in str(repo.fails("route", "--correct", "--mode", "NAP"))
