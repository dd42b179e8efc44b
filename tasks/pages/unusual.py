"""The flights that are least like their fleet, by their measures."""

from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.tasks.pages.queries import flights_by_id
from flightlake.tasks.pages.selection import Selection

FEWEST_FLIGHTS = 5
_MOST_COMPARED, _MOST_LISTED, _MEASURES_NAMED = 2000, 10, 3
# How many standard deviations from the median a value must lie to be unusual.
_UNUSUAL_SPREADS = 3


def unusual_flights(lake: Lake, selection: Selection) -> tuple[list[Row], int]:
    """Each with its furthest `measures`; and how many of the selection's flights were compared."""

    def newest(of: Selection) -> str:
        return f"""
            select flight_id, month, coalesce(fleet, aircraft_type, '') as peers from flights
            where {of.flights} order by start_time desc nulls last, flight_id limit {_MOST_COMPARED}
        """

    # One pilot or aircraft is compared with the whole fleet, and not with itself.
    fleets = Selection(selection.first, selection.last, selection.fleet)
    both = f"({newest(selection)}) union ({newest(fleets)})"
    months = ", ".join(
        f"'{month or ''}'" for (month,) in lake.tuples(f"select distinct month from ({both})")
    )
    ((compared,),) = lake.tuples(f"select count(*) from ({newest(selection)})")
    ranked = lake.records(f"""
        with measured as materialized (
            select flight_id, peers, measure, unit, value
            from (from measures where coalesce(month, '') in ({months or "null"}))
            join ({both}) using (flight_id) where isfinite(value)
        ), norms as (
            -- Outliers do not widen the interquartile range, but it can be zero.
            select peers, measure, quantile_cont(value, [0.25, 0.5, 0.75]) as quartiles,
                   greatest((quartiles[3] - quartiles[1]) / 1.349, stddev(value) / 2) as spread
            from measured group by peers, measure
            having count(distinct flight_id) >= {FEWEST_FLIGHTS}
        ), furthest as (
            select flight_id, max(apart) as apart,
                   arg_max(struct_pack(measure, unit, value, usual), apart) as far
            from (
                select *, quartiles[2] as usual, abs(value - usual) / spread as apart
                from measured join norms using (peers, measure) where spread > 1e-9
            ) semi join ({newest(selection)}) using (flight_id)
            where apart >= {_UNUSUAL_SPREADS} group by flight_id, measure
        )
        select flight_id, arg_max(far, apart, {_MEASURES_NAMED}) as measures
        from furthest group by 1
        order by list_sum(max(apart, {_MEASURES_NAMED})) desc, flight_id limit {_MOST_LISTED}
    """)
    flights = flights_by_id(lake, [each["flight_id"] for each in ranked])
    return [
        flights[key] | each for each in ranked if (key := each["flight_id"]) in flights
    ], compared
