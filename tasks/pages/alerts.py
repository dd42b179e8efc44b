"""The queue of alerts."""

import math
from dataclasses import replace

from flightlake.lake import Lake
from flightlake.lake.views import literal
from flightlake.report.events import Occurrence, described
from flightlake.report.page import Page
from flightlake.tasks.pages.alert_plots import alert_plot
from flightlake.tasks.pages.queries import among, events, flights_by_id, rows_of
from flightlake.tasks.pages.selection import Paging, Selection, choices


def alerts_page(
    lake: Lake, selection: Selection, paging: Paging, event: str | None, dismissed: bool
) -> Page:
    status = "dismissed" if dismissed else "alert"
    found, total = worst_occurrences(lake, selection, paging.sql, status, event)
    if not total and paging.page > 1:
        # The last page's alerts have all been dismissed, but earlier pages may hold more.
        _, total = worst_occurrences(lake, selection, "limit 1", status, event)
        paging = replace(paging, page=max(math.ceil(total / paging.size), 1))
        found, total = worst_occurrences(lake, selection, paging.sql, status, event)
    dismissals = lake.tuples(f"""
        select event_id, decision_id from decisions
        where action = 'dismiss' and {among(each.flight["flight_id"] for each in found)}
    """)

    def with_plot_and_dismissals(each: Occurrence) -> Occurrence:
        ids = {row["event_id"] for row in each.events if row["dismissed"]}
        own = [decision_id for event_id, decision_id in dismissals if event_id in ids]
        return replace(each, dismissals=own, plot=alert_plot(lake, each.flight, each.events[0]))

    occurrences = list(map(with_plot_and_dismissals, found))
    plots = [each.plot for each in occurrences if each.plot]
    kinds = lake.tuples(f"select distinct event from {events('true')} where {status} order by 1")
    return Page(
        "alerts.html",
        {
            "selection": selection,
            "choices": choices(lake),
            "paging": paging,
            "event": event,
            "dismissed": dismissed,
            "kinds": [name for (name,) in kinds],
            "occurrences": occurrences,
            "total": total,
            "data": {"plots": plots} if plots else None,
        },
    )


def worst_occurrences(
    lake: Lake, selection: Selection, limit: str, status: str = "alert", event: str | None = None
) -> tuple[list[Occurrence], int]:
    """The most severe first, then the newest; and how many there are in all."""
    of_kind = f"event = {literal(event)}" if event else "event is not null"
    ranked = lake.records(f"""
        select flight_id, occurrence, count(*) over () as total
        from {events(selection.rows)} where {status} and {of_kind} group by flight_id, occurrence
        order by max(coalesce(severity, 1)) desc, min(utc_time) desc nulls last, occurrence {limit}
    """)
    flights = flights_by_id(lake, [each["flight_id"] for each in ranked])
    listed = rows_of(flights.values())
    approaches = lake.records(f"from approaches where {listed} order by time_s")
    rows = lake.records(f"""
        from {events(listed)} where {status}
        order by {of_kind} desc, severity desc, event_id = occurrence desc, time_s
    """)
    occurrences = []
    for each in ranked:
        flown = [row for row in approaches if row["flight_id"] == each["flight_id"]]
        # It may have been dismissed or removed since it was ranked.
        if own := [
            described(row, flown) for row in rows if row["occurrence"] == each["occurrence"]
        ]:
            occurrences.append(Occurrence(flights[each["flight_id"]], own))
    return occurrences, ranked[0]["total"] if ranked else 0
