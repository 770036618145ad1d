"""Runs a real upstream program in a folder, with no daemon and no network."""

import json
import os
import subprocess

import pytest

from tests.compat.upstream import LIVE, parse

VARIABLES = {"beads-0.49": "BD_TEST_BEADS_0_49", "beads-1.0": "BD_TEST_BEADS_1_0", "br": "BD_TEST_BR"}
_PATHS = {name: os.environ.get(variable) for name, variable in VARIABLES.items()}  # before a test is sealed off
_QUIET = {
    "BEADS_NO_DAEMON": "1",
    "BEADS_AUTO_START_DAEMON": "false",
    "DOLT_DISABLE_EVENT_FLUSH": "1",
    "RUST_LOG": "error",
}
_INIT = {
    "beads-0.49": "init -q --prefix t --skip-hooks --skip-merge-driver",
    "beads-1.0": "init -q --prefix t --skip-hooks --skip-agents --non-interactive",
    "br": "init --prefix t",
}
_IMPORT = {"beads-0.49": f"import -i {LIVE}", "beads-1.0": f"import {LIVE}", "br": "sync --import-only"}
_EXPORT = {"beads-0.49": f"export -o {LIVE}", "beads-1.0": f"export -o {LIVE}", "br": "sync --flush-only"}


class Upstream:
    def __init__(self, name, folder, cache):
        if not (path := _PATHS[name]):
            pytest.skip(f"{VARIABLES[name]} does not give the path of {name}")
        self.name = name
        self.folder = folder
        self._path = path
        self._env = _QUIET | {"XDG_CACHE_HOME": str(cache), "BEADS_ACTOR": "mate", "BD_ACTOR": "mate"}
        folder.git("config", "beads.role", "maintainer")

    def run(self, *words, harmless=None):
        line, env = [self._path, *map(str, words)], os.environ | self._env
        done = subprocess.run(line, cwd=self.folder.path, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        said = (done.stdout + done.stderr).decode()
        assert done.returncode == 0 or (harmless and said.startswith(harmless)), f"{self.name} {words}: {said}"
        return done.stdout.decode()

    def init(self):
        self.run(*_INIT[self.name].split())

    def create(self, title, *flags):
        return self.run("create", title, "--silent", *flags).strip()

    def delete(self, bead_id):
        self.run("delete", bead_id, "--force")

    def ready(self):
        self.take_in()  # classic will not answer while the file is newer than its last import
        return {row["title"] for row in json.loads(self.run("ready", "--json", "--limit", "100"))}

    def take_in(self):
        """Dolt fails where the file has no news for it, even if the file is its own."""
        self.run(*_IMPORT[self.name].split(), harmless="Error: commit: dolt commit: Error 1105: nothing to commit")

    def write_out(self):
        """Returns its lines by id. `br` writes only after a change unless it is forced to."""
        self.run(*_EXPORT[self.name].split(), *(["--force"] if self.name == "br" else []))
        return {line["id"]: line for line in parse((self.folder.path / LIVE).read_text()) if "id" in line}

    def pull(self):
        self.folder.git("pull", "-q", "--no-rebase")
        self.take_in()

    def push(self):
        lines = self.write_out()
        self.folder.commit("their work")
        self.folder.git("push", "-q")
        return lines
