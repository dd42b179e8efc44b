"""The flow that a schedule fires, and the runner that waits for it."""

import asyncio
from collections.abc import Callable
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import TerminationSignal
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType

from flightlake.errors import RunError
from flightlake.flows import processing
from flightlake.flows.flow_run import final_state


@flow(name="nightly", persist_result=False)
def scheduled_nightly(
    inboxes: list[str],
    lake: str,
    profile: str | None,
    layout: str | None,
    workers: int | None,
    scheduler: str | None,
    settle_s: float,
    time_limit_s: float,
) -> State[Any]:
    """Read what is new or changed in the inboxes into the lake."""
    summary = processing.nightly(
        inboxes, lake, profile=profile, layout=layout, workers=workers, scheduler=scheduler,
        settle_s=settle_s, time_limit_s=time_limit_s,
    )  # fmt: skip
    return final_state(summary)


def ui() -> str:
    return str(get_current_settings().ui_url)


def serve(
    name: str,
    cron: str,
    timezone: str,
    parameters: dict[str, Any],
    served: Callable[[str], None],
    server_ended: Callable[[], bool],
) -> None:
    """One run at a time. The schedule stays on when this stops, so missed runs show as late."""
    runner = Runner(name=name, pause_on_shutdown=False, limit=1)
    added = runner.add_flow(
        scheduled_nightly,
        name=name,
        schedules=[CronSchedule(cron=cron, timezone=timezone)],
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    served(str(added))

    async def run() -> None:
        running = asyncio.ensure_future(runner.start())
        while not (await asyncio.wait([running], timeout=1))[0]:
            if server_ended():
                raise RunError("the Prefect server has ended; start `flightlake schedule` again")
        running.result()

    try:
        asyncio.run(run())
    except (KeyboardInterrupt, TerminationSignal):
        return
