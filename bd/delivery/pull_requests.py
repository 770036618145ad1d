"""Opens a pull request through `gh`, for a target that its host protects."""

from __future__ import annotations

import json

from bd.delivery.code_state import CHANGE_TRAILER
from bd.delivery.parcels import Held, Parcel
from bd.delivery.target import Target
from bd.errors import BdError
from bd.git.process import run_bounded
from bd.git.run import complaint
from bd.git.worktrees import is_ancestor
from bd.model.delivery import close_mark
from bd.model.receipt_markdown import literal, receipt_markdown
from bd.text.display import one_line

_TIMEOUT = 120


class HostFailed(BdError):
    code = "pull_request_failed"


def propose(target: Target, parcel: Parcel, tip: str, applied: str) -> str:
    """Push the bead's code, and return its pull request's address. `applied` is the change on top of `tip`."""
    bead, git = parcel.bead, target.git
    if not (target.remote and target.may_push):
        raise HostFailed("land.via is pr, but there is no remote to push to", hint="Add one, or allow pushing.")
    # The agent's own commits where they can stand alone, so that later work on the branch extends the same request.
    is_whole = not parcel.is_draft and is_ancestor(git, parcel.base, tip)
    branch = bead.proof.get("branch")
    if not (is_whole and branch) or branch == target.name:
        branch = f"bd-land/{close_mark(bead)}"
    pushed = target.fetch(branch)
    if pushed != parcel.commit and (is_whole or pushed is None):
        if is_whole and pushed and is_ancestor(git, parcel.commit, pushed):
            raise Held(
                "refused", f"{branch} on the remote has commits that were not proved. Reopen it, and close it again"
            )
        if (result := target.push(parcel.commit if is_whole else applied, branch)).code:
            raise Held("refused", f"cannot push {branch}: {complaint(result)}")

    body = f"{receipt_markdown(bead)}\n\nBead: {literal(bead.id)}\n{CHANGE_TRAILER}: {close_mark(bead)}\n"
    between = (f"--head={branch}", f"--base={target.name}")
    try:
        urls = [str(one["url"]) for one in json.loads(_gh(target, "list", *between, "--state=open", "--json=url"))]
    except (ValueError, TypeError, KeyError):
        raise HostFailed("`gh pr list` gave no list of pull requests", hint="Check `gh --version`.") from None
    if urls:
        _gh(target, "edit", urls[0], "--body-file=-", body=body)
        return urls[0]
    return _gh(target, "create", *between, f"--title={one_line(bead.title, 250)}", "--body-file=-", body=body).split()[
        -1
    ]


def _gh(target: Target, *words: str, body: str = "") -> str:
    assert target.remote
    command = [
        "gh",
        "pr",
        *(part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])),
    ]
    # Among several remotes gh would choose by itself, and it prefers one called upstream.
    if target.remote.place.count("/") == 2 and "." in target.remote.place.partition("/")[0]:
        command += ["--repo", target.remote.place]
    env = target.git.env | {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"}
    try:
        result = run_bounded(command, cwd=target.git.directory, env=env, timeout=_TIMEOUT, stdin=body.encode())
    except OSError:
        raise HostFailed(
            "land.via is pr, which needs GitHub's `gh`", hint="Install it, and run `gh auth login`."
        ) from None
    if result.code or (words[0] == "create" and not result.stdout.strip()):
        hint = "The branch is pushed. Check `gh auth status`, then run `bd land` again."
        raise HostFailed(f"`gh pr {words[0]}` failed: {complaint(result)}", hint=hint)
    return result.stdout.decode(errors="replace")
