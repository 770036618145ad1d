"""Strings that scripts share through the tracker. As upstream has it, the memory `x` is the key `memory.x`."""

from __future__ import annotations

from bd.errors import InvalidInput
from bd.model.values import check_size
from bd.tracker.context import Context
from bd.tracker.transaction import transaction

_SPACE, _MEMORY = "kv", "memory."
_RESERVED = ("kv.", "sync.", "conflict.", "federation.", "jira.", "linear.", "export.", "import.")


def put(ctx: Context, key: str, value: str) -> None:
    if not key.strip() or key.startswith(_RESERVED):
        hint = f"Use a name that starts with none of {' '.join(_RESERVED)}; `bd config set` changes a setting."
        raise InvalidInput(f"invalid key {key[:80]!r}", hint=hint)
    if key.startswith(_MEMORY):
        from bd.api import learning

        learning.remember(ctx, value, key=key.removeprefix(_MEMORY))
        return
    with transaction(ctx) as tx:
        tx.change.put(_SPACE, check_size("the key", key), {"value": check_size("the value", value)})


def get(ctx: Context, key: str) -> str | None:
    if key.startswith(_MEMORY):
        return _memories(ctx).get(key)
    return str(record.fields.get("value", "")) if (record := ctx.records.get(_SPACE, key)) else None


def clear(ctx: Context, key: str) -> None:
    """It is no error if the key is absent."""
    if key.startswith(_MEMORY):
        from bd.api import learning

        learning.forget(ctx, key.removeprefix(_MEMORY))
        return
    with transaction(ctx) as tx:
        if tx.records.get(_SPACE, key):
            tx.change.drop(_SPACE, key)


def everything(ctx: Context) -> dict[str, str]:
    stored = {record.key: str(record.fields.get("value", "")) for record in ctx.records.list(_SPACE)}
    return dict(sorted((stored | _memories(ctx)).items()))


def _memories(ctx: Context) -> dict[str, str]:
    from bd.api import learning

    return {_MEMORY + memory.key: memory.value for memory in learning.memories(ctx)[0]}
