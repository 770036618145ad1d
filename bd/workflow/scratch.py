"""A throwaway copy of the project, in which gates run on content that the user's checkout does not hold.

The copy is a repository of its own that borrows the clone's objects. A worktree would share the stash and the
branches, and the tracker would take in its log files.
"""

from __future__ import annotations

import contextlib
import filecmp
import glob
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator

from bd.errors import BdError, Refused, StorageError
from bd.git.fingerprint import is_tracker_file, source_files
from bd.git.layout import checkout_at
from bd.git.run import Git, output_of
from bd.model.config import Config
from bd.model.facts import GateRun
from bd.model.gate import Gate
from bd.tracker.context import Context
from bd.workflow.checkout import WorkingCopy
from bd.workflow.runner import Watch, interrupted_by_signals, run_gates

SETUP_TIMEOUT = 1800
_PREFIX = "bd-scratch-"
_SHOWN_LINES = 12


class SetupFailed(BdError):
    code = "setup_failed"

    def __init__(self, run: GateRun) -> None:
        outcome = {"timeout": f"was stopped after {SETUP_TIMEOUT} s", "error": "could not be run"}
        self.cause = f"setup `{run.command}` {outcome.get(run.status, f'failed with exit status {run.exit}')}"
        lines = [self.cause, *(f"  | {line}" for line in run.tail.splitlines()[-_SHOWN_LINES:])]
        hint = "Correct `setup` in .beads/config.yaml, or list the ignored files that it needs under `worktree.copy`."
        super().__init__("\n".join(lines), hint=hint)
        self.run = run


class Scratch:
    """`root` is the top of the copy, and `directory` the project's folder in it. Paths start from `root`."""

    def __init__(self, ctx: Context, source: WorkingCopy, root: str, config: Config, watch: Watch | None) -> None:
        self._ctx = ctx
        self._source = source.git
        self._is_trackers = source.is_trackers
        self._config = config
        self._watch = watch
        self.root = root
        self.directory = os.path.normpath(os.path.join(root, source.git.relative(source.directory)))
        self.git = Git(root, ctx.env)

    def switch(
        self, commit: str | None, *, config: Config | None = None, set_up: bool = True, network: bool = False
    ) -> None:
        """Hold a commit, or with None the working tree's present content. Nothing from before is left.

        With `network`, a partial clone may fetch the files that it lacks.
        """
        self._config = config or self._config
        with _reporting(self.root):
            os.makedirs(self.root, exist_ok=True)
            for name in set(os.listdir(self.root)) - {".git"}:
                remove(os.path.join(self.root, name))
            head = commit or self._source.line("rev-parse", "-q", "--verify", "HEAD")
            _check_out(self._source, self.git, head, network=network)
            if commit is None:
                self._match_working_tree()
        if set_up:
            self.set_up()

    def set_up(self) -> None:
        prepare(self._ctx, self.directory, config=self._config, watch=self._watch)

    def _match_working_tree(self) -> None:
        wanted = dict(source_files(self._source, self._is_trackers))
        for path in dict(source_files(self.git, self._is_trackers)).keys() - wanted.keys():
            remove(os.path.join(self.root, path))
            _remove_empty_parents(self.root, path)
        self.take(path for path in wanted if not self._has_same(path, wanted[path]))

    def _has_same(self, path: str, status: os.stat_result) -> bool:
        copy, original = os.path.join(self.root, path), os.path.join(self._source.directory, path)
        with contextlib.suppress(OSError):
            is_alike = stat.S_ISREG(status.st_mode) and os.lstat(copy).st_mode == status.st_mode
            return is_alike and filecmp.cmp(original, copy, shallow=False)
        return False

    def take(self, paths: Iterable[str]) -> None:
        """Make these files as they are in the working tree. What `setup` made stays."""
        originals = {path: os.path.join(self._source.directory, path) for path in paths}
        present = {path for path, original in originals.items() if os.path.islink(original) or os.path.isfile(original)}
        for path in originals.keys() - present:  # first, since a file may have taken the place of a folder
            with _reporting(self.root):
                remove(_clear_way(self.root, path))
                _remove_empty_parents(self.root, path)
        for path in sorted(present):
            # A sandbox may hide a file such as .env, and then it hides it from the gates too.
            with self._replacing(path) as target, contextlib.suppress(FileNotFoundError, PermissionError):
                shutil.copy(originals[path], target, follow_symlinks=False)

    def restore(self, commit: str, paths: Iterable[str]) -> None:
        """Make these files as they are in a commit, which removes those that it lacks. What `setup` made stays."""
        known, paths = set(self.git.names("ls-tree", "-r", "-z", "--name-only", commit)), list(paths)
        with contextlib.ExitStack() as replaced:
            for path in paths:
                replaced.enter_context(self._replacing(path))
            if listed := b"\0".join(os.fsencode(path) for path in paths if path in known):
                restore = ("restore", f"--source={commit}", "--pathspec-from-file=-", "--pathspec-file-nul")
                self.git.output("--literal-pathspecs", *restore, stdin=listed)
        for path in set(paths) - known:  # Python would still import an empty folder
            _remove_empty_parents(self.root, path)

    def write(self, path: str, data: bytes) -> None:
        with self._replacing(path) as target, open(target, "wb") as file:
            file.write(data)

    @contextlib.contextmanager
    def _replacing(self, path: str) -> Iterator[str]:
        """Python tells a changed source by its size and whole seconds, so a new file gets a later second."""
        with _reporting(self.root):
            target = _clear_way(self.root, path)
            earlier = os.lstat(target).st_mtime if os.path.lexists(target) else 0
            remove(target)
            yield target
            if os.path.isfile(target) and not os.path.islink(target):
                written = max(time.time(), int(earlier) + 1)
                os.utime(target, (written, written))

    def hand_back(self) -> str:
        """Give the clone the objects of the commit that is checked out here, and return its id. No ref changes."""
        fetch = ("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", self.root, "HEAD")
        output_of(self._source.attempt("-c", "protocol.file.allow=always", *fetch, network=True))
        return self.git.output("rev-parse", "HEAD").decode().strip()


@contextlib.contextmanager
def scratch_copy(
    ctx: Context,
    commit: str | None = None,
    *,
    config: Config | None = None,
    set_up: bool = True,
    network: bool = False,
    watch: Watch | None = None,
) -> Iterator[Scratch]:
    """A copy of a commit, or with None of the working tree. `config` gives `setup` and `worktree.copy`."""
    from filelock import FileLock

    source = WorkingCopy(ctx)
    if not source.in_git:
        raise Refused("a scratch copy needs a git repository", code="no_git", hint="Run `git init` in the project.")
    temporary = os.path.realpath(tempfile.gettempdir())
    _sweep(temporary)
    folder = os.path.join(temporary, _PREFIX + os.urandom(8).hex())
    # The lock comes before the folder, so a folder whose lock is free has been left behind.
    with interrupted_by_signals(), FileLock(f"{folder}.lock"):
        try:
            with _reporting(temporary):
                os.mkdir(folder, 0o700)
            root = os.path.join(folder, os.path.basename(source.git.directory) or "project")
            scratch = Scratch(ctx, source, root, config or ctx.config, watch)
            scratch.switch(commit, set_up=set_up, network=network)
            yield scratch
        finally:
            _discard(folder)


def prepare(ctx: Context, directory: str, *, config: Config | None = None, watch: Watch | None = None) -> list[str]:
    """Ready the project's folder in a new checkout: copy `worktree.copy`, then run `setup`. Returns what was copied."""
    config = config or ctx.config
    with _reporting(directory):
        copied = _copy_ignored(ctx, directory, config.copied_files)
    if config.setup:
        run = run_gates(ctx, {"setup": Gate(config.setup, SETUP_TIMEOUT)}, directory, watch=watch)["setup"]
        if run.status != "pass":
            raise SetupFailed(run)
    return copied


def _copy_ignored(ctx: Context, directory: str, patterns: list[str]) -> list[str]:
    """Only what git ignores there, so that it is never committed and never stands in for a file that a commit lacks."""
    source = ctx.workspace.work_root
    matches = (glob.glob(pattern, root_dir=source, recursive=True, include_hidden=True) for pattern in patterns)
    found = {name.replace(os.sep, "/").rstrip("/") for names in matches for name in names}
    copied = []
    for name in sorted(name for name in found if ".git" not in name.split("/") and not is_tracker_file(name)):
        original = os.path.join(source, name)
        is_folder = os.path.isdir(original) and not os.path.islink(original)
        if os.path.lexists(os.path.join(directory, name)) and not is_folder:
            continue
        if not Git(directory, ctx.env).attempt("check-ignore", "-q", "--", f"./{name}{'/' * is_folder}").code:
            if is_folder and not os.path.lexists(os.path.join(directory, name)):
                shutil.copytree(original, _clear_way(directory, name), symlinks=True)
            elif not is_folder:
                shutil.copy2(original, _clear_way(directory, name), follow_symlinks=False)
            copied.append(name)
        elif is_folder:
            copied += _copy_ignored(ctx, directory, [f"{glob.escape(name)}/*"])
    return copied


def _check_out(source: Git, copy: Git, commit: str | None, *, network: bool = False) -> None:
    """Submodules come from those that the user has checked out, so no network is needed."""
    if not checkout_at(copy.directory):
        _borrow(source, copy)
    if commit is None:
        return
    # A name such as HEAD means what it does in the user's checkout, unless only the copy has that commit.
    commit = source.line("rev-parse", "-q", "--verify", "--end-of-options", f"{commit}^{{commit}}") or commit
    output_of(copy.attempt("checkout", "-qf", "--no-recurse-submodules", "--detach", commit, "--", network=network))
    if not os.path.exists(os.path.join(copy.directory, ".gitmodules")):
        return
    for entry, _, path in (row.partition("\t") for row in copy.names("ls-files", "-z", "--stage")):
        mode, pinned, _ = entry.split()
        inner = Git(os.path.join(source.directory, path), source.env)
        if mode == "160000" and checkout_at(inner.directory) and not inner.attempt("cat-file", "-e", pinned).code:
            _check_out(inner, Git(os.path.join(copy.directory, path), copy.env), pinned)


def _borrow(source: Git, copy: Git) -> None:
    """Make a repository with the clone's objects, settings, ignore rules, branches and tags."""
    checkout = checkout_at(source.directory)
    assert checkout
    common, own = checkout.common_dir, os.path.join(copy.directory, ".git")
    copy.output("init", "-q", "--template=", f"--object-format={source.line('rev-parse', '--show-object-format')}")
    with open(os.path.join(own, "objects", "info", "alternates"), "wb") as file:
        file.write(os.fsencode(os.path.join(common, "objects")) + b"\n")
    for name in ("shallow", "info/exclude", "info/attributes"):
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(os.path.join(common, name), _clear_way(own, name))
    copy.output("config", "include.path", os.path.join(common, "config"))
    copy.output("config", "lfs.storage", os.path.join(common, "lfs"))
    with open(os.path.join(own, "config"), "a", encoding="ascii") as settings:  # after the include, to override it
        settings.write("[core]\n\tbare = false\n\tsparseCheckout = false\n\tfsmonitor = false\n")
    creations = "--format=create %(refname) %(objectname)"
    refs = source.output("for-each-ref", creations, "refs/heads", "refs/tags", "refs/remotes")
    copy.output("update-ref", "--stdin", stdin=refs)


def _clear_way(root: str, path: str) -> str:
    """Make the folders above a path, in place of any link, so that nothing is written outside `root`."""
    *folders, name = path.split("/")
    for folder in folders:
        root = os.path.join(root, folder)
        if os.path.islink(root) or os.path.isfile(root):
            os.unlink(root)
        os.makedirs(root, exist_ok=True)
    return os.path.join(root, name)


def _remove_empty_parents(root: str, path: str) -> None:
    while path := os.path.dirname(path):
        folder = os.path.join(root, path)
        if os.path.islink(folder) or not os.path.isdir(folder) or set(os.listdir(folder)) - {"__pycache__"}:
            return
        remove(folder)


def remove(path: str) -> None:
    """Remove whatever is there. A link is removed, never followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    os.chmod(path, stat.S_IRWXU)
    for parent, folders, _ in os.walk(path):  # some tools leave read-only folders, as Go does in its cache
        for folder in (os.path.join(parent, name) for name in folders):
            if not os.path.islink(folder):
                os.chmod(folder, stat.S_IRWXU)
    shutil.rmtree(path)


def _discard(folder: str) -> None:
    with contextlib.suppress(OSError):  # the next sweep tries again
        remove(folder)
        os.unlink(f"{folder}.lock")


def _sweep(temporary: str) -> None:
    """Remove the copies of processes that were killed."""
    from filelock import FileLock

    for name in glob.glob(_PREFIX + "[0-9a-f]" * 16, root_dir=temporary):
        folder = os.path.join(temporary, name)
        with contextlib.suppress(OSError), FileLock(f"{folder}.lock", timeout=0):  # in use, or another user's
            _discard(folder)


@contextlib.contextmanager
def _reporting(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = "Check the free space and the permissions there. TMPDIR chooses where scratch copies go."
        raise StorageError(f"cannot write a copy of the project in {folder} ({error})", hint=hint) from None
