"""Git itself answers questions about a repository, so its formats and a hook's variables make no difference."""

import pytest

from tests.compat.schema_sessions import SESSIONS
from tests.compat.test_schema import first_id, steps
from tests.compat.upstream import jsonl, record
from tests.support import finish

FORMATS = ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"]


def repository(world, name, *flags):
    folder = world.folder(name)
    folder.git("init", "-q", "--template=", *flags, check=False)
    if not any(folder.path.iterdir()):
        pytest.skip(f"this git does not know {flags[0]}")
    return folder


def project(world, flag):
    folder = repository(world, "project", flag)
    folder.bd("init", "--prefix", "t")
    folder.commit()
    return folder


def waive_on_a_branch(folder):
    folder.bd("close", folder.create("Earlier"), "--waive", "no time")
    folder.commit()
    folder.git("checkout", "-qb", "feature")
    bead = folder.create("Later")
    folder.bd("close", bead, "--waive", "no time")
    folder.commit()
    return bead


@pytest.mark.parametrize("flag", FORMATS)
def test_an_audit_finds_the_closes_of_a_branch(world, flag):
    folder = project(world, flag)
    bead = waive_on_a_branch(folder)
    assert [finding["id"] for finding in folder.fails("audit", "--since", "main")["findings"]] == [bead]


@pytest.mark.parametrize("flag", FORMATS)
def test_a_first_sync_goes_to_the_remote_that_the_branch_follows(world, flag):
    folder = project(world, flag)
    for name in ("fork", "team"):
        folder.git("remote", "add", name, repository(world, f"{name}.git", flag, "--bare").path)
    folder.create("Work")
    assert "cannot tell which remote" in folder.fails("sync")["error"]
    folder.git("push", "-qu", "team", "main")
    report = folder.json("sync")
    assert (report["remote"], report["status"]) == ("team", "synced")


def test_an_audit_in_another_repositorys_hook_reads_its_own(world, repo):
    bead = waive_on_a_branch(repo)
    other = world.project("other").path / ".git"
    hook = {"GIT_DIR": str(other), "GIT_OBJECT_DIRECTORY": str(other / "objects")}
    result = finish(repo.spawn("audit", "--since", "main", "--json", env=hook))
    assert [finding["id"] for finding in result.json["findings"]] == [bead]


@pytest.fixture
def newest_formats(world, monkeypatch):
    """Every new repository is SHA-256, and reftable too where git has it."""
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")


@pytest.mark.parametrize("topic", SESSIONS)
def test_every_command_ends_as_it_does_in_a_usual_repository(world, newest_formats, topic):
    repo = world.project()
    assert len(repo.git("rev-parse", "HEAD")) == 64
    repo.configure("gates: {test: 'true', lint: none, typecheck: none}")
    repo.write("edges.jsonl", jsonl({"from": "t-e", "to": "t-c", "type": "related"}))
    repo.write("old.jsonl", jsonl(record("x-1", dependencies=["x-2"]), record("x-2", dependencies=["x-1"])))
    repo.write("plan.md", "## Planned\n")
    repo.write("graph.json", '{"nodes": [{"key": "a", "title": "A"}]}')
    repo.write(".beads/formulas/ship.formula.toml", 'formula = "ship"')
    repo.write("Makefile", "test:\n\ttrue\n")
    repo.write("broken/SKILL.md", "---\nname: Another Name\n---\n")
    last = None
    for words, _, code in steps(SESSIONS[topic]):
        result = repo.run(*(last if word == "{last}" else word for word in words), "--json")
        assert result.code == code, (words, result.out, result.err)
        last = first_id(result.json) or last


def test_a_team_claims_proves_and_audits_in_the_newest_formats(world, newest_formats):
    one, two = world.team(2)
    one.configure("gates: {test: 'true', lint: none, typecheck: none}")
    one.commit()
    bead = one.create("Work")
    one.bd("sync")
    assert two.json("list") == []
    two.git("fetch", "-q")
    assert [found["id"] for found in two.json("list")] == [bead]

    side = one.worktree("side")
    side.bd("start", bead, "--actor", "ana")
    assert "ana" in two.fails("update", bead, "--claim", "--actor", "bo")["error"]
    side.write("work.py", "done = True\n")
    side.bd("close", bead, "--reason", "It works", "--actor", "ana")
    side.commit()
    one.bd("gates", "set", "test", "true --newer")
    one.commit()
    side.bd("audit", "--since", "main")
    side.bd("sync")
    two.bd("sync")
    assert two.show(bead)["status"] == "closed"
    two.bd("doctor")
