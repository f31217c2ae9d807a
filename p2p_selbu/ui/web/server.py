"""Answers the page's requests. They are private to this program and its page, and may change in any release.

GET  /page/FILE        the page's scripts, styles and pictures
GET  /TOKEN/           the page
GET  /TOKEN/events     a seat's views as server-sent events, or else one view as JSON
POST /TOKEN/act        a tap. Without a seat it asks for one, and is told where to go
"""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import msgspec
import trio
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route, Router
from starlette.types import Message, Receive, Scope, Send

from p2p_selbu import unforeseen
from p2p_selbu.client.notices import Status
from p2p_selbu.errors import Problem
from p2p_selbu.net import sockets
from p2p_selbu.net.addresses import Address, Listen, is_loopback, parse_listen
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.store.phones import RECENT_SECONDS
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.web import connections, sheets
from p2p_selbu.ui.web.seat import PhoneSeat
from p2p_selbu.ui.web.seats import PhoneSeats
from p2p_selbu.ui.web.view import Button, Choice, Sheet, View, encode

FIRST_PORT = 7590
QUIET_SECONDS = 60  # with no request at all, before we suggest why
STRANGERS_RATE = {"burst": 300, "per_second": 30}  # for each host, of requests without a secret
_MAX_BODY = 4096
BODY_SECONDS = 3
_MAX_HOSTS = 256
_COOKIE = "seat"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


async def serve(seats: PhoneSeats, *, prefer: int | None) -> None:
    """Serve the page until cancelled, where the laptop's own seat listens. Raises if no port can be had."""
    where, app = Listen(parse_listen(seats.settings.listen).host, None), _App(seats)
    bound = await sockets.listen(where, prefer=prefer, search=True, first_port=FIRST_PORT)
    try:
        seats.serve_at(bound.port)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(connections.serve, app, bound.listeners)
            await trio.sleep(QUIET_SECONDS)
            if not app.was_reached:
                seats.emit(
                    Status("phones.loopback" if where.is_loopback else "phones.quiet", port=bound.port)
                )
    finally:
        for listener in bound.listeners:
            listener.socket.close()


class _EventStream(Response):
    """A response that lasts until its source returns, or the page goes."""

    def __init__(self, source: Callable[[Callable[[bytes], Awaitable[None]]], Awaitable[None]]) -> None:
        self._source = source

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write_all() -> None:
            await self._source(
                lambda data: send({"type": "http.response.body", "body": data, "more_body": True})
            )
            await send({"type": "http.response.body"})

        headers = [(b"content-type", b"text/event-stream")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        async with trio.open_nursery() as nursery:
            nursery.start_soon(write_all)
            while (await receive())["type"] != "http.disconnect":
                pass
            nursery.cancel_scope.cancel()


class _App:
    """The ASGI application: checks where each request comes from, and then answers it."""

    def __init__(self, seats: PhoneSeats) -> None:
        self.was_reached = False
        self._seats = seats
        self._allowances: dict[str, TokenBucket] = {}  # by host, for requests without a seat's secret
        paths = [path for path in Path(__file__).with_name("page").iterdir() if path.suffix in _TYPES]
        self._files = {path.name: (path.read_bytes(), _TYPES[path.suffix]) for path in paths}
        self._router = Router(
            [
                Route("/", self._bare_address),
                Route("/page/{name}", self._file),
                Route("/{token}/", self._page),
                Route("/{token}/events", self._events),
                Route("/{token}/act", self._act, methods=["POST"]),
            ]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            is_start = message["type"] == "http.response.start"
            await send({**message, "headers": [*message["headers"], *_HEADERS]} if is_start else message)

        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        self.was_reached = True
        with unforeseen.contained("answering a phone"):
            try:
                self._check(Request(scope))
                await self._router(scope, receive, send_with_headers)
            except HTTPException as refusal:
                await PlainTextResponse(refusal.detail, refusal.status_code)(
                    scope, receive, send_with_headers
                )
        return None

    def _check(self, request: Request) -> None:
        """Refuse a request from another site's page, or one too many.

        Such a page can lend us its own name by DNS, so `Host` must be the very address that was dialled.
        """
        host, port = request.scope["server"]
        names = [host.partition("%")[0], *["localhost"] * is_loopback(host)]
        if (asked := request.headers.get("host")) not in [str(Address(name, port)) for name in names]:
            raise HTTPException(403)
        if request.headers.get("origin", f"http://{asked}") != f"http://{asked}":
            raise HTTPException(403)
        if len(self._allowances) > _MAX_HOSTS:
            self._allowances.clear()
        seat = self._seats.with_secret(request.scope["path"].removeprefix("/").partition("/")[0])
        stranger = self._allowances.setdefault(request.scope["client"][0], TokenBucket(**STRANGERS_RATE))
        if not (seat.allowance if seat else stranger).spend(trio.current_time()):
            raise HTTPException(429)

    async def _bare_address(self, request: Request) -> Response:
        language = request.headers.get("accept-language", "").partition(",")[0]
        return PlainTextResponse(sheets.texts_for(language)("phones.scan"), 404)

    async def _file(self, request: Request) -> Response:
        if (found := self._files.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        return Response(found[0], media_type=found[1])

    async def _page(self, request: Request) -> Response:
        seats, token = self._seats, request.path_params["token"]
        if seats.is_invitation(token) and (
            seat := seats.with_secret(request.cookies.get(_COOKIE, ""), reopens=True)
        ):
            return RedirectResponse(f"/{seat.secret}/", 303)
        is_known = seats.is_invitation(token) or seats.with_secret(token) or seats.with_transfer_code(token)
        return Response(self._files["index.html"][0], 200 if is_known else 404, media_type="text/html")

    async def _events(self, request: Request) -> Response:
        seats, token, texts = self._seats, request.path_params["token"], _texts(request)
        if seat := seats.with_secret(token):
            return _EventStream(partial(seat.stream, seat.secret, texts))
        if seats.is_invitation(token):
            return _view(sheets.welcome(texts, seats.laptop))
        if seat := seats.with_transfer_code(token):
            take = Button(texts("phones.transfer.take", name=seat.name), "join", tone="main")
            sheet = Sheet("message", seat.name, buttons=[take], intro=texts("phone.trust", name=seats.laptop))
            return _view(replace(sheets.message(texts, ""), sheet=sheet))
        return _view(sheets.message(texts, texts("phones.scan")), 404)

    async def _act(self, request: Request) -> Response:
        choice = await _choice(request)
        seats, token, texts = self._seats, request.path_params["token"], _texts(request)
        if seat := seats.with_secret(token):
            seat.choose(choice)
            return Response(status_code=204)
        if choice.choice == "join" and (seat := seats.with_transfer_code(token)):
            seat.transfer()
            return self._go_to(seat)
        if choice.choice == "join" and seats.is_invitation(token):
            try:
                return self._go_to(seats.admit(choice.text))
            except Problem as problem:
                return _view(sheets.welcome(texts, seats.laptop, texts.problem(problem)), 409)
        return _view(sheets.message(texts, texts("phones.scan")), 404)

    def _go_to(self, seat: PhoneSeat) -> Response:
        response = JSONResponse({"go": f"/{seat.secret}/"})
        # A browser sends a cookie to every port of a host. With this path, only with the invitation.
        response.set_cookie(
            _COOKIE, seat.secret, RECENT_SECONDS, path=f"/{self._seats.invitation}/", httponly=True
        )
        return response


def _texts(request: Request) -> Texts:
    return sheets.texts_for(request.query_params.get("lang", ""))


def _view(view: View, status: int = 200) -> Response:
    return Response(encode(view), status, media_type="application/json")


async def _choice(request: Request) -> Choice:
    """Read the tap in a request's body, or refuse the request."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415)
    if not (length := request.headers.get("content-length")) or "transfer-encoding" in request.headers:
        raise HTTPException(411)
    try:
        if int(length) > _MAX_BODY:
            raise HTTPException(413)
        with trio.fail_after(BODY_SECONDS):
            return msgspec.json.decode(await request.body(), type=Choice)
    except trio.TooSlowError:
        raise HTTPException(408) from None
    except (msgspec.DecodeError, ValueError, RecursionError, ClientDisconnect):
        raise HTTPException(400) from None
