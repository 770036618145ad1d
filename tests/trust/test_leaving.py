"""Nothing leaves unasked."""

import pytest

from tests.tracker.helpers import titles
from tests.trust.scenes import on_branch


@pytest.fixture
def vendor(world):
    """Another project's remote, with a shared branch of its own."""
    remote, library = world.repository("vendor.git", "--bare"), world.project("library")
    library.git("remote", "add", "origin", remote.path)
    library.create("Library task")
    library.bd("sync")
    return remote


@pytest.mark.parametrize("has_origin", [True, False])
def test_fetching_another_project_neither_reads_nor_writes_its_beads(world, vendor, has_origin):
    app = world.team(1, synced=False)[0] if has_origin else world.project()
    bead = app.create("Private plan")
    app.git("remote", "add", "vendor", vendor.path)
    app.git("fetch", "-q", "vendor")
    for line in (["start", bead], ["agent", "reserve", "src"], ["handoff", bead, "--next", "More"]):
        app.bd(*line)
    assert titles(app) == ["Private plan"]
    assert not on_branch(vendor, "Private")


def test_a_first_sync_does_not_guess_between_origin_and_a_remote_that_has_the_branch(world, vendor):
    (app,) = world.team(1, synced=False)
    app.create("Private plan")
    app.git("remote", "add", "vendor", vendor.path)
    app.git("fetch", "-q", "vendor")
    assert "sync.remote origin" in app.fails("sync")["hint"]
    assert not on_branch(world.remote, "Private")
    app.bd("config", "set", "sync.remote", "origin")
    app.bd("sync")
    assert (on_branch(world.remote, "Private"), on_branch(vendor, "Private")) == (True, False)


@pytest.mark.parametrize(
    "setting", ["sync.remote: git+file://{}", "sync.git-remote: {}", "sync: {{remote: ../private.git}}"]
)
def test_an_address_is_the_only_place_that_beads_go_even_once_the_setting_is_out_of_sight(world, setting):
    (clone,) = world.team(1)
    private = world.repository("private.git", "--bare")
    clone.configure(setting.format(private.path))
    clone.create("Quiet work")
    clone.bd("sync")
    clone.git("checkout", "-q", ".beads/config.yaml")
    assert clone.tracker().claim(clone.create("Quiet too")).claim.confirmed
    assert on_branch(private, "Quiet work") and on_branch(private, "Quiet too")
    assert not on_branch(world.remote, "Quiet")


def test_an_address_for_dolt_is_refused_and_origin_gets_nothing(world):
    (clone,) = world.team(1)
    clone.configure("sync.remote: dolthub://team/beads")
    clone.bd("update", clone.create("Quiet work"), "--claim")
    assert "Dolt" in clone.fails("sync")["error"]
    assert not on_branch(world.remote, "Quiet")


def test_a_pull_request_cannot_choose_the_remote(project):
    project.outsider.configure(f"sync.remote: {project.fork.path}")
    project.pull_request()
    maintainer = project.maintainer
    maintainer.git("checkout", "-q", "pr")
    maintainer.bd("update", maintainer.create("Private plan"), "--claim")
    assert "none of the team's branches" in maintainer.fails("sync")["error"]
    assert not on_branch(project.fork, "Private")
    maintainer.bd("config", "set", "sync.remote", project.fork.path)
    maintainer.bd("sync")
    assert on_branch(project.fork, "Private")


PLACES = [".beads/config.yaml", ".beads/config.local.yaml", "~/.config/bd/config.yaml", "~/.beads/config.yaml"]
SETTINGS = [
    "no-push: true",
    "no-git-ops: true",
    "dolt:\n  local-only: true",
    "sync.remote: none",
    "routing.default: ~/planning",
    "federation.allowed-remote-patterns: ['https://example.invalid/*']",
    "federation.exclude_types: [task]",
]


@pytest.mark.parametrize(
    ("place", "setting"), [*((place, SETTINGS[0]) for place in PLACES), *((PLACES[1], one) for one in SETTINGS[1:])]
)
def test_upstreams_privacy_settings_hold_wherever_it_reads_them(world, sealed, place, setting):
    (clone,) = world.team(1)
    path = sealed / place[2:] if place.startswith("~") else clone.path / place
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(f"{setting}\n")
    side = clone.worktree("side") if place == PLACES[1] else clone
    side.bd("update", side.create("Private plan"), "--claim")
    side.run("sync")
    assert not on_branch(world.remote, "Private")


def test_a_contributors_beads_stay_out_of_the_project_until_they_say_otherwise(world):
    (clone,) = world.team(1)
    clone.git("config", "beads.role", "contributor")
    clone.bd("update", clone.create("Private plan"), "--claim")
    assert "no-push: false" in clone.bd("sync")
    assert (clone.git("status", "--porcelain"), on_branch(world.remote, "Private")) == ("", False)
    clone.configure("no-push: false")
    clone.bd("sync")
    assert on_branch(world.remote, "Private")


def test_an_excluded_type_stays_here_and_holds_nothing_else_back(two_clones):
    left, right = two_clones
    left.configure("federation.exclude_types: [note, wisp]")
    tracker = left.tracker()
    drafts = [
        {"title": "Private note", "issue_type": "note"},
        {"title": "Public"},
        {"title": "Private wisp", "ephemeral": True},
    ]
    note, *_ = tracker.create_many(drafts)
    assert left.json("sync")["status"] == "synced"
    left.commit()
    right.bd("sync")
    assert titles(right) == ["Public"]
    assert "Private" not in left.git("log", "-p")
    tracker.update(note.id, issue_type="task")
    left.bd("sync")
    right.bd("sync")
    assert titles(right) == ["Private note", "Public"]


@pytest.mark.parametrize("clean", [["-fdxq"], ["-fdXq"]])
def test_stealth_and_its_gates_survive_git_clean(world, clean):
    remote, folder = world.repository("remote.git", "--bare"), world.repository()
    folder.git("remote", "add", "origin", remote.path)
    folder.commit()
    folder.bd("init", "--stealth")
    for gate, command in (("test", "exit 1"), ("lint", "none"), ("typecheck", "none")):
        folder.bd("gates", "set", gate, command)
    bead = folder.create("Private plan")
    folder.git("clean", *clean)
    assert folder.fails("close", bead)["code"] == "evidence_missing"
    assert folder.json("sync")["status"] == "local"
    assert (remote.git("for-each-ref"), folder.git("status", "--porcelain")) == ("", "")


def test_a_tracker_that_git_is_told_to_hide_is_not_published(world):
    remote, folder = world.repository("remote.git", "--bare"), world.repository()
    folder.git("remote", "add", "origin", remote.path)
    folder.write(".git/info/exclude", ".beads/\n")
    folder.write(".beads/issues.jsonl", '{"id":"t-1","title":"Private plan"}\n')
    assert "hide" in folder.json("sync")["reason"]
    assert remote.git("for-each-ref") == ""


def test_no_push_holds_on_a_branch_from_before_the_tracker(world):
    (clone,) = world.team(1)
    clone.create("Public")
    clone.bd("config", "set", "no-push", "true")
    clone.commit()
    clone.git("switch", "-q", "--orphan", "old")
    clone.bd("update", clone.create("Private plan"), "--claim")
    assert not on_branch(world.remote, "Private")
