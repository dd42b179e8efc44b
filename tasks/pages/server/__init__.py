"""The lake's pages, served to this computer alone."""

import importlib
import secrets
import socket
from pathlib import Path

import uvicorn

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.tasks.decisions import Decider
from flightlake.tasks.pages.server.access import Access
from flightlake.tasks.pages.server.routes import make_app


class Server:
    """It listens from the moment that it is made, and answers once it runs."""

    def __init__(self, lake: str | Path, port: int = 0, by: str | None = None) -> None:
        app = make_app(Lake(lake), Decider(lake, by=by))
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise UsageError(
                f"cannot listen on port {port}: {error.strerror}; give another with --port"
            ) from None
        access = Access(self._socket.getsockname()[1], secrets.token_urlsafe(24))
        app.middleware("http")(access.check)
        self.url = f"http://127.0.0.1:{access.port}/?token={access.token}"
        # A log of requests would hold the token.
        config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        # The first page or decision would otherwise wait a second or two for these.
        for name in ("grading", "variants", "rules"):
            importlib.import_module(f"flightlake.tasks.analysis.{name}")
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
