"""Serving `nightly` as a Prefect deployment."""

import os
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from prefect.settings import get_current_settings

from flightlake.errors import UsageError
from flightlake.flows.nightly import nightly, require_inboxes
from flightlake.flows.runtime import connection
from flightlake.flows.runtime.environment import NO_TELEMETRY, QUIET_CONSOLE, environment
from flightlake.flows.runtime.logs import quiet_console
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.recipients import notify_variables, recipients_of
from flightlake.flows.runtime.server import lasting_server
from flightlake.lake.commit import open_writer
from flightlake.lake.store import Store
from flightlake.models.devices import CPU, require_device
from flightlake.settings import CRON, SETTLE_S, TIME_LIMIT_S
from flightlake.storage.locations import Location, absolute
from flightlake.tasks.planning.files import Paths
from flightlake.tasks.planning.profiles import Profiles


@dataclass(frozen=True)
class Serving:
    deployment: str
    ui: str
    next_run: datetime
    # It holds the password to our own server's pages.
    secret_file: Path | None = None


def schedule(
    inboxes: Paths,
    lake: str | Path = "lake",
    *,
    cron: str = CRON,
    timezone: str = "UTC",
    port: int | None = None,
    profile: str | Path | None = None,
    layout: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    settle_s: float = SETTLE_S,
    time_limit_s: float = TIME_LIMIT_S,
    device: str = CPU,
    announce: Callable[[Serving], None] = lambda serving: None,
) -> None:
    """Run `nightly` by the cron until interrupted, on the user's server or one of our own."""
    # Whatever is wrong is better heard now than at two in the morning.
    options = RunOptions(workers, scheduler, device, time_limit_s, settle_s)
    if not scheduler:
        require_device(device)
    Profiles(profile, layout)
    recipients_of("nightly")
    next_run = _next_run(cron, timezone)
    parameters = {
        "inboxes": require_inboxes(inboxes),
        "lake": str(Store(lake).root),
        "profile": profile and absolute(profile),
        "layout": layout and absolute(layout),
        **asdict(options),
    }
    with open_writer(lake) as writer:
        root = writer.store.root
    # Two lakes of one name on one server are two deployments.
    name = f"{_plain(root.name)}-{zlib.crc32(os.fsencode(root)):08x}"
    with ExitStack() as stack:
        stack.enter_context(quiet_console())
        # Each run is a process of its own, whose log is in the lake and on its page.
        stack.enter_context(environment(NO_TELEMETRY | QUIET_CONSOLE | notify_variables()))
        if connection.has_server():
            server, ui = None, get_current_settings().ui_url
            connection.check_server()
        else:
            server = stack.enter_context(lasting_server(_server_home(root, name), port))
            stack.enter_context(connection.using(server))
            server.wait_until_up()
            ui = server.address
        from flightlake.flows.runtime.deployment import serve

        def served(deployment_id: str) -> None:
            page = f"{ui}/deployments/deployment/{deployment_id}"
            announce(Serving(name, page, next_run, server.secret_file if server else None))

        def server_ended() -> bool:
            return bool(server and server.has_ended())

        serve(nightly, name, cron, timezone, parameters, served, server_ended)


def _server_home(lake: Location, name: str) -> Path:
    """The server's database needs a disk."""
    if isinstance(lake, Path):
        return lake / "_prefect"
    return get_current_settings().home / f"flightlake-{name}"


def _next_run(cron: str, timezone: str) -> datetime:
    try:
        now = datetime.now(ZoneInfo(timezone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"'{timezone}' is not a time zone, such as America/Chicago") from None
    with suppress(CronSimError, StopIteration):
        if len(cron.split()) == 5:
            return next(CronSim(cron, now))
    raise UsageError(f"'{cron}' is not five cron fields that ever match, such as '{CRON}'")


def _plain(name: str) -> str:
    return "".join(letter if letter.isalnum() else "-" for letter in name)
