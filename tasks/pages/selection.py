"""Which flights a page is about, and which part of a long list it shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.lake.dates import Dates
from flightlake.lake.views import literal

_CHOSEN_BY_NAME = ("fleet", "aircraft", "pilot")
_SEARCHED = (
    "concat_ws(' ', flight_id, parse_filename(path), fleet, aircraft, aircraft_type, pilot, "
    "departure, arrival)"
)


@dataclass(frozen=True)
class Selection:
    # UTC dates, both included.
    first: date | None = None
    last: date | None = None
    fleet: str | None = None
    aircraft: str | None = None
    pilot: str | None = None
    # Where a flight began, ended or made an approach.
    airport: str | None = None
    # Search words, which must all occur in the flight's id, file name, aircraft, pilot or route.
    text: str | None = None

    def __post_init__(self) -> None:
        Dates(self.first, self.last)  # It refuses a range that runs backwards.

    @classmethod
    def of_fleet(cls, lake: Lake, fleet: str | None) -> "Selection":
        """None is every fleet."""
        if fleet == "":
            raise UsageError("--fleet needs a name; leave it out for every fleet")
        if fleet is not None:
            lake.require_fleet(fleet)
        return cls(fleet=fleet)

    @property
    def flights(self) -> str:
        """A condition on `flights`."""
        return " and ".join([self.months, *self._conditions()])

    @property
    def rows(self) -> str:
        """A condition on any table that is kept by month."""
        of_flights = f" and flight_id in (select flight_id from flights where {self.flights})"
        return self.months + of_flights * bool(self._conditions())

    @property
    def months(self) -> str:
        """A condition that spares DuckDB the files of other months."""
        return " and ".join(f"month {sign} '{day[:7]}'" for sign, day in self._ends()) or "true"

    def _ends(self) -> list[tuple[str, str]]:
        ends = ((">=", self.first), ("<=", self.last))
        return [(sign, day.isoformat()) for sign, day in ends if day]

    def _conditions(self) -> list[str]:
        flown_on = "make_timestamp(epoch_us(coalesce(takeoff_time, start_time)))::date"
        conditions = [f"{flown_on} {sign} '{day}'" for sign, day in self._ends()]
        for name in _CHOSEN_BY_NAME:
            if value := getattr(self, name):
                conditions.append(f"{name} = {literal(value)}")
        if self.airport:
            airport = f"upper({literal(self.airport.strip())})"
            conditions.append(f"""(
                {airport} in (upper(departure), upper(arrival)) or flight_id in (
                    select flight_id from approaches
                    where {self.months} and upper(airport) = {airport}
                )
            )""")
        words = (self.text or "").split()
        return conditions + [f"contains(lower({_SEARCHED}), lower({literal(w)}))" for w in words]


def choices(lake: Lake) -> dict[str, list[str]]:
    """The lake's fleets, aircraft and pilots."""
    lists = (f"list(distinct {name}) as {name}" for name in _CHOSEN_BY_NAME)
    (found,) = lake.records(f"select {', '.join(lists)} from flights")
    return {name: sorted(filter(None, values or ())) for name, values in found.items()}


@dataclass(frozen=True)
class Paging:
    size: int
    # Counted from 1.
    page: int
    # The rest of the page's address.
    parameters: Mapping[str, str]

    @property
    def skipped(self) -> int:
        return (self.page - 1) * self.size

    @property
    def sql(self) -> str:
        return f"limit {self.size} offset {self.skipped}"

    def link(self, pages_on: int) -> str:
        return urlencode({**self.parameters, "page": self.page + pages_on})
