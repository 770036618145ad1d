"""What a command needs from its surroundings: the tracker, the global flags, and somewhere to print."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict, TypeVar

from bd.errors import BdError, NoWorkspace
from bd.text.display import plain

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from bd.api.opening import Context
    from bd.views.terminal.progress import Bar

T = TypeVar("T")


class Text(TypedDict):
    text: str


class Opening(TypedDict):
    env: Mapping[str, str]
    actor: str | None
    store: str | None
    readonly: bool


class App:
    def __init__(self, env: Mapping[str, str], switches: Mapping[str, bool], settings: Mapping[str, str]) -> None:
        self.env = env
        self.switches = switches
        self.settings = settings
        self.path = "bd"  # the command's words
        self.exit_code = 0
        self.versioned = True  # False for a map of the user's own keys, where `schema_version` would pass for one
        self._opened: Context | None = None
        self._printed_json = False
        self._bar: Bar | None = None

    @property
    def json(self) -> bool:
        if "json" in self.switches:
            return self.switches["json"]
        if self._opened:
            return self._opened.config.flag("json")
        return self.env.get("BD_JSON", "").lower() in ("1", "true")

    @property
    def terminal(self) -> bool:
        """True when a person is reading, and wants colour."""
        return not self.json and sys.stdout.isatty() and not self.env.get("NO_COLOR") and self.env.get("TERM") != "dumb"

    @property
    def interactive(self) -> bool:
        """True when a person is there to answer a question."""
        return not self.json and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()

    @property
    def user_home(self) -> str:
        return self.env.get("HOME") or os.path.expanduser("~")

    def enter_directory(self) -> None:
        if "directory" in self.settings:
            os.chdir(self.settings["directory"])

    def open_tracker(self, path: str = ".") -> "Context":
        """The tracker, without the warnings and the sign of life that `ctx` brings."""
        from bd.api.opening import open_tracker

        self._opened = open_tracker(path, progress=self.progress, **self.opening)
        return self._opened

    @property
    def opening(self) -> Opening:
        """What the global flags say about how to open a tracker."""
        settings, readonly = self.settings, self.switches.get("readonly", False)
        return {"env": self.env, "actor": settings.get("actor"), "store": settings.get("db"), "readonly": readonly}

    @cached_property
    def ctx(self) -> "Context":
        ctx = self.open_tracker()
        self.tell_news(ctx)
        return ctx

    def tell_news(self, ctx: "Context") -> None:
        from bd.api.opening import attend, warnings

        self.warn(*warnings(ctx), *attend(ctx))
        self.end_progress()

    @property
    def optional_ctx(self) -> "Context | None":
        """None outside a workspace."""
        try:
            return self.ctx
        except NoWorkspace:
            return None

    def progress(self, label: str, done: int, total: int) -> None:
        """Show long work on a terminal, until it is complete or something is printed. A total of 0 is unknown."""
        if self._bar and self._bar.label != label:
            self.end_progress()
        if bar := self._bar or self._new_bar(label):
            bar.update(done, total)
        if 0 < total <= done:
            self.end_progress()

    @contextlib.contextmanager
    def watch_gate(self, gate: str, command: str, log: str) -> Iterator[None]:
        """While a gate runs, show for how long, and the last line of its `log`."""
        self.end_progress()
        try:
            if bar := self._new_bar(gate, log=log, command=command):
                bar.update()
            yield
        finally:
            self.end_progress()

    def _new_bar(self, label: str, **gate: str) -> "Bar | None":
        if self.terminal and sys.stderr.isatty() and not self.switches.get("quiet"):
            from bd.views.terminal.progress import Bar
            from bd.views.terminal.style import make_console

            self._bar = Bar(make_console(sys.stderr), label, **gate)
        return self._bar

    def end_progress(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    @cached_property
    def console(self) -> "Console":
        """For when `terminal` is true, since it loads rich."""
        from bd.views.terminal.style import make_console

        return make_console(sys.stdout)

    def draw(self, view: "RenderableType") -> None:
        self.end_progress()
        self.console.print(view)

    def close(self) -> None:
        self.end_progress()
        if self._opened:
            from bd.api.opening import notices

            self._opened.__exit__()
            self.warn(*notices(self._opened))

    def explain(self, error: Exception) -> Exception:
        from bd.api.opening import explain_by_damage

        return explain_by_damage(self._opened, error) if self._opened else error

    def print_json(self, value: object) -> None:
        from bd.views.json_text import json_text

        brief, enveloped = self.switches.get("brief", False), self.env.get("BD_JSON_ENVELOPE") == "1"
        sys.stdout.write(json_text(value, brief=brief, versioned=self.versioned, enveloped=enveloped) + "\n")
        self._printed_json = True

    def show(self, text: str | Iterable[str]) -> None:
        """Print the text form of a result. Under --json, what the command returns is printed instead."""
        if not self.json:
            self.say(text)

    def show_text(self, text: str) -> None:
        self.show(text)
        if self.json:
            self.print_json(Text(text=text))

    def say(self, text: str | Iterable[str]) -> None:
        """Print text, with control characters made harmless. Under --json it goes to stderr."""
        if lines := [text] if isinstance(text, str) else list(text):
            self.end_progress()
            (sys.stderr if self.json else sys.stdout).write("\n".join(map(plain, lines)) + "\n")

    def confirm(self, text: str | Iterable[str]) -> None:
        """Say that something was done, unless --quiet or --json is on."""
        if not (self.json or self.switches.get("quiet")):
            self.say(text)

    def warn(self, *texts: str) -> None:
        for text in texts:
            self.notice(f"Warning: {text}")

    def notice(self, text: str) -> None:
        self.end_progress()
        sys.stderr.write(plain(text) + "\n")

    def fail(self, error: BdError, *, as_json: bool = True) -> None:
        """Report an error, and have the process exit with 1."""
        self.exit_code = 1
        if as_json and not self._printed_json and self._wants_json_error():
            self.versioned = True
            self.print_json(error.to_json())
        self.notice(f"Error: {error.message}" + (f"\nHint: {error.hint}" if error.hint else ""))

    def _wants_json_error(self) -> bool:
        try:
            return self.json
        except BdError:  # the config is what is broken
            return False

    def each(self, ids: Sequence[str], action: Callable[[str], T]) -> list[T]:
        """Act on each id, naming those that fail. If none succeeds, the last failure ends the command."""
        results = []
        for position, bead_id in enumerate(ids, start=1):
            try:
                results.append(action(bead_id))
            except BdError as error:
                if position == len(ids) and not results:
                    raise
                self.fail(error, as_json=False)
        return results

    def touch(self, bead_id: str) -> None:
        """Remember the bead that a later command without an id will mean."""
        from bd.api.opening import mark_touched

        mark_touched(self.ctx, bead_id)

    def last_touched(self) -> str:
        from bd.api.opening import last_touched

        return last_touched(self.ctx)
