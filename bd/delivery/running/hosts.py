"""The agent hosts that run without a terminal. Each is one row: how to start it, and how to read its events.

No row grants a permission, or trusts a folder. That is left to the user's own flags and settings.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, Literal, NamedTuple

from bd.text.jsonl import Json
from bd.text.secrets import redact
from bd.workflow.runner import output_tail

Trouble = Literal["missing", "logged_out", "rate_limited", "misconfigured", "refused_tools", "silent"]
_LONGEST_EVENT = 1024 * 1024
_LAST_WORDS = 2000
_COMPLAINTS: dict[Trouble, re.Pattern[str]] = {
    "rate_limited": re.compile(
        r"rate.?limit|usage limit|hit your limit|quota|too many requests|resource.exhausted|credit balance"
        r"|billing.error|(?:status|error|code|http)\W{1,4}429\b",
        re.IGNORECASE,
    ),
    "logged_out": re.compile(
        r"not logged in|logged out|/login|please (?:log|sign) ?in|unauthori[sz]ed|authentication.(?:failed|error)"
        r"|(?:invalid|incorrect|missing|no) (?:x-)?api.key|api.key (?:is )?(?:not valid|missing)|ProviderAuthError"
        r"|missing environment variable"
        r"|(?:status|error|code|http)\W{1,4}401\b",
        re.IGNORECASE,
    ),
    "misconfigured": re.compile(r"(?:unknown|unexpected|unrecognized) (?:option|argument)", re.IGNORECASE),
}
_REFUSAL = re.compile(r"denied by policy|rejected|requires? (?:user )?(?:approval|confirmation)|not registered", re.I)


@dataclass
class Told:
    """What a host's output says. `cost` is in dollars, and None when unknown. `resets` is a Unix time.

    `summary` is its closing message, and `said` that or else the end of its output. One that `gave_up` said so itself.
    """

    said: str = ""
    summary: str = ""
    gave_up: bool = False
    cost: float | None = None
    error: str = ""
    refused: list[str] = field(default_factory=list)
    trouble: Trouble | None = None
    resets: float | None = None


class Host(NamedTuple):
    """The user's flags go between `start` and `end`. `{dir}` is the worktree. `allow` are flags to suggest."""

    start: tuple[str, ...]
    read: Callable[[Told, Json], None]
    allow: str = ""
    end: tuple[str, ...] = ()
    reports_cost: bool = False
    budget_flag: str = ""
    exits: Mapping[int, Trouble] = {}


def _at(event: Any, *keys: str) -> Any:
    for key in keys:
        event = event.get(key) if isinstance(event, dict) else None
    return event


def _amount(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) and value >= 0 else None


def _read_claude(told: Told, event: Json) -> None:
    if event.get("type") == "result":
        told.said, told.cost = str(event.get("result") or ""), _amount(event.get("total_cost_usd"))
        told.refused = [str(_at(denial, "tool_name")) for denial in event.get("permission_denials") or ()]
        status = f"status {event['api_error_status']}: " if event.get("api_error_status") else ""
        told.error = f"{status}{told.said or event.get('subtype')}" if event.get("is_error") else ""
    elif _at(event, "rate_limit_info", "status") == "rejected":
        told.error, told.resets = "its usage limit is reached", _amount(_at(event, "rate_limit_info", "resetsAt"))
    elif event.get("subtype") == "api_retry" or event.get("type") == "assistant":
        told.error = str(event.get("error") or "")


def _read_codex(told: Told, event: Json) -> None:
    if _at(event, "item", "type") == "agent_message":
        told.said = str(_at(event, "item", "text") or "")
    elif _at(event, "item", "status") == "declined":
        told.refused.append(str(_at(event, "item", "type")))
    elif _at(event, "item", "type") == "file_change" and _at(event, "item", "status") == "failed":
        told.refused.append("file_change")  # it needed an approval, which nobody is there to give
    elif event.get("type") in ("error", "turn.failed"):
        told.error = str(_at(event, "error", "message") or event.get("message") or "")
    elif event.get("type") == "turn.completed":
        told.error = ""


def _read_gemini(told: Told, event: Json) -> None:
    if event.get("type") == "message" and event.get("role") == "assistant":
        told.said = (told.said if event.get("delta") else "")[-4 * _LAST_WORDS :] + str(event.get("content") or "")
    elif event.get("type") == "tool_use":
        told.said = ""
    elif event.get("type") == "tool_result" and _REFUSAL.search(json.dumps(event.get("error")).replace("_", " ")):
        told.refused.append(str(_at(event, "error", "message")))
    elif event.get("type") == "error":
        told.error = str(event.get("message") or "")
    elif event.get("type") == "result":
        told.error = str(_at(event, "error", "message") or told.error) if event.get("status") == "error" else ""


def _read_opencode(told: Told, event: Json) -> None:
    if event.get("type") == "text":
        told.said = str(_at(event, "part", "text") or "")
    elif event.get("type") == "step_finish" and (cost := _amount(_at(event, "part", "cost"))) is not None:
        told.cost = (told.cost or 0) + cost
    elif event.get("type") == "tool_use" and _REFUSAL.search(str(_at(event, "part", "state", "error"))):
        told.refused.append(str(_at(event, "part", "tool")))
    elif event.get("type") == "error":
        status = _at(event, "error", "data", "statusCode")
        parts = (_at(event, "error", "name"), status and f"status {status}", _at(event, "error", "data", "message"))
        told.error = ": ".join(str(part) for part in parts if part)


HOSTS = {
    "claude": Host(
        ("claude", "-p", "--output-format", "stream-json", "--verbose"),
        _read_claude,
        allow="--permission-mode acceptEdits --allowedTools 'Bash(bd *)'",
        reports_cost=True,
        budget_flag="--max-budget-usd",
    ),
    "codex": Host(("codex", "exec", "--json", "-C", "{dir}"), _read_codex, "-s workspace-write", end=("-",)),
    "gemini": Host(
        ("gemini", "-o", "stream-json"),
        _read_gemini,
        allow="--skip-trust --approval-mode auto_edit --allowed-tools 'run_shell_command(bd)'",
        # For a failed request it exits with the server's status, modulo 256.
        exits={
            41: "logged_out",
            44: "misconfigured",
            52: "misconfigured",
            55: "refused_tools",
            145: "logged_out",
            173: "rate_limited",
        },
    ),
    "opencode": Host(("opencode", "run", "--format", "json", "--dir", "{dir}"), _read_opencode, reports_cost=True),
}
# A command of the user's own reports its cost as Claude Code does.
ANY_COMMAND = Host((), _read_claude, reports_cost=True, exits={126: "missing", 127: "missing", 9009: "missing"})

# With these, a host that was started from within another would take itself for nested, or for that session.
SESSION_VARIABLES = (
    *("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_SESSION_ID"),
    *("CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "GEMINI_CLI"),
    *("GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID", "AGENT"),
    *("CLAUDE_PID", "CURSOR_CONVERSATION_ID"),
)


def read_log(host: Host, path: str, code: int | None) -> Told:
    """`code` is None for a host that was ended. Only a failure is searched for trouble: an agent may discuss quotas."""
    told = Told()
    with open(path, "rb") as log:
        for event in _events(log):
            try:
                host.read(told, event)
            except TypeError:  # a shape that this release does not know
                continue
        tail = output_tail(log)
    told.summary, told.gave_up = redact(told.said).strip()[-_LAST_WORDS:], bool(told.error)
    told.said = told.summary or ("" if host.start and code == 0 else tail.strip()[-_LAST_WORDS:])
    if code and not told.error:
        told.error = "\n".join(tail.splitlines()[-(10 if host.start else 3) :])
    told.error = redact(told.error)[-_LAST_WORDS:]
    complaint = next((name for name, pattern in _COMPLAINTS.items() if pattern.search(told.error)), None)
    if not host.start and complaint == "misconfigured":  # a script may have passed on a tool's words
        complaint = None
    told.trouble = host.exits.get(code or 0) or ("rate_limited" if told.resets and told.error else complaint)
    if host.start and code is None and not tail.strip():  # OpenCode waits out a limit in silence
        told.trouble = "silent"
    return told


def _events(log: IO[bytes]) -> Iterator[Json]:
    """A longer line is read in pieces, none of which parses, so memory stays small."""
    while line := log.readline(_LONGEST_EVENT):
        if line.startswith(b"{"):
            try:
                yield json.loads(line.decode(errors="replace"))
            except (ValueError, RecursionError):
                continue
