"""Failures that a user can act on. Anything else that escapes is a bug."""

from __future__ import annotations

from typing import Protocol


class BdError(Exception):
    """A cause, a stable code for programs, the next step, and any data that explains it."""

    code = "error"

    def __init__(self, message: str, *, hint: str = "", code: str | None = None, **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = details
        if code is not None:
            self.code = code

    def to_json(self) -> dict[str, object]:
        return {"error": self.message, "code": self.code, "hint": self.hint, **self.details}


class InvalidInput(BdError):
    code = "invalid_input"


class InvalidFile(BdError):
    """A file that cannot be read, or not without guessing."""

    code = "invalid_file"

    def __init__(self, source: str, cause: str, *, line: int | None = None, hint: str = "") -> None:
        place = source if line is None else f"{source}:{line}"
        super().__init__(f"{place}: {cause}", hint=hint or "Correct the file and run the command again.")
        self.source = source
        self.cause = cause
        self.line = line


class LimitExceeded(BdError):
    code = "limit_exceeded"


class NotFound(BdError):
    code = "not_found"


class Refused(BdError):
    """A well-formed request that a rule forbids."""

    code = "refused"


class StorageError(BdError):
    code = "storage_error"


class AmbiguousId(BdError):
    code = "ambiguous_id"

    def __init__(self, text: str, matches: list[str]) -> None:
        listed = ", ".join(matches[:10]) + (", ..." if len(matches) > 10 else "")
        super().__init__(f"{text!r} is ambiguous: it matches {listed}", hint="Give the whole id.", matches=matches[:10])
        self.matches = matches


class NoWorkspace(BdError):
    code = "no_beads_directory"

    def __init__(self, message: str, hint: str = "Run `bd init` in the project, or set BEADS_DIR.") -> None:
        super().__init__(message, hint=hint)


class SyncFailed(BdError):
    code = "sync_failed"


class HasId(Protocol):
    @property
    def id(self) -> str: ...


class AlreadyClaimed(Refused):
    code = "already_claimed"

    def __init__(self, bead: HasId, holder: str, why: str = "", hint: str = "") -> None:
        hint = hint or "Take another bead with `bd ready --claim`."
        super().__init__(f"{bead.id} is already claimed by {holder}{why}", hint=hint, holder=holder, id=bead.id)
        self.holder = holder
