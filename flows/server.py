"""A private Prefect server on loopback, which cannot outlive the process that starts it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flightlake.errors import FlightlakeError

_START_S = 180


class Server:
    def __init__(self, url: str, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.url, self._process, self._log = url, process, log

    def wait_until_up(self) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + _START_S
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/health", timeout=5).close()
            except OSError:
                time.sleep(0.05)
            else:
                return
        last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise FlightlakeError(f"the Prefect server did not start: {last_words}")


@contextmanager
def private_server(home: Path) -> Iterator[Server]:
    """Returns at once, so that the caller can import Prefect while the server starts."""
    log = home / "server.log"
    # The server's own database, whatever the user's Prefect settings name.
    environment = {
        name: text for name, text in os.environ.items() if not name.startswith("PREFECT_")
    }
    environment |= {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "DO_NOT_TRACK": "1",
    }
    # Bound here and handed over, so that no other program can take the port in between.
    with socket.create_server(("127.0.0.1", 0)) as listener, log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=home,
            env=environment,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C must reach the flow first, which still needs it.
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
    with process:
        try:
            yield Server(url, process, log)
        finally:
            process.kill()  # Its database is thrown away, so there is nothing to close.


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="flightlake-", ignore_cleanup_errors=True) as home:
        yield Path(home)


def _exit_with_parent() -> None:
    sys.stdin.buffer.read()  # The pipe closes when the parent ends, even by kill -9.
    shutil.rmtree(os.environ["PREFECT_HOME"], ignore_errors=True)
    os._exit(0)


def _serve(descriptor: int) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(create_app(ephemeral=True, final=True), log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
