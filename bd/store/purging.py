"""Takes redacted texts out of the files that a clone keeps: journals, indexes, caches and logs."""

from __future__ import annotations

import codecs
import contextlib
import json
import os
from collections.abc import Iterator

from bd.errors import InvalidFile
from bd.git.layout import children
from bd.git.run import Git, GitError
from bd.ledger.events import claimed_id, parse_event
from bd.ledger.journal import Journal
from bd.ledger.lock import WriteLock
from bd.model.masking import rewritten
from bd.model.redaction import Redactions
from bd.store.outbox import RECEIPTS
from bd.store.workspace import Workspace
from bd.text.files import as_utf8, read_bytes, write_atomically
from bd.text.jsonl import compact

_NO_TEXT = ("journal", "lock", "team.json", RECEIPTS)


def purge_home(journal: Journal, redactions: Redactions) -> bool:
    """True if the journal changed, in which case the indexes are gone. The caller holds this home's lock."""
    home = os.path.dirname(journal.path)
    for folder in (home, os.path.join(home, "cache"), os.path.join(home, "gates")):
        for name in children(folder):
            if not (name in _NO_TEXT or name.startswith("index-") or name.endswith(".lock")):
                scrub_file(os.path.join(folder, name), redactions)
    replacements = {
        claimed_id(line): clean for _, line in journal.lines() if (clean := _scrubbed_line(line, redactions)) != line
    }
    if not replacements:
        return False
    lines = dict.fromkeys(replacements.get(claimed_id(line), line) for _, line in journal.lines() if line)
    write_atomically(journal.path, b"".join(line + b"\n" for line in lines))
    with contextlib.suppress(InvalidFile):
        receipts = read_bytes(os.path.join(home, RECEIPTS))
        for old_id, line in replacements.items():
            receipts = receipts.replace(old_id.encode(), claimed_id(line).encode())
        write_atomically(os.path.join(home, RECEIPTS), receipts)
    for name in children(home):
        if name.startswith("index-"):
            os.unlink(os.path.join(home, name))
    return True


def purge_worktrees(workspace: Workspace, git: Git, own_journal: Journal, redactions: Redactions) -> None:
    """Sandboxes' homes, and the log files that git does not have. A change to any other could stop a git command."""
    for folder in workspace.sibling_dirs():
        journal = Journal(os.path.join(folder, "local", "journal"))
        with contextlib.suppress(OSError, GitError):
            if journal.size() and journal.path != own_journal.path:
                with contextlib.closing(lock := WriteLock(os.path.join(folder, "local", "lock"))), lock:
                    purge_home(journal, redactions)
            if os.path.isdir(log := os.path.join(folder, "log")):
                tracked = set(Git(log, git.env).names("ls-files", "-z")) if workspace.checkout else set()
                for path in files_under(log):
                    if os.path.relpath(path, log).replace(os.sep, "/") not in tracked:
                        scrub_file(path, redactions)


def files_under(folder: str) -> Iterator[str]:
    for parent, _, names in sorted(os.walk(folder)):
        yield from (os.path.join(parent, name) for name in sorted(names))


def scrub_file(path: str, redactions: Redactions) -> bool:
    """Whether it held any of the texts. A link may lead to a file that is not ours to change."""
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    try:
        data = as_utf8(read_bytes(path))
    except InvalidFile:
        return False
    if (clean := scrubbed(data, redactions)) != data:
        write_atomically(path, clean)
    return clean != data


def scrubbed(data: bytes, redactions: Redactions) -> bytes:
    """The content of a file of events, of JSON lines or of plain text."""
    if not redactions.occur_in(data):
        return data
    lines = b"\n".join(_scrubbed_line(line, redactions) for line in data.split(b"\n"))
    return (
        lines
        if data.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))
        else redactions.taken_out_of(lines)
    )


def _scrubbed_line(line: bytes, redactions: Redactions) -> bytes:
    if not redactions.occur_in(line):
        return line
    with contextlib.suppress(ValueError):
        event = parse_event(line.removeprefix(codecs.BOM_UTF8).strip())
        return line.replace(event.line, redactions.event(event).line)
    with contextlib.suppress(ValueError, RecursionError):
        value = {"value": json.loads(line)}
        return line if (other := rewritten(value, redactions.text)) == value else compact(other["value"]).encode()
    return redactions.taken_out_of(line)
