"""Every released config key and variable still has its effect. The config keeps unknown keys, so only that shows it."""

import json

import pytest


@pytest.mark.parametrize("key", ["issue-prefix", "issue_prefix", "prefix"])
def test_the_prefix(repo, key):
    repo.write(".beads/config.yaml", f"{key}: web\n")
    assert repo.create("A").startswith("web-")


@pytest.mark.parametrize(
    ("key", "value", "flags"),
    [
        ("allowed_prefixes", "web", ["--id", "web-1"]),
        ("types.custom", "chapter", ["--type", "chapter"]),
    ],
)
def test_keys_that_allow_more_in_a_new_bead(repo, key, value, flags):
    repo.fails("create", "A", *flags)
    repo.bd("config", "set", key, value)
    assert repo.create("A", *flags)


def test_keys_that_change_a_write(repo):
    bead = repo.create("A", "--notes", "first")
    repo.configure("notes: replace\nstatus.custom: shipped:done\nexport.auto: true\nactor: ana\njson: true")
    repo.configure("create.require-description: true")
    (updated,) = repo.run("update", bead, "--notes", "second", "--status", "shipped").json
    assert (updated["notes"], updated["status"]) == ("second", "shipped")
    assert repo.json("list") == []
    assert json.loads((repo.path / ".beads/issues.jsonl").read_text())["id"] == bead
    assert "description" in repo.fails("create", "B")["error"]
    assert repo.json("create", "B", "--description", "Why")["created_by"] == "ana"


def test_gates(repo):
    repo.configure("gates:\n  lint: none\n  test: git status\n  links: {run: git log, timeout: 7, modes: [RESEARCH]}")
    gates = {gate["name"]: gate for gate in repo.json("gates")}
    assert [gates[name]["run"] for name in ("lint", "test", "links")] == [None, "git status", "git log"]
    assert (gates["links"]["timeout"], gates["links"]["modes"]) == (7, ["RESEARCH"])


def test_the_lease(repo):
    repo.configure("claims.lease: 7")
    tracker = repo.tracker()
    assert tracker.claim(tracker.create("A").id).claim.lease == 7 * 60 * 10**6


def test_keys_that_govern_syncing(world):
    (repo,) = world.team(1)
    shared = world.remote.git("rev-parse", "beads-log")
    repo.create("A")
    for key, value in (("no-push", "true"), ("no-git-ops", "true"), ("sync.remote", "none")):
        repo.bd("config", "set", key, value)
        repo.run("sync")
        assert world.remote.git("rev-parse", "beads-log") == shared, key
        repo.bd("config", "unset", key)
    repo.configure("sync.timeout: 0.0001")
    assert repo.fails("sync")
    assert repo.json("sync", env={"BD_SYNC_TIMEOUT": "120"})["status"] == "synced"


def test_the_warning_about_dolt(repo):
    repo.write(".beads/metadata.json", '{"backend": "dolt"}')
    assert any("Dolt" in warning for warning in repo.tracker().warnings())
    repo.configure("dolt.warn-stale: false")
    assert repo.tracker().warnings() == []


def test_variables(repo, world):
    for name in ("BEADS_ACTOR", "BD_ACTOR"):
        assert repo.json("create", "A", env={name: "ana"})["created_by"] == "ana"
    for name, path in (("BEADS_DIR", ".beads"), ("BEADS_DB", ".beads/beads.db")):
        assert world.folder("elsewhere").json("count", env={name: str(repo.path / path)})["count"] == 2
