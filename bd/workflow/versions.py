"""Runs gates on other versions of a bead's work: with some files as they were before it, or broken on purpose.

One scratch copy serves them all. It is made only when an outcome is not yet known for that content.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from bd.git.changes import Side
from bd.git.fingerprint import Content, blob_digest
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import GateRun
from bd.model.gate import Gate
from bd.tracker.heartbeat import kept_alive
from bd.workflow import standing
from bd.workflow.runner import GateRunner, Watch, runner_in
from bd.workflow.work import Work

if TYPE_CHECKING:
    from bd.workflow.scratch import Scratch

_ROUND = ["scratch round"]
BREAKAGE = "broken_on_purpose_by_bd"
_BROKEN_FILE = f"{BREAKAGE} ) ] {BREAKAGE} (\n".encode()  # a syntax error in any language


class Version(NamedTuple):
    """The work, with the `old` files as they were before it and the `broken` ones unreadable as code."""

    label: str
    old: frozenset[str] = frozenset()
    broken: frozenset[str] = frozenset()


NEW_CODE = Version("new code, in a scratch copy")


def forget_scratch_runs(store: GateRunner) -> None:
    """For when something besides the content has changed, such as an installed tool."""
    store.keep(_ROUND, {"id": os.urandom(8).hex()})


class Versions:
    """`work.base` must be a commit. Running raises a `BdError` if the copy cannot be made."""

    def __init__(self, work: Work, bead: Bead, content: Content, watch: Watch | None) -> None:
        assert work.base
        self._base = work.base
        self._work = work
        self._bead = bead
        self._ctx = work.copy.ctx
        self._content = content
        self._watch = watch
        self._store = runner_in(self._ctx, work.copy.directory)
        self._before = Side(work.copy.git, work.base)
        self._cleanup = contextlib.ExitStack()
        self._held = NEW_CODE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def changed(self) -> frozenset[str]:
        """The changed files. A submodule is not among them, since only the clone's own history is at hand."""
        root = self._work.copy.git.directory
        folders = {
            path for path in self._work.paths if path not in self._content.files and os.path.isdir(f"{root}/{path}")
        }
        return frozenset(path for path in self._work.paths if path not in folders or self.existed(path))

    @property
    def baseline(self) -> Version:
        return Version("at the baseline", old=self.changed)

    def existed(self, path: str) -> bool:
        return path in self._before.blobs

    @cached_property
    def _old_modes(self) -> dict[str, str]:
        rows = (row.partition("\t") for row in self._work.copy.git.names("ls-tree", "-r", "-z", self._base))
        return {path: entry.partition(" ")[0] for entry, _, path in rows}

    def digest(self, version: Version) -> str:
        """The fingerprint that the working tree would have with this content."""
        self._before.load(version.old)
        files = {path: digest for path, digest in self._content.files.items() if path not in version.old}
        for path in filter(self.existed, version.old):
            files[path] = blob_digest(self._old_modes[path], self._before.read(path) or b"")
        return Content.of(files | dict.fromkeys(version.broken, BREAKAGE)).digest

    def recorded(self, gate: str, spec: Gate, version: Version) -> GateRun | None:
        """A run that was made in a real checkout, at a time when it held this very content."""
        command, digest, folder = spec.run or "", self.digest(version), standing.folder_of(self._ctx, spec)
        on_bead = standing.runs_of(self._bead, gate, command, digest, folder)
        runs = [run for run in (*on_bead, self._store.last_run(gate, command, digest, folder)) if run]
        clear = [run for run in runs if run.status in ("pass", "fail") and not run.changed]
        if len({run.exit == 0 for run in clear}) != 1 or clear[-1].flaky:
            return None
        return clear[-1]._replace(status="fail" if clear[-1].exit else "pass")

    def known(self, gate: str, spec: Gate, version: Version) -> GateRun | None:
        """An earlier run in a scratch copy."""
        kept = self._store.kept(self._key(gate, spec, version))
        return facts.parse(GateRun, kept) if kept else None

    def run(self, gate: str, spec: Gate, version: Version) -> GateRun:
        if known := self.known(gate, spec, version):
            return known
        from bd.workflow.redirecting import redirected

        scratch = self._scratch
        self._hold(version)
        command, env = redirected(spec.run or "", self._ctx.env, self._work.copy, scratch.root)
        runner = runner_in(self._ctx, scratch.directory, env)
        label = f"{gate} ({version.label})"
        [(run, _)] = runner.attempts(gate, spec._replace(run=command, retries=0), "", self._watch, label=label)
        run = run._replace(tail=run.tail.replace(scratch.root, self._work.copy.git.directory))
        self._store.keep(self._key(gate, spec, version), facts.stored(run))
        return run

    def _key(self, gate: str, spec: Gate, version: Version) -> list[object]:
        """What a gate imports depends on the checkout, so one checkout's outcome does not serve another."""
        config, copy = self._ctx.config, self._work.copy
        place = [copy.directory, spec.dir, config.setup, config.copied_files, self._store.kept(_ROUND)]
        return ["scratch", gate, spec.run, spec.timeout, spec.junit, *place, self.digest(version)]

    @cached_property
    def _scratch(self) -> Scratch:
        from bd.workflow.scratch import scratch_copy

        self._cleanup.enter_context(kept_alive(self._ctx))
        return self._cleanup.enter_context(scratch_copy(self._ctx, watch=self._watch))

    def _hold(self, version: Version) -> None:
        held, self._held = self._held, version
        self._scratch.take(sorted((held.old - version.old) | (held.broken - version.broken)))
        if older := version.old - held.old:
            self._scratch.restore(self._base, sorted(older))
        for path in version.broken - held.broken:
            self._scratch.write(path, _BROKEN_FILE)

    def old_code(self, commands: Iterable[str], test_paths: Collection[str]) -> Version:
        """The code as it was, under the new tests.

        The files that start the tests stay new too, unless nothing else changed. Otherwise a script that the old
        commit lacks would pose as a failing test.
        """
        words = {word.strip("'\";").removeprefix("./") for command in commands for word in command.split()}
        changed = self.changed - set(test_paths)
        starters = {path for path in changed if _starts_tests(path, words)}
        return Version("old code, new tests", old=changed - starters or changed)


_BUILD_FILES = ("makefile", "gnumakefile", "justfile", "package.json", "tox.ini", "noxfile.py", "pytest.ini")


def _starts_tests(path: str, command_words: set[str]) -> bool:
    name = path.rpartition("/")[2]
    is_called = any(path == word or path.endswith(f"/{word}") for word in command_words)
    return name.lower() in _BUILD_FILES or (is_called and ("test" in name or "check" in name))
