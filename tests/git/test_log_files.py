"""Log files stay few under git's caches, and a revert never makes them conflict."""

import time

import pytest

from tests.tracker.helpers import log_files, titles


@pytest.mark.parametrize("setting", ["core.untrackedCache", "core.splitIndex", "feature.manyFiles"])
def test_an_index_that_is_only_refreshed_starts_no_new_file(repo, setting):
    repo.git("config", setting, "true")
    before = len(log_files(repo))
    for number in range(4):
        repo.create(f"Bead {number}")
        repo.git("status", "-s")
        repo.git("update-index", "--force-write-index")
    assert len(log_files(repo)) == before + 1


@pytest.mark.parametrize("line_ends", ["false", "true"])
def test_a_file_that_a_commit_once_held_is_left_alone(repo, line_ends):
    repo.git("config", "core.autocrlf", line_ends)
    repo.create("First")
    repo.commit()
    repo.git("reset", "-q", "HEAD~")
    held = {path: path.read_bytes() for path in log_files(repo)}
    repo.create("Second")
    assert {path: path.read_bytes() for path in held} == held


@pytest.mark.parametrize(
    ("days", "text", "both_revert"),
    [(1, "word " * 2000, False), (40, "word " * 2000, False), (0, " ".join(map(str, range(900))), True)],
    ids=["the next day", "the next month", "on both sides"],
)
def test_events_logged_again_after_a_revert_merge_cleanly(world, repo, days, text, both_revert):
    def later(days):
        return lambda: int((time.time() + days * 86400) * 1e6)

    repo.tracker(clock=later(100)).create("Reverted", description=text)
    repo.commit()
    mate = world.clone(repo, "mate")
    if both_revert:
        mate.git("revert", "--no-edit", "HEAD")
    mate.tracker(clock=later(100)).create("Theirs")
    mate.commit()
    repo.git("revert", "--no-edit", "HEAD")
    repo.tracker(clock=later(100 + days)).create("Ours")
    repo.commit()
    repo.git("pull", "--no-rebase", "--no-edit", mate.path, "main")
    assert set(titles(world.clone(repo, "fresh"))) == {"Reverted", "Theirs", "Ours"}
