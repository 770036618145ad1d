"""Git itself answers questions about a repository, so its formats and a hook's variables make no difference."""

import pytest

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
