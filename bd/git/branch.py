"""The branch that carries events between clones, handled with plumbing only."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from bd.git.authorship import Authorship
from bd.git.objects import files_in, read_blobs
from bd.git.remotes import Remote
from bd.git.run import Git, GitError, complaint

if TYPE_CHECKING:
    from bd.git.process import Finished

README = b"This branch holds the event log of the bd tracker. `bd sync` writes it. Do not merge it into the code.\n"
# An empty file here for each address under which a push has landed on this very branch.
ADDRESSES = "remotes/"
# Vercel builds every branch, and heeds no word in a commit message.
VERCEL_FILE, NO_DEPLOYMENT = "vercel.json", b'{"git": {"deploymentEnabled": false}}\n'
_NO_BUILDS = "[skip ci] [skip netlify]"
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
        listing = self._git.output("for-each-ref", "--format=%(objectname) %(refname)", *patterns)
        for commit, ref in (row.split(" ", 1) for row in os.fsdecode(listing).splitlines()):
            if ref.startswith("refs/remotes/"):
                tracked[ref.removeprefix("refs/remotes/").removesuffix(f"/{self.name}")] = commit
            else:
                ours[ref.removeprefix(f"{self._own_refs}/")] = commit
        return ours, tracked

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self._git.line("merge-base", "--is-ancestor", ancestor, commit) is not None

    def added_since(self, old: str, new: str) -> dict[str, str] | None:
        """Path and blob of each new file; None if `old` is gone or `new` lacks part of it."""
        result = self._git.attempt("diff-tree", "-r", "-z", "--no-renames", old, new)
        fields = result.stdout.split(b"\0")
        changes = [(meta.split(), path) for meta, path in zip(fields[0::2], fields[1::2], strict=False)]
        if result.code or any(meta[4] != b"A" for meta, _ in changes):
            return None
        return {os.fsdecode(path): meta[3].decode() for meta, path in changes}

    def files(self, commit: str) -> dict[str, str]:
        return files_in(self._git, commit)

    def read(self, files: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        """Yield the path and content of each log file among `files`."""
        return read_blobs(self._git, {path: blob for path, blob in files.items() if path.endswith(".jsonl")})

    def commit(
        self,
        parent: str | None,
        files: Iterable[tuple[str, bytes]],
        message: str,
        seconds: int,
        by: Authorship,
        kept: Mapping[str, str] = {},
    ) -> str:
        """Store an unsigned commit that adds `files`, and the blobs of `kept` by their paths."""
        ref = f"{self._own_refs}-draft/{os.urandom(4).hex()}"
        subject = f"{message} {_NO_BUILDS}\n".encode()
        people = f"author {by.author} {seconds} +0000\ncommitter {by.committer} {seconds} +0000\n"
        stream = bytearray(f"commit {ref}\nmark :1\n{people}".encode())
        stream += b"data %d\n%s\n" % (len(subject), subject)
        if parent:
            stream += f"from {parent}\n".encode()
        for path, blob in kept.items():
            stream += b"M 100644 %s %s\n" % (blob.encode(), _quoted(path))
        for path, content in files:
            stream += b"M 100644 inline %s\ndata %d\n%s\n" % (_quoted(path), len(content), content)
        stream += f"\nget-mark :1\nreset {ref}\n\n".encode()  # the reset leaves no ref behind
        return self._git.output("fast-import", "--quiet", stdin=bytes(stream)).decode().strip()

    def sign(self, commit: str, parent: str | None, message: str, seconds: int, by: Authorship, timeout: float) -> str:
        """The same commit with the user's signature, which fast-import cannot make."""
        command = ("commit-tree", "-S", *(("-p", parent) if parent else ()), "-m", f"{message} {_NO_BUILDS}")
        result = self._git.attempt(*command, f"{commit}^{{tree}}", env=by.variables(seconds), timeout=timeout)
        if result.code:
            raise GitError(f"git cannot sign the commit: {complaint(result)}")
        return result.stdout.decode().strip()

    def fetch(self, remote: Remote, timeout: float) -> str | None:
        """The branch's tip on the remote, with all its files now here; None if it has none."""
        ref = f"{self._own_refs}/{remote.key}"
        options, name = remote.for_fetching()
        fetch = (*options, *_FETCH, "--refmap=", "--", name, f"+refs/heads/{self.name}:{ref}")
        result = self._git.attempt(*fetch, timeout=timeout, network=True)
        if result.code and b"couldn't find remote ref" in result.stderr:
            self._git.attempt("update-ref", "-d", ref)
            return None
        if not result.code and remote.is_partial and (lacking := self._lacking(ref)):
            fill = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--no-filter", "--stdin", "--", name)
            result = self._git.attempt(*fill, stdin=lacking, timeout=timeout, network=True)
        if result.timed_out:
            raise RemoteTimeout(f"cannot fetch from {remote.shown}")
        if result.code:
            raise RemoteError(f"cannot fetch from {remote.shown}: {complaint(result)}")
        return self._git.line("rev-parse", "--verify", "--quiet", ref)

    def _lacking(self, ref: str) -> bytes:
        """What a partial clone's filter left out. Left to itself, git would fetch each object when it is read."""
        rows = self._git.output("rev-list", "--objects", "--no-walk", "--missing=print", ref, "--")
        return b"".join(row[1:] for row in rows.splitlines(keepends=True) if row.startswith(b"?"))

    def push(self, remote: Remote, commit: str, timeout: float, *, replacing: str | None = None) -> Finished:
        """Try to move the remote branch forward to `commit`; or anywhere, if it is still at `replacing`."""
        options, alias = remote.for_pushing()
        flags = ["--no-follow-tags", "--no-verify", "--recurse-submodules=no", "--no-signed"]
        if replacing:
            flags.append(f"--force-with-lease=refs/heads/{self.name}:{replacing}")
        refspec = f"{commit}:refs/heads/{self.name}"
        return self._git.attempt(*options, "push", *flags, "--", alias, refspec, timeout=timeout, network=True)

    def note_tip(self, remote: Remote, commit: str) -> None:
        """Record that the remote has `commit`, as a fetch would."""
        self._git.attempt("update-ref", f"{self._own_refs}/{remote.key}", commit)

    def release_stale_lock(self, remote: Remote, common_dir: str) -> None:
        """Only a sync writes our ref, and syncs take turns, so a lock on it was left by one that was killed."""
        path = os.path.join(common_dir, *self._own_refs.split("/"), f"{remote.key}.lock")
        if os.path.exists(path):
            os.unlink(path)


def _quoted(path: str) -> bytes:
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
