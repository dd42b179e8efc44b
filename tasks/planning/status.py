"""What an operator should know of a lake. It reads no recording and asks no bucket."""

import os
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.lake.runs import Run, recent_runs
from flightlake.lake.store import Store
from flightlake.settings import SILENT_DAYS
from flightlake.storage.locations import is_url, lineage, on_disk
from flightlake.tasks.planning.staleness import MADE_BY, StalenessCheck

_RUNS = 7
# Flights of one folder share a profile, so one of them stands for all.
_BY_FOLDER = f"""
select min(path), {", ".join(MADE_BY)}, count(*), sum(airborne_s) from flights
group by parse_dirpath(path), {", ".join(MADE_BY)}
"""
_REJECTED = """
select path, reason from files where status = 'rejected'
order by coalesce(changed_time, modified_time) desc nulls first, path
"""
# An undated flight counts from when its file was written. One dated ahead has a wrong clock.
_LAST_FLOWN = """
select coalesce(aircraft, '(' || fleet || ')'), max(coalesce(start_time, modified_time))::date
from flights left join files using (path)
where coalesce(start_time, modified_time) < now() + interval 2 days
group by 1 order by 2 desc, 1
"""


@dataclass(frozen=True)
class Status:
    flights: int
    airborne_s: float
    runs: list[Run]
    # Each path and its reason, newest first.
    rejected: list[tuple[str, str]]
    # Flights by what has changed since they were analysed.
    stale: dict[str, int]
    # Each aircraft, its last flight's date and the days since, the latest to fall silent first.
    silent: list[tuple[str, str, int]]


def status(lake: str | Path = "lake", silent_days: int = SILENT_DAYS) -> Status:
    reader, today = Lake(lake), datetime.now(UTC).date()
    by_folder, rejected, last_flown = reader.fetch_all(_BY_FOLDER, _REJECTED, _LAST_FLOWN)
    check, stale = StalenessCheck(reader.models.pins(), offline=True), Counter[str]()
    for *flight, count, _ in by_folder:
        if cause := _cause(check, dict(zip(("path", *MADE_BY), flight, strict=True))):
            stale[cause] += count
    return Status(
        flights=sum(each[-2] for each in by_folder),
        airborne_s=sum(each[-1] for each in by_folder),
        runs=recent_runs(Store(lake), _RUNS),
        rejected=[each for each in rejected if _is_there(each[0])],
        stale=dict(stale.most_common()),
        silent=[
            (aircraft, str(day), (today - day).days)
            for aircraft, day in last_flown
            if aircraft and day and (today - day).days > silent_days
        ],
    )


def _is_there(path: str) -> bool:
    """A rejected file that has been deleted needs no more attention."""
    path = on_disk(path)
    return is_url(path) or os.path.lexists(path) or any(map(os.path.isfile, lineage(path)))


def _cause(check: StalenessCheck, flight: dict[str, Any]) -> str:
    try:
        causes = check.of(flight).causes
    except (UsageError, OSError):
        return "with a profile that cannot be read"
    return f"by a change of {' and '.join(causes)}" if causes else ""
