import json

import pytest

from bd.api import planning
from bd.errors import InvalidFile, InvalidInput
from bd.plans import write_back
from tests.plans import samples
from tests.plans.reading import named, read, rounds, tree, warnings
from tests.plans.samples import FILES, SAVINGS

THREE = "## Phase 1\n- [ ] T001 Store carts\n- [ ] T002 Take payment\n- [ ] T003 Send receipts\n"


def effects(planned):
    return {one.key or one.bead.title: one.effect for one in planned.beads if one.effect != "unchanged"}


def test_an_unchanged_file_writes_nothing(repo):
    read(repo, "tasks.md", samples.SPEC_KIT)
    repo.commit()
    assert "Nothing is new for its 13 beads." in repo.bd("plan", "tasks.md")
    assert not repo.git("status", "--porcelain").strip()


def test_renumbered_reworded_and_moved_tasks_keep_their_beads(repo):
    before = named(read(repo, "tasks.md", THREE))
    repo.tracker().close(before["T001"].id)
    text = "## Phase 1: Shop\n- [ ] T001 Add a login\n- [ ] T002 Store carts\n- [ ] T003 Send receipts by mail\n"
    planned = read(repo, "tasks.md", text + "- [ ] T004 Take payment\n")
    after = named(planned)
    assert [after[key].id for key in ("Phase 1: Shop", "T002", "T004", "T003")] == [bead.id for bead in before.values()]
    assert (after["T002"].status, after["T002"].record["external_ref"]) == ("closed", "tasks.md#T002")
    assert repo.tracker().count(status="all") == 5
    assert rounds(repo, planned) == [["T001"], ["T003"], ["T004"]]


def test_another_task_under_a_closed_beads_id_is_new_work(repo):
    before = named(read(repo, "tasks.md", THREE))
    repo.tracker().close(before["T001"].id)
    planned = read(repo, "tasks.md", THREE.replace("Store carts", "Audit logins").replace("Take payment", "Bill them"))
    assert (effects(planned)["T001"], named(planned)["T002"].id) == ("created", before["T002"].id)
    assert f"T001 is taken for another task than {before['T001'].id}" in warnings(planned)


def test_a_task_without_an_id_is_followed_through_a_rewording(repo):
    before = read(repo, "TODO.md", "- [ ] Fix the recieve loop\n- [ ] Water the plants\n")
    planned = read(repo, "TODO.md", "- [ ] Fix the receive loop\n- [ ] Buy stamps\n")
    assert effects(planned) == {"Fix the receive loop": "updated", "Buy stamps": "created"}
    assert "is taken for a new wording" in warnings(planned)
    assert f"no longer has the tasks of {before.beads[1].bead.id}; they stay" in warnings(planned)


def test_work_done_in_bd_stands(repo):
    text = THREE + "  - Plain text\n- [ ] T004 Refund\n  Acceptance:\n  - [ ] In full\n- [ ] T005 Export\n"
    beads, tracker = named(read(repo, "tasks.md", text)), repo.tracker()
    tracker.close(beads["T001"].id)
    tracker.claim(beads["T002"].id)
    tracker.update(beads["T003"].id, description="HTML", priority=0, add_labels=["mail"])
    tracker.remove_dependency(beads["T003"].id, beads["T002"].id)
    tracker.update(beads["T004"].id, acceptance_criteria="- [x] In full")
    tracker.delete([beads["T005"].id])
    edited = (
        text.replace("[ ] T002", "[x] T002").replace("Plain text", "PDF").replace("full\n", "full\n  - [ ] In part\n")
    )
    planned = read(repo, "tasks.md", edited)
    after = named(planned)
    assert (after["T001"].status, after["T002"].status, planned.deleted) == ("closed", "in_progress", 1)
    assert (after["T003"].description, after["T003"].priority, after["T003"].labels) == ("HTML", 0, ["mail"])
    assert beads["T002"].id not in [edge["depends_on_id"] for edge in after["T003"].edges]
    assert after["T004"].acceptance_criteria == "- [x] In full\n- [ ] In part"
    assert "T002 is finished here, and stays open while" in warnings(planned)
    assert f"T003 has its description changed both here and in {beads['T003'].id}" in warnings(planned)
    tracker.update(beads["T002"].id, status="open")
    assert named(read(repo, "tasks.md"))["T002"].status == "closed"


def test_ticking_and_unticking_follow_the_file_but_a_reopening_in_bd_stands(repo):
    beads, done = named(read(repo, "tasks.md", THREE)), THREE.replace("[ ]", "[x]")
    assert {bead.status for bead in named(read(repo, "tasks.md", done)).values()} == {"closed"}
    assert {bead.status for bead in named(read(repo, "tasks.md", THREE)).values()} == {"open"}
    assert {bead.status for bead in named(read(repo, "tasks.md", done)).values()} == {"closed"}
    repo.tracker().reopen(beads["T002"].id)
    assert named(read(repo, "tasks.md"))["T002"].status == "open"


def test_a_new_task_reopens_its_phase(repo):
    planned = read(repo, "tasks.md", THREE)
    rounds(repo, planned)
    repo.bd("epic", "close-eligible")
    assert named(read(repo, "tasks.md"))["Phase 1"].status == "closed"
    assert named(read(repo, "tasks.md", THREE + "- [ ] T004 Refund\n"))["Phase 1"].status == "open"


def test_a_new_feature_written_over_the_last_is_new_work(repo):
    rounds(repo, read(repo, "prd.json", samples.RALPH))
    following = samples.ralph(samples.story("US-001", "Store", 1), branch="ralph/sharing")
    assert rounds(repo, read(repo, "prd.json", following)) == [["US-001"]]
    rounds(repo, read(repo, "t.json", json.dumps({"tasks": [samples.task(1, "Set up")]})))
    assert rounds(repo, read(repo, "t.json", json.dumps({"tasks": [samples.task(1, "Bill monthly")]}))) == [["1"]]


def test_an_archived_file_is_the_same_plan_and_a_copy_is_not(repo):
    read(repo, "change/tasks.md", samples.OPENSPEC)
    (repo.path / "change").rename(repo.path / "archive")
    planned = read(repo, "archive/tasks.md")
    assert "created" not in effects(planned).values() and "taken for change/tasks.md" in warnings(planned)
    assert set(effects(read(repo, "copy/tasks.md", samples.OPENSPEC)).values()) == {"created"}


def test_two_clones_that_read_one_plan_before_they_sync_have_one_set_of_beads(two_clones):
    left, right = two_clones
    first = named(read(left, "tasks.md", THREE))["T001"].id
    left.tracker().close(first)
    read(right, "tasks.md", THREE)
    for clone in (left, right, left):
        clone.bd("sync")
    for clone in (left, right):
        assert (clone.tracker().count(status="all"), clone.show(first)["status"]) == (4, "closed")
        assert effects(read(clone, "tasks.md")) == {}


def test_beads_that_came_by_an_export_are_not_made_again(world, repo):
    read(repo, "tasks.md", THREE)
    other = world.project("other")
    other.bd("import", "-", stdin=repo.bd("export"))
    assert effects(read(other, "tasks.md", THREE)) == {}


def test_own_form_updates_too_unless_it_is_another_plan_or_has_another_parent(repo):
    text = "- {key: a, title: Store carts}\n- {title: Write tests, deps: a}\n- {title: Ship, priority: 1}\n"
    read(repo, "p.yaml", text)
    planned = read(repo, "p.yaml", text.replace(", deps: a", "").replace("priority: 1", "deps: a"))
    assert effects(planned) == {"Write tests": "updated", "Ship": "updated"}
    assert (named(planned)["Ship"].priority, rounds(repo, planned)) == (2, [["Write tests", "a"], ["Ship"]])
    assert set(effects(read(repo, "p.yaml", parent=repo.create("Next"))).values()) == {"created"}
    another = read(repo, "p.yaml", "- {key: a, title: Index books}\n- Write tests\n")
    assert effects(another) == {"a": "created", "Write tests": "created"}


def test_the_parent_need_not_be_given_again(repo):
    epic = repo.create("Shop", "-t", "epic")
    read(repo, "tasks.md", THREE, parent=epic)
    assert named(read(repo, "tasks.md"))["Phase 1"].parent == epic


@pytest.mark.parametrize(
    ("form", "key", "old", "new"),
    [
        ("spec-kit", "T003", "[ ] **T003", "[x] **T003"),
        ("kiro", "2.1", "[-] 2.1", "[x] 2.1"),
        ("openspec", "2.1", "[ ] 2.1", "[x] 2.1"),
        ("checklist", "Ask about frogs", "[ ] Ask", "[x] Ask"),
        ("task-master", "search/1", '"Index",\n        "status": "pending"', '"Index",\n        "status": "done"'),
        ("ralph", "US-003", '2,\n\t\t\t"passes": false', '2,\n\t\t\t"passes": true'),
    ],
)
def test_write_back_changes_the_mark_and_no_other_byte(repo, form, key, old, new):
    name, text = FILES[form]
    assert text.count(old) == 1
    repo.tracker().close(named(read(repo, name, text))[key].id)
    for save in (str.encode, *SAVINGS.values()):
        assert read(repo, name, save(text), write_back=True, dry_run=True).ticked == 1
        assert (repo.path / name).read_bytes() == save(text)
        assert read(repo, name, write_back=True).ticked == 1
        assert (repo.path / name).read_bytes() == save(text.replace(old, new))
        assert effects(read(repo, name)) == {}


def test_write_back_gives_a_backlog_task_the_projects_own_last_status(repo):
    samples.write_backlog(repo)
    repo.tracker().close(named(read(repo, "backlog"))["TASK-2.1"].id)
    assert "Marked 1 task as done" in repo.bd("plan", "backlog", "--write-back")
    changed = {
        name: text
        for name, old in samples.BACKLOG.items()
        if (text := (repo.path / "backlog" / name).read_text()) != old
    }
    name = "tasks/task-2.1 - Pick.md"
    assert changed == {name: samples.BACKLOG[name].replace("To Do", "Shipped")}


def test_write_back_leaves_dropped_work_and_a_later_reopening_holds(repo):
    beads = named(read(repo, "tasks.md", THREE))
    repo.tracker().close(beads["T001"].id)
    repo.bd("close", beads["T002"].id, "--wontfix")
    assert "not marked: T002" in warnings(read(repo, "tasks.md", write_back=True))
    assert (repo.path / "tasks.md").read_text() == THREE.replace("[ ] T001", "[x] T001")
    repo.tracker().reopen(beads["T001"].id)
    assert "Phase 1 > T001" in tree(read(repo, "tasks.md"))


def test_write_back_refuses_what_it_cannot_mark(repo, monkeypatch):
    with pytest.raises(InvalidInput, match="has no boxes"):
        read(repo, "p.yaml", "[A]", write_back=True)
    with pytest.raises(InvalidInput, match="stdin is no file"):
        planning.plan(repo.context(), "stdin", text=THREE, write_back=True)
    repo.tracker().close(named(read(repo, "tasks.md", THREE))["T001"].id)
    write_ticks = write_back.write_ticks

    def after_an_edit(*arguments, **options):
        repo.write("tasks.md", f"# Shop\n{THREE}")
        return write_ticks(*arguments, **options)

    monkeypatch.setattr(write_back, "write_ticks", after_an_edit)
    with pytest.raises(InvalidFile, match="changed while it was being read"):
        read(repo, "tasks.md", write_back=True)
    assert (repo.path / "tasks.md").read_text() == f"# Shop\n{THREE}"
