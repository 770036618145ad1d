import json
import shutil

import pytest

from bd import __version__
from bd.api.teamwork import reserve
from tests.agents.helpers import Clock, check, exchange, log_files
from tests.support import SAMPLES, finish, needs_samples
from tests.tracker.helpers import obey_permissions, posix_only, read_only


def complaints(folder, *flags):
    report = folder.run("--json", "doctor", *flags).json
    return {found["name"]: found for found in report["checks"] if found["status"] != "ok"}


def snapshot(folder, *records):
    folder.write(".beads/issues.jsonl", "".join(json.dumps(record) + "\n" for record in records))


def test_a_sound_tracker_passes_in_upstreams_shape_and_is_left_untouched(repo, world):
    epic = repo.create("Epic", "-t", "epic")
    repo.bd("update", repo.create("Child", "--parent", epic, "-l", "api"), "--claim", "--title", "Renamed")
    repo.bd("dep", "add", epic, "external:other:thing")
    repo.bd("sync", "--flush-only")
    repo.commit()
    report = world.folder("outside").json("doctor", repo.path, "--fix")
    assert (report["path"], report["overall_ok"], report["cli_version"]) == (str(repo.path), True, __version__)
    assert {(found["status"], *found) for found in report["checks"]} == {
        ("ok", "name", "status", "message", "category")
    }
    assert repo.git("status", "--porcelain") == ""


def test_no_tracker_is_a_failed_check(world):
    result = world.folder("empty").run("--json", "doctor")
    assert (result.code, result.json["overall_ok"]) == (1, False)
    assert "bd init" in result.err


def test_an_invalid_config_does_not_stop_the_other_checks(repo):
    assert "BD_CLAIMS_LEASE" in check(repo.fails("doctor", env={"BD_CLAIMS_LEASE": "soon"}), "Config")["fix"]
    repo.configure("claims.lease: -1")
    repo.write(".beads/issues.jsonl", "prose\n")
    found = complaints(repo)
    assert list(found) == ["Config", "Snapshots"]
    assert "config.yaml" in found["Config"]["message"]


@pytest.mark.parametrize("pattern", ["log/", "*.jsonl"])
def test_a_log_ignored_by_accident_is_found_and_let_through(repo, pattern):
    repo.write(".gitignore", f"# junk\n{pattern}\n")
    assert complaints(repo) == {}
    repo.write(".beads/.gitignore", "/local/")
    repo.create("Hidden")
    assert complaints(repo)["Ignore rules"]["detail"] == f".gitignore:2: {pattern}"
    repo.bd("doctor", "--fix")
    assert log_files(repo)[0].name in repo.git("status", "--porcelain", "-uall")


def test_ignoring_the_whole_folder_is_left_to_the_user(repo):
    repo.write(".gitignore", ".beads/\n")
    found = complaints(repo, "--fix")["Ignore rules"]
    assert (found["detail"], "fixable" in found) == (".gitignore:1: .beads/", False)


@pytest.mark.parametrize("flag", ["--branch-only", "--stealth"])
def test_a_log_ignored_on_purpose_is_fine(world, flag):
    folder = world.repository()
    folder.bd("init", flag)
    assert flag in check(folder.json("doctor"), "Ignore rules")["message"]


def test_what_two_offline_clones_bring_together_is_found(world):
    left, right = world.team(2, synced=False)
    fox, owl = left.tracker("fox"), right.tracker("owl")
    fox.create_many([{"id": f"t-{name}", "title": name} for name in "abc"])
    left.commit()
    left.git("push", "-q")
    right.git("pull", "-q")
    for tracker, edge in ((fox, ("t-a", "t-b")), (owl, ("t-b", "t-a"))):
        tracker.add_dependency(*edge)
        tracker.claim("t-c")
        tracker.create(f"Idea of {tracker.actor}", id="t-same")
    assert "the claim on t-c is provisional" in complaints(left)["Unshared events"]["detail"]
    exchange(fox, owl)
    found = complaints(left)
    assert {name: (one["status"], one["detail"]) for name, one in found.items()} == {
        "Id collisions": ("warning", "t-same: 'Idea of fox' and 'Idea of owl'"),
        "Cycles": ("error", "t-a -> t-b -> t-a"),
        "Double claims": ("warning", "t-c: fox holds it; the claim of owl lost"),
    }
    left.bd(*found["Cycles"]["fix"].split("`")[1].split()[1:])
    left.create("Idea of owl")
    fox.close("t-c")
    fox.sync()
    assert complaints(left) == {}


def test_a_claim_that_was_refused_at_once_is_no_double_claim(two_clones):
    fox, owl = two_clones[0].tracker("fox"), two_clones[1].tracker("owl")
    bead = fox.create("Job")
    exchange(fox, owl)
    fox.claim(bead.id)
    assert two_clones[1].fails("--actor", "owl", "update", bead.id, "--claim")["code"] == "already_claimed"
    exchange(fox, owl)
    assert [claim.holder.name for claim in fox.get(bead.id).lost_claims] == ["owl"]
    assert [check(clone.json("doctor"), "Double claims")["status"] for clone in two_clones] == ["ok", "ok"]


def test_two_confirmed_claims_after_a_rewritten_branch_are_an_error(two_clones, world):
    fox, owl = two_clones[0].tracker("fox"), two_clones[1].tracker("owl")
    bead = fox.create("Job")
    exchange(fox, owl)
    tip = world.remote.git("rev-parse", "beads-log")
    fox.claim(bead.id)
    world.remote.git("update-ref", "refs/heads/beads-log", tip)
    owl.claim(bead.id)
    fox.sync()
    assert "confirmed too" in check(two_clones[0].fails("doctor"), "Double claims")["detail"]


def test_damage_on_the_shared_branch_is_named(two_clones):
    left, right = two_clones
    left.git("checkout", "-q", "--detach", "refs/beads/origin")
    left.write("log/x.jsonl", "prose\n")
    left.git("add", "log")
    left.git("commit", "-qm", "By hand")
    left.git("push", "-q", "origin", "HEAD:beads-log")
    right.bd("sync")
    assert complaints(right)["Shared branch"]["detail"].startswith("beads-log:log/x.jsonl:1: not JSON")


def test_a_missing_creation_shows_as_waiting_events_and_a_dangling_edge(repo, world):
    source = world.project("source")
    bead = source.create("Not here yet")
    source.bd("note", bead, "early")
    source.create("Depends on it", "--deps", bead)
    creation, *rest = log_files(source)[0].read_bytes().splitlines(keepends=True)
    repo.write(".beads/log/2026-01/01/rest.jsonl", b"".join(rest))
    repo.write(".beads/deletions.jsonl", '{"id": "t-gone", "ts": "2025-01-01T00:00:00Z"}\n')
    found = complaints(repo, "--check=validate", "--fix", "--yes")
    assert found["Waiting events"]["detail"] == f"{bead}: 1 event by tester"
    assert found["Dangling edges"]["detail"].endswith(f"-> {bead} (blocks)")
    repo.write(".beads/log/2026-01/01/creation.jsonl", creation)
    assert complaints(repo) == {}
    assert len(repo.json("blocked")) == 1


def test_upstream_ids_collide_only_when_their_creation_differs(repo):
    def record(bead, title, created, updated):
        return {"id": bead, "title": title, "created_at": created, "updated_at": f"2025-02-0{updated}T00:00:00Z"}

    snapshot(
        repo,
        record("t-1", "Before renaming", "2025-01-01T00:00:00.6Z", 1),
        record("t-1", "After renaming", "2025-01-01T00:00:01Z", 2),
        record("t-2", "Mine", "2025-01-01T00:00:00Z", 1),
        record("t-2", "Yours", "2025-01-05T00:00:00Z", 2),
    )
    assert complaints(repo)["Id collisions"]["detail"] == "t-2: 'Mine' and 'Yours'"


def test_neglected_work_is_a_warning(repo):
    past = repo.tracker("ghost", clock=Clock(-31 * 24 * 60))
    stale = past.claim(past.create("Abandoned").id)
    epic = repo.create("Epic", "-t", "epic")
    repo.tracker().close(repo.create("Child", "--parent", epic))
    assert check(repo.json("doctor"), "Leases")["detail"].startswith(f"{stale.id}: ghost, 30d")
    found = complaints(repo, "--check=conventions")
    assert f"{epic}: ## Success Criteria" in found.pop("Sections")["detail"]
    assert [one["detail"] for one in found.values()] == [f"{epic}: Epic", f"{stale.id}: Abandoned"]


def test_a_leftover_database_is_moved_only_on_request_and_kept(repo):
    database = repo.write(".beads/beads.db", "never exported")
    assert "only in upstream's database" in check(repo.fails("doctor"), "Upstream database")["message"]
    snapshot(repo, {"id": "t-1", "title": "Exported"})
    assert "beads-ui" in check(repo.json("doctor", "--fix"), "Upstream database")["message"]
    assert repo.fails("doctor", "--check=artifacts", "--clean")["code"] == "needs_confirmation"
    repo.bd("doctor", "--check=artifacts", "--clean", "-y", "--dry-run")
    assert database.exists()
    assert complaints(repo, "--check=artifacts", "--clean", "-y") == {}
    assert [path.read_text() for path in (repo.path / ".git").rglob("beads.db")] == ["never exported"]


def test_only_empty_placeholders_are_pollution_and_cleaning_can_be_undone(repo, tracker):
    trial = tracker.create("Test issue 3").id
    tracker.create_many([{"title": "Test the parser"}, {"title": "test", "description": "Real"}])
    tracker.create_many([{"title": "tmp", "deps": ["x"]}, {"title": "foo", "key": "x"}])
    found = repo.json("doctor", "--check=pollution")
    assert (found["polluted_count"], found["issues"][0]["id"]) == (1, trial)
    assert repo.fails("doctor", "--clean")["code"] == "usage"
    assert repo.fails("doctor", "--check=pollution", "--clean")["code"] == "needs_confirmation"
    repo.bd("doctor", "--check=pollution", "--clean", "--yes")
    assert tracker.count() == 4
    assert tracker.restore(trial).title == "Test issue 3"


@needs_samples
@pytest.mark.parametrize("name", ["odd-records", "prose-lines"])
def test_fixing_a_real_damaged_tracker_keeps_every_line_and_every_bead(repo, name):
    path = shutil.copyfile(SAMPLES / f"data/trackers/{name}.jsonl", repo.path / ".beads/issues.jsonl")
    lines, beads = sorted(path.read_bytes().splitlines()), repo.json("list", "--all", "--limit", "0")
    repo.bd("doctor", "--fix")
    assert (
        sorted(line for file in path.parent.glob("issues.jsonl*") for line in file.read_bytes().splitlines()) == lines
    )
    assert repo.json("list", "--all", "--limit", "0") == beads


@posix_only
def test_the_doctor_and_the_agents_status_work_where_little_or_nothing_can_be_written(repo):
    def confined(*args):
        result = finish(repo.spawn("--json", *args, preexec_fn=obey_permissions))
        assert result.code == 0, result.err
        return result.json

    reserve(repo.context("fox", clock=Clock(-6)), "src", repo.create("Job"), ttl=5)
    with read_only(repo.path):
        assert check(confined("doctor"), "Journal")["status"] == "warning"
        assert confined("agent", "status")["data"]["reservations"] == []
    repo.write(".beads/log/2026-01/01/bad.jsonl", "prose\n")
    with read_only(repo.path / ".git"):
        assert "aside" in check(confined("doctor", "--fix"), "Log")["repaired"][0]
