"""Finding a lake's stale flights."""

from collections.abc import Iterator

from flightlake.errors import UsageError
from flightlake.formats.identity import ROSTER_COLUMNS
from flightlake.lake.dates import Dates, day_of
from flightlake.lake.file_table import python_values
from flightlake.lake.rows import Row
from flightlake.lake.tables import Tables
from flightlake.tasks.planning.jobs import why_unreadable
from flightlake.tasks.planning.staleness import MADE_BY, Staleness, StalenessCheck

_COLUMNS = ["flight_id", "file_hash", "takeoff_time", *MADE_BY, *ROSTER_COLUMNS]


def stale_flights(
    tables: Tables, check: StalenessCheck, dates: Dates
) -> Iterator[tuple[Row, Staleness | str]]:
    """Each stale flight on these dates, with how it is stale or why its profile cannot be read."""
    columns, all_dates = tables.read("flights", _COLUMNS).columns, dates == Dates()
    for values in zip(*map(python_values, columns), strict=True):
        flight = dict(zip(_COLUMNS, values, strict=True))
        if all_dates or day_of(flight) in dates:
            try:
                staleness = check.with_roster(flight)
            except UsageError as error:
                yield flight, str(error)
            except OSError as error:
                yield flight, why_unreadable(error, f"its profile's file {error.filename}")
            else:
                if staleness.causes:
                    yield flight, staleness
