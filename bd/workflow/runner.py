"""Runs one gate, and keeps its log and outcome in the clone's home."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from typing import IO

from bd.errors import StorageError
from bd.git.process import run_bounded
from bd.model import facts
from bd.model.facts import GateRun, RunStatus
from bd.text.files import write_atomically
from bd.text.secrets import redact

TAIL_LINES = 30
TAIL_CHARACTERS = 3000
KEPT_FILES = 400
_TAIL_WINDOW = 256 * 1024  # wider than any secret, so that one is never cut in two before it is redacted
_NOT_RUNNABLE = (9009,) if sys.platform == "win32" else (126, 127)
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class GateRunner:
    """Runs gates in `directory`, and remembers the last outcome of each command on each content."""

    def __init__(self, directory: str, env: Mapping[str, str], store: str) -> None:
        self._directory = directory
        self._env = env
        self._store = store

    def new_log(self) -> str:
        return os.path.join(self._store, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.log")

    def run(self, gate: str, command: str, timeout: float, content: str, log: str) -> GateRun:
        """The whole output goes to the file `log`."""
        started = time.monotonic()
        try:
            os.makedirs(self._store, exist_ok=True)
            # The log is not redacted, so only its owner may read it.
            with open(log, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
                status, code = self._execute(command, timeout, output)
                tail = output_tail(output)
        except OSError as error:
            raise StorageError(
                f"cannot write the log of gate {gate} ({error.strerror})", hint=f"Check {self._store}."
            ) from None
        seconds = round(time.monotonic() - started, 2)
        self._prune()
        return GateRun(
            gate=gate, command=redact(command), status=status, exit=code, seconds=seconds, tail=tail, content=content
        )

    def _execute(self, command: str, timeout: float, output: IO[bytes]) -> tuple[RunStatus, int | None]:
        try:
            with _interrupted_by_signals():
                finished = run_bounded(
                    _shell(command), cwd=self._directory, env=self._env, timeout=timeout, output=output
                )
        except (OSError, ValueError) as error:
            output.write(f"cannot start the command: {error}\n".encode(errors="replace"))
            return "error", None
        if finished.timed_out:
            return "timeout", None
        return "pass" if not finished.code else "error" if finished.code in _NOT_RUNNABLE else "fail", finished.code

    def remember(self, run: GateRun, command: str) -> None:
        with contextlib.suppress(OSError):  # forgetting costs only another run
            write_atomically(self._outcome_path(run.gate, command, run.content), json.dumps(facts.stored(run)))

    def last_run(self, gate: str, command: str, content: str) -> GateRun | None:
        try:
            with open(self._outcome_path(gate, command, content), "rb") as file:
                run = json.load(file)
        except (OSError, ValueError):
            return None
        return facts.parse(GateRun, run) if isinstance(run, dict) and run.get("content") == content else None

    def _outcome_path(self, *key: str) -> str:
        return os.path.join(self._store, hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32] + ".json")

    def _prune(self) -> None:
        with contextlib.suppress(OSError), os.scandir(self._store) as entries:  # another run may be pruning too
            for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-KEPT_FILES]:
                os.unlink(entry.path)


@contextlib.contextmanager
def _interrupted_by_signals() -> Iterator[None]:
    """A gate has a session of its own, so it would outlive a `bd` that a host or a closed terminal ends."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    unhandled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _shell(command: str) -> str | list[str]:
    """Make every step count: a shell's own verdict on a script or a pipeline is that of its last command."""
    if sys.platform == "win32":
        return " && ".join(line for line in command.splitlines() if line.strip())
    # `pytest | tee log` must fail when pytest does. Not every sh has pipefail, so bash is used where there is one.
    return ["/bin/bash", "-eo", "pipefail", "-c", command] if os.path.exists("/bin/bash") else ["sh", "-ec", command]


def output_tail(output: IO[bytes], window: int = _TAIL_WINDOW) -> str:
    """The end of the output as plain text without secrets."""
    output.seek(max(0, output.seek(0, os.SEEK_END) - window))
    text = output.read(window).decode(errors="replace")
    # A progress bar redraws its line after a carriage return.
    lines = (_ESCAPES.sub("", line.rstrip("\r").rpartition("\r")[2]).rstrip() for line in text.split("\n"))
    return "\n".join(redact("\n".join(lines)).strip("\n").split("\n")[-TAIL_LINES:])[-TAIL_CHARACTERS:]
