"""`flightlake demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from flightlake.cli import options
from flightlake.cli.query import query_table
from flightlake.cli.running import print_summary, showing
from flightlake.errors import UsageError

_FINDS = """
select maneuver, count(*) as found, round(avg(m.end_s - m.start_s)) as seconds,
       round(max(peak_normal_g), 1) as peak_g,
       string_agg(distinct fleet, ', ' order by fleet) as flown_by
from maneuvers m join flights using (flight_id) group by 1 order by 1
"""
_NEXT = (
    "select phase, round(sum(end_s - start_s) / 60) as minutes from phases group by 1",
    "select flight_id, time_s, severity, summary from events where alert",
    "select horizon_s, avg(abs(predicted - actual)) as miss_deg from forecasts group by 1",
)


def demo(
    lake: options.LakeOption = options.DEFAULT_LAKE,
    out: Annotated[Path, typer.Option(help="Where the simulated recordings go.")] = Path("demo"),
) -> None:
    """Simulate a small fleet, process it, and show what was found."""
    from flightlake import flows
    from flightlake.flows.runtime.workers import shared_cluster
    from flightlake.lake import Lake
    from flightlake.lake.store import Store
    from flightlake.simulator import write_demo
    from flightlake.tasks.raw_dumps import as_raw_dumps

    real = "select count(*) from flights where coalesce(aircraft, '') not like 'SIM-%'"
    if Store(lake).exists() and Lake(lake).tuples(real)[0][0]:
        raise UsageError(f"the lake {lake} holds real flights; give the demo its own with --lake")
    print(f"Flying a simulated fleet into {out}", flush=True)
    simulated = write_demo(out)
    # The last three are the airliner's, and of those the last is not routine.
    recordings = simulated[:-3] + as_raw_dumps(out, simulated[-3:])
    print(
        "Processing it, and training the airliner's forecaster on its routine flights\n", flush=True
    )
    # Nobody is to be told of a simulated alert.
    with showing("Processing", verbose=False), shared_cluster(1), flows.notifying([]):
        flows.process(recordings[-3:-1], lake)
        if Lake(lake).models.pins().of("forecast", "737") is None:
            flows.train(
                "forecast", lake=lake, fleet="737", methods=("capsnet", "ridge", "last_value")
            )
        summary = flows.process(recordings, lake)
    print_summary(summary, lake)
    print(f"\n{query_table(_FINDS, lake)}\n")
    _print_suggestions(lake)


def _print_suggestions(lake: str) -> None:
    from flightlake.lake import Lake

    print("Try next:")
    where = "" if lake == options.DEFAULT_LAKE else f" --lake {shlex.quote(str(lake))}"
    aerobatic = Lake(lake).query("select flight_id from flights where fleet = 'T37'").flight_id[0]
    print(f"  flightlake report {aerobatic} --out flight.html{where}")
    print(f"  flightlake report --out fleet.html{where}")
    for sql in _NEXT:
        print(f'  flightlake query "{sql}"{where}')
    print("  flightlake process /path/to/your/logs --lake my-lake")
