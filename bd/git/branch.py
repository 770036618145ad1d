"""The branch that carries events between clones, handled with plumbing only."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from bd.git.remotes import Remote
from bd.git.run import Git, GitError, complaint

if TYPE_CHECKING:
    from bd.git.process import Finished

_BLOBS_AT_ONCE = 64
_README = b"This branch holds the event log of the bd tracker. `bd sync` writes it. Do not merge it into the code.\n"
_FETCH = ("fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-prune")


class RemoteError(GitError):
    code = "remote_unreachable"


class RemoteTimeout(RemoteError):
    def __init__(self, failure: str) -> None:
        hint = "Check the remote and run `bd sync` again. On a slow link, raise `sync.timeout`, which is in seconds."
        super().__init__(f"{failure}: no answer in time", hint=hint)


class SharedBranch:
    """Never touches HEAD, the index, FETCH_HEAD, the working tree, tags, a local branch or a tracking ref."""

    def __init__(self, git: Git, name: str, own_refs: str) -> None:
        self._git = git
        self.name = name
        self._own_refs = own_refs

    def copies(self) -> tuple[dict[str, str], dict[str, str]]:
        """By remote: the commits that we fetched, and those that a plain clone or fetch brought."""
        ours, tracked = {}, {}
        patterns = (self._own_refs, f"refs/remotes/**/{self.name}")
        for row in (self._git.line("for-each-ref", "--format=%(objectname) %(refname)", *patterns) or "").splitlines():
            commit, ref = row.split(" ", 1)
            if ref.startswith("refs/remotes/"):
                tracked[ref.removeprefix("refs/remotes/").removesuffix(f"/{self.name}")] = commit
            else:
                ours[ref.removeprefix(f"{self._own_refs}/")] = commit
        return ours, tracked

    def contains(self, commit: str, ancestor: str) -> bool:
        question = ("merge-base", "--is-ancestor", ancestor, commit)
        return commit == ancestor or self._git.line(*question) is not None

    def added_since(self, old: str, new: str) -> dict[str, str] | None:
        """Path and blob of each new file; None if `old` is gone or `new` lacks part of it."""
        result = self._git.attempt("diff-tree", "-r", "-z", "--no-renames", old, new)
        fields = result.stdout.split(b"\0")
        changes = [(meta.split(), path) for meta, path in zip(fields[0::2], fields[1::2], strict=False)]
        if result.code or any(meta[4] != b"A" for meta, _ in changes):
            return None
        return {os.fsdecode(path): meta[3].decode() for meta, path in changes}

    def files(self, commit: str) -> dict[str, str]:
        rows = (row.split("\t", 1) for row in self._git.names("ls-tree", "-r", "-z", "--full-tree", commit))
        return {path: meta.split()[2] for meta, path in rows}

    def read(self, files: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        """Yield the path and content of each log file among `files`."""
        paths = [path for path in files if path.endswith(".jsonl")]
        for start in range(0, len(paths), _BLOBS_AT_ONCE):
            batch = paths[start : start + _BLOBS_AT_ONCE]
            request = "".join(f"{files[path]}\n" for path in batch).encode()
            data = self._git.output("cat-file", "--batch", stdin=request)
            position = 0
            for path in batch:
                body = data.index(b"\n", position) + 1
                size = data[position:body].split()[-1]
                if not size.isdigit():
                    raise GitError(f"git lacks the content of {self.name}:{path}", hint="Run `bd sync`.")
                yield path, data[body : body + int(size)]
                position = body + int(size) + 1

    def commit(self, parent: str | None, files: Iterable[tuple[str, bytes]], message: str, seconds: int) -> str:
        """Store a commit that adds `files`. It needs no identity and is never signed, so nothing can prompt."""
        ref = f"{self._own_refs}-draft/{os.urandom(4).hex()}"
        stream = bytearray(f"commit {ref}\nmark :1\ncommitter bd <bd@localhost> {seconds} +0000\n".encode())
        stream += b"data %d\n%s\n" % (len(message.encode()), message.encode())
        if parent:
            stream += f"from {parent}\n".encode()
        else:
            stream += b"M 100644 inline README\ndata %d\n%s\n" % (len(_README), _README)
        for path, content in files:
            stream += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content)
        stream += f"\nget-mark :1\nreset {ref}\n\n".encode()  # the reset leaves no ref behind
        return self._git.output("fast-import", "--quiet", stdin=bytes(stream)).decode().strip()

    def fetch(self, remote: Remote, timeout: float) -> str | None:
        """The branch's tip on the remote, with all its files now here; None if it has none."""
        ref = f"{self._own_refs}/{remote.name}"
        refspec = f"+refs/heads/{self.name}:{ref}"
        result = self._git.attempt(*_FETCH, "--refmap=", "--", remote.name, refspec, timeout=timeout, network=True)
        if result.code and b"couldn't find remote ref" in result.stderr:
            self._git.attempt("update-ref", "-d", ref)
            return None
        if not result.code and remote.is_partial and (lacking := self._lacking(ref)):
            fill = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--no-filter", "--stdin", "--", remote.name)
            result = self._git.attempt(*fill, stdin=lacking, timeout=timeout, network=True)
        if result.timed_out:
            raise RemoteTimeout(f"cannot fetch from {remote.name}")
        if result.code:
            raise RemoteError(f"cannot fetch from {remote.name}: {complaint(result)}")
        return self._git.line("rev-parse", "--verify", "--quiet", ref)

    def _lacking(self, ref: str) -> bytes:
        """What a partial clone's filter left out. Left to itself, git would fetch each object when it is read."""
        rows = self._git.output("rev-list", "--objects", "--no-walk", "--missing=print", ref, "--")
        return b"".join(row[1:] for row in rows.splitlines(keepends=True) if row.startswith(b"?"))

    def push(self, remote: Remote, commit: str, timeout: float) -> Finished:
        """Try to move the remote branch forward to `commit`."""
        options, alias = remote.for_pushing()
        flags = ("--no-follow-tags", "--no-verify", "--recurse-submodules=no", "--no-signed")
        refspec = f"{commit}:refs/heads/{self.name}"
        return self._git.attempt(*options, "push", *flags, "--", alias, refspec, timeout=timeout, network=True)

    def note_tip(self, remote: Remote, commit: str) -> None:
        """Record that the remote has `commit`, as a fetch would."""
        self._git.attempt("update-ref", f"{self._own_refs}/{remote.name}", commit)

    def release_stale_lock(self, remote: str, common_dir: str) -> None:
        """Only a sync writes our ref, and syncs take turns, so a lock on it was left by one that was killed."""
        path = os.path.join(common_dir, *self._own_refs.split("/"), f"{remote}.lock")
        if os.path.exists(path):
            os.unlink(path)
