"""Who may use the server: its own pages, in a browser that has been given the token."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    port: int
    token: str

    async def check(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or self._sign_in(request) or await answer(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @property
    def _cookie(self) -> str:
        """A browser shares cookies among ports, and two lakes may be served at once."""
        return f"flightlake-{self.port}"

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # Any other host name could be DNS rebinding. Any port is allowed, for SSH tunnels.
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            return PlainTextResponse("This server answers only at 127.0.0.1 or localhost.", 403)
        if origin != f"http://{host}" and (origin or request.method != "GET"):
            return PlainTextResponse("The request did not come from this server's pages.", 403)
        given = request.query_params.get("token") or request.cookies.get(self._cookie, "")
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return PlainTextResponse("Open the address that `flightlake serve` printed.", 401)
        return None

    def _sign_in(self, request: Request) -> Response | None:
        """The token moves from the address, which is seen and copied, into a cookie."""
        if request.method != "GET" or "token" not in request.query_params:
            return None
        response = RedirectResponse(request.url.remove_query_params("token"))
        response.set_cookie(self._cookie, self.token, httponly=True, samesite="lax")
        return response
