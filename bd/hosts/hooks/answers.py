"""What bd answers to each event. Nothing here uses the network, and None leaves the host to carry on."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence

from bd.api import opening, sessions
from bd.api.opening import Context
from bd.errors import NoWorkspace
from bd.hosts.hooks.marks import Marks
from bd.hosts.hooks.protocol import Call
from bd.hosts.table import HOOKS
from bd.text import limits
from bd.text.display import one_line
from bd.text.jsonl import Json

_STOP_OPENING = "bd check: before you stop, leave the next agent what it needs."
_OUTSIDE_OPENING = "bd: the agent's sandbox has no network, so this is left for you to run:"
_SHUT_OUT = (
    "bd: from this folder the sandbox lets commands read beads but not change them. Start in {0},"
    " or with --add-dir {0}, or use the MCP tools (`bd setup codex --mcp`)."
)
_SUBAGENT_OPENING = (
    "You are a subagent, and share the claim below with the agent that started you. Record what you find with"
    ' `bd note ID "TEXT"`. Unless your task says otherwise, leave starting, closing and handing off to that agent.'
    " Keep out of files that others have reserved: `bd agent status` lists them."
)
_RECALLED = 2
_MOST_DUTIES = 10


def answer(
    call: Call, env: Mapping[str, str], *, actor: str | None = None, stealth: bool = False, plugin: bool = False
) -> Json | None:
    """`plugin` marks the plugin's hooks, which give way to those from `bd setup`."""
    if _is_repeat(call, env, plugin):
        return None
    if call.event == "stop" and env.get("BEADS_BEAD"):  # `bd run` records, closes and lands its agents' work
        return None
    if call.event == "edit":
        return _edit(call, env, actor)
    if (opened := _open(call, call.directories, env, actor)) is None:
        return None
    with opened as ctx:
        if call.event == "stop":
            return _stop(ctx, call, stealth)
        if call.event == "end":
            sessions.end(ctx, call.session)
            return None
        if call.event == "compact":
            Marks(ctx.home, call.session, "compacted").set()
            return None
        if _has_twin(ctx, call) and Marks(ctx.home, call.session, "twin").is_second(repr(call.payload)):
            return None
        parts = []
        if call.event == "subagent" or _was_compacted(ctx, call) or call.event == "start":
            parts.append(_prime(ctx, call, stealth))
        if call.event == "prompt" and not env.get("BEADS_BEAD"):
            parts += _route(ctx, call.text("prompt"))
        reply = call.add_context("\n".join(parts)) if parts else None
        if reply and call.event == "start" and _is_shut_out(ctx, call):
            reply["systemMessage"] = _SHUT_OUT.format(ctx.workspace.root)
        return reply


def _open(call: Call, directories: list[str], env: Mapping[str, str], actor: str | None) -> Context | None:
    for directory in directories:
        try:
            ctx = opening.open_tracker(directory, actor=actor, env=env, in_session=not call.session)
        except NoWorkspace:
            continue
        if call.session and call.event == "start":
            sessions.begin(ctx, call.session, source=call.text("source"), is_alone=call.support.one_session_a_process)
        elif call.session and call.event != "end":
            sessions.join(ctx, call.session, is_called_by_host=True)
        return ctx
    return None


def _was_compacted(ctx: Context, call: Call) -> bool:
    """Since this was last asked. Gemini CLI reports each compaction that it considers, so its transcript decides."""
    is_reported = Marks(ctx.home, call.session, "compacted").take()
    if sign := call.support.compaction_sign:
        from bd.hosts.hooks.transcript import last_place_of

        if (place := last_place_of(sign, call.text("transcript_path"))) is not None:
            return place >= 0 and bool(Marks(ctx.home, call.session, "primed").set(str(place)))
    return is_reported


def _is_repeat(call: Call, env: Mapping[str, str], plugin: bool) -> bool:
    """Whether the host runs another hook of ours for this event as well."""
    support = call.support
    from_plugin = plugin and support.has_plugin
    if not (from_plugin or call.is_borrowed):
        return False
    from bd.git.layout import enclosing_checkout

    home = env.get("HOME") or env.get("USERPROFILE") or os.devnull
    project = env.get(support.project_variable) or call.directories[0]
    files = []
    if call.is_borrowed:
        caller = support.also_run_by
        files += [(os.path.join(root, HOOKS[caller].file), caller) for root in (project, home)]
    if from_plugin:
        files += [(os.path.join(project, support.file), call.host), (support.global_file(env), call.host)]
        if checkout := enclosing_checkout(project):  # from anywhere in a clone, the host reads the main checkout's
            files.append((os.path.join(os.path.dirname(checkout.common_dir), support.local_file), call.host))
    return any(_lists_hook(path, host, call.event) for path, host in files)


def _has_twin(ctx: Context, call: Call) -> bool:
    """Either copy may lack the user's approval, so neither can give way to the other beforehand."""
    support = call.support
    files = (os.path.join(ctx.workspace.work_root, support.file), support.global_file(ctx.env))
    return support.runs_every_copy and all(_lists_hook(path, call.host, call.event) for path in files)


def _lists_hook(path: str, host: str, event: str) -> bool:
    from bd.text.files import decode

    with contextlib.suppress(OSError), open(path, "rb") as file:
        return f"host-hook {host} {event}" in decode(file.read(limits.TEXT_FILE_BYTES), path)
    return False


def _prime(ctx: Context, call: Call, stealth: bool) -> str:
    from bd.api.bearings import Bearings
    from bd.hosts.hooks.identity import as_own_agent
    from bd.views.priming import prime_text

    own = as_own_agent(ctx, call)
    short = call.event in ("prompt", "subagent")
    text = prime_text(Bearings(own, short=short, stealth=stealth or short or not _can_sync(ctx, call)))
    if own is not ctx:
        text = text.replace("\n", f"\nYou act as {one_line(own.actor, 40)}: keep passing that name with --actor.\n", 1)
    return f"{_SUBAGENT_OPENING}\n\n{text}" if call.event == "subagent" else text


def _route(ctx: Context, prompt: str) -> list[str]:
    """The prompt is not recorded: most are conversation, and would only blur the routing log."""
    first = (prompt.split(maxsplit=1) or [""])[0]
    is_slash_command = first.startswith("/") and first[1:].replace("-", "").replace(":", "").isalnum()
    if not first or is_slash_command or _STOP_OPENING in prompt[:200]:  # two hosts send our own reason as a prompt
        return []
    from bd.api.learning import describe, recall
    from bd.api.requests import Requests

    opening.mark_present(ctx)
    if (glance := Requests(ctx).glance(prompt)) is None:
        return []
    lines = []
    if mode := glance.mode:
        lines.append(f"bd: this reads as {glance.category}, mode {mode.name}. First: {one_line(mode.first_action)}")
        lines += [f"A skill fits it: `bd skill show {glance.skill}`."] if glance.skill else []
        lines.append('If it is new work to track, begin with `bd route "REQUEST" --start`.')
    return lines + describe(recall(ctx, prompt, limit=_RECALLED))


def _edit(call: Call, env: Mapping[str, str], actor: str | None) -> Json | None:
    from bd.api.guarding import is_in_log
    from bd.hosts.hooks import edits

    paths = call.edited_paths
    if any(map(is_in_log, paths)):
        return call.deny(edits.LOG_REFUSAL)
    # In a workspace with several roots, the one that holds the file decides.
    directories = sorted(call.directories, key=lambda root: not any(path.startswith(root + os.sep) for path in paths))
    if not paths or (opened := _open(call, directories, env, actor)) is None:
        return None
    with opened as ctx:
        opening.mark_present(ctx)  # an hour of editing must not look like an agent that has died
        for path in paths:
            if is_in_log(path, ctx):
                return call.deny(edits.LOG_REFUSAL)
            if refusal := edits.reservation_refusal(ctx, call, path):
                return call.deny(refusal)
    return None


def _is_shut_out(ctx: Context, call: Call) -> bool:
    """Whether a sandbox keeps the agent's commands from the tracker, which lies above where the host was started."""
    if not call.support.is_sandboxed or ctx.workspace.beads_dir.startswith(
        os.path.realpath(call.directories[0]) + os.sep
    ):
        return False
    from bd.hosts.hooks.sandbox import is_on

    return is_on(call)


def _can_sync(ctx: Context, call: Call) -> bool:
    if not call.support.is_sandboxed:
        return True
    from bd.hosts.hooks.sandbox import can_sync

    return can_sync(call, ctx.workspace.work_root, ctx.env)


def _stop(ctx: Context, call: Call, stealth: bool) -> Json | None:
    """A duty is raised once, and not again until a check has passed, so no host can be kept in a loop."""
    if call.text("status") in ("aborted", "error") or call.text("permission_mode") == "plan":
        return None
    from bd.api.duties import check, is_shared
    from bd.hosts.hooks.identity import as_own_agent

    duties = check(as_own_agent(ctx, call), sync=not stealth and is_shared(ctx))
    raised = Marks(ctx.home, call.session, "raised")
    if not duties:
        raised.clear()
    # What the agent cannot do from its sandbox is for the user.
    barred = [duty for duty in duties if duty.kind != "note"]
    if barred and not _can_sync(ctx, call):
        duties = [duty for duty in duties if duty not in barred]
        if not duties or call.continued:
            news = [duty for duty in barred if raised.set(f"told {duty.kind} {duty.bead}")]
            return {"systemMessage": "\n".join([_OUTSIDE_OPENING, *_listed(news)])} if news else None
    if not duties or call.continued:
        return None
    fresh = [raised.set(f"{duty.kind} {duty.bead}") for duty in duties]
    # With nowhere to leave a mark, only the host's own flag can end a loop.
    if not (any(fresh) or (None in fresh and call.continued is False)):
        return None
    return call.keep_working("\n".join([_STOP_OPENING, *_listed(duties)]))


def _listed(duties: Sequence[object]) -> list[str]:
    return [f"- {one_line(str(duty))}" for duty in duties[:_MOST_DUTIES]]
