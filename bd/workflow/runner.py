"""Runs gates, and keeps their logs and outcomes in the clone's home."""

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
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO

from bd.errors import StorageError
from bd.git.process import run_bounded
from bd.model import facts
from bd.model.facts import GateRun, RunStatus
from bd.model.gate import Gate
from bd.text.files import make_folders, shared, write_atomically
from bd.text.jsonl import Json
from bd.text.secrets import redact
from bd.tracker.context import Context
from bd.workflow import junit
from bd.workflow.counts import tests_run
from bd.workflow.shell import command_env, shell_command

TAIL_LINES = 30
TAIL_CHARACTERS = 3000
KEPT_FILES = 400
_TAIL_WINDOW = 256 * 1024  # wider than any secret, so that one is never cut in two before it is redacted
_COUNTED_WINDOW = 4 * 1024 * 1024
# With these, a build of other content would take the place of the user's own.
_SHARED_OUTPUT = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "UV_PROJECT_ENVIRONMENT")
_NOT_RUNNABLE = (9009,) if sys.platform == "win32" else (126, 127)
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


# Called with a gate's name, its command and the path of its growing log; the context lasts as long as the run.
Watch = Callable[[str, str, str], contextlib.AbstractContextManager[object]]


class GateRunner:
    """Runs gates in `directory`, and remembers the last outcome of each command on each content."""

    def __init__(self, directory: str, env: Mapping[str, str], store: str) -> None:
        self._directory = directory
        self._env = env
        self._store = store

    def new_log(self) -> str:
        return os.path.join(self._store, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.log")

    def attempts(
        self, gate: str, spec: Gate, content: str, watch: Watch | None = None, *, label: str = ""
    ) -> Iterator[tuple[GateRun, str]]:
        """Each run of a gate with its log, until one does not fail or its retries are spent."""
        for _ in range(spec.retries + 1):
            log = self.new_log()
            with watch(label or gate, spec.run or "", log) if watch else contextlib.nullcontext():
                run = self._run_gate(gate, spec, content, log)
            yield run, log
            if run.status != "fail":
                return

    def _run_gate(self, gate: str, spec: Gate, content: str, log: str) -> GateRun:
        folder = os.path.normpath(os.path.join(self._directory, spec.dir))
        pattern = spec.junit or junit.usual_reports(spec.run or "")
        earlier_reports = junit.report_marks(folder, pattern)
        run = GateRunner(folder, self._env, self._store).run(gate, spec.run or "", spec.timeout, content, log)
        # A report that an earlier run left behind says nothing about this one.
        reports = junit.report_marks(folder, pattern)
        if not (report := junit.read_reports(sorted(path for path, _ in reports - earlier_reports))):
            return run
        is_partial = bool(reports & earlier_reports)  # a build tool passes over the modules that are up to date
        return run._replace(tests=run.tests if is_partial else report.ran, failed=list(map(redact, report.failed)))

    def run(self, gate: str, command: str, timeout: float, content: str, log: str) -> GateRun:
        """The whole output goes to the file `log`."""
        started = time.monotonic()
        try:
            make_folders(self._store)
            # The log is not redacted, so only its owner may read it.
            with open(log, "a+b", opener=lambda path, flags: shared(path, flags, 0o600)) as output:
                status, code = self._execute(command, timeout, output)
                tail, tests = output_tail(output), tests_run(_plain_text(output, _COUNTED_WINDOW))
        except OSError as error:
            raise StorageError(
                f"cannot write the log of gate {gate} ({error.strerror})", hint=f"Check {self._store}."
            ) from None
        seconds = round(time.monotonic() - started, 2)
        self._prune()
        return GateRun(gate, redact(command), status, code, seconds, tail, content, tests=tests)

    def _execute(self, command: str, timeout: float, output: IO[bytes]) -> tuple[RunStatus, int | None]:
        env = command_env(self._env, self._directory)
        try:
            with interrupted_by_signals():
                finished = run_bounded(
                    shell_command(command), cwd=self._directory, env=env, timeout=timeout, output=output
                )
        except (OSError, ValueError) as error:
            output.write(f"cannot start the command: {error}\n".encode(errors="replace"))
            return "error", None
        if finished.timed_out:
            return "timeout", None
        return "pass" if not finished.code else "error" if finished.code in _NOT_RUNNABLE else "fail", finished.code

    def remember(self, run: GateRun, command: str) -> None:
        self.keep([run.gate, command, run.content, run.folder], facts.stored(run))

    def last_run(self, gate: str, command: str, content: str, folder: str = "") -> GateRun | None:
        run = self.kept([gate, command, content, folder])
        return facts.parse(GateRun, run) if run.get("content") == content else None

    def keep(self, key: Sequence[object], outcome: Json) -> None:
        with contextlib.suppress(OSError):  # forgetting costs only another run
            write_atomically(self._outcome_path(key), json.dumps(outcome))

    def kept(self, key: Sequence[object]) -> Json:
        """Empty if nothing is kept under the key."""
        try:
            with open(self._outcome_path(key), "rb") as file:
                outcome = json.load(file)
        except (OSError, ValueError):
            return {}
        return outcome if isinstance(outcome, dict) else {}

    def _outcome_path(self, key: Sequence[object]) -> str:
        return os.path.join(self._store, hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32] + ".json")

    def _prune(self) -> None:
        with contextlib.suppress(OSError), os.scandir(self._store) as entries:  # another run may be pruning too
            for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-KEPT_FILES]:
                os.unlink(entry.path)


def runner_in(ctx: Context, directory: str, env: Mapping[str, str] | None = None) -> GateRunner:
    if ctx.home is None:
        raise StorageError("there is nowhere to keep a gate's log", hint="Run this where .beads/ can be written.")
    env = env or ctx.env
    if directory != ctx.workspace.work_root:
        env = {name: value for name, value in env.items() if name not in _SHARED_OUTPUT}
    return GateRunner(directory, env, os.path.join(ctx.home, "gates"))


def run_gates(
    ctx: Context,
    gates: Mapping[str, Gate],
    directory: str,
    *,
    changed: Sequence[str] | None = None,
    before: Mapping[str, GateRun] | None = None,
    watch: Watch | None = None,
    label: str = "",
) -> dict[str, GateRun]:
    """Run gates in the project's folder `directory`, and return the last run of each. Nothing is recorded.

    A gate that does not apply is left out, as is one whose `paths` miss all of `changed`. `before` has runs on the code
    as it was, which a failure is compared with. `label` follows a gate's name in what `watch` is told.
    """
    runner = runner_in(ctx, directory)
    runs: dict[str, GateRun] = {}
    for gate, spec in gates.items():
        if not spec.run or (changed is not None and not spec.covers(changed)):
            continue
        for attempt, (run, _) in enumerate(runner.attempts(gate, spec, "", watch, label=f"{gate} {label}".strip())):
            runs[gate] = compared(run, spec, (before or {}).get(gate))
            if runs[gate].status == "pass":
                runs[gate] = runs[gate]._replace(flaky=attempt > 0)
                break
    return runs


def compared(run: GateRun, spec: Gate, before: GateRun | None) -> GateRun:
    """Mark a failure of a gate that failed `before` too. With `no_new_failures`, the same failures make a pass."""
    if run.status != "fail" or before is None or before.status != "fail":
        return run
    new_failures = Counter(run.failed) - Counter(before.failed)
    # A suite that stops at an old failure has not shown that the tests after it still pass.
    ran_in_full = (run.tests or 0) >= (before.tests or 0)
    if spec.no_new_failures and run.failed and not new_failures and ran_in_full and run.exit == before.exit:
        return run._replace(status="pass", was_red=True)
    return run._replace(new_failures=list(new_failures), was_red=True)


@contextlib.contextmanager
def interrupted_by_signals() -> Iterator[None]:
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


def _plain_text(output: IO[bytes], window: int) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - window))
    text = output.read(window).decode(errors="replace")
    # A progress bar redraws its line after a carriage return.
    return "\n".join(_ESCAPES.sub("", line.rstrip("\r").rpartition("\r")[2]).rstrip() for line in text.split("\n"))


def output_tail(output: IO[bytes], window: int = _TAIL_WINDOW) -> str:
    """The end of the output as plain text without secrets."""
    return "\n".join(redact(_plain_text(output, window)).strip("\n").split("\n")[-TAIL_LINES:])[-TAIL_CHARACTERS:]
