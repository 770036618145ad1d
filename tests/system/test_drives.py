"""What bd needs of SQLite and of the drive, and a clone that a Unix group shares."""

import contextlib
import os
import sqlite3
import stat
import sys
from types import SimpleNamespace

import psutil
import pytest

from bd.text.files import write_atomically
from tests.tracker.helpers import home

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")


@pytest.fixture
def private_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


def open_to_group(paths):
    for path in paths:
        path.chmod(path.stat().st_mode | (0o2070 if path.is_dir() else 0o060))


def shut_to_group(*folders):
    paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    return [path for path in paths if ~path.stat().st_mode & (0o070 if path.is_dir() else 0o060)]


@posix_only
def test_all_that_bd_makes_in_a_shared_clone_is_open_to_the_group(world, private_umask):
    repo = world.repository("shared", "--shared=group")
    open_to_group([repo.path])
    repo.git("remote", "add", "origin", world.repository("remote.git", "--bare").path)
    repo.bd("init", "--prefix", "t")
    repo.configure("gates: {test: 'true', lint: none, typecheck: none}")
    repo.commit()
    held_open = repo.tracker()
    bead = held_open.create("Work").id
    for line in ("sync", f"start {bead}", "route fix the crash", "remember this", f"close {bead}", "doctor --fix"):
        repo.bd(*line.split())
    held_open.ready()
    assert list(home(repo).glob("*-shm")) and list(home(repo).rglob("*.log"))
    assert shut_to_group(home(repo), repo.path / ".beads") == []


@posix_only
def test_a_home_from_before_the_clone_was_shared_is_opened_too(private_umask, repo):
    repo.create("Work")
    open_to_group([repo.path / ".git"])
    repo.bd("list")
    assert shut_to_group(home(repo)) == []


@posix_only
@pytest.mark.parametrize("mode", [0o755, 0o1777], ids=["the user's own", "like /tmp"])
def test_the_umask_holds_in_a_folder_that_is_not_a_groups(tmp_path, private_umask, mode):
    tmp_path.chmod(mode)
    write_atomically(tmp_path / "file", "text")
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600


def test_an_old_sqlite_is_named(world, repo, monkeypatch):
    clone = world.clone(repo, "clone")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "needs SQLite 3.34 or later, and this Python has 3.31.1" in clone.fails("list")["error"]


@pytest.mark.parametrize(("system", "mode"), [("ext4", "wal"), ("nfs4", "delete"), ("fuse.sshfs", "delete")])
def test_an_index_on_a_network_drive_has_no_write_ahead_log(world, monkeypatch, system, mode):
    mounts = [(world.root.parent, "nfs"), (world.root, system), (world.root / "pro", "cifs")]
    table = [SimpleNamespace(mountpoint=str(place), fstype=kind, opts="rw") for place, kind in mounts]
    with monkeypatch.context() as while_created:
        while_created.setattr(psutil, "disk_partitions", lambda all: table)
        repo = world.project()
        repo.create("First")
    repo.create("Second")
    assert len(repo.json("list")) == 2
    with contextlib.closing(sqlite3.connect(next(home(repo).glob("index-*.sqlite3")))) as index:
        assert index.execute("PRAGMA journal_mode").fetchone() == (mode,)


@posix_only
def test_on_macos_the_journal_is_flushed_through_the_drives_cache(repo, monkeypatch):
    import fcntl

    tracker, flushed = repo.tracker(), []
    tracker.create("First")
    with monkeypatch.context() as macos:
        macos.setattr(sys, "platform", "darwin")
        macos.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        macos.setattr(fcntl, "fcntl", lambda descriptor, order: flushed.append((os.fstat(descriptor).st_ino, order)))
        tracker.create("Second")
    assert ((home(repo) / "journal").stat().st_ino, 51) in flushed
