"""The entry point: finds the command, runs it, and turns whatever goes wrong into words and an exit code."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Mapping
from typing import Any, NoReturn, TextIO

from bd.errors import BdError, InvalidInput


class _Outlet(io.RawIOBase):
    """Keeps the first failure and drops all that follows, so that a command ends with its own exit code."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream  # kept, since it would close the file when collected
        self._raw: Any = getattr(stream.buffer, "raw", stream.buffer)
        self.failure: OSError | None = None

    def write(self, data: Any) -> int:
        while self.failure is None:
            try:
                if (written := self._raw.write(data)) is not None:
                    return int(written)
                import select

                select.select([], [self], [])  # a full pipe that the caller made non-blocking
            except OSError as error:
                self.failure = error
        return len(data)

    def writable(self) -> bool:
        return self.failure is None

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()


def _guard(name: str) -> _Outlet:
    stream = getattr(sys, name)
    outlet = _Outlet(stream)
    by_line = stream.line_buffering or stream.write_through
    text = io.TextIOWrapper(io.BufferedWriter(outlet), "utf-8", "backslashreplace", "\n", line_buffering=by_line)
    setattr(sys, name, text)
    return outlet


def run() -> NoReturn:
    gc.set_threshold(200_000)  # start-up makes no garbage worth collecting
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # in this order each gets its own number, which a file of ours would else take
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    output = _guard("stdout")
    _guard("stderr")
    if "_BD_COMPLETE" in os.environ:
        from bd.cli.root import root

        root.main(prog_name="bd")
    code = main([_as_utf8(word) for word in sys.argv[1:]], os.environ)
    sys.stdout.flush()
    # A broken pipe is no fault: the reader, such as `head`, has seen enough.
    if (failure := output.failure) and not isinstance(failure, BrokenPipeError):
        sys.stderr.write(
            f"Error: the command ran, but its output could not be written ({failure.strerror})\n"
            "Hint: Free some disk space, or send the output elsewhere. Any change that it made stands.\n"
        )
        code = code or 1
    sys.stderr.flush()
    os._exit(code)  # all is closed and flushed; tearing the interpreter down would add a tenth to the run


def _as_utf8(word: str) -> str:
    """Agents send UTF-8 whatever the locale says."""
    if word.isascii() or os.name != "posix":
        return word
    try:
        return os.fsencode(word).decode()
    except UnicodeError:
        return word


def main(words: list[str], env: Mapping[str, str]) -> int:
    """Every failure exits with 1, usage errors too, because agent hosts read 2 as "block this action"."""
    # Only now, so that they load with the collector at rest.
    from bd.cli.app import App
    from bd.cli.arguments import Arguments
    from bd.cli.dispatch import dispatch

    arguments = Arguments(words)
    app = App(env, arguments.switches, arguments.settings)
    try:
        try:
            dispatch(app, arguments)
        except BaseException:
            if "--json" in arguments.rest():
                arguments.switches["json"] = True
            raise
    except BdError as error:
        app.fail(error)
    except KeyboardInterrupt:
        app.notice("Interrupted.")
        return 130
    except UnicodeEncodeError:
        app.fail(InvalidInput("an argument is not valid Unicode", hint="Pass text as UTF-8."))
    except MemoryError:
        app.fail(BdError("there is not enough memory", code="io_error", hint="Free some memory, or split the input."))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        app.fail(BdError(cause, code="io_error", hint="Check the path, its permissions and the free disk space."))
    finally:
        app.close()
    return app.exit_code
