"""Going back to the real upstream programs, and sharing a tracker with them. `make upstream` takes their paths."""

import os
import random
import re
import time

import pytest

from bd.cli import table
from bd.cli.declaring import Group
from bd.cli.unsupported import unsupported_command, unsupported_subcommand
from tests.compat.upstream import LIVE, jsonl, parse, record
from tests.integration.upstream_programs import VARIABLES, Upstream

pytestmark = [pytest.mark.integration, pytest.mark.parametrize("program", VARIABLES)]

LONG_TITLE, LONG_TEXT = "日本語" * 100, "A <long> & winding text. " * 6000
FIELDS = "title description design acceptance_criteria notes status priority issue_type assignee external_ref labels"
FIELDS += " close_reason estimated_minutes metadata spec_id await_type timeout"


@pytest.fixture
def upstream(program, tmp_path_factory):
    return lambda folder: Upstream(program, folder, tmp_path_factory.getbasetemp() / "upstream-cache")


def fill(repo):
    """One of everything that bd has and upstream may not."""
    repo.configure("status.custom: review:wip,triage:active")
    epic = repo.create("Epic", "-t", "epic", "-l", "web", "--design", "How", "--acceptance", "When", "-e", "5")
    child = repo.create("Child", "--parent", epic, "--notes", "One", "--metadata", '{"a": 1}', "--due", "+9d")
    repo.create("Grandchild", "--parent", child)
    released = repo.create("Released child", "--id", f"{epic}.k3x9qa")
    repo.bd("update", released, "--parent", epic)
    waiter = repo.create("Waiter", "--deps", released, "--external-ref", "gh-1")
    repo.create("Same reference", "--external-ref", "gh-1")
    repo.create("Spaced reference", "--external-ref", "JIRA 12")
    repo.create("Other prefix", "--id", "Web_App-1", "--force")
    for kind in ("note", "spike", "story", "milestone", "docs", "question", "bug"):
        repo.create(f"A {kind}", "-t", kind)
    for _ in range(2):
        repo.create("Write the tests")
    repo.create(LONG_TITLE)
    repo.bd("comment", repo.create("Long", "-d", LONG_TEXT), LONG_TEXT)
    repo.bd("comment", waiter, "A comment")
    repo.bd("dep", "add", released, waiter, "--type", "related")
    repo.bd("dep", "add", waiter, "other-1")
    repo.bd("update", repo.create("In review"), "--status", "review")
    repo.bd("update", repo.create("Claimed"), "--claim")
    repo.bd("close", repo.create("Dropped"), "--wontfix", "--reason", "Needless")
    repo.bd("delete", repo.create("Deleted"), "--force")
    repo.bd("decide", "Use tabs", "--why", "The formatter does")
    repo.bd("gate", "create", "--blocks", repo.create("Held"), "--type", "timer", "--timeout", "9h")
    repo.bd("remember", "Run the migrations first", "--key", "migrations")
    said = [{"id": "0199-uuid", "author": "bo", "text": "From Dolt", "created_at": "2025-01-02 10:00:00"}]
    repo.bd("import", "-", stdin=jsonl(record("t-wild", priority=7, closed_at="2025-01-02T00:00:00Z", comments=said)))


def facts(repo):
    """What matters about each bead, as bd has it."""
    found = {}
    for line in parse(repo.bd("export", "--for", "bd")):
        found[line["id"]] = {name: line[name] for name in FIELDS.split() if name in line} | {
            "edges": {(edge["depends_on_id"], edge["type"]) for edge in line.get("dependencies", ())},
            "comments": sorted(comment["text"] for comment in line.get("comments", ())),
            "has": {"started_at", "due_at"} & line.keys(),
        }
    return found


def test_going_back_and_returning_loses_nothing(world, program, upstream):
    theirs = upstream(world.repository("theirs"))
    theirs.init()
    fill(ours := world.project())
    before, ready = facts(ours), {row["title"] for row in ours.json("ready")}
    ours.bd("export", "--all", "--for", program, "-o", LIVE)
    theirs.folder.write(LIVE, (ours.path / LIVE).read_bytes())
    theirs.take_in()

    their_ready = theirs.ready()
    assert ready - their_ready == {LONG_TITLE}
    assert their_ready & {"Waiter", "Held", "Dropped", "Deleted"} == set()
    assert program != "beads-1.0" or "migrations first" in theirs.run("memories")
    live = [line for line in theirs.write_out().values() if line["status"] != "tombstone"]
    assert len(live) == ours.json("count")["count"]

    ours.write(LIVE, (theirs.folder.path / LIVE).read_bytes())
    assert facts(ours) == before


class Team:
    """A tracker that upstream began, in two clones of one remote. One of them has switched to bd."""

    def __init__(self, world, upstream):
        self.world, self.remote = world, world.repository("remote.git", "--bare")
        self.theirs = upstream(world.repository("theirs"))
        self.theirs.init()
        self.first = self.theirs.create("Theirs first", "-l", "keep,drop")
        self.second = self.theirs.create("Theirs second", "--deps", self.first)
        self.theirs.folder.git("remote", "add", "origin", self.remote.path)
        self.theirs.folder.git("config", "push.default", "current")
        self.theirs.push()
        self.theirs.folder.git("branch", "-q", "-u", "origin/main")
        self.ours = world.clone(self.remote, "ours")
        self.ours.bd("init")

    def we_push(self):
        """A conflict is settled as the docs say: by flushing again."""
        self.ours.bd("sync", "--flush-only")
        self.ours.commit("our work")
        self.ours.git("pull", "-q", "--no-rebase", "--no-edit", check=False)
        self.ours.bd("sync", "--flush-only")
        self.ours.commit("merged")
        self.ours.git("push", "-q")

    def exchange(self):
        """Their work comes to us, and all of it goes to them and comes back. Returns their lines."""
        self.theirs.push()
        self.we_push()
        self.theirs.pull()
        lines = self.theirs.push()
        self.ours.git("pull", "-q", "--no-rebase")
        self.ours.bd("sync", "--flush-only")
        assert self.ours.git("diff", "--stat", "--", LIVE) == "", "a flush with no edit changed the file"
        time.sleep(1.1 if self.theirs.name == "beads-1.0" else 0)  # Dolt cannot order two edits within a second
        return lines

    def assert_a_fresh_clone_agrees(self):
        assert facts(self.world.clone(self.remote, "fresh")) == facts(self.ours)


@pytest.fixture
def team(world, upstream):
    return Team(world, upstream)


def test_all_that_bd_has_goes_round_a_mixed_team_unharmed(team, program):
    if program == "beads-0.49":  # only the id with another prefix needs this
        team.ours.bd("config", "set", "export.for", program)
    fill(team.ours)
    before = facts(team.ours)
    for _ in range(2):
        lines = team.exchange()
        assert sum(line["title"] != "Deleted" for line in lines.values()) == team.ours.json("count")["count"]
        assert facts(team.ours) == before
    for bead_id in before:
        if before[bead_id]["status"] != "tombstone":
            team.ours.bd("update", bead_id, "-p", "0")
            before[bead_id]["priority"] = 0
    assert {line["priority"] for line in team.exchange().values() if line["status"] != "tombstone"} == {0}
    assert facts(team.ours) == before
    team.assert_a_fresh_clone_agrees()


def test_several_rounds_of_a_mixed_team(team, program):
    ours, theirs, first, second = team.ours, team.theirs, team.first, team.second
    spike, done = ours.create("Our spike", "-t", "spike", "-l", "only"), ours.create("Our task")
    doomed = theirs.create("Doomed")
    ours.bd("update", second, "--title", "Retitled by us")
    theirs.run("update", second, "--priority", "0")
    lines = team.exchange()
    assert (lines[second]["title"], lines[second]["priority"]) == ("Retitled by us", 0)

    theirs.run("label", "remove", first, "drop")
    theirs.run("dep", "remove", second, first)
    theirs.run("comments", "add", spike, "From them")
    theirs.run("update", spike, "--description", "Their words")
    theirs.delete(doomed)
    ours.bd("close", done, "--wontfix", "--reason", "Our reason")
    ours.bd("update", first, "--claim", "--due", "+3d", "--set-metadata", "team=web")
    lines, now = team.exchange(), facts(ours)
    assert (now[first]["labels"], lines[first]["labels"]) == (["keep"], ["keep"])
    assert (now[second]["edges"], lines[second].get("dependencies")) == (set(), None)
    assert lines.get(doomed, {"status": "tombstone"})["status"] == "tombstone"
    if program == "beads-1.0":  # it leaves no tombstone, so bd asks
        assert f"no longer has {doomed}" in ours.run("sync", "--flush-only").err
        ours.bd("delete", doomed, "--force")
    assert (now[first]["has"], now[first]["metadata"]) == ({"started_at", "due_at"}, {"team": "web"})
    assert (now[done]["close_reason"], lines[done]["status"]) == ("Our reason", "closed")
    assert [now[spike][name] for name in ("issue_type", "description", "comments")] == [
        "spike",
        "Their words",
        ["From them"],
    ]

    theirs.run("label", "add", first, "drop")
    theirs.run("close", second)
    theirs.run("reopen", done)
    ours.bd("dep", "add", spike, first)
    lines, now = team.exchange(), facts(ours)
    assert (now[first]["labels"], now[second]["status"], now[done]["status"]) == (["drop", "keep"], "closed", "open")
    assert "Our spike" not in theirs.ready()

    ours.bd("reopen", second)
    ours.bd("dep", "remove", spike, first)
    ours.bd("label", "remove", spike, "only")
    ours.bd("delete", done, "--force")
    before = facts(ours)
    lines = team.exchange()
    assert (lines[second]["status"], facts(ours)) == ("open", before)
    assert lines[done]["status"] == ("closed" if program == "beads-1.0" else "tombstone")

    theirs.run("update", spike, "--priority", "1")
    before[spike]["priority"] = 1
    team.exchange()
    assert facts(ours) == before
    team.assert_a_fresh_clone_agrees()


@pytest.mark.parametrize("edits_too", [False, True])
def test_what_we_added_and_they_removed_at_once_stays_removed(team, program, edits_too, request):
    if edits_too and program == "beads-1.0":
        reason = "it can export without having imported, so its line may as well be an edit of the old copy"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    team.ours.bd("label", "add", team.first, "ours")
    team.ours.bd("dep", "add", team.first, other := team.ours.create("Other"))
    team.we_push()
    team.theirs.pull()
    time.sleep(1.1 if team.theirs.name == "beads-1.0" else 0)
    team.theirs.run("label", "remove", team.first, "ours")
    team.theirs.run("dep", "remove", team.first, other)
    if edits_too:
        team.theirs.run("update", team.first, "--priority", "0")
    line, now = team.exchange()[team.first], facts(team.ours)[team.first]
    assert (now["labels"], now["edges"]) == (["drop", "keep"], set())
    assert (line["labels"], line.get("dependencies")) == (["drop", "keep"], None)
    team.assert_a_fresh_clone_agrees()


def test_what_each_takes_of_our_changes_is_what_the_guide_says(team, program):
    ours, first, second = team.ours, team.first, team.second
    ours.bd("dep", "remove", second, first)
    ours.bd("update", first, "--remove-label", "drop", "--due", "+9d", "--set-metadata", "ours=1")
    ours.bd("close", second, "--wontfix", "--reason", "Our reason")
    before, lines = facts(ours), team.exchange()
    taken = {
        "edge": not lines[second].get("dependencies"),
        "label": "drop" not in lines[first]["labels"],
        "date": "due_at" in lines[first],
        "reason": "close_reason" in lines[second],
        "metadata": "metadata" in lines[first],
    }
    expected = {"beads-0.49": "label", "beads-1.0": "reason metadata", "br": "edge label date reason"}[program]
    assert [name for name in taken if taken[name]] == expected.split()
    assert facts(ours) == before


@pytest.mark.parametrize("seed", range(int(os.environ.get("SOAK", "1"))))
def test_random_rounds_keep_every_edit_of_both_sides(team, program, seed):
    """Both edit the same few beads between exchanges. Each has fields of its own, so the right end is known."""
    ours, theirs, dice = team.ours, team.theirs, random.Random(seed)
    beads = [team.first, team.second, ours.create("Our story", "-t", "story"), ours.create("Our task")]
    team.exchange()
    expected = facts(ours)

    def edit(run, field, word):
        wanted = expected[bead := dice.choice(beads)]
        own_labels = [label for label in wanted.get("labels", ()) if label.startswith(field)]
        kind = dice.choice(["field", "field", "comment", "label", *(["unlabel"] * 2 if own_labels else [])])
        if kind == "field":
            run("update", bead, f"--{field}", word)
            wanted[field] = word
        elif kind == "comment":
            run("comments", "add", bead, word)
            wanted["comments"] = sorted([*wanted["comments"], word])
        else:
            label = word if kind == "label" else own_labels[0]
            run("label", "add" if kind == "label" else "remove", bead, label)
            wanted["labels"] = sorted({*wanted.get("labels", ())} ^ {label})
            if not wanted["labels"]:
                del wanted["labels"]

    for round_number in range(5):
        for turn in range(5):
            run, field = dice.choice([(ours.bd, "title"), (theirs.run, "description")])
            edit(run, field, f"{field}-{round_number}-{turn}")
        lines = team.exchange()
        assert facts(ours) == expected
        assert [lines[bead]["title"] for bead in beads] == [expected[bead]["title"] for bead in beads]
    team.assert_a_fresh_clone_agrees()


def test_each_of_their_commands_works_here_or_names_another(world, program, upstream):
    theirs = upstream(world.repository())

    def listed(*words):
        text = theirs.run(*words, "--help").partition("Usage:")[2]
        return set(re.findall(r"(?m)^  ([a-z][a-z-]+) +[A-Z]", text)) - {"help"}

    unknown = []
    for name in listed():
        if not (ours := table.load(name)):
            unknown += [] if unsupported_command(name) else [name]
        elif isinstance(ours, Group) and name not in ("dolt", "comments"):  # these two give their own hints
            missing = listed(name) - ours.commands.keys()
            unknown += [f"{name} {word}" for word in missing if not unsupported_subcommand(f"bd {name}", word)]
    assert len(listed()) > 30 and unknown == []
