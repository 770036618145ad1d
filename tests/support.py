"""Real repositories, and two ways to run `bd` in them."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from bd import Tracker
from bd.cli.main import main
from bd.tracker.transaction import transaction

PROJECT = Path(__file__).parent.parent
SAMPLES = PROJECT.parent / "shared"
BD = [sys.executable, "-m", "bd"]

needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample data is not here")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Folder:
    """A directory in which to run git and bd."""

    def __init__(self, path, world):
        self.path = Path(path)
        self._world = world

    def git(self, *args, check=True):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, text=True)
        assert not check or done.returncode == 0, f"git {args}: {done.stdout}{done.stderr}"
        return done.stdout.strip()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def commit(self, message="work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def configure(self, yaml):
        """Add lines to the tracker's config."""
        path = self.path / ".beads/config.yaml"
        path.write_text(path.read_text() + yaml + "\n")

    def run(self, *args, stdin="", env=None):
        """Run bd in this process, which is quick, whatever the outcome."""
        out, err = io.StringIO(), io.StringIO()
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        before, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO(data))
        try:
            with contextlib.chdir(self.path), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
                code = main([*map(str, args)], {**os.environ, **(env or {})})
        finally:
            sys.stdin = before
        return Result(code, out.getvalue(), err.getvalue())

    def bd(self, *args, **how):
        """Run bd, require success, and return what it printed."""
        result = self.run(*args, **how)
        assert result.code == 0, f"bd {args}: {result.out}{result.err}"
        return result.out

    def json(self, *args, **how):
        return json.loads(self.bd("--json", *args, **how))

    def fails(self, *args, **how):
        """Run bd, require exit 1, and return the JSON error."""
        result = self.run("--json", *args, **how)
        assert result.code == 1, f"bd {args} exited {result.code}: {result.out}{result.err}"
        return result.json

    def create(self, title, *args):
        return self.json("create", title, *args)["id"]

    def show(self, bead_id):
        return self.json("show", bead_id)[0]

    def spawn(self, *args, env=None, **popen):
        """Start bd as a process of its own; `finish` waits for it."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*BD, *map(str, args)], cwd=self.path, env={**os.environ, **(env or {})}, **pipes | popen
        )

    def tracker(self, actor=None, **options):
        return self._world.enter_context(Tracker.open(self.path, actor=actor, **options))

    def context(self, actor=None, **options):
        """What the functions of `bd.api` and the features take."""
        return self.tracker(actor, **options).context

    def worktree(self, name):
        path = self._world.root / name
        self.git("worktree", "add", "-q", "-b", path.name, path)
        return Folder(path, self._world)


def finish(process, timeout=120):
    out, err = process.communicate(timeout=timeout)
    return Result(process.returncode, out.decode(), err.decode())


class World(contextlib.ExitStack):
    def __init__(self, root):
        super().__init__()
        self.root = Path(root)

    def folder(self, name):
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return Folder(self.root / name, self)

    def repository(self, name="project", *flags):
        """A git repository with no commit and no tracker."""
        folder = self.folder(name)
        folder.git("init", "-q", "--template=", *flags)
        return folder

    def project(self, name="project"):
        folder = self.repository(name)
        folder.bd("init", "--prefix", "t")
        folder.commit("start")
        return folder

    def clone(self, source, name, *flags):
        self.folder(".").git("clone", "-q", "--template=", *flags, source.path.as_uri(), name)
        return self.folder(name)

    def team(self, size, *, synced=True):
        """Clones of the bare repository `self.remote`."""
        self.remote = self.repository("remote.git", "--bare")
        first = self.project("clone0")
        first.git("remote", "add", "origin", self.remote.path)
        first.git("push", "-q", "-u", "origin", "main")
        if synced:
            first.bd("sync")
        return [first, *(self.clone(self.remote, f"clone{n}") for n in range(1, size))]


@contextlib.contextmanager
def changing(tracker):
    """Add ops to one event by hand, with no rule checked."""
    with transaction(tracker.context) as tx:
        yield tx.change
