"""SQL and reads that the pages share."""

from collections.abc import Collection, Iterable
from datetime import timedelta

import numpy as np

from flightlake.channels import CHANNELS
from flightlake.flight import Signals
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.lake.views import literal

# What a list needs to name a flight.
FLIGHT_COLUMNS = "flight_id, path, fleet, aircraft, pilot, start_time, takeoff_time, date_only"
# The charts' periods: each one's date format, and the longest history that it is used for.
_PERIODS = {
    "week": ("%Y-%m-%d", timedelta(days=120)),
    "month": ("%Y-%m", timedelta(days=6 * 365)),
    "year": ("%Y", timedelta.max),
}
_MOST_REJECTED = 500


def among(flight_ids: Iterable[str]) -> str:
    """A condition on any table. The null lets the list be empty."""
    return f"flight_id in ({', '.join(['null', *map(literal, flight_ids)])})"


def rows_of(flights: Collection[Row]) -> str:
    """A condition on a table that is kept by month, which reads only these flights' months."""
    months = {each["month"] for each in flights}
    in_months = f"coalesce(month, '') in ({', '.join(literal(m or '') for m in months) or 'null'})"
    return f"{in_months} and {among(each['flight_id'] for each in flights)}"


def flights_by_id(lake: Lake, flight_ids: Collection[str]) -> dict[str, Row]:
    # Finding their months first spares reading every column of every flight.
    found = lake.records(f"select flight_id, month from flights where {among(flight_ids)}")
    rows = lake.records(f"from flights where {rows_of(found)} order by path")
    return {each["flight_id"]: each for each in rows}


def events(condition: str) -> str:
    """The rows of `events` that meet a condition, with `occurrence` and `intended`.

    A flight that an earlier release analysed has its abnormal stretches only in `states`.
    """
    return f"""(
        select *, coalesce(occurrence_id, concat(flight_id, event, time_s)) as occurrence,
               alert is false and dismissed is not true and (
                   severity is not null or threshold is not null or event = 'abnormal_state'
               ) as intended
        from (
            from events where {condition}
            union all by name
            select flight_id, month, utc_time, 'abnormal_state' as event, start_s as time_s, end_s,
                   during_maneuver, alert, summary
            from states where state = 'abnormal' and {condition} and flight_id not in (
                select flight_id from events where event = 'abnormal_state' and {condition}
            )
        )
    )"""


def stored_signals(
    lake: Lake, flight: Row, names: Iterable[str] = (*CHANNELS, "height_ft")
) -> Signals | None:
    """Those of these columns that the flight has. None if a run has just removed the flight."""
    samples = lake.rows_of(flight, "signals", list(names))
    channels = {
        name: samples[name].to_numpy().astype(np.float64)
        for name in samples.column_names
        if samples[name].null_count < len(samples)
    }
    return Signals(flight["rate_hz"], flight["start_s"], channels) if channels else None


def rejected_files(lake: Lake) -> list[Row]:
    """The latest, each with the `total` of all."""
    return lake.records(f"""
        select path, reason, count(*) over () as total from files where status = 'rejected'
        order by modified_time desc, path limit {_MOST_REJECTED}
    """)


class Calendar:
    """The periods that the flights which meet a condition are charted by."""

    def __init__(self, lake: Lake, condition: str) -> None:
        time = "coalesce(takeoff_time, start_time)"
        (self.dates,) = lake.records(f"""
            select min({time}) as first_time, max({time}) as last_time,
                   count(*) as flights, count({time}) < count(*) as undated
            from flights where {condition}
        """)
        first, last = self.dates["first_time"], self.dates["last_time"]
        history = last - first if first else timedelta()
        self.period = next(name for name, (_, most) in _PERIODS.items() if history <= most)
        named = _PERIODS[self.period][0]
        # A column of `flights`. Without its zone, a time is far quicker to work with.
        start = f"date_trunc('{self.period}', make_timestamp(epoch_us({time})))"
        self.column = f"coalesce(strftime({start}, '{named}'), 'undated') as period"
        # Each in order, with none left out. A week is named by its Monday.
        self.periods: list[str] = []
        if first:
            first -= timedelta(first.weekday() if self.period == "week" else 0)
            days = range(
                0, (last.date() - first.date()).days + 1, 7 if self.period == "week" else 1
            )
            self.periods = sorted({(first + timedelta(n)).strftime(named) for n in days})
        self.periods += ["undated"] * bool(self.dates["undated"])
