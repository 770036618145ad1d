"""Who is acting, and in which checkout."""

import contextlib
import os
from collections.abc import Mapping

from bd.git.layout import worktree_records
from bd.git.run import Git
from bd.git.user import config_sources, read_user
from bd.store.workspace import Workspace
from bd.text.cache import cached
from bd.text.files import shared, write_atomically

_TOKEN = "beads-checkout"
# The variables in which hosts name a session, each with the one that names the host's process.
SESSION_VARIABLES = {
    "BD_SESSION": "",
    "OPENCODE_SESSION_ID": "OPENCODE_PID",  # bd's plugin sets it
    "CODEX_SESSION_ID": "",  # before the thread, which is a subagent's own
    "CODEX_THREAD_ID": "",
    "CURSOR_CONVERSATION_ID": "",
    "CLAUDE_CODE_SESSION_ID": "CLAUDE_PID",
}
UNNAMING_HOST = "GEMINI_CLI"  # it names the session to its hooks alone


class CheckoutId:
    """`id` is what events call the checkout. `token` is its random part, which ends with its worktree."""

    def __init__(self, checkout_id: str, token: str) -> None:
        self.id = checkout_id
        self.token = token


def git_user(workspace: Workspace, git: Git) -> dict[str, str]:
    paths, variables = config_sources(workspace.checkout, git.env)
    return cached(workspace.home, "user", paths, lambda: read_user(git), variables)


def explicit_actor(actor: str | None, env: Mapping[str, str]) -> str:
    return (actor or env.get("BEADS_ACTOR") or env.get("BD_ACTOR") or "").strip()


def sessions_named_in(env: Mapping[str, str]) -> dict[str, str]:
    """Each session's id, with its host's pid if that is given. There are several when one host runs in another."""
    return {env[name]: env.get(pid, "") for name, pid in SESSION_VARIABLES.items() if env.get(name)}


def checkout_id(workspace: Workspace) -> CheckoutId:
    """Random, since two machines may use one path, and mixed with the path, since a checkout may be copied."""
    local = os.path.join(workspace.local_dir, "checkout")
    usual = os.path.join(workspace.checkout.git_dir, _TOKEN) if workspace.checkout else local
    token = _read_token(usual)
    if not token:
        seed = _read_token(local) or os.urandom(4).hex()
        token = _create_token(usual, seed) or (_create_token(local, seed) if workspace.home else "") or "0"
    path = int.from_bytes(os.fsencode(_path_before_moves(workspace, usual)))
    return CheckoutId(f"{(int.from_bytes(token.encode(errors='replace')) + path) % 0xFFFFFFFB:08x}", token)


def _path_before_moves(workspace: Workspace, token_file: str) -> str:
    """Where the code was when bd first ran here. A move keeps the token file's inode, and a copy gets a new one."""
    top = workspace.checkout.root if workspace.checkout else workspace.root
    try:
        inode = str(os.stat(token_file).st_ino)
    except OSError:
        return workspace.work_root
    noted_inode, _, first_top = _read_token(f"{token_file}-origin").partition(" ")
    if noted_inode != inode or not first_top:
        first_top = top
        with contextlib.suppress(OSError):
            write_atomically(f"{token_file}-origin", os.fsencode(f"{inode} {top}"))
    is_within = (workspace.work_root + os.sep).startswith(top + os.sep)
    return first_top + workspace.work_root[len(top) :] if is_within else workspace.work_root


def has_checkout(workspace: Workspace, token: str) -> bool:
    """Whether any worktree of this clone still has the token."""
    files = [os.path.join(folder, "local", "checkout") for folder in workspace.sibling_dirs()]
    if checkout := workspace.checkout:
        git_dirs = [checkout.common_dir, *map(os.path.dirname, worktree_records(checkout))]
        files += [os.path.join(git_dir, _TOKEN) for git_dir in git_dirs]
    return any(_read_token(path) == token for path in files)


def _read_token(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read().strip()
    except OSError:
        return ""


def _create_token(path: str, token: str) -> str:
    """The first of several racing processes decides; all return its token."""
    draft = f"{path}.{os.urandom(4).hex()}"
    with contextlib.suppress(OSError):
        with open(draft, "w", encoding="utf-8", opener=shared) as file:
            file.write(token)
        try:
            os.link(draft, path)
        except OSError:  # taken, or a file system without hard links
            if not _read_token(path):
                os.replace(draft, path)
    with contextlib.suppress(OSError):
        os.unlink(draft)
    return _read_token(path)
