"""What bd answers to each event. Nothing here uses the network, and None leaves the host to carry on."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping

from bd.api import opening
from bd.api.opening import Context
from bd.errors import NoWorkspace
from bd.hosts.hooks.marks import Marks
from bd.hosts.hooks.protocol import Call
from bd.hosts.table import HOOKS
from bd.text import limits
from bd.text.display import one_line
from bd.text.jsonl import Json

_STOP_OPENING = "bd check: before you stop, leave the next agent what it needs."
_RECALLED = 2
_MOST_DUTIES = 10


def answer(
    call: Call, env: Mapping[str, str], *, actor: str | None = None, stealth: bool = False, plugin: bool = False
) -> Json | None:
    """`plugin` marks the plugin's hooks, which give way to those from `bd setup`."""
    if _is_repeat(call, env, plugin):
        return None
    if call.event == "edit":
        return _edit(call, env, actor)
    if (opened := _open(call.directories, env, actor)) is None:
        return None
    with opened as ctx:
        compacted = Marks(ctx.home, call.session, "compacted")
        if call.event == "stop":
            return _stop(ctx, call, stealth)
        if call.event == "compact":
            compacted.set()
            return None
        parts = []
        if call.event == "start" or compacted.take():
            parts.append(_prime(ctx, call, stealth))
        if call.event == "prompt":
            parts += _route(ctx, call.text("prompt"))
        return call.add_context("\n".join(parts)) if parts else None


def _open(directories: list[str], env: Mapping[str, str], actor: str | None) -> Context | None:
    for directory in directories:
        with contextlib.suppress(NoWorkspace):
            return opening.open_tracker(directory, actor=actor, env=env)
    return None


def _is_repeat(call: Call, env: Mapping[str, str], plugin: bool) -> bool:
    """Whether the host runs another hook of ours for this event as well."""
    support = call.support
    from_plugin = plugin and support.has_plugin
    if not (from_plugin or call.is_borrowed):
        return False
    from bd.text.files import decode

    home = env.get("HOME") or env.get("USERPROFILE") or os.devnull
    project = env.get(support.project_variable) or call.directories[0]
    files = []
    if call.is_borrowed:
        caller = support.also_run_by
        files += [(os.path.join(root, HOOKS[caller].file), caller) for root in (project, home)]
    if from_plugin:
        global_folder = env.get(support.folder_variable) or os.path.join(home, support.folder)
        global_file = os.path.join(global_folder, os.path.relpath(support.file, support.folder))
        files += [(os.path.join(project, support.file), call.host), (global_file, call.host)]
    for path, host in files:
        with contextlib.suppress(OSError), open(path, "rb") as file:
            if f"host-hook {host} {call.event}" in decode(file.read(limits.TEXT_FILE_BYTES), path):
                return True
    return False


def _prime(ctx: Context, call: Call, stealth: bool) -> str:
    from bd.api.bearings import Bearings
    from bd.hosts.hooks.identity import as_own_agent
    from bd.views.priming import prime_text

    own = as_own_agent(ctx, call)
    # Gemini CLI reports a compaction whenever it considers one, so what follows it is kept short.
    text = prime_text(Bearings(own, short=call.event == "prompt", stealth=stealth))
    if own is not ctx:
        text = text.replace("\n", f"\nYou act as {one_line(own.actor, 40)}: keep passing that name with --actor.\n", 1)
    return text


def _route(ctx: Context, prompt: str) -> list[str]:
    """The prompt is not recorded: most are conversation, and would only blur the routing log."""
    first = (prompt.split(maxsplit=1) or [""])[0]
    is_slash_command = first.startswith("/") and first[1:].replace("-", "").replace(":", "").isalnum()
    if not first or is_slash_command or _STOP_OPENING in prompt[:200]:  # two hosts send our own reason as a prompt
        return []
    from bd.api.learning import describe, recall
    from bd.api.requests import Requests

    opening.mark_present(ctx)
    lines = []
    if reading := Requests(ctx).glance(prompt):
        category, mode = reading
        lines.append(f"bd: this reads as {category}, mode {mode.name}. First: {one_line(mode.first_action)}")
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
    if not paths or (opened := _open(directories, env, actor)) is None:
        return None
    with opened as ctx:
        opening.mark_present(ctx)  # an hour of editing must not look like an agent that has died
        for path in paths:
            if is_in_log(path, ctx):
                return call.deny(edits.LOG_REFUSAL)
            if refusal := edits.reservation_refusal(ctx, call, path):
                return call.deny(refusal)
    return None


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
    if not duties or call.continued:
        return None
    fresh = [raised.set(f"{duty.kind} {duty.bead}") for duty in duties]
    # With nowhere to leave a mark, only the host's own flag can end a loop.
    if not (any(fresh) or (None in fresh and call.continued is False)):
        return None
    return call.keep_working("\n".join([_STOP_OPENING, *(f"- {one_line(str(d))}" for d in duties[:_MOST_DUTIES])]))
