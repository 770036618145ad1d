"""Which edits are refused: those to the event log, and to paths that another agent has reserved."""

from __future__ import annotations

from bd.api.guarding import Reserved, reserved_by_others
from bd.api.opening import Context
from bd.hosts.hooks.identity import names_used
from bd.hosts.hooks.protocol import Call
from bd.text.display import one_line

LOG_REFUSAL = (
    "bd: the files in .beads/log/ are written by bd alone, and a line changed by hand is dropped."
    " Use `bd create`, `bd update` or `bd note`."
)
_IF_OWN_NAME = " If that is your own name, run `bd agent heartbeat --actor NAME` and edit again."


def reservation_refusal(ctx: Context, call: Call, path: str) -> str:
    """Why the edit is refused, or nothing."""
    for one in reserved_by_others(ctx, path):
        if _is_other(ctx, call, one):
            refusal = f"bd: {one_line(one.description)}. Work elsewhere, or ask its holder with `bd agent send`."
            return refusal + (_IF_OWN_NAME if one.holder.named else "")
    return ""


def _is_other(ctx: Context, call: Call, reserved: Reserved) -> bool:
    """Only when it is certain, since an agent that is refused its own files cannot work at all."""
    holder, is_near = reserved.holder, reserved.is_near
    if holder.checkout == ctx.agent.checkout and holder.is_other_session(ctx.agent):
        return True
    if not holder.named:
        return not is_near  # some hosts do not pass BD_ACTOR on to the shell or to an MCP server
    used = names_used(call, [holder.name])
    return not used and (ctx.agent.named or not is_near or used is not None)
