"""The entry point: finds the command, runs it, and turns whatever goes wrong into words and an exit code."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Mapping
from typing import NoReturn

from bd.errors import BdError, InvalidInput


def run() -> NoReturn:
    gc.set_threshold(200_000)  # start-up makes no garbage worth collecting
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if "_BD_COMPLETE" in os.environ:
        from bd.cli.root import root

        root.main(prog_name="bd")
    try:
        code = main([_as_utf8(word) for word in sys.argv[1:]], os.environ)
        sys.stdout.flush()
        sys.stderr.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        code = 0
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
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        app.fail(BdError(cause, code="io_error", hint="Check the path, its permissions and the free disk space."))
    finally:
        app.close()
    return app.exit_code
