import json
import sys
from typing import Literal, TypedDict

from bd.api import bearings, opening
from bd.cli.app import App, Text
from bd.cli.declaring import declare, switch
from bd.errors import NoWorkspace
from bd.views import priming

_ALL_MEMORIES = 200


class HookOutput(TypedDict):
    hookEventName: Literal["SessionStart"]
    additionalContext: str


class HookReply(TypedDict):
    hookSpecificOutput: HookOutput


@declare(
    switch("--mcp", "short", help="The short form: your work, the laws, messages and five memories."),
    switch("--full", help="The whole text, which is the default."),
    switch("--stealth", help="Give no advice to sync."),
    switch("--memories-only", help="Only the memories."),
    switch("--export", help="Only the built-in guide, to start a .beads/PRIME.md from."),
    switch("--hook-json", help="As the reply of a SessionStart hook."),
)
def command(
    app: App, short: bool, full: bool, stealth: bool, memories_only: bool, export: bool, hook_json: bool
) -> Text | HookReply | None:
    """Get your bearings: your claim, the rules, ready work, memories.

    Outside a tracker it prints nothing, so that a host may run it in every project.
    """
    try:
        ctx = app.open_tracker()
    except NoWorkspace:
        return None
    if export:
        text = priming.guide_text(advise_sync=not stealth and bearings.is_shared(ctx))
    elif memories_only:
        text = priming.memories_text(*bearings.memories(ctx, _ALL_MEMORIES))
    else:
        text = priming.prime_text(bearings.Bearings(ctx, short=short and not full, stealth=stealth))
        opening.attend(ctx)  # the text has told of any lost claim

    if hook_json:  # bare, since hosts refuse the keys that we add to JSON
        reply = HookReply(hookSpecificOutput={"hookEventName": "SessionStart", "additionalContext": text})
        sys.stdout.write(json.dumps(reply) + "\n")
    elif app.switches.get("json"):
        return Text(text=text)
    elif text:
        sys.stdout.write(text + "\n")  # `json: true` in the config must not send it to stderr
    return None
