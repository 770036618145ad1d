"""Lets in only the board's owner, and tells the browser to keep other sites away from what it gets."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"


class Guard:
    """`ticket` opens the page once. A browser is started with it, since others can read a process's arguments."""

    def __init__(self, app: ASGIApp, *, port: int, token: str, policy: str) -> None:
        self.ticket = secrets.token_hex(16)
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._token = token
        self._headers = {
            "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
            "Cache-Control": "no-store",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await (self._turned_away(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _turned_away(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if host not in self._hosts:  # another site's name may have been pointed at this machine
            return PlainTextResponse(f"The board answers only as {' or '.join(sorted(self._hosts))}.", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The board answers only its own page.", 403)
        # No cookie carries the token, since a browser sends those to every port of this machine.
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        if request.scope["path"] == "/":
            given = request.query_params.get("token", given)
            if self.ticket and _matches(given, self.ticket):
                self.ticket = ""
                return RedirectResponse(f"/?token={self._token}", 303)
        if not _matches(given, self._token):
            return PlainTextResponse("Open the whole address that `bd board --serve` printed, with its token.", 403)
        return None


def _matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
