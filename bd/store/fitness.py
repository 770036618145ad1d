"""What the index needs from SQLite, and from the drive that it is on."""

from __future__ import annotations

import contextlib
import os
import sqlite3

from bd.errors import StorageError

OLDEST_SQLITE = (3, 34, 0)  # the first with a trigram tokenizer
_FEATURES = "CREATE VIRTUAL TABLE probe USING fts5 (text, tokenize='trigram'); SELECT json_array()"
_NETWORK_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "ceph", "glusterfs", "lustre"),
    *("gpfs", "beegfs", "sshfs", "rclone", "9p", "drvfs", "vboxsf", "virtiofs"),
}


def require_capable_sqlite() -> None:
    """Asked before an index is made, since a missing feature would pass for damage to it."""
    hint = "Install bd with a Python whose SQLite is 3.34 or later and has FTS5 and JSON, such as one from python.org."
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise StorageError(f"bd needs SQLite 3.34 or later, and this Python has {found}", hint=hint)
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        try:
            db.executescript(_FEATURES)
        except sqlite3.OperationalError as error:
            raise StorageError(f"this Python's SQLite lacks a part that bd needs ({error})", hint=hint) from None


def is_on_network_drive(path: str) -> bool:
    """A write-ahead log needs memory that all its users share, which two machines cannot have."""
    import psutil

    place = os.path.normcase(os.path.realpath(path))
    if place.startswith("\\\\"):  # a Windows share
        return True
    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:  # a sandbox may hide them
        return False
    above = [mount for mount in mounts if place.startswith(os.path.join(os.path.normcase(mount.mountpoint), ""))]
    # Of two mounts at one place, the later hides the earlier.
    mount = max(reversed(above), key=lambda mount: len(mount.mountpoint), default=None)
    return mount is not None and (
        mount.fstype.removeprefix("fuse.") in _NETWORK_SYSTEMS or "remote" in mount.opts.split(",")
    )
