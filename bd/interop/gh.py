"""Asks GitHub's `gh` how a pull request or a workflow run stands."""

from __future__ import annotations

import json
import re
from typing import Any

from bd.errors import BdError, InvalidInput
from bd.git.process import run_bounded
from bd.git.remotes import Remotes
from bd.git.run import Git, complaint
from bd.model.wait import Outcome

_TIMEOUT = 60
_ADDRESS = r"https://github\.com/(\w[\w.-]*/[\w.-]+)/(pull|actions/runs)/(\d+)(?:[/?#].*)?"
_NAMES = {"gh:pr": "a pull request's number, branch", "gh:run": "a run's number, workflow"}


class GhFailed(BdError):
    code = "gh_failed"


def locate(kind: str, target: str) -> tuple[str | None, str]:
    """The repository, if `target` names one, and the thing in it. A bead can choose neither a flag nor a host."""
    address = re.fullmatch(_ADDRESS, target)
    if address and (address[2] == "pull") == (kind == "gh:pr"):
        return f"github.com/{address[1]}", address[3]
    if re.fullmatch(r"#?\w[\w ./+@-]*", target):
        return None, target.removeprefix("#")
    cause = f"{kind} cannot wait for {target[:100]!r}" if target else f"{kind} is not told what to wait for"
    raise InvalidInput(cause, hint=f"Pass --await-id with {_NAMES[kind]} or address on github.com.")


def pull_request(git: Git, target: str) -> tuple[Outcome, str]:
    repository, name = locate("gh:pr", target)
    state = _ask(git, repository, "pr", "view", name, "--json", "state").get("state")
    if state == "MERGED":
        return "resolved", f"pull request {name} was merged"
    if state == "CLOSED":
        return "escalated", f"pull request {name} was closed without a merge"
    return "pending", f"pull request {name} is open"


def workflow_run(git: Git, target: str) -> tuple[Outcome, str]:
    """A workflow's name stands for its latest run."""
    repository, name = locate("gh:run", target)
    which = ("view", name) if name.isdecimal() else ("list", "--workflow", name, "--limit", "1")
    if not (run := _ask(git, repository, "run", *which, "--json", "status,conclusion")):
        return "pending", f"{name} has not run yet"
    if run.get("status") != "completed":
        return "pending", f"run {name} is {run.get('status')}"
    conclusion = run.get("conclusion")
    return "resolved" if conclusion in ("success", "skipped") else "escalated", f"run {name} ended: {conclusion}"


def _origin(git: Git) -> str | None:
    """Among several remotes gh would choose by itself, and it prefers one called upstream."""
    origin = Remotes(git).named.get("origin")
    return origin.place if origin and re.fullmatch(r"[\w-]+(\.[\w-]+)+/[^/]+/[^/]+", origin.place) else None


def _ask(git: Git, repository: str | None, *words: str) -> dict[str, Any]:
    """The object that gh prints, or the first of its list."""
    where = ("--repo", place) if (place := repository or _origin(git)) else ()
    env, shown = git.env | {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"}, f"`gh {words[0]} {words[1]}`"
    try:
        result = run_bounded(["gh", *words, *where], cwd=git.directory, env=env, timeout=_TIMEOUT)
    except OSError:
        raise GhFailed("GitHub's `gh` cannot be run", hint="Install it, and run `gh auth login`.") from None
    if result.code:
        cause = f"no answer in {_TIMEOUT} s" if result.timed_out else complaint(result)
        raise GhFailed(f"{shown} failed: {cause}", hint="Check the id, and `gh auth status`.")
    try:
        answer = json.loads(result.stdout)
        return dict(next(iter(answer), {}) if isinstance(answer, list) else answer)
    except (ValueError, TypeError):
        raise GhFailed(f"{shown} printed no JSON object", hint="Check `gh --version`.") from None
