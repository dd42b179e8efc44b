"""A Prefect server of our own on loopback, which cannot outlive the process that starts it."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flightlake.errors import FlightlakeError, UsageError
from flightlake.flows.runtime.environment import NO_TELEMETRY

_START_S = 180
_LOOPBACK, _USUAL_PORT = "127.0.0.1", 4200
_SCRATCH, _LASTING = "scratch", "lasting"
_MAIN = str(Path(__file__).with_name("server_main.py"))
_LOG, _SECRET = "server.log", "secret"


class Server:
    def __init__(self, address: str, home: Path, process: "subprocess.Popen[bytes]") -> None:
        self.address, self.url, self.home = address, f"{address}/api", home
        self.secret_file, self._process = home / _SECRET, process
        self.secret = _secret(home)

    @property
    def variables(self) -> dict[str, str]:
        """With which a process reaches it."""
        return {"PREFECT_API_URL": self.url, "PREFECT_API_AUTH_STRING": self.secret}

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def wait_until_up(self) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + _START_S
        while not self.has_ended() and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/health", timeout=5).close()
            except OSError:
                time.sleep(0.05)
            else:
                return
        last_line = (self.home / _LOG).read_text(errors="replace").strip().rpartition("\n")[2]
        raise FlightlakeError(f"the Prefect server did not start: {last_line}")


@contextmanager
def scratch_server() -> Iterator[Server]:
    """For one run: no UI, no services, and a database that is thrown away."""
    with (
        tempfile.TemporaryDirectory(prefix="flightlake-", ignore_cleanup_errors=True) as home,
        _started(Path(home), socket.create_server((_LOOPBACK, 0)), _SCRATCH) as server,
    ):
        yield server


@contextmanager
def lasting_server(home: Path, port: int | None) -> Iterator[Server]:
    """With a scheduler, a UI and a history. With no port asked for, the usual one or else any."""
    try:
        listener = socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            raise UsageError(
                f"cannot serve on port {port}: {os.strerror(error.errno or 0)}"
            ) from None
        listener = socket.create_server((_LOOPBACK, 0))
    home.mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)  # It holds the secret, and a database that says what code to run.
    with _started(home, listener, _LASTING) as server:
        yield server


@contextmanager
def _started(home: Path, listener: socket.socket, kind: str) -> Iterator[Server]:
    """Returns at once, so that the workers can start while the server does."""
    address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
    # The server's own database, whatever the user's Prefect settings name.
    environment = {
        name: text for name, text in os.environ.items() if not name.startswith("PREFECT_")
    }
    environment |= {
        "PREFECT_HOME": str(home),
        **NO_TELEMETRY,
        # Any user of this machine can reach a port on loopback.
        "PREFECT_SERVER_API_AUTH_STRING": _secret(home),
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PREFECT_SERVER_UI_ENABLED": str(kind == _LASTING),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # By default any page open in the user's browser could read runs, and start them.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
    }
    # Bound here and handed over, so that no other program can take the port in between.
    with listener, (home / _LOG).open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", _MAIN, str(listener.fileno()), kind],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=home,
            env=environment,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C must reach the flow first, which still needs it.
        )
    with process:
        try:
            yield Server(address, home, process)
        finally:
            process.kill()  # SQLite loses nothing by it.


def _secret(home: Path) -> str:
    """Made once for each home, so that a browser stays signed in when the server restarts."""
    file = home / _SECRET
    file.touch(mode=0o600)
    if not (secret := file.read_text().strip()):
        file.write_text(secret := f"flightlake:{secrets.token_urlsafe(24)}")
    return secret
