"""Events per flight hour, over the flights on which each check could run."""

from collections import Counter, defaultdict

from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.tasks.pages.queries import events
from flightlake.tasks.pages.selection import Selection

_SUMMED = ("flights", "hours", "events", "excused")


def rates_by_period(lake: Lake, selection: Selection, period: str) -> list[Row]:
    """Each kind of event's counts and hours, by the `period` column that `Calendar` gives.

    `unrated` counts the alerts on flights that could not be checked for that kind.
    """
    return lake.records(f"""
        with chosen as (
            -- Few flights differ in their checks, so they are counted in groups.
            select flight_id, {period}, airborne_s / 3600 as hours, checks,
                   coalesce(takeoff_s, landing_s) is not null as used_a_field,
                   hash(checks, used_a_field) as checks_key
            from flights where {selection.flights}
        ), checked as (
            select distinct period, checks_key, flights, hours, case name
                when 'phases' then 'go_around'
                when 'states' then 'abnormal_state'
                when 'forecasts' then 'forecast_deviation'
                else name end as event
            from (
                select period, checks_key, count(*) as flights, sum(hours) as hours,
                       bool_or(used_a_field) as used_a_field,
                       unnest(string_split(any_value(checks), ',')) as name
                from chosen group by period, checks_key
            )
            -- Finding a go-around needs the elevation of an airfield that the flight used.
            where name not in ('', 'maneuvers') and (name != 'phases' or used_a_field)
        ), found as (
            select period, checks_key, event, count(*) filter (alert) as alerts,
                   count(*) filter (intended or dismissed) as excused, count(*) - excused as counted
            from {events(selection.months)} join chosen using (flight_id)
            where event not in ('takeoff', 'touchdown') group by period, checks_key, event
        )
        select period, event, coalesce(sum(flights), 0)::bigint as flights,
               coalesce(sum(hours), 0) as hours,
               coalesce(sum(counted) filter (flights > 0), 0)::bigint as events,
               coalesce(sum(excused) filter (flights > 0), 0)::bigint as excused,
               coalesce(sum(alerts) filter (flights is null), 0)::bigint as unrated
        from checked full join found using (period, checks_key, event) group by all order by all
    """)


def event_rates(by_period: list[Row]) -> list[Row]:
    """Over all the periods, the highest first."""
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in by_period:
        sums[row["event"]].update({name: row[name] for name in _SUMMED})
    rates: list[Row] = [
        {
            **each,
            "event": event,
            "per_hour": each["events"] / each["hours"],
            "seen": each["events"] + each["excused"] > 0,
        }
        for event, each in sums.items()
        if each["hours"] > 0
    ]
    return sorted(rates, key=lambda each: (-each["per_hour"], each["event"]))
