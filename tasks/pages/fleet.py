"""The page of a fleet's hours, alerts, rates and grades, which is also a month's safety report."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.report.events import Occurrence
from flightlake.report.page import Page
from flightlake.tasks.pages.alerts import worst_occurrences
from flightlake.tasks.pages.queries import (
    Calendar,
    events,
    flights_by_id,
    rejected_files,
    rows_of,
)
from flightlake.tasks.pages.rates import event_rates, rates_by_period
from flightlake.tasks.pages.selection import Selection

_MOST_LISTED = 25


def fleet_page(lake: Lake, fleet: str | None, month: str | None) -> Page:
    selection, first = Selection.of_fleet(lake, fleet), _first_day(month)
    worst: list[Occurrence] = []
    rates_before = {}
    if first:
        before = replace(selection, first=first.replace(first.year - 1), last=first - timedelta(1))
        earlier = event_rates(rates_by_period(lake, before, "'' as period"))
        rates_before = {each["event"]: each["per_hour"] for each in earlier}
        last = (first + timedelta(31)).replace(day=1) - timedelta(1)
        selection = replace(selection, first=first, last=last)
        worst, _ = worst_occurrences(lake, selection, f"limit {_MOST_LISTED}")

    calendar = Calendar(lake, selection.flights)
    hours = _hours(lake, selection, calendar)
    grades = grades_by_period(lake, selection, calendar)
    by_period = rates_by_period(lake, selection, calendar.column)
    unrated = sum((Counter({each["event"]: each["unrated"]}) for each in by_period), Counter[str]())
    priority = _priority_flights(lake, selection)
    totals = {
        name: sum(each[name] for each in hours) for name in ("flights", "landings", "searched")
    }
    totals |= {
        name: priority[0][f"all_{name}"] if priority else 0 for name in ("alerts", "alerted")
    }
    data = {
        "periods": calendar.periods,
        "hours": hours,
        "grades": grades,
        "rates": [
            {"period": row["period"], "series": row["event"], "value": row["events"] / row["hours"]}
            for row in by_period
            if row["hours"]
        ],
    }
    in_lake = lake.tuples("select distinct month, fleet from flights")
    context = {
        "name": fleet,
        "month": first,
        "months": sorted({month for month, _ in in_lake if month}, reverse=True),
        "fleets": sorted({fleet for _, fleet in in_lake if fleet}),
        "period": calendar.period,
        "totals": totals | calendar.dates | {"hours": sum(each["value"] for each in hours)},
        "worst": worst,
        "rates": event_rates(by_period),
        "rates_before": rates_before,
        "unrated": unrated,
        "runways": _runways(lake, selection),
        "maneuvers": _maneuvers(lake, selection),
        "priority": priority,
        "rejected": [] if first else rejected_files(lake),
        "data": data if hours else None,
    }
    return Page("fleet.html", context)


def grades_by_period(lake: Lake, selection: Selection, calendar: Calendar) -> list[Row]:
    return lake.records(f"""
        select period, maneuver, coalesce(grade, 'not_assessable') as series, count(*) as value
        from (from maneuvers where {selection.months})
        join (select flight_id, {calendar.column} from flights where {selection.flights})
        using (flight_id) group by all order by all
    """)


def _first_day(month: str | None) -> date | None:
    if month is not None and not re.fullmatch(r"[12][0-9]{3}-(0[1-9]|1[0-2])", month):
        raise UsageError(f"'{month}' is not a month; write it as 2026-05")
    return date.fromisoformat(f"{month}-01") if month else None


def _hours(lake: Lake, selection: Selection, calendar: Calendar) -> list[Row]:
    return lake.records(f"""
        select {calendar.column}, coalesce(fleet, 'no fleet') as series,
               sum(airborne_s) / 3600 as value, count(*) as flights,
               sum(landings)::bigint as landings,
               count(*) filter (contains(',' || checks || ',', ',maneuvers,')) as searched
        from flights where {selection.flights} group by all order by series, period
    """)


def _maneuvers(lake: Lake, selection: Selection) -> list[Row]:
    return lake.records(f"""
        with counted as (
            select maneuver, grade, missed, count(*) as times
            from maneuvers where {selection.rows} group by all
        ), misses as (
            select maneuver, name, sum(times) as times
            from (select *, unnest(string_split(missed, ',')) as name from counted) group by all
        )
        select maneuver, sum(times)::bigint as flown,
               sum(if(grade = 'within', times, 0))::bigint as within,
               sum(if(grade = 'outside', times, 0))::bigint as outside,
               (select first(name order by times desc, name) from misses
                where misses.maneuver = counted.maneuver) as missed
        from counted group by 1 order by flown desc, maneuver
    """)


def _runways(lake: Lake, selection: Selection) -> list[Row]:
    return lake.records(f"""
        select airport, runway, count(*) as approaches, count(stable) as judged,
               count(*) filter (not stable) as unstable,
               count(*) filter (outcome = 'go_around') as go_arounds
        from approaches where {selection.rows} group by all
        order by unstable desc, approaches desc, airport, runway limit {_MOST_LISTED}
    """)


def _priority_flights(lake: Lake, selection: Selection) -> list[Row]:
    """The flights to look at first. Each row also has the totals of all flights."""
    ranked = lake.records(f"""
        with alerted as (
            select flight_id, count(distinct occurrence) as alerts,
                   max(coalesce(severity, 1)) as severity
            from {events(selection.rows)} where alert group by 1
        ), graded as (
            select flight_id, count(*) as outside from maneuvers
            where grade = 'outside' and {selection.rows} group by 1
        )
        select flight_id, coalesce(alerts, 0) as alerts, coalesce(outside, 0) as outside,
               coalesce(sum(alerts) over (), 0)::bigint as all_alerts,
               count(alerts) over () as all_alerted
        from alerted full join graded using (flight_id)
        order by severity desc nulls last, alerts desc, outside desc, flight_id limit {_MOST_LISTED}
    """)
    flights = flights_by_id(lake, [each["flight_id"] for each in ranked])
    causes = dict(
        lake.tuples(f"""
            select flight_id, string_agg(distinct event, ',' order by event)
            from {events(rows_of(flights.values()))} where alert group by 1
        """)
    )
    return [
        flights[key] | each | {"events": causes.get(key)}
        for each in ranked
        if (key := each["flight_id"]) in flights
    ]
