"""Output that has nowhere to go, and input that is far too large."""

import os
import subprocess
import sys

import pytest

from tests.support import BD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and sparse files")


def shell(repo, line):
    """Run a line in which `"$@"` is bd."""
    return subprocess.run(["sh", "-c", line, "sh", *BD], cwd=repo.path, capture_output=True, text=True, timeout=120)


def huge(path, mebibytes=1500):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(mebibytes << 20)
    return path


@pytest.mark.parametrize(
    ("line", "code"),
    [("show t-none", 1), ("show t-none --json", 1), ("update t-none t-a -p 0", 1), ("list", 0), ("board --watch", 0)],
)
def test_a_closed_pipe_changes_neither_the_exit_code_nor_the_work(repo, line, code):
    repo.create("One", "--id", "t-a")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe, repo.spawn(*line.split(), stdout=pipe, stderr=pipe) as process:
        try:
            assert process.wait(120) == code
        finally:
            process.kill()
    assert repo.show("t-a")["priority"] == (0 if "update" in line else 2)


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_write_lands_with_its_streams_closed(repo, closing):
    done = shell(repo, f'"$@" create One {closing}')
    assert (done.returncode, done.stderr) == (0, "")
    assert [bead["title"] for bead in repo.json("list")] == ["One"]


def test_output_to_a_full_disk_is_a_failure_in_words(repo):
    repo.create("One")
    done = shell(repo, '"$@" export >/dev/full')
    assert done.returncode == 1
    assert done.stderr.startswith("Error: the command ran, but its output could not be written (No space left")


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("note t-a --file big", 16),
        ("note t-a --stdin <big", 16),
        ("note t-a --stdin </dev/zero", 16),
        ("update t-a --metadata @big", 64),
        ("plan big", 8),
        ("import big", 1024),
        ("import - <big", 1024),
    ],
)
def test_a_huge_input_is_refused_with_too_little_memory_to_read_it(repo, line, limit):
    repo.create("One", "--id", "t-a")
    huge(repo.path / "big")
    done = shell(repo, f'ulimit -v 800000; "$@" {line}')
    assert done.returncode == 1
    assert f"is larger than {limit} MiB" in done.stderr


@pytest.mark.parametrize(("name", "code"), [("config.yaml", 1), ("issues.jsonl", 0), ("log/2020-01/01/a.jsonl", 0)])
def test_a_huge_file_in_the_tracker_is_named(repo, name, code):
    repo.create("One")
    huge(repo.path / ".beads" / name)
    done = shell(repo, 'ulimit -v 800000; "$@" list')
    assert (done.returncode, "One" in done.stdout) == (code, not code)
    assert name in done.stderr and "is larger than" in done.stderr


def test_a_file_within_the_limit_but_beyond_the_memory_is_refused_in_words(repo):
    huge(repo.path / "big", 900)
    assert "big: is too large for the free memory" in shell(repo, 'ulimit -v 800000; "$@" import big').stderr
