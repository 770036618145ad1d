"""Serves the tools as lines of JSON-RPC. The SDK takes so long to load that Codex begins a session without them."""

from __future__ import annotations

import json
import threading
import traceback
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TextIO

from bd.errors import BdError
from bd.hosts.mcp.calling import INSTRUCTIONS, Tool, refusal_text
from bd.text.jsonl import Json
from bd.version import __version__

# These begin with a handshake. From the next revision on, each request names its own.
_HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_REVISION = "2026-07-28"
_RESERVED = "io.modelcontextprotocol/"
_SERVER = {"name": "bd", "version": __version__}
_OFFER: Json = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
_UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
_NOT_JSON, _NO_REQUEST, _NO_METHOD, _BAD_PARAMS, _OUR_BUG, _BAD_REVISION = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
    -32022,
)
_CALLS_AT_ONCE = 16


class _Fault(Exception):
    def __init__(self, number: int, message: str, **more: object) -> None:
        self.error = {"code": number, "message": message, **more}


def serve(tools: Sequence[Tool], lines: Iterable[bytes], output: TextIO) -> None:
    """Until the input ends. Each request has a thread, so that a slow gate holds up no other."""
    by_name, writing = {tool.name: tool for tool in tools}, threading.Lock()

    def handle(line: bytes) -> None:
        if reply := _reply_to(line, by_name):
            with writing:
                print(json.dumps(reply, separators=(",", ":")), file=output, flush=True)

    with ThreadPoolExecutor(_CALLS_AT_ONCE) as threads:
        for line in filter(bytes.strip, lines):
            threads.submit(handle, line)


def _reply_to(line: bytes, tools: dict[str, Tool]) -> Json | None:
    reply: Json = {"jsonrpc": "2.0", "id": None}
    try:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            raise _Fault(_NOT_JSON, "Each line must be one JSON object") from None
        if not isinstance(message, dict):
            raise _Fault(_NO_REQUEST, "Each line must be one JSON object")
        if "id" not in message or "method" not in message:  # a notification, or a reply
            return None
        reply["id"] = message["id"]
        return reply | {"result": _result(message["method"], _object(message, "params"), tools)}
    except _Fault as fault:
        return reply | {"error": fault.error}
    except Exception as error:
        traceback.print_exc()
        return reply | {"error": {"code": _OUR_BUG, "message": f"A bug in bd: {type(error).__name__}: {error}"}}


def _result(method: object, params: Json, tools: dict[str, Tool]) -> Json:
    if method == "initialize":
        asked = params.get("protocolVersion")
        agreed = asked if asked in _HANDSHAKE_REVISIONS else _HANDSHAKE_REVISIONS[-1]
        return _OFFER | {"protocolVersion": agreed, "serverInfo": _SERVER}
    revision = _object(params, "_meta").get(f"{_RESERVED}protocolVersion")
    if revision not in (None, _REVISION):
        raise _Fault(
            _BAD_REVISION, "Unsupported protocol version", data={"supported": [_REVISION], "requested": revision}
        )
    stamp: Json = {"resultType": "complete", "_meta": {f"{_RESERVED}serverInfo": _SERVER}} if revision else {}
    match method:
        case "server/discover":
            return _OFFER | {"supportedVersions": [_REVISION]} | _UNCACHED | stamp
        case "tools/list":
            return {"tools": [tool.listing() for tool in tools.values()]} | (stamp and _UNCACHED | stamp)
        case "tools/call":
            return _called(params, tools) | stamp
        case "ping":
            return stamp
    raise _Fault(_NO_METHOD, f"Method not found: {method}")


def _called(params: Json, tools: dict[str, Tool]) -> Json:
    session = _object(params, "_meta").get("sessionId")  # Codex names it here, and not in the server's environment
    try:
        if (tool := tools.get(str(params.get("name")))) is None:
            raise BdError(f"there is no tool {params.get('name')!r}", hint=f"Call one of {', '.join(tools)}.")
        text, is_error = tool.call(_object(params, "arguments"), session if isinstance(session, str) else ""), False
    except BdError as error:
        text, is_error = refusal_text(error), True
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def _object(parent: Json, key: str) -> Json:
    if not isinstance(found := parent.get(key) or {}, dict):
        raise _Fault(_BAD_PARAMS, f"{key} must be an object")
    return found
