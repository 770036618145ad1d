"""Serves the page, the parts that it reads, and the actions that it asks for."""

from __future__ import annotations

import errno
import json
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import uvicorn
from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from bd.api import opening
from bd.api.opening import Context
from bd.errors import BdError, InvalidInput, NotFound
from bd.text.jsonl import Json, parse_json
from bd.views.page.document import served_document
from bd.views.page.parts import Parts
from bd.web.actions import Actions
from bd.web.guard import HOST, Guard
from bd.web.news import News

if TYPE_CHECKING:
    from bd.model.arguments import Filters

USUAL_PORT = 7423


def listen(port: int | None) -> socket.socket:
    """Without a port: the usual one, or a free one if another project's board has that."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        is_taken = getattr(error, "errno", None) == errno.EADDRINUSE
        if port is None:
            return listen(0)
        cause = "it is in use" if is_taken else "it is not one that you may use"
        hint = "Give another with --port, or 0 for any that is free."
        raise InvalidInput(f"cannot serve on port {port}: {cause}", hint=hint) from None


def _checked_methods(owner: type) -> dict[str, Callable[..., Json]]:
    return {name: validate_call(method) for name, method in vars(owner).items() if not name.startswith("_")}


class Board:
    """Each request opens the tracker afresh, so a config that is broken and then mended needs no restart."""

    def __init__(self, open_tracker: Callable[[], Context], filters: Filters, port: int, token: str) -> None:
        self._open_tracker = open_tracker
        self._filters = filters
        self._document = served_document()
        self._parts, self._actions = _checked_methods(Parts), _checked_methods(Actions)
        routes = [
            Route("/", self._page),
            Route("/news", self._wait),
            Route("/read/{name}", self._read),
            Route("/do/{name}", self._do, methods=["POST"]),
        ]
        app = GZipMiddleware(Starlette(routes=routes), compresslevel=3)
        guard = Guard(app, port=port, token=token, policy=self._document.policy)
        self.address, self.address_for_once = (f"http://{HOST}:{port}/?token={one}" for one in (token, guard.ticket))
        plainly = {
            "lifespan": "off",
            "ws": "none",
            "proxy_headers": False,
            "server_header": False,
            "log_level": "error",
        }
        self._server = uvicorn.Server(uvicorn.Config(guard, timeout_graceful_shutdown=5, **plainly))  # type: ignore[arg-type]
        self._news = News(open_tracker, lambda: self._server.should_exit)

    def serve(self, listener: socket.socket) -> None:
        # asyncio does this only for sockets that it made. Without it a short answer can wait 40 ms for its second half.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._server.run([listener])

    async def _page(self, _: Request) -> Response:
        return HTMLResponse(self._document.html)

    async def _wait(self, request: Request) -> Response:
        return _json({"mark": await self._news.after(request.query_params.get("seen", ""))})

    async def _read(self, request: Request) -> Response:
        def read(ctx: Context) -> Json:
            return _named(self._parts, request)(Parts(ctx, self._filters), **request.query_params)

        return await run_in_threadpool(self._answer, read)

    async def _do(self, request: Request) -> Response:
        body = await request.body()

        def do(ctx: Context) -> Json:
            ctx.require_writable()
            return _named(self._actions, request)(Actions(ctx), **_arguments(body)) | {"notices": opening.notices(ctx)}

        return await run_in_threadpool(self._answer, do)

    def _answer(self, work: Callable[[Context], Json]) -> Response:
        try:
            with self._open_tracker() as ctx:
                return _json(work(ctx))
        except ValidationError as error:
            first = error.errors()[0]
            refusal: BdError = InvalidInput(
                f"invalid {first['loc'][0]}: {first['msg']}", hint="Correct it and try again."
            )
        except UnicodeEncodeError:
            refusal = InvalidInput("the text is not valid Unicode", hint="Type it again.")
        except OSError as error:
            refusal = BdError(str(error), code="io_error", hint="Check the path, its permissions and the disk space.")
        except BdError as error:
            refusal = error
        return _json(refusal.to_json(), 404 if isinstance(refusal, NotFound) else 400)


def _named(methods: dict[str, Callable[..., Json]], request: Request) -> Callable[..., Json]:
    if (name := request.path_params["name"]) not in methods:
        raise NotFound(f"this version of the board has no {name!r}", hint="Reload the page.")
    return methods[name]


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        return {**parse_json(body)}
    except (ValueError, TypeError):
        raise InvalidInput("the request is not a JSON object", hint="Reload the page.") from None


def _json(value: Json, status: int = 200) -> Response:
    """As ASCII, which any stored text can be written in."""
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")
