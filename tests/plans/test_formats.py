import json

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from bd.api import planning
from bd.errors import BdError, InvalidFile
from tests.plans import samples
from tests.plans.reading import named, read, rounds, tree, warnings
from tests.plans.samples import FILES, SAVINGS


def test_spec_kit(repo):
    planned = read(repo, "specs/001/tasks.md", samples.SPEC_KIT)
    setup, story, polish = "Phase 1: Setup", "Phase 2: User Story 1 - Borrow (Priority: P1)", "Phase 3: Polish"
    assert tree(planned) == [
        *(setup, f"{setup} > T001 [closed]", f"{setup} > T002", f"{setup} > T003"),
        *(story, *(f"{story} > T00{number}" for number in range(4, 9))),
        *(polish, f"{polish} > T009", f"{polish} > T010"),
    ]
    beads = named(planned)
    lend = beads["T008"]
    assert (lend.title, lend.description) == ("Lend a book, and refuse a second loan of it", "- Use the loans table")
    assert (lend.labels, lend.record["external_ref"]) == (["US1"], "specs/001/tasks.md#T008")
    assert (beads["T003"].title, beads["T005"].title) == ("Add the café's fixtures", "Model the book")
    assert beads["T007"].title == "Model the loan"
    assert (beads[setup].issue_type, beads[setup].description) == ("epic", "**Purpose**: A place to work")
    assert "2 boxes are taken for explanation" in warnings(planned) and len(planned.warnings) == 1
    expected = [["T002", "T003"], ["T004"], ["T005", "T006"], ["T007"], ["T008"], ["T009"], ["T010"]]
    assert [[one.key for one in planned.beads if one.wave == wave] for wave in range(1, 8)] == expected
    assert "Source:\n  specs/001/tasks.md#T002" in repo.bd("start", beads["T002"].id)
    repo.bd("update", beads["T002"].id, "--status", "open")
    assert rounds(repo, planned) == expected


def test_kiro_goes_in_order_and_keeps_an_open_task_of_a_finished_parent(repo):
    planned = read(repo, "tasks.md", samples.KIRO)
    assert tree(planned) == [
        *("1 [closed]", "2", "2 > 2.1", "2 > 2.2", "2 > 2.3"),
        *("3 [closed]", "3 > 3.1 [closed]", "3 > 3.2", "4"),
    ]
    beads = named(planned)
    assert beads["2.1"].description == "- One table for each entity\n- _Requirements: 2.1, 2.2_"
    assert (beads["2.2"].labels, beads["2.2"].priority) == (["optional"], 3)
    assert warnings(planned).endswith("though their parent is finished: 3.2")
    assert rounds(repo, planned) == [["2.1"], ["2.2", "2.3"], ["3.2"], ["4"]]


def test_kiro_goes_by_its_waves_where_it_lists_them(repo):
    assert rounds(repo, read(repo, "tasks.md", samples.KIRO + samples.WAVES)) == [["2.1"], ["2.2", "2.3", "3.2"], ["4"]]


def test_openspec_lets_nothing_pass_an_open_task_by_way_of_a_ticked_one(repo):
    planned = read(repo, "tasks.md", samples.OPENSPEC)
    assert tree(planned)[:3] == ["1. Build [closed]", "1. Build > 1.1 [closed]", "1. Build > 1.2 [closed]"]
    assert (named(planned)["2.4"].verdict, named(planned)["1.1"].verdict) == ("not done", "unverified")
    assert rounds(repo, planned) == [["2.1"], ["Move the folder"]]


def test_a_plain_checklist_is_ordered_only_where_it_says_so(repo):
    planned = read(repo, "TODO.md", samples.CHECKLIST)
    soil = "Turn the soil (depends on Buy a spade)"
    assert named(planned)[soil].acceptance_criteria == "- [ ] No stones"
    assert "The bed is level" in named(planned)["Phase 1: Dig"].description
    assert "Some day > Pond" in tree(planned)
    assert rounds(repo, planned) == [
        ["2.5 metres of fence", "Ask about frogs", "Buy a spade"],
        [soil],
        ["Sow"],
        ["Water"],
    ]


def test_a_heading_that_names_a_task_is_one_and_its_boxes_are_its_criteria(repo):
    text = "# Plan\n### Task 1: Parse\n- [x] Test\n- [x] Code\n### Task 2: Print\nIn colour.\n- [x] Test\n- [ ] Code\n"
    planned = read(repo, "plan.md", text + "### Task 3: Ship\n**Depends on:** Task 2\n")
    second = named(planned)["2"]
    assert tree(planned) == ["1 [closed]", "2", "3"]
    assert (second.title, second.description, second.acceptance_criteria) == (
        "Print",
        "In colour.",
        "- [x] Test\n- [ ] Code",
    )
    assert rounds(repo, planned) == [["2"], ["3"]]


@pytest.mark.parametrize(
    ("text", "made"),
    [
        ("## Quiz\n- [ ] A\n## Notes\n- [ ] B\n## Export\n- [ ] C\n", "Quiz A Notes B Export C"),
        ("## Quiz\n- [ ] A\n## Export\n- [ ] C\n## Notes\n- [ ] B\n", "Quiz A Export C"),
        ("## 1. Quiz\n### Tasks\n- [ ] A\n### 验收标准\n- [ ] B\n### Examples\n- [ ] C\n", "1. Quiz A Examples C"),
        ("## Phase 1\n- [ ] T001 [DB] [US2] A\n## Smallest release\n- [ ] T001 A\n", "Phase 1 [DB] A"),
        ("---\nid: task-1\ntitle: A\nstatus: Done\n---## Description\nB\n\n---\n", "A"),
    ],
)
def test_which_headings_and_boxes_are_work(tracker, text, made):
    planned = planning.plan(tracker.context, "p.md", text=text, dry_run=True)
    assert " ".join(one.bead.title for one in planned.beads) == made


def test_a_loose_sentence_does_not_overrule_the_order(repo):
    tasks = "".join(f"- [ ] T00{number} Step {number}\n" for number in range(1, 5))
    planned = read(repo, "p.md", f"{tasks}## Dependencies\nT002 and T004 run after T001 and T003 respectively\n")
    assert ([one.wave for one in planned.beads], planned.warnings) == ([1, 2, 3, 4], [])


def test_task_master(repo):
    planned = read(repo, "tasks.json", samples.TASK_MASTER)
    assert tree(planned) == [
        *("master/", "master/ > 1 [closed]", "master/ > 2", "2 > 2.1", "2 > 2.2", "master/ > 3", "master/ > 4"),
        *("master/ > 5 [closed]", "5 > 5.1 [closed]", "master/ > 6 [deferred]"),
        *("search/", "search/ > search/1", "search/ > search/2"),
    ]
    schema = named(planned)["2.1"]
    assert (schema.design, schema.acceptance_criteria) == ('Use "status": text', "Migrate twice")
    assert (schema.description, schema.priority) == ("owner: Ana", 1)
    assert "4 depends on 9, an id that no task has" in warnings(planned)
    assert "'in-progress' becomes open, for anyone to take: 2.2" in warnings(planned)
    assert rounds(repo, planned) == [["2.1", "search/1"], ["2.2", "4", "search/2"], ["3"]]


def test_task_master_without_tags_and_with_a_cycle(repo):
    planned = read(
        repo, "t.json", json.dumps({"tasks": [samples.task(1, "A", needs=[2]), samples.task(2, "B", needs=[1])]})
    )
    assert "t.json:1: 1 does not wait for 2" in warnings(planned)
    assert rounds(repo, planned) == [["1"], ["2"]]


def test_ralph_goes_by_priority_unless_stories_name_what_they_need(repo):
    planned = read(repo, "prd.json", samples.RALPH)
    assert named(planned)["US-003"].acceptance_criteria == "- [ ] Typecheck passes\n- [ ] Show works"
    assert rounds(repo, planned) == [["US-003"], ["US-002"]]
    worded = samples.ralph(
        samples.story("A", "Cut", 1, "cancelled"), samples.story("B", "Copy", 2) | {"status": "done"}
    )
    assert tree(read(repo, "worded.json", worded, dry_run=True)) == ["A [closed]", "B"]
    unranked = samples.ralph(samples.story("A", "Cut", None), samples.story("B", "Copy", 2))
    assert "go last: A" in warnings(read(repo, "unranked.json", unranked, dry_run=True))
    stories = (
        samples.story("A", "Cut", 1) | {"dependsOn": ["C"]},
        samples.story("B", "Copy", 2),
        samples.story("C", "Paste", 3),
    )
    assert rounds(repo, read(repo, "other.json", samples.ralph(*stories))) == [["B", "C"], ["A"]]


def test_backlog(repo):
    samples.write_backlog(repo)
    planned = read(repo, "backlog")
    assert tree(planned) == ["TASK-2", "TASK-2 > TASK-2.1", "TASK-10", "TASK-11 [closed]", "task-1 [closed]"]
    pick = named(planned)["TASK-2.1"]
    assert (pick.title, pick.issue_type, pick.priority, pick.labels) == ("Pick: a free port", "feature", 1, ["net"])
    assert (pick.description, pick.acceptance_criteria) == ("Why.\n\n## Notes\nMine.", "- [x] It starts")
    assert (pick.design, pick.notes, named(planned)["TASK-11"].assignee) == ("Bind to 0.", "Tried 80.", "ana")
    assert "1 draft left out" in warnings(planned) and len(planned.warnings) == 1
    for way in (".", "backlog/tasks", "backlog/tasks/task-2 - Ports.md", "backlog/tasks/task-2.1 - Pick.md", "backlog"):
        assert {one.effect for one in read(repo, way).beads} == {"unchanged"}, way
    assert rounds(repo, planned) == [["TASK-2.1"], ["TASK-10"]]


def test_a_backlog_id_means_the_task_that_is_spelled_so_before_any_other(repo):
    for name, key, more in (
        ("a", "task-1", ""),
        ("b", "task-001", ""),
        ("c", "task-2", "parent_task_id: task-001\n"),
        ("d", "task-1", ""),
    ):
        repo.write(f"backlog/tasks/{name}.md", samples.backlog_task(key, name, more=more))
    planned = read(repo, "backlog")
    assert "task-001 > task-2" in tree(planned) and warnings(planned).endswith("used more than once: task-1")


@pytest.mark.parametrize("form", FILES)
def test_a_format_is_known_by_its_text_however_it_is_saved(repo, form):
    name, text = FILES[form]
    assert read(repo, name, text).format == form
    for saving, save in SAVINGS.items():
        assert {one.effect for one in read(repo, name, save(text)).beads} == {"unchanged"}, saving
    with repo.context() as ctx:
        assert planning.plan(ctx, "stdin", text=f"````\n{text}\n````", dry_run=True).format == form


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("checklist", " ", "\xa0"),
        ("kiro", " ", "\xa0"),
        ("spec-kit", "- [", "*   ["),
        ("task-master", ": 1,", ": 1.0,"),
    ],
)
def test_other_spellings_give_the_same_graph(repo, form, old, new):
    name, text = FILES[form]
    plain, other = (read(repo, name, one, dry_run=True) for one in (text, text.replace(old, new)))
    assert (other.format, tree(other), [one.wave for one in other.beads]) == (
        form,
        tree(plain),
        [one.wave for one in plain.beads],
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- [ ] T001 A (depends on T007)\n", "p.md:1: T001 depends on T007, an id that no task has"),
        ("- [ ] T001 A\n- [ ] T001 B\n- [ ] T002 C (depends on T001)\n", "T001, an id that several tasks have"),
        ("- [ ] T001 A (depends on T002)\n- [ ] T002 B\n", "p.md:2: T002 does not wait for T001"),
        ("- [~] Paint\n", "p.md:1: 'Paint' has [~]"),
        ("- [ ]\n- [ ] Paint\n", "p.md:1: this box has no text"),
        ("- [ ] Paint (depends on the weather)\n", "'the weather', which is not the title of one task"),
        ("## Phase 1\n- [ ] Paint\n## Phase 2\n- Dry\n", "p.md:3: 'Phase 2' has no box under it"),
        (samples.KIRO + '{"waves": [{"tasks": ["2.1", "7"]}]}', "the waves name ids that no task has: 7"),
        (samples.KIRO + '{"waves": [oops', "these waves cannot be read"),
        ("## A\n**Priority:** 1\n", "p.md:2: Priority is not applied here"),
        ("Type: bug\n## A\n", "p.md:1: Type is not applied here"),
        ("## A\n### Design\nB\n- Depends on: C\n", "p.md:4: Depends on is not applied here"),
        ("## A\n#### Labels\nweb\n", "p.md:2: Labels is not applied here"),
        ("## A\n| Assignee | Ana |\n", "p.md:2: Assignee is not applied here"),
        ("## A\n### Status\nclosed\n", "p.md:2: Status is not applied"),
        ("## A\n### Priorty\n1\n", "p.md:2: `### Priorty` is no field, so it stays text; did you mean priority?"),
        ("## A\n## Priority\n1\n", "p.md:2: `## Priority` starts a bead"),
        ("## A\n- [ ] B\n### Type\nbug\n", "p.md:2: boxes such as this stay text"),
        ("## Overview\nText\n## Storage\n", "each `##` heading is a bead, 'Overview' too"),
    ],
)
def test_what_is_unclear_or_not_applied_is_said(tracker, text, said):
    assert said in warnings(planning.plan(tracker.context, "p.md", text=text, dry_run=True))


def test_a_file_that_cannot_be_read_says_why_and_creates_nothing(repo):
    repo.write("specs/tasks.md", "- [ ] A\n")
    for name, text, message in [
        ("p.md", "- [ ] A\n```\n- [ ] B\n", "p.md:2: this block is never closed"),
        ("p.md", "## Legend\n- [ ] to do\n", "holds no tasks when read as a checklist"),
        ("p.md", "".join(f"{'  ' * n}- [ ] A\n" for n in range(200)), "nests deeper than"),
        ("p.json", '{"userStories": [\n"A"]}', "p.json:1: userStories must be a list of tasks"),
        ("p.json", '{"userStories": [{"title": "A"},\n{"id": 2}]}', "p.json:2: '': the title is empty"),
        ("specs", None, "is a folder"),
    ]:
        with pytest.raises(InvalidFile) as raised:
            read(repo, name, text)
        assert message in raised.value.message
    assert repo.tracker().count() == 0


def test_the_command_says_what_it_saw_and_a_format_can_be_named(repo):
    repo.write("tasks.md", samples.SPEC_KIT)
    shown = repo.bd("plan", "tasks.md", "--dry-run")
    assert shown.startswith("Read tasks.md as spec-kit tasks.") and "(3 epics, 1 already finished)" in shown
    assert "    P2 task  Lend a book, and refuse a second loan of it  (T008; after T005, T006, T007)" in shown
    assert "9 tasks to do in 7 waves: 2 in the first, and at most 2 side by side.\n  1. T002, T003\n" in shown
    assert repo.tracker().count() == 0
    repo.write("p.md", "## A\n- [ ] B\n")
    assert [row["title"] for row in repo.json("plan", "p.md", "--format", "bd")] == ["A"]
    assert [row["title"] for row in repo.json("create", "-f", "p.md")] == ["A"]
    assert repo.json("plan", "-", stdin="- [ ] B\n")[0]["plan"] == {
        "format": "checklist",
        "key": "",
        "effect": "created",
        "wave": 1,
    }
    assert "spec-kit" in repo.fails("plan", "p.md", "--format", "jira")["hint"]


PIECES = [*'\n\n\t -#[]{}",*~', "- [ ] ", "- [x] T001 ", "## ", "```", "null", "[]", "depends on ", "2.1", "\n  "]
EDITS = st.lists(st.tuples(st.integers(0, 900), st.integers(0, 30), st.sampled_from(["", *PIECES])), max_size=5)


@seed(4)
@settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([*FILES.values(), ("t.md", samples.BACKLOG["tasks/task-2.1 - Pick.md"])]), EDITS)
def test_a_mangled_file_gives_beads_or_a_clear_error(tracker, sample, edits):
    name, text = sample
    for position, length, piece in edits:
        text = text[:position] + piece + text[position + length :]
    try:
        planned = planning.plan(tracker.context, name, text=text, dry_run=True)
    except BdError as error:
        assert error.message.startswith(name) and error.code != "cycle"
    else:
        assert all(one.bead.title.strip() for one in planned.beads)
