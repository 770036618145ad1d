"""What the tracker's tests share."""

import contextlib
import ctypes
import os
import stat
import sys
import time
from pathlib import Path

import pytest

from bd.tracker.exporting import export_lines

# `make soak` raises this to run the randomised tests for longer.
SOAK = int(os.environ.get("SOAK", "1"))

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes and permissions")


class Clock:
    """The real time plus an offset, in microseconds."""

    def __init__(self, offset=0):
        self.offset = offset

    def __call__(self):
        return time.time_ns() // 1000 + self.offset


def everything(tracker):
    """All that a tracker can answer, for comparing two of them."""
    beads = tracker.context.select().beads()
    return {
        "export": list(export_lines(tracker.context, everything=True)),
        "detail": {bead.id: (bead.detail, bead.blocked) for bead in beads},
        "ready": [bead.id for bead in tracker.ready()],
    }


def titles(folder):
    return sorted(bead["title"] for bead in folder.json("list", "--all"))


def log_files(folder):
    return sorted((folder.path / ".beads/log").rglob("*.jsonl"))


def home(folder):
    return Path(folder.git("rev-parse", "--path-format=absolute", "--git-common-dir")) / "beads"


def sync_all(*clones):
    for clone in (*clones, *clones[:-1]):
        clone.bd("sync")


def obey_permissions():
    """For `preexec_fn`: makes root heed permission bits, by dropping CAP_DAC_OVERRIDE from the bounding set."""
    if os.geteuid() == 0 and sys.platform == "linux":
        ctypes.CDLL(None).prctl(24, 1)


@contextlib.contextmanager
def read_only(*roots):
    paths = [path for root in roots for path in (root, *root.rglob("*"))]
    modes = [path.stat().st_mode for path in paths]
    for path, mode in zip(paths, modes, strict=True):
        path.chmod(mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    try:
        yield
    finally:
        for path, mode in zip(paths, modes, strict=True):
            path.chmod(mode)


def script(folder, name, body):
    path = folder.write(name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
