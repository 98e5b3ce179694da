"""Who may talk to the server: the page that was opened with the start-up link, and nothing else.

Browsers send a cookie to every port of a host, so the cookie only loads the page's own files. Data needs the token in a
header, which the page keeps where only its own port can read it.
"""

import hashlib
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NO_TOKEN = "This page needs the link that `offline-agent ui` printed when it started: open that link."


class Keys:
    def __init__(self, port: int) -> None:
        self.port, self.token = port, secrets.token_urlsafe(32)
        self.cookie = hashlib.sha256(self.token.encode()).hexdigest()
        self.once: str | None = None

    @property
    def link(self) -> str:
        return f"http://{HOST}:{self.port}/?token={self.token}"

    def link_for_one_use(self) -> str:
        """For a browser's command line, which other users of the machine can read."""
        self.once = secrets.token_urlsafe(32)
        return f"http://{HOST}:{self.port}/?once={self.once}"


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app, self._keys = app, keys
        self._hosts = {f"{name}:{keys.port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._cookie_name = f"offline-agent-{keys.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._has_link(request) and message["status"] == 200:
                    cookie = f"{self._cookie_name}={self._keys.cookie}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (self._turned_away(request) or self._app)(scope, receive, send_guarded)

    def _turned_away(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        if host not in self._hosts:
            return PlainTextResponse(f"This app answers only at {HOST}:{self._keys.port}.", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This app answers only its own page.", 403)
        if request.scope["path"].startswith("/api/"):
            allowed = _same(request.headers.get("authorization"), f"Bearer {self._keys.token}")
            return None if allowed else JSONResponse({"error": _NO_TOKEN}, 401)
        if _same(request.query_params.get("once"), self._keys.once):
            self._keys.once = None
            return RedirectResponse(self._keys.link, 303)
        allowed = self._has_link(request) or _same(request.cookies.get(self._cookie_name), self._keys.cookie)
        return None if allowed else PlainTextResponse(_NO_TOKEN, 401)

    def _has_link(self, request: Request) -> bool:
        return _same(request.query_params.get("token"), self._keys.token)


def _same(given: str | None, secret: str | None) -> bool:
    return bool(given and secret and secrets.compare_digest(given.encode(errors="replace"), secret.encode()))
