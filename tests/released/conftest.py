"""The released commit, run from a temporary folder by this interpreter."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.speed import revision
from tests.support import Folder, Result


class ReleasedFolder(Folder):
    """A directory in which `bd` is the released one."""

    def __init__(self, folder, source, server):
        super().__init__(folder.path, None)
        self._source = source
        self._server = server

    def run(self, *args):
        request = {"words": [*map(str, args)], "cwd": str(self.path), "env": dict(os.environ)}
        print(json.dumps(request), file=self._server.stdin, flush=True)
        line = self._server.stdout.readline()
        assert line, f"the released code crashed on {args}"
        reply = json.loads(line)
        strays = [path for path in reply.pop("sources") if not path.startswith(str(self._source))]
        assert not strays, "this is not the released code"
        return Result(**reply)

    def spawn(self, *args):
        return super().spawn(*args, env={"PYTHONPATH": str(self._source)})


@pytest.fixture(scope="session")
def released_source(tmp_path_factory):
    if not revision.is_here(revision.RELEASED):
        pytest.skip(f"the released commit {revision.RELEASED[:7]} is not here, as in a shallow clone or an sdist")
    folder = tmp_path_factory.mktemp("released")
    revision.unpack(revision.RELEASED, folder)
    return folder


@pytest.fixture
def released(released_source):
    """Turns a `Folder` into one whose `bd` is the released one."""
    words = [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))]
    env = {**os.environ, "PYTHONPATH": str(released_source), "PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(words, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield lambda folder: ReleasedFolder(folder, released_source, server)
