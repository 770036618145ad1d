from __future__ import annotations

import json
import sys

from bd.cli.app import App
from bd.cli.declaring import argument, declare, switch
from bd.errors import BdError, InvalidInput
from bd.hosts.hooks.protocol import Call
from bd.hosts.table import HOOKS
from bd.text import limits
from bd.text.files import decode_leniently, read_stream


# Settings are shared between releases, so a flag that this one does not know is passed over.
@declare(
    argument("words", many=True, metavar="HOST EVENT"),
    switch("--stealth", help="Give no advice to sync."),
    switch("--plugin", help="Stay silent where `bd setup claude` has added the same hook."),
    takes_anything=True,
    no_schema="it answers in the protocol of the agent host that calls it",
)
def command(app: App, words: tuple[str, ...], stealth: bool, plugin: bool) -> None:
    """Answer an agent host's hook; `bd setup` has hosts call this.

    It reads the host's JSON on standard input. On any fault it gives no reply and exits 0, so the host carries on.
    """
    try:
        from bd.hosts.hooks.answers import answer

        call = _read_call([word for word in words if not word.startswith("-")])
        if found := answer(call, app.env, actor=app.settings.get("actor"), stealth=stealth, plugin=plugin):
            sys.stdout.write(json.dumps(found) + "\n")
    except BdError as error:
        app.notice(f"bd: hook skipped: {error.message}. {error.hint}")
    except Exception as error:
        app.notice(f"bd: hook skipped: {type(error).__name__}: {error}")


def _read_call(words: list[str]) -> Call:
    host, event = [*words, "", ""][:2]  # cmd.exe passes the `; exit 0` that follows them as more words
    support = HOOKS.get(host)
    if not support or event not in support.events:
        choices = f"{host} has {', '.join(support.events)}" if support else f"HOST is one of {', '.join(HOOKS)}"
        raise InvalidInput(f"there is no hook {host!r} {event!r}", hint=f"Give HOST and EVENT: {choices}.")
    hint = "A host sends one JSON object on standard input."
    if sys.stdin is None or sys.stdin.isatty():
        raise InvalidInput("there is no input", hint=hint)
    data = read_stream(sys.stdin.buffer, "stdin", limits.TEXT_FILE_BYTES)
    try:  # PowerShell adds a byte-order mark to what it pipes
        payload = json.loads(decode_leniently(data))
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise InvalidInput("the input is not a JSON object", hint=hint)
    return Call(host, event, payload)
