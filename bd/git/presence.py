"""Whether a checkout has the code of some closes. Each question goes to git once, however many closes there are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from bd.git import history
from bd.git.history import Code
from bd.git.objects import file_versions
from bd.git.run import Git


def have_code(git: Git, codes: Sequence[Code]) -> list[bool]:
    """For each close, whether its code is in this checkout."""
    merged = history.merged_commits(git, {code["commit"] for code in codes if code["commit"]})
    doubtful = [code for code in codes if code["uncommitted"] or code["commit"] not in merged]
    search = _Search(git, doubtful)
    return [code not in doubtful or search.finds(code, has_commit=code["commit"] in merged) for code in codes]


class _Search:
    def __init__(self, git: Git, codes: Sequence[Code]) -> None:
        self._git = git
        self._paths = sorted({path for code in codes for path in code["files"] if history.is_plain(git, path)})

    def finds(self, code: Code, *, has_commit: bool) -> bool:
        files = {path: blob for path, blob in code["files"].items() if path in self._paths}
        if files.items() & self._present.items():
            return True
        if files.items() & self._ever_committed and not has_commit:
            return True
        if files.items() & self._ever_committed:  # what the base had already is no sign of the work
            later = file_versions(self._git, ["HEAD", f"^{code['commit']}"], list(files))
            if any(files.get(path) == blob for _, path, blob, _ in later):
                return True
        # The files were edited again before they were committed, so only the branch can tell.
        if not code["uncommitted"] or (code["commit"] and not has_commit):
            return False
        is_on_branch = code["branch"] == self._branch or bool(self._merged_tips(code["branch"]) - {code["commit"]})
        return is_on_branch and not files.keys().isdisjoint(history.changed_paths(self._git, code["commit"]))

    @cached_property
    def _present(self) -> dict[str, str]:
        return history.blob_ids(self._git, self._paths)

    @cached_property
    def _ever_committed(self) -> set[tuple[str, str]]:
        if not (self._paths and history.head_commit(self._git)):
            return set()
        return {(path, blob) for _, path, blob, _ in file_versions(self._git, ["HEAD"], self._paths)}

    @cached_property
    def _branch(self) -> str | None:
        return history.current_branch(self._git)

    def _merged_tips(self, branch: str | None) -> set[str]:
        return {tip for name, tip in self._merged_branches if name == branch}

    @cached_property
    def _merged_branches(self) -> list[tuple[str, str]]:
        """The name and tip of each branch that HEAD contains, here and on each remote."""
        listing = ("--merged=HEAD", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes")
        rows = (row.split(" ", 1) for row in (self._git.line("for-each-ref", *listing) or "").splitlines())
        return [(ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1], tip) for tip, ref in rows]
