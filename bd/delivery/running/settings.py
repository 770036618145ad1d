"""What a run was asked for: its flags, over the `run.*` keys of the config."""

from __future__ import annotations

import math
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bd.delivery.running.hosts import ANY_COMMAND, HOSTS, Host
from bd.errors import InvalidInput, NotFound
from bd.model.config import Config
from bd.text.display import one_line
from bd.workflow.shell import shell_command

_UNITS = {"h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = re.compile(r"(\d+(?:\.\d+)?)([hms]|$)")
_MOST_JOBS = 64


class Asked(NamedTuple):
    """None leaves a setting to the config. `args` are the host's own flags. A span is as in `90s` or `1h30m`."""

    agent: str | None = None
    command: str | None = None
    args: Sequence[str] = ()
    reviewer: str | None = None
    jobs: int | str | None = None
    attempts: int | str | None = None
    timeout: float | str | None = None
    max_beads: int | str | None = None
    max_cost: float | str | None = None
    max_time: float | str | None = None


class Program(NamedTuple):
    """A host with the user's flags, or else a shell command."""

    name: str
    host: Host
    args: Sequence[str] = ()
    command: str = ""

    def words(self, directory: str, budget: float | None = None) -> str | list[str]:
        if self.command:
            return shell_command(self.command)
        flag = self.host.budget_flag
        has_own_cap = any(word.partition("=")[0] == flag for word in self.args)
        # Rounded up, so that a host which stops at it has reached the run's cap too.
        cents = max(math.ceil(round((budget or 0) * 100, 6)), 1)
        cap = [flag, f"{cents / 100:.2f}"] if flag and budget is not None and not has_own_cap else []
        return [*(directory if word == "{dir}" else word for word in self.host.start), *cap, *self.args, *self.host.end]

    @property
    def label(self) -> str:
        return f"`{one_line(self.command, 60)}`" if self.command else self.name

    def __str__(self) -> str:
        return self.command or shlex.join(self.words("WORKTREE"))

    def require_installed(self, env: Mapping[str, str]) -> None:
        if not self.command and not shutil.which(self.host.start[0], path=env.get("PATH")):
            hint = "Install it and log in, or start another program with --command."
            raise NotFound(f"{self.host.start[0]} is not on the PATH", code="host_missing", hint=hint)


class Settings(NamedTuple):
    """Spans are in seconds, and cost in dollars."""

    agent: Program
    reviewer: Program | None
    jobs: int
    attempts: int
    timeout: float
    max_beads: int | None
    max_cost: float | None
    max_time: float | None

    @property
    def programs(self) -> list[Program]:
        return [self.agent, self.reviewer] if self.reviewer else [self.agent]


def settle(asked: Asked, config: Config) -> Settings:
    _refuse_unknown_keys(config)

    def number(name: str, kind: str) -> float | None:
        given = getattr(asked, name)
        if given is None and not config.text(f"run.{name}"):
            return None
        source = f"run.{name}" if given is None else f"--{name}"
        return _positive(config.text(f"run.{name}") if given is None else str(given), kind, source.replace("_", "-"))

    reviewer = config.text("run.reviewer") if asked.reviewer is None else asked.reviewer
    most_beads = number("max_beads", "count")
    agent = _agent(asked, config)
    settings = Settings(
        agent=agent,
        reviewer=agent if reviewer.strip() == agent.name and not agent.command else _reviewer(reviewer.strip(), config),
        jobs=int(number("jobs", "count") or 1),
        attempts=int(number("attempts", "count") or 2),
        timeout=number("timeout", "span") or 20 * 60,
        max_beads=int(most_beads) if most_beads else None,
        max_cost=number("max_cost", "money"),
        max_time=number("max_time", "span"),
    )
    if settings.jobs > _MOST_JOBS:
        raise InvalidInput(f"a run takes at most {_MOST_JOBS} jobs", hint="Start further runs in other clones.")
    for program in settings.programs:
        if settings.max_cost and not program.host.reports_cost:
            hint = "Bound the run with --max-beads or --max-time."
            raise InvalidInput(f"{program.name} reports no cost, so a spending cap cannot be kept", hint=hint)
    return settings


def _refuse_unknown_keys(config: Config) -> None:
    """A mistyped cap must not pass for no cap."""
    known = [*(name for name in Asked._fields if name != "args"), *(f"args.{host}" for host in HOSTS)]
    for key in config.settings:
        if key.startswith("run.") and key.removeprefix("run.") not in known:
            hint = f"The keys under `run` are {', '.join(known).replace('_', '-')}."
            raise InvalidInput(f"the config has an unknown key {key}", hint=hint)


def _positive(text: str, kind: str, source: str) -> float:
    text, value = text.strip().lower(), 0.0
    if kind == "span" and not _SPAN.sub("", text):
        value = sum(float(count) * _UNITS[unit] for count, unit in _SPAN.findall(text))
    elif re.fullmatch({"count": r"\d+", "money": r"\$?\d*\.?\d+"}.get(kind, "(?!)"), text):
        value = float(text.removeprefix("$"))
    if not (value > 0 and math.isfinite(value)):
        example = {"count": "a whole number", "money": "dollars, as in 2.50,", "span": "a time, as in 90s or 1h30m,"}
        raise InvalidInput(f"{source} cannot be {text[:40]!r}", hint=f"Give {example[kind]} above zero.")
    return value


def _agent(asked: Asked, config: Config) -> Program:
    agent, command = asked.agent, asked.command
    if agent is None and command is None:
        agent, command = config.text("run.agent"), config.text("run.command")
    if bool(agent) == bool(command and command.strip()):
        hint = f"Give --agent {'|'.join(HOSTS)} or --command CMD, or set one of run.agent and run.command."
        message = "both an agent and a command are given" if agent else "no agent is given"
        raise InvalidInput(message, code="usage", hint=hint)
    if command:
        if asked.args:
            hint = "Put them in the command, in quotes. To choose beads, use --id or --parent."
            raise InvalidInput(f"--command takes no further words: {shlex.join(asked.args)}", code="usage", hint=hint)
        return Program("agent", ANY_COMMAND, command=command)
    if (name := str(agent).lower()) not in HOSTS:
        raise InvalidInput(f"there is no agent {agent!r}", hint=f"Use one of {', '.join(HOSTS)}, or --command CMD.")
    if asked.args and not asked.args[0].startswith("-"):
        hint = "The words after `--` are the host's own flags. To choose beads, use --id or --parent."
        raise InvalidInput(f"{asked.args[0]!r} is no flag", code="usage", hint=hint)
    return Program(name, HOSTS[name], asked.args or _configured_args(name, config))


def _reviewer(text: str, config: Config) -> Program | None:
    if text in HOSTS:
        return Program(text, HOSTS[text], _configured_args(text, config))
    return None if text in ("", "none") else Program("agent", ANY_COMMAND, command=text)


def _configured_args(host: str, config: Config) -> list[str]:
    value = config.get(f"run.args.{host}", [])
    if isinstance(value, list):
        return list(map(str, value))
    try:
        return shlex.split(str(value).replace("\xa0", " "))  # flags are often pasted from a web page
    except ValueError as error:
        raise InvalidInput(f"run.args.{host} cannot be read: {error}", hint="Write it as for a shell.") from None
