"""Compares the gates on the two sides of a change: the tracker's settings, and all that the commands run."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from bd.git.changes import Changes, Side
from bd.shipped import shipped_dir
from bd.text.files import read_text
from bd.workflow.change.documents import Settings, Value, read_settings
from bd.workflow.change.loosening import Scope, loosenings, options
from bd.workflow.change.steps import Follower, Step
from bd.workflow.change.tools import KINDS

# From the most lenient value to the strictest, and the value that holds when none is set.
_POLICIES = {"proof": (("", "strict"), ""), "land.review": (("never", "doubts", "always"), "doubts")}
_NAMED_AS_CHECK = re.compile(r"test|check|lint|verif|valid|verdict|^(?:grep|diff|cmp|git diff)$")


def _tracker_settings(side: Side, path: str) -> Settings:
    """By dotted key, with a gate's command under `gates.NAME.run` however it is written."""
    settings: Settings = {}
    for key, values in read_settings(path, side.text(path)).items():
        name = ".".join(key).lower().replace("-", "_")
        settings[(f"{name}.run" if re.fullmatch(r"gates\.\w+", name) else name,)] = values
    return settings


def _first(settings: Settings, name: str) -> Value | None:
    return next(iter(settings.get((name,), ())), None)


def _listed(settings: Settings, name: str) -> set[str]:
    return {word.strip().lower() for value in settings.get((name,), ()) for word in value.text.split(",")} - {""}


class Gates:
    def __init__(self, changes: Changes, commands: Mapping[str, str], folder: str) -> None:
        self._changes, self._commands, self._folder = changes, commands, folder
        self._config = posixpath.join(folder, ".beads/config.yaml")
        self._is_reconfigured = changes.before.blobs.get(self._config) != changes.after.blobs.get(self._config)

    @cached_property
    def _settings(self) -> tuple[Settings, Settings]:
        """Parsing YAML is slow to start, so it is left out unless the file changed."""
        if not self._is_reconfigured:
            return {}, {}
        return _tracker_settings(self._changes.before, self._config), _tracker_settings(
            self._changes.after, self._config
        )

    def _steps(self, side: Side, settings: Settings) -> dict[str, list[Step]]:
        old, new = self._settings
        configured = {key[0][6:-4] for key in (*old, *new) if re.fullmatch(r"gates\.\w+\.run", key[0])}
        follower, steps = Follower(side), {}
        for name in dict.fromkeys([*(name.replace("-", "_") for name in self._commands), *sorted(configured)]):
            if name in configured:
                command = _first(settings, f"gates.{name}.run")
            else:
                text = next(run for gate, run in self._commands.items() if gate.replace("-", "_") == name)
                command = Value(text, self._config, 1)
            if command and command.text.strip().lower() != "none":
                inner = _first(settings, f"gates.{name}.dir")
                folder = posixpath.normpath(posixpath.join(self._folder, inner.text)) if inner else self._folder
                steps[name] = follower.steps(command.text, "" if folder == "." else folder, command.path, command.line)
        return steps

    @cached_property
    def old_steps(self) -> dict[str, list[Step]]:
        return self._steps(self._changes.before, self._settings[0])

    @cached_property
    def new_steps(self) -> dict[str, list[Step]]:
        return self._steps(self._changes.after, self._settings[1])

    def weakenings(self) -> Iterator[str]:
        yield from self._relaxed_policies()
        yield from self._relaxed_modes()
        for name, steps in self.old_steps.items():
            if name in self.new_steps:
                yield from self._relaxed_limits(name)
                for step in steps:
                    yield from () if step.unseen else self._fate(name, step)
            else:
                command = _first(self._settings[1], f"gates.{name}.run")
                yield f"{self._config}:{command.line if command else 1} the gate `{name}` was dropped"

    def _relaxed_policies(self) -> Iterator[str]:
        for name, (order, default) in _POLICIES.items():
            old, new = (_first(settings, name) for settings in self._settings)
            was, now = (
                order.index(value.text.lower() if value and value.text.lower() in order else default)
                for value in (old, new)
            )
            if now < was:
                yield f"{self._config}:{new.line if new else 1} `{name}` is no longer `{order[was]}`"

    def _relaxed_limits(self, gate: str) -> Iterator[str]:
        """Options that let a gate pass more easily, or apply less often."""
        old, new = self._settings
        for key in dict.fromkeys(key[0] for key in (*new, *old) if key[0].startswith(f"gates.{gate}.")):
            option, before, after = key.rpartition(".")[2], _listed(old, key), _listed(new, key)
            if option in ("paths", "modes"):
                is_looser = bool(after and before - after) or (
                    bool(after) and not before if option == "paths" else bool(before - after)
                )
            elif option == "retries":
                is_looser = sum(int(text) for text in after if text.isdigit()) > sum(
                    int(text) for text in before if text.isdigit()
                )
            elif option == "dir":
                is_looser = bool(after - before - {"."})
            else:
                is_looser = option not in ("run", "timeout", "junit") and bool(after - before - {"false"})
            if is_looser:
                value = _first(new, key)
                yield f"{self._config}:{value.line if value else 1} `{option}` lets the gate `{gate}` demand less"

    def _relaxed_modes(self) -> Iterator[str]:
        before, after = self._changes.before, self._changes.after
        folder = posixpath.join(self._folder, ".beads/workflows/")
        for path in sorted({path for path in (*before.blobs, *after.blobs) if path.startswith(folder)}):
            if not path.lower().endswith(".md") or before.blobs.get(path) == after.blobs.get(path):
                continue
            shipped = _shipped_mode(posixpath.basename(path).lower())
            old, new = (shipped | _tracker_settings(side, path) for side in (before, after))
            for name in ("gates", "evidence"):
                if lost := sorted(_listed(old, name) - _listed(new, name)):
                    line = after.text(path).count("\n", 0, max(after.text(path).find(f"{name}:"), 0)) + 1
                    yield f"{path}:{line} the mode no longer asks for `{lost[0]}`"

    def _fate(self, gate: str, step: Step) -> Iterator[str]:
        """What became of a step that could fail the gate."""
        steps = [other for others in self.new_steps.values() for other in others]
        own = self.new_steps[gate]
        same = [other for other in own if other.tool == step.tool] or [
            other for other in steps if other.tool == step.tool
        ]
        same = [other for other in same if other.folder == step.folder] or (
            same if not self._remains(step.folder) or len(same) >= self._count(gate, step) else []
        )
        live = [other for other in same if not other.unseen]
        subject = f"`{step.tool}` in the gate `{gate}`"
        if not same:
            if not self._is_replaced(gate, step) and self._remains(step.folder):
                yield f"{self._blame(step)} {subject} no longer runs"
        elif not live:
            yield f"{self._blame(same[0])} {subject} {same[0].unseen}"
        elif not step.is_conditional and all(other.is_conditional for other in live):
            yield f"{self._blame(live[0])} {subject} now runs only under a condition"
        elif all(other.arguments != step.arguments for other in live):
            faults = [(other, self._loosened(step, other, live)) for other in live]
            if all(found for _, found in faults):
                yield f"{self._blame(faults[0][0])} for {subject}, {faults[0][1][0]}"

    def _count(self, gate: str, step: Step) -> int:
        return sum(other.tool == step.tool for other in self.old_steps[gate])

    def _remains(self, folder: str) -> bool:
        return not folder or any(path.startswith(folder + "/") for path in self._changes.after.blobs)

    def _loosened(self, was: Step, now: Step, siblings: Sequence[Step]) -> list[str]:
        if was.tool not in KINDS and was.tool not in ("coverage report", "nyc", "c8"):
            return []
        old, new = options(was.tool, was.arguments, "", 0), options(now.tool, now.arguments, "", 0)
        if ("paths",) in new:  # one run may have been split into several
            new["paths",] = [
                value for step in siblings for value in options(step.tool, step.arguments, "", 0).get(("paths",), ())
            ]
        elif was.tool.startswith("go "):
            new["paths",] = [Value(".", "", 0)]
        return [
            description
            for _, description in loosenings(old, new, Scope(was.tool, was.folder, list(self._changes.after.blobs)))
        ]

    def _is_replaced(self, gate: str, step: Step) -> bool:
        """Whether another program does its job, or it had none that mattered."""
        known = {other.tool for other in self.old_steps[gate]}
        live = [other for other in self.new_steps[gate] if not other.unseen]
        fresh = [other.tool for other in live if other.tool not in known]
        if kind := KINDS.get(step.tool):
            kinds = {kind, "lint"} if kind == "format" else {kind}
            return any(KINDS.get(tool) in kinds or (tool not in KINDS and _is_checker(tool)) for tool in fresh)
        is_preparation = not _NAMED_AS_CHECK.search(step.tool) and any(other.tool in KINDS for other in live)
        return is_preparation or any(tool in KINDS or _is_checker(tool) for tool in fresh)

    def _blame(self, step: Step) -> str:
        """The innermost call that is in a changed file."""
        changed = {*self._changes.paths, *([self._config] if self._is_reconfigured else [])}
        return next((place for place in reversed(step.trail) if place.rpartition(":")[0] in changed), step.trail[-1])


def _is_checker(tool: str) -> bool:
    """For a program that is not known. A script that has no way to fail is none, nor is a line of inline code."""
    return tool.startswith("the verdict of ") or bool(
        re.fullmatch(r"[\w -]+", tool) and re.search(r".test|check|lint", tool)
    )


def _shipped_mode(name: str) -> Settings:
    path = os.path.join(shipped_dir("workflows"), name)
    return read_settings(path, read_text(path)) if os.path.isfile(path) else {}
