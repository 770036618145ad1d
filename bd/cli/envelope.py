"""BeadBoard's way to answer: `{ok, command, data, error}`, with an upper-case code for every failure."""

import contextlib
from collections.abc import Mapping
from typing import Generic, Literal, TypedDict, TypeVar

from bd.cli.app import App
from bd.errors import BdError, StorageError

T = TypeVar("T")


class Reply(TypedDict, Generic[T]):
    ok: Literal[True]
    command: str
    data: T
    error: None


class Failure(TypedDict):
    code: str
    message: str


class FailedReply(TypedDict):
    ok: Literal[False]
    command: str
    data: None
    error: Failure


def reply(app: App, data: T) -> Reply[T]:
    app.versioned = False
    return {"ok": True, "command": app.path.removeprefix("bd "), "data": data, "error": None}


def enveloped(app: App, error: Exception, given: Mapping[str, object]) -> Exception:
    """A command that names its agent in a `classic_id` argument is upstream's form, and fails as any other does."""
    if given.get("classic_id") is not None or isinstance(error, BrokenPipeError):
        return error
    if isinstance(error, BdError):
        code = (
            "INTERNAL_ERROR" if isinstance(error, StorageError) else error.code if error.code.isupper() else "CLI_ERROR"
        )
        message, hint = error.message, error.hint
    elif isinstance(error, UnicodeEncodeError):
        code, message, hint = "CLI_ERROR", "an argument is not valid Unicode", "Pass text as UTF-8."
    elif isinstance(error, OSError):
        code, message, hint = "INTERNAL_ERROR", str(error), "Check the permissions and the free disk space."
    else:
        return error
    with contextlib.suppress(BdError):  # a broken config cannot say whether JSON is wanted
        if app.json:
            app.versioned = False
            failure = Failure(code=code, message=message)
            app.print_json(FailedReply(ok=False, command=app.path.removeprefix("bd "), data=None, error=failure))
    return BdError(f"[{code}] {message}", code=code, hint=hint)
