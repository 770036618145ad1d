"""The git side of a change: its files, its two sides and its digest."""

import gc
import os
import tempfile

import pytest

from bd.git.changes import ChangedFile, changes_between
from bd.git.run import Git, GitError

LINES = "".join(f"line {number}\n" for number in range(30))


@pytest.fixture
def folder(world):
    made = world.repository()
    made.write("a.txt", LINES)
    made.write("b.txt", "b\n")
    made.commit()
    return made


def since(folder, base="HEAD", target=None):
    return changes_between(Git(str(folder.path), os.environ), base, target)


def test_the_working_tree_has_edits_renames_and_untracked_files_but_not_the_trackers(folder):
    (folder.path / "a.txt").rename(folder.path / "moved ü.txt")
    (folder.path / "b.txt").unlink()
    folder.write("new/c.txt", "one\ntwo\n")
    folder.write(".beads/config.yaml", "gates: {}\n")
    folder.write(".beads/log/x.jsonl", "{}\n")
    changes = since(folder)
    assert set(changes.files) == {
        ChangedFile("a.txt", "moved ü.txt", 0, 0),
        ChangedFile("b.txt", None, 0, 1),
        ChangedFile(None, "new/c.txt", 2, 0),
    }
    assert (changes.before.read("b.txt"), changes.after.read("b.txt")) == (b"b\n", None)
    assert changes.after.text(".beads/config.yaml") == "gates: {}\n"
    assert "+two" in changes.diff_text() and ".beads" not in changes.diff_text()


def test_reading_leaves_nothing_in_the_repository_or_behind(folder, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    folder.write("b.txt", "edited\n")
    folder.write("c.txt", "new\n")

    def stored():
        return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}

    before = stored()
    assert since(folder).paths == ["b.txt", "c.txt"]
    gc.collect()
    assert stored() == before
    assert not os.listdir(tmp_path / "scratch")


def test_before_the_first_commit_everything_is_new(world):
    empty = world.folder("empty")
    empty.git("init")
    empty.write("a.py", "x = 1\n")
    assert since(empty, None).files == [ChangedFile(None, "a.py", 1, 0)]


def test_a_nested_worktree_is_no_part_of_the_change(folder):
    folder.git("worktree", "add", "inner")
    assert since(folder).files == []


def test_a_file_that_became_a_folder_is_read(folder):
    (folder.path / "b.txt").unlink()
    folder.write("b.txt/inner", "other\n")
    assert since(folder).paths == ["b.txt", "b.txt/inner"]


def test_an_unknown_commit_is_named(folder):
    with pytest.raises(GitError, match="does not have the commit --all"):
        since(folder, "--all")


@pytest.mark.parametrize("catch_up", ["rebase", "merge"])
def test_the_digest_outlasts_a_commit_and_catching_up_with_main(folder, catch_up):
    folder.git("config", "core.autocrlf", "true")
    folder.git("switch", "-c", "work")
    folder.write("a.txt", LINES.replace("line 10\n", "ten\n").replace("line 13\n", "thirteen\n"))
    (folder.path / "c.txt").write_bytes(b"saved on Windows\r\n")
    (folder.path / "d.bin").write_bytes(b"\0\1")
    digest = since(folder, "main").digest
    folder.commit()
    assert since(folder, "main", "work").digest == digest
    folder.git("switch", "main")
    folder.write("a.txt", "top\n" + LINES.replace("line 8\n", "eight\n").replace("line 12\n", "between\nline 12\n"))
    folder.commit()
    folder.git("switch", "work")
    folder.git(catch_up, "main")
    assert since(folder, "main").digest == digest


def test_the_digest_differs_for_other_whitespace_places_modes_and_bytes(folder):
    digests = []
    for content in (
        LINES.replace("line 5\n", "line 5\nnew\n").encode(),
        LINES.replace("line 5\n", "line 5\n new\n").encode(),
        LINES.replace("line 9\n", "line 9\nnew\n").encode(),
        b"\0\1",
        b"\0\2",
    ):
        (folder.path / "a.txt").write_bytes(content)
        digests.append(since(folder).digest)
    folder.git("config", "core.fileMode", "false")
    folder.git("update-index", "--chmod=+x", "b.txt")
    digests.append(since(folder).digest)
    assert len(set(digests)) == 6


def test_work_inside_a_submodule_is_a_change(folder, world):
    library = world.repository("library")
    library.write("lib.py", "x = 1\n")
    library.commit()
    folder.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "lib")
    folder.commit()
    folder.write("lib/lib.py", "x = 2\n")
    first = since(folder)
    assert first.paths == ["lib"]
    digest = first.digest
    folder.write("lib/lib.py", "x = 3\n")
    assert since(folder).digest != digest
