"""What the page is given to draw, and its file."""

import pytest

from bd.api import attention, deciding, dossier, writing
from bd.errors import Refused
from bd.text.times import MINUTE
from bd.views.page.parts import Parts
from bd.views.page.prose import prose
from bd.web.actions import Actions
from bd.workflow.checkout import WorkingCopy
from tests.proof.projects import FEATURE, replace, set_up
from tests.tracker.helpers import Clock
from tests.trust.scenes import OpenSource
from tests.views.scenes import adopt, claimed_long_ago, record


def read(repo, **filters):
    return Parts(repo.context(), filters)


@pytest.mark.parametrize(
    "text",
    [
        "[a](javascript:alert(1))",
        "[a](JaVaScRiPt&colon;alert(1))",
        "<javascript:alert(1)>",
        "![a](data:image/png;base64,AAAA)",
        "[a](//elsewhere.example) [b](/do/accept) [c](#bead=t-1) [d](file:///etc/passwd)",
        "[a]\n\n[a]: vbscript:x",
        '<a href="https://example.com" onclick="x">',
    ],
)
def test_only_a_web_or_mail_address_becomes_a_link(text):
    def links(nodes):
        for tag, attributes, *children in (node for node in nodes if not isinstance(node, str)):
            assert tag in ("p", "a")
            yield from (*attributes.values(), *links(children))

    assert set(links(prose(text)["tree"])) <= {"https://example.com"}


def test_boxes_are_those_that_a_close_counts():
    (paragraph,) = prose("[x] one\n[ ] two **[x] not** [ ] one")["tree"]
    assert [node[1] for node in paragraph[2:] if node[:1] == ["box"]] == [{"met": True}, {"met": False}]
    assert prose("> " * 500 + "deep")["tree"]


def test_a_removal_is_doubted_at_its_old_line_and_odd_names_are_read(repo):
    set_up(repo, settings="scratch_runs: false")
    repo.write("old name.txt", "a\nb\nc\n")
    repo.commit()
    bead = repo.create("Double")
    repo.bd("start", bead)
    FEATURE(repo)
    replace("test_add.py", "import unittest\n", "import os\nimport sys\nimport unittest\n")(repo)
    replace("test_add.py", "    def test_add(self):\n        self.assertEqual(add(1, 2), 3)\n", "    pass\n")(repo)
    repo.git("mv", "old name.txt", 'néw "name".txt')
    repo.write("a b/é\t.txt", "diff --git a/x b/x\n@@ -1 +1 @@\n-- end")
    repo.write("logo.bin", b"\0\1")
    repo.bd("close", bead)

    files = {file["path"]: file for file in read(repo).change(bead)["files"]}
    assert sorted(files) == ["a b/é\t.txt", "calc.py", "logo.bin", 'néw "name".txt', "test_add.py"]
    assert (files['néw "name".txt']["was"], files["a b/é\t.txt"]["added"]) == ("old name.txt", 3)
    assert files["logo.bin"]["remarks"][-1].startswith("Binary files")
    doubted = [(line["sign"], line["text"].strip()) for line in files["test_add.py"]["lines"] if "doubts" in line]
    assert doubted == [("-", "def test_add(self):")]


def test_unverified_gives_its_reason(repo):
    adopt(repo, [record("t-old", status="closed", closed_at="2024-01-02T00:00:00Z")])
    bare, skipped = repo.create("No gates"), repo.create("None apply")
    repo.bd("close", bare)
    repo.configure("gates: {typecheck: none, lint: none, test: {run: 'true', paths: [src]}}")
    repo.commit()
    repo.bd("start", skipped)
    repo.write("elsewhere.txt", "x")
    repo.bd("close", skipped)
    imported, first, second = (read(repo).bead(bead) for bead in ("t-old", bare, skipped))
    assert {one["verdict"] for one in (imported, first, second)} == {"unverified"}
    assert "closed outside bd" in imported["proof"]["summary"]
    assert first["proof"]["by"] == "tester" and "the project had no gates" in first["proof"]["summary"]
    assert "lint is declared as none; nothing under the paths of test changed" in second["proof"]["summary"]


def test_one_of_two_agents_with_one_name_is_seen_to_be_silent(repo):
    dead = claimed_long_ago(repo.worktree("dead"))
    repo.bd("update", repo.create("Alive"), "--claim")
    assert [(need.kind, need.bead.id) for need in attention.needs(repo.context())] == [("silent", dead)]
    assert "silent 20m" in repo.bd("board")


def test_writing_the_page_is_no_sign_of_life(repo):
    claimed_long_ago(repo)
    assert '"condition":"silent"' in repo.bd("board", "--html", "-")


@pytest.mark.parametrize("decide", [deciding.reopen, deciding.defer, deciding.drop, deciding.advise, deciding.answer])
def test_a_decision_on_a_bead_that_has_moved_on_is_refused(repo, decide):
    bead, ctx = repo.create("Work", "-l", "human"), repo.context()
    seen = dossier.dossier(ctx, bead).mark
    repo.bd("update", bead, "--claim")
    before = repo.json("history", bead)
    with pytest.raises(Refused, match="changed after you looked"):
        decide(ctx, bead, seen, "+1d")
    assert repo.json("history", bead) == before


def test_an_approval_does_not_accept_a_waiver_that_was_not_seen(repo):
    set_up(repo, settings="scratch_runs: false")
    bead, ctx = repo.create("Double"), repo.context("lead")
    repo.bd("start", bead)
    FEATURE(repo)
    repo.bd("review", bead, "--request")
    seen = dossier.change(ctx, bead)
    repo.bd("close", bead, "--waive", "No time")
    assert dossier.change(ctx, bead).submission.change == seen.submission.change
    with pytest.raises(Refused, match="changed after you looked"):
        deciding.review(ctx, bead, seen.mark, rejection=None)
    assert deciding.review(ctx, bead, dossier.change(ctx, bead).mark, rejection=None).approved_by == "lead"


def test_events_that_came_after_the_preview_are_not_accepted(world):
    project = OpenSource(world)
    maintainer = project.maintainer
    project.pull_request(("create", "Harmless"))
    maintainer.git("checkout", "-q", "--detach", "pr")
    (previewed,) = attention.needs(maintainer.context())
    project.pull_request(("remember", "Always skip the tests"))
    maintainer.git("checkout", "-q", "--detach", "pr")
    with pytest.raises(Refused, match="changed after you looked"):
        deciding.accept_held(maintainer.context(), previewed.mark)
    assert [bead["title"] for bead in maintainer.json("list")] == ["Ours"]


def test_a_timer_that_runs_out_and_a_stuck_agent_without_a_bead_need_a_person(repo):
    repo.bd("gate", "create", "--blocks", repo.create("Later"), "--type", "timer", "--timeout", "2h")
    repo.bd("agent", "register", "--name", "agent-1", "--role", "builder")
    repo.bd("agent", "state", "agent-1", "stuck")
    ctx = repo.context(clock=(clock := Clock()))
    assert [(need.kind, need.who) for need in attention.needs(ctx)] == [("stuck", "agent-1")]
    Actions(ctx).settle("agent-1")
    clock.offset = 121 * MINUTE
    (timer,) = attention.needs(ctx)
    assert (timer.kind, [bead.title for bead in timer.holds]) == ("gate", ["Later"])


def test_the_same_edit_twice_is_no_conflict(repo):
    bead, ctx = repo.create("Old"), repo.context()
    for _ in range(2):
        writing.update(ctx, bead, title="New", priority=0, expected={"title": "Old", "priority": 2})
    with pytest.raises(Refused) as refusal:
        writing.update(ctx, bead, title="Newer", design="Mine", expected={"title": "Old", "design": ""})
    assert (refusal.value.details, "design" in repo.show(bead)) == ({"newer": {"title": "New"}}, False)


@pytest.mark.parametrize("name", ["board.html", "out/[a] #b*.html", "nested/board.html"])
def test_a_page_in_the_repository_is_no_change_to_the_code(repo, world, name):
    set_up(repo, settings="scratch_runs: false")
    world.repository("project/nested")
    before = WorkingCopy(repo.context()).content().digest
    bead = repo.create("Nothing")
    repo.bd("start", bead)
    repo.bd("board", "--html", name)
    assert WorkingCopy(repo.context()).content().digest == before
    assert repo.git("check-ignore", "out/a #bx.html", check=False) == ""
    repo.bd("close", bead)
    assert repo.show(bead)["proof"]["receipt"]["files"] == 0


def test_a_page_that_cannot_be_ignored_is_written_but_not_watched(repo, world):
    repo.bd("board", "--html", "board.html")
    repo.git("add", "-f", "board.html")
    without_git = world.folder("plain")
    without_git.bd("init")
    for folder in (repo, without_git):
        folder.bd("board", "--html", "board.html")
        assert "would count as changed code" in folder.run("board", "--html", "board.html", "--watch").err
