"""The page of a whole fleet."""

from collections.abc import Sequence
from dataclasses import dataclass

from flightlake.lake.rows import Row
from flightlake.report.page import render


@dataclass(frozen=True)
class Fleet:
    # None stands for every flight in the lake.
    name: str | None
    # flights, hours, landings, searched, alerted, first_time, last_time
    totals: Row
    # "week", "month" or "year", and the name of each in order, with none left out.
    period: str
    periods: Sequence[str]
    # period, series, value: hours by fleet, maneuvers by grade, and events an hour by name.
    hours: Sequence[Row]
    grades: Sequence[Row]
    rates_by_period: Sequence[Row]
    # maneuver, flown, within, outside, missed
    maneuvers: Sequence[Row]
    # event, flights, hours, events, intended, per_hour
    rates: Sequence[Row]
    # Alerts on flights that could not be checked for them throughout, and so in no rate.
    unrated: Sequence[Row]
    # Rows of `flights`, with alerts, events and outside; the most pressing first.
    pressing: Sequence[Row]
    # path, reason; and how many there are in all.
    rejected: Sequence[Row]
    rejected_count: int


def fleet_page(fleet: Fleet) -> str:
    data = {
        "periods": fleet.periods,
        "hours": fleet.hours,
        "grades": fleet.grades,
        "rates": fleet.rates_by_period,
    }
    return render("fleet.html", **vars(fleet), data=data if fleet.hours else None)
