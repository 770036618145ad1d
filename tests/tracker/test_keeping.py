"""An acknowledged write stays, and keeps travelling with the code."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bd import Tracker
from bd.errors import BdError
from bd.store.commits import seal
from tests.tracker.helpers import home, log_files, titles


def titles_in_a_new_clone(world, repo):
    repo.create("later")
    repo.commit()
    return titles(world.clone(repo, "fresh", "--single-branch"))


def delete_index(repo):
    for path in home(repo).glob("index*"):
        path.unlink()


@pytest.mark.parametrize("order", ["index first", "file first"])
@pytest.mark.parametrize("place", ["checkout", "worktree"])
def test_a_new_index_still_knows_what_to_log_again(world, repo, place, order):
    writer = repo.worktree("side") if place == "worktree" else repo
    writer.create("kept")
    if order == "index first":
        delete_index(repo)
        assert titles(repo) == ["kept"]
    repo.git(*(("worktree", "remove", "--force", writer.path) if place == "worktree" else ("clean", "-fdxq")))
    if order == "file first":
        delete_index(repo)
    assert titles_in_a_new_clone(world, repo) == ["kept", "later"]


def test_a_new_index_logs_nothing_twice(repo, tracker):
    tracker.create("one")
    repo.commit()
    tracker.create("two")
    tracker.context.replica.rebuild()
    tracker.create("three")
    assert sum(len(path.read_bytes().splitlines()) for path in log_files(repo)) == 3


def test_beads_of_an_abandoned_branch_are_logged_again(world, repo):
    repo.git("checkout", "-q", "-b", "idea")
    repo.create("kept")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.create("meanwhile")
    repo.git("branch", "-D", "idea")
    assert titles_in_a_new_clone(world, repo) == ["kept", "later", "meanwhile"]


def test_beads_of_a_reverted_commit_are_logged_again(world, repo):
    repo.create("kept")
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD")
    assert titles_in_a_new_clone(world, repo) == ["kept", "later"]


def test_a_moved_checkout_logs_nothing_twice_and_still_guards_its_files(world, repo):
    repo.create("kept")
    moved = world.folder("moved")
    moved.path.rmdir()
    repo.path.rename(moved.path)
    moved.create("two")
    assert sum(len(path.read_bytes().splitlines()) for path in log_files(moved)) == 2
    moved.git("clean", "-fdq")
    assert titles_in_a_new_clone(world, moved) == ["kept", "later", "two"]


def test_a_change_that_could_not_be_read_back_is_refused(tracker):
    bead = tracker.create("one")
    with pytest.raises(BdError, match="cannot be stored"):
        tracker.update(bead.id, notes="a note", metadata={"score": float("nan")})
    assert tracker.warnings() == []


@pytest.mark.parametrize(
    "save", [lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.rstrip()], ids=["crlf", "no last line end"]
)
def test_a_journal_saved_by_an_editor_loses_nothing(repo, save):
    repo.create("one")
    repo.create("two")
    shutil.rmtree(repo.path / ".beads/log")
    journal = home(repo) / "journal"
    journal.write_bytes(save(journal.read_bytes()))
    repo.create("three")
    assert titles(repo) == ["one", "three", "two"]
    assert repo.tracker().warnings() == []


def test_news_in_a_deep_folder_of_the_log_is_noticed(world, repo):
    other = world.project("other")
    for title in ("one", "two"):
        other.create(title)
        repo.write(f".beads/log/a/b/c/{title}.jsonl", log_files(other)[0].read_bytes())
        time.sleep(0.05)  # past the clock tick in which every file counts as changed
        assert title in titles(repo)
        repo.create(f"after {title}")
        time.sleep(0.05)
        titles(repo)


def test_a_sandboxed_write_in_a_moved_worktree_is_noticed(world, repo):
    side = repo.worktree("side")
    time.sleep(0.05)  # past the clock tick in which every file counts as changed
    assert titles(repo) == []
    repo.git("worktree", "move", side.path, world.root / "moved")
    other = world.project("other")
    other.create("sandboxed")
    world.folder("moved").write(".beads/local/journal", (home(other) / "journal").read_bytes())
    assert titles(repo) == ["sandboxed"]


def test_threads_with_a_tracker_each_lose_nothing_while_the_index_is_rebuilt(repo):
    def work(number):
        with Tracker.open(repo.path) as tracker:
            for step in range(5):
                tracker.note(tracker.create(f"{number}-{step}").id, "a note")
                if step == number:
                    tracker.context.replica.rebuild()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [bead.notes for bead in repo.tracker().list()] == ["a note"] * 20
    assert sum(len(path.read_bytes().splitlines()) for path in log_files(repo)) == 40


@pytest.mark.parametrize("git_ran", [False, True])
def test_half_a_line_that_a_killed_writer_left_is_taken_back_unless_git_has_it(world, repo, tracker, git_ran):
    bead = tracker.create("one")
    (log,) = log_files(repo)
    before = log.read_bytes()
    line = seal(
        tracker.context.replica, [{"do": "note", "bead": bead.id, "text": "in flight"}], "t", tracker.now()
    ).line
    tracker.context.replica.journal.append([line])
    log.write_bytes(before + line[:60])
    if git_ran:
        repo.git("add", "-A")
    assert len(tracker.warnings()) == git_ran
    assert log.read_bytes() == before + line[:60] * git_ran
    assert titles_in_a_new_clone(world, repo) == ["later", "one"]
    assert world.folder("fresh").show(bead.id)["notes"] == "in flight"
