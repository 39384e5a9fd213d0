"""The Host header check and the response headers that restrict what a page may do."""

import re
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",  # a new commit changes any page
}

_LOOPBACK_HOSTS = "localhost", "127.0.0.1", "::1"
_HOST_HEADER = re.compile(r"(?:\[([^]]+)]|([^:]+))(?::\d*)?")


class SecurityMiddleware:
    """Rejects a request for an unknown host, by which another site could read the index after DNS rebinding.

    The loopback names, `allowed_hosts` and the local address of the request's connection are known.
    """

    def __init__(self, app: ASGIApp, allowed_hosts: Collection[str]) -> None:
        self._app = app
        self._allowed_hosts = {*_LOOPBACK_HOSTS, *map(str.lower, allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and not self._is_host_allowed(scope):
            app = PlainTextResponse(
                "The Host header names an unknown host. Allow it with `lucenepy serve --allow-host NAME`.",
                400,
            )
        await app(scope, receive, send_with_headers)

    def _is_host_allowed(self, scope: Scope) -> bool:
        match = _HOST_HEADER.fullmatch(Headers(scope=scope).get("host", "").lower())
        local_address, _ = scope.get("server") or (None, None)
        return match is not None and (match[1] or match[2]) in {*self._allowed_hosts, local_address}
