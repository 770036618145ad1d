"""A filter gives the right list or an error, however it is repeated and whatever the default hides."""

import shlex

import pytest

from bd.errors import InvalidInput
from bd.text.times import DAY
from tests.everyday.helpers import add, call_tool, ids


@pytest.fixture
def mixed(repo):
    """Beads `ant`, `bee` and `cow`, which differ in every field and are all ready."""
    add(repo, "ant", issue_type="task", priority=0, assignee="ana", labels=["red"])
    add(repo, "bee", issue_type="bug", priority=1, assignee="bo", labels=["green"])
    add(repo, "cow", issue_type="chore", priority=3, assignee="cy", labels=["blue"])
    return repo


@pytest.fixture
def statuses(repo):
    """A bead named after each status."""
    add(repo, "open", "in_progress", "deferred", "pinned", "closed")
    for status in ("in_progress", "deferred", "pinned", "closed"):
        repo.bd("update", f"t-{status}", "--status", status)
    return repo


def assert_finds(repo, line, names):
    command, *flags = shlex.split(line)
    expected, found = {f"t-{name}" for name in names.split()}, repo.json(command, *flags)
    if command == "count":
        assert found["count"] == len(expected), line
    elif command == "board":
        lanes = ("ready", "in_progress", "blocked", "done")
        assert {bead["id"] for lane in lanes for bead in found[lane]["beads"]} == expected, line
    else:
        assert {bead["id"] for bead in found} == expected, line


@pytest.mark.parametrize("command", ["list", "list --ready", "ready", "count", "search Work", "board"])
def test_repeated_filters_are_a_union(mixed, command):
    for flags in (
        "-t task -t bug",
        "--type bug,task",
        "-p 0 -p 1",
        "-p P1,P0",
        "-a ana --assignee bo",
        "--label-any red --label-any green",
        "-t task,bug -t chore -p 0 -p 1",
    ):
        assert_finds(mixed, f"{command} {flags}", "ant bee")


@pytest.mark.parametrize("command", ["list", "ready", "count", "search Work", "board"])
def test_repeated_exclusions_and_labels_all_apply(mixed, command):
    assert_finds(mixed, f"{command} --exclude-type task --exclude-type bug", "cow")
    assert_finds(mixed, f"{command} --exclude-label red --exclude-label green", "cow")
    mixed.bd("label", "add", "t-ant", "green")
    assert_finds(mixed, f"{command} -l red -l green", "ant")


@pytest.mark.parametrize("command", ["list", "count", "search Work"])
def test_statuses_are_joined_and_excluded(statuses, command):
    for flags, names in {
        "-s open -s closed": "open closed",
        "--state deferred --status open,pinned": "deferred open pinned",
        "-s all --exclude-status open --exclude-status pinned,deferred": "in_progress closed",
        "-s open,closed --exclude-status closed": "open",
    }.items():
        assert_finds(statuses, f"{command} {flags}", names)
    assert "opne" in statuses.fails(*command.split(), "--exclude-status", "opne")["error"]


def test_excluding_a_status_keeps_the_usual_defaults(statuses):
    assert_finds(statuses, "list --exclude-status deferred", "open in_progress")


def test_repeated_parents_are_a_union(repo):
    add(repo, "north", "south", "east", issue_type="epic")
    add(repo, "wall")
    for side in ("north", "south", "east"):
        add(repo, f"{side}.1", parent=f"t-{side}")
        add(repo, f"{side}.2", parent=f"t-{side}", deps=["t-wall"])
    parents = "--parent t-north --parent t-south"
    assert_finds(repo, f"ready {parents}", "north.1 south.1")
    assert_finds(repo, f"blocked {parents}", "north.2 south.2")
    for command in ("list", "board"):
        assert_finds(repo, f"{command} {parents}", "north.1 north.2 south.1 south.2")


def test_other_repeated_filters_are_refused(mixed):
    for line in (
        "list --title ant --title bee",
        "list --label-pattern r* --label-pattern g*",
        "list --due-before 2030-01-01 --due-before 2031-01-01",
        "count --priority-max 0 --priority-max 3",
        "search Work --desc-contains a --desc-contains b",
        "ready --has-metadata-key a --has-metadata-key b",
        "board --has-metadata-key a --has-metadata-key b",
        "list --metadata-field team=a --metadata-field team=b",
        "stale --days 1 --days 90",
    ):
        assert mixed.run(*line.split()).code != 0, line


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("list", "--status --type --priority --assignee --label --label-any --id --parent --spec --label-pattern"),
        ("list", "--label-regex --has-metadata-key --metadata-field --created-after --due-before --priority-min"),
        ("ready", "--type --priority --assignee --label --label-any --parent"),
        ("ready --claim", "--type --priority --label --label-any --parent"),
        ("count", "--status --type --priority --assignee --label --id"),
        ("search Work", "--status --type --priority --assignee --label --id"),
        ("board", "--type --priority --assignee --label --parent"),
        ("blocked", "--parent"),
        ("stale", "--status"),
    ],
)
def test_an_empty_filter_is_an_error(repo, command, flags):
    add(repo, "ant")
    accepted = [(f, v) for f in flags.split() for v in ("", " ") if repo.run(*command.split(), f, v).code == 0]
    assert accepted == []


def test_a_list_of_only_commas_is_an_error(mixed):
    flags = ("--status", "--type", "--priority", "--label", "--label-any", "--id", "--parent")
    assert [flag for flag in flags if mixed.run("list", flag, ",").code == 0] == []


@pytest.mark.parametrize("command", ["search", "query"])
def test_an_empty_question_is_an_error(mixed, command):
    assert mixed.run(command, " ").code != 0


def test_a_filter_finds_what_the_default_hides(statuses):
    add(statuses, "gate", issue_type="gate")
    for line, names in {
        "list --closed-after 2001-01-01": "closed",
        "list --closed-before 2099-01-01": "closed",
        "list --id t-closed,t-pinned,t-gate": "closed pinned gate",
        "list --pinned": "pinned",
        "list --deferred": "deferred",
        "list -t gate": "gate",
        "count --closed-after 2001-01-01": "closed",
        "search Work --closed-after 2001-01-01": "closed",
        "search Work --id t-closed": "closed",
        "query closed>2001-01-01": "closed",
        "query id=t-closed": "closed",
        "query status=closed": "closed",
        "query pinned=true": "pinned",
        "query 'closed>2001-01-01 OR id=t-open'": "closed open",
        "query type=gate": "gate",
    }.items():
        assert_finds(statuses, line, names)


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("-s open -s deferred", "open deferred"),
        ("-s closed", "closed"),
        ("-s all", "open deferred closed"),
    ],
)
def test_stale_takes_any_statuses(repo, tracker, flags, names):
    long_ago = tracker.now() - 90 * DAY
    earlier = repo.tracker(clock=lambda: long_ago)
    for status in ("open", "deferred", "closed"):
        earlier.update(earlier.create("Old", id=f"t-{status}").id, status=status)
    add(repo, "fresh")
    assert_finds(repo, f"stale {flags}", names)


def test_a_mistyped_status_in_a_query_is_an_error(statuses):
    assert "opne" in statuses.fails("query", "status=opne")["error"]


def test_python_joins_the_values_of_a_filter(mixed, tracker):
    for filters in ({"issue_type": ["task", "bug"]}, {"priority": [0, 1]}, {"assignee": ["ana", "bo"]}):
        for page in (tracker.list(**filters), tracker.ready(**filters), tracker.search("Work", **filters)):
            assert {bead.id for bead in page} == {"t-ant", "t-bee"}, filters
        assert tracker.count(**filters) == 2
    assert [bead.id for bead in tracker.list(priority=0)] == ["t-ant"]


@pytest.mark.parametrize("name", ["status", "issue_type", "priority", "assignee", "labels", "labels_any", "parent"])
def test_python_refuses_an_empty_filter(repo, tracker, name):
    add(repo, "ant")
    for method in (tracker.list, tracker.ready, tracker.blocked, tracker.count, tracker.claim_next):
        for empty in ("", [" "]):
            with pytest.raises(InvalidInput):
                method(**{name: empty})


@pytest.mark.parametrize("name", ["ids", "status", "issue_type", "priority", "assignee", "labels_any", "parent"])
def test_a_choice_among_no_values_matches_nothing(mixed, tracker, name):
    none = {name: []}
    assert [*tracker.list(**none), *tracker.ready(**none), *tracker.search("Work", **none)] == []
    assert tracker.count(**none) == 0
    assert tracker.claim_next(**none) is None


def test_python_and_mcp_find_what_the_default_hides(statuses, tracker):
    assert [bead.id for bead in tracker.list(closed_after="2001-01-01")] == ["t-closed"]
    assert tracker.count(exclude_status=["open", "closed"]) == 3
    for query, bead in {"closed>2001-01-01": "t-closed", "pinned=true": "t-pinned"}.items():
        assert [row["id"] for row in call_tool(statuses, "find", query=query)["beads"]] == [bead]


def test_a_due_day_lasts_until_its_end(repo, tracker):
    bead = repo.create("Report", "--due", "2031-03-05")
    assert ids(repo, "list", "--due-after", "2031-03-05T23:00", "--due-before", "2031-03-06T00:01") == {bead}
    due = tracker.get(bead).instant("due_at")
    assert repo.tracker(clock=lambda: due - 1).count(overdue=True) == 0
    assert repo.tracker(clock=lambda: due + DAY).count(overdue=True) == 1
