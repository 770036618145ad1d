"""`bd redact`: takes a text out of this clone, and out of every clone that hears of it."""

from __future__ import annotations

import contextlib
import os
from typing import NamedTuple

from bd.errors import SyncFailed
from bd.git.objects import file_versions, read_blobs
from bd.git.run import GitError
from bd.ledger.events import parse_event
from bd.model.masking import Masking
from bd.model.redaction import SHORTEST, SPACE, Redaction, Redactions
from bd.store.purging import files_under, scrub_file, scrubbed
from bd.store.snapshot import DELETIONS_FILE, SNAPSHOT_FILES
from bd.text.files import as_utf8
from bd.text.secrets import REDACTED
from bd.tracker import consent, network
from bd.tracker.context import Context
from bd.tracker.pushing import Exchange
from bd.tracker.sync import TIMEOUT, find_team, try_sync
from bd.tracker.transaction import transaction

_MEMORIA = ".agents/memoria"
_TRIES = 5


class Holder(NamedTuple):
    """A commit that wrote a redacted text to `path`, and the branches that have it."""

    commit: str
    path: str
    branches: list[str]


class Redacted(NamedTuple):
    """`files` were changed in this checkout. `told`: the remote has the redaction, so other clones will learn of it."""

    texts: int
    events: int
    files: list[str]
    told: bool
    rewritten: bool
    still_in: list[Holder]


def redact(ctx: Context, text: str | None, *, rewrite: bool = False) -> Redacted:
    """With no text, it takes out every secret of a well-known shape."""
    ctx.require_writable()
    if text is not None:
        Redaction.of(text)  # refused before the network is used
    network.fetch_first(ctx)
    with transaction(ctx) as tx:
        known = ctx.replica.redactions() or Redactions()
        texts = [text] if text is not None else _secrets(ctx)
        wanted = [Redaction.of(one) for one in texts if known.text(one.strip()) != REDACTED]
        fresh = Redactions((one.key, one.fields) for one in wanted)
        events = sum(fresh.occur_in(line) for line in _journal_lines(ctx)) if wanted else 0
        for one in wanted:
            tx.change.put(SPACE, one.key, one.fields)
    if not (redactions := ctx.replica.redactions()):
        return Redacted(0, 0, [], told=False, rewritten=False, still_in=[])
    with ctx.replica.locked():
        files = [ctx.workspace.display(path) for path in _checkout_files(ctx) if scrub_file(path, redactions)]
    rewritten = rewrite and _rewrite_branch(ctx, redactions)
    told = consent.is_shared(ctx) and try_sync(ctx)
    return Redacted(len(wanted), events, files, told, rewritten, _holders(ctx, redactions))


def _journal_lines(ctx: Context) -> list[bytes]:
    assert ctx.replica.journal
    return [line for _, line in ctx.replica.journal.lines() if line]


def _secrets(ctx: Context) -> list[str]:
    masking = Masking(only_sure=True)
    for line in _journal_lines(ctx):
        with contextlib.suppress(ValueError):
            for op in parse_event(line).ops:
                masking.op(op)
    return [secret for secret in masking.found if sum(map(str.isalnum, secret)) >= SHORTEST]


def _checkout_files(ctx: Context) -> list[str]:
    workspace = ctx.workspace
    snapshots = [os.path.join(workspace.beads_dir, name) for name in (*SNAPSHOT_FILES, DELETIONS_FILE)]
    return [*files_under(workspace.log_dir), *snapshots, *files_under(os.path.join(workspace.work_root, _MEMORIA))]


def _rewrite_branch(ctx: Context, redactions: Redactions) -> bool:
    """False if no commit of the shared branch holds any of the texts."""
    team = find_team(ctx)
    if why := consent.why_local(ctx) or consent.why_not_push(ctx) or ("" if team else "there is no git remote"):
        raise SyncFailed(
            f"the text is out of this clone, but the branch cannot be rewritten: {why}", hint="Allow pushing first."
        )
    assert team
    exchange = Exchange(ctx, team, ctx.config.number("sync.timeout", TIMEOUT))
    for _ in range(_TRIES):
        exchange.run(push=True, pull=True)  # first, so that the new history has the redaction in it
        with exchange.turn():
            tip = ctx.replica.followed()[1]
            if not (tip and _written_in(ctx, redactions, [tip], ["log"])):
                return False
            files = team.branch.files(tip)
            changed = {
                path: clean for path, data in team.branch.read(files) if (clean := scrubbed(data, redactions)) != data
            }
            if exchange.replace(tip, changed.items(), {path: files[path] for path in files.keys() - changed.keys()}):
                if exchange.remote.name in team.tracked:
                    ctx.git.attempt(
                        "update-ref",
                        f"refs/remotes/{exchange.remote.name}/{team.branch.name}",
                        str(ctx.replica.followed()[1]),
                    )
                return True
    raise SyncFailed(f"{team.branch.name} kept moving, so it was not rewritten", hint="Run the command again.")


def _written_in(ctx: Context, redactions: Redactions, revisions: list[str], folders: list[str]) -> dict[str, str]:
    """The commits that wrote one of the texts, each with a path."""
    versions = {f"{commit} {path}": blob for commit, path, blob, _ in file_versions(ctx.git, revisions, folders)}
    holding = (
        name for name, data in read_blobs(ctx.git, versions) if scrubbed(text := as_utf8(data), redactions) != text
    )
    return {commit: path for commit, _, path in (name.partition(" ") for name in holding)}


def _holders(ctx: Context, redactions: Redactions) -> list[Holder]:
    git, workspace = ctx.git, ctx.workspace
    if not workspace.checkout:
        return []
    shared = [f"--glob={workspace.own_refs}/*", f"--remotes=*/{ctx.sharing.branch}*"]
    folders = [git.relative(workspace.beads_dir), git.relative(os.path.join(workspace.root, _MEMORIA))]
    try:
        found = _written_in(ctx, redactions, shared, ["log"]) | _written_in(ctx, redactions, ["--all"], folders)
    except GitError as error:
        ctx.replica.notices.append(f"git's history could not be searched for the text: {error.message}")
        return []

    def branches(commit: str) -> list[str]:
        refs = (git.line("for-each-ref", "--format=%(refname)", "--contains", commit) or "").splitlines()
        ours = f"{workspace.own_refs}/"
        names = (
            f"{ref.removeprefix(ours)}/{ctx.sharing.branch}" if ref.startswith(ours) else ref.split("/", 2)[-1]
            for ref in refs
        )
        return [name for name in dict.fromkeys(names) if not name.endswith("/HEAD")]

    return [Holder(commit, path, branches(commit)) for commit, path in found.items()]
