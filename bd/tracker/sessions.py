"""The sessions of agent hosts in one checkout: which of them are over, and which has taken up another's work."""

from __future__ import annotations

import contextlib
import os

from bd.model.claim import Agent
from bd.text.files import make_folders, shared
from bd.text.times import MINUTE
from bd.tracker.context import Context

ENDED = "ended"


class Session:
    """`process` marks its host's, or is `ENDED`. Its `heir` has taken up its work. Times are microseconds."""

    def __init__(self, session_id: str, seen: int, since: int, process: str, heir: str = "") -> None:
        self.id = session_id
        self.seen = seen
        self.since = since
        self.process = process
        self.heir = heir


class Sessions:
    """A file each, whose time says when the session was last heard from.

    A host's hooks and its sandboxed commands may write to different homes, so both are read.
    """

    def __init__(self, ctx: Context, checkout: str) -> None:
        self._ctx = ctx
        self._folder = os.path.join("sessions", checkout)
        homes = (ctx.workspace.usual_home, ctx.workspace.local_dir)
        self._folders = [os.path.join(home, self._folder) for home in homes if home]
        self.known: dict[str, Session] = {}
        for folder in self._folders:
            with contextlib.suppress(OSError):
                for name in filter(str.isalnum, os.listdir(folder)):
                    self._read(folder, name)

    def _read(self, folder: str, name: str) -> None:
        with contextlib.suppress(OSError, ValueError), open(os.path.join(folder, name), "rb") as file:
            since, process, heir = file.read().decode().split(",")
            found = Session(name, os.fstat(file.fileno()).st_mtime_ns // 1000, int(since), process, heir)
            if name not in self.known or self.known[name].seen < found.seen:
                self.known[name] = found

    def save(self, session: Session) -> None:
        self.known[session.id] = session
        if not (home := self._ctx.home):
            return
        path = os.path.join(home, self._folder, session.id)
        draft = f"{path}.{os.urandom(4).hex()}"
        with contextlib.suppress(OSError):  # not flushed, since every command does this and a crash ends the session
            make_folders(os.path.dirname(path))
            with open(draft, "wb", opener=shared) as file:
                file.write(f"{session.since},{session.process},{session.heir}".encode())
            os.utime(draft, ns=(session.seen * 1000, session.seen * 1000))
            os.replace(draft, path)

    def bequeath(self, session: Session, heir: Session) -> None:
        """What it had inherited goes straight to the heir too, so that no chain grows."""
        for one in (session, *(self.known[other] for other in self.inherited_by(session.id))):
            one.heir, one.seen = heir.id, heir.seen
            self.save(one)

    def forget(self, session: Session) -> None:
        del self.known[session.id]
        for folder in self._folders:
            for name in (session.id, f"{session.id}.touched"):
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(folder, name))

    def inherited_by(self, session_id: str) -> tuple[str, ...]:
        return tuple(one.id for one in self.known.values() if one.heir == session_id)

    def acting_for(self, session_id: str) -> Session | None:
        """The session itself, or its heir."""
        found = self.known.get(session_id)
        return self.known.get(found.heir, found) if found else None

    def has_ended(self, session: Session) -> bool:
        """Its host said so or has exited or, where neither can be seen, it has been silent for a whole lease."""
        from bd.tracker.processes import is_running

        if session.process == ENDED:
            return True
        if (running := is_running(session.process)) is not None:
            return not running
        return self._ctx.now() - session.seen > self._ctx.config.lease_minutes * MINUTE


def mark_seen(ctx: Context) -> None:
    sessions = Sessions(ctx, ctx.agent.checkout)
    if session := sessions.known.get(ctx.agent.session):
        session.seen = ctx.now()
        sessions.save(session)


def last_seen(ctx: Context, agent: Agent) -> int | None:
    """None for a session of another clone."""
    if not agent.checkout.isalnum():  # it names a folder, and comes from an event
        return None
    session = Sessions(ctx, agent.checkout).acting_for(agent.session)
    return session.seen if session else None


def is_over(ctx: Context, session_id: str) -> bool:
    """For a session of this checkout."""
    sessions = Sessions(ctx, ctx.agent.checkout)
    return (session := sessions.acting_for(session_id)) is None or sessions.has_ended(session)
