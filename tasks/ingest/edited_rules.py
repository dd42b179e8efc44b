"""A stored flight after its profile's rules were edited. Only those rules are evaluated again."""

from collections.abc import Mapping
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.flight import Flight
from flightlake.labels import Label
from flightlake.lake.rows import Row, from_columns, from_rows, without
from flightlake.profile import Profile, stored_profile
from flightlake.reference.rules import Rule
from flightlake.tasks.analysis.alerts import with_alerts
from flightlake.tasks.analysis.event_rows import complete_events
from flightlake.tasks.analysis.monitoring import with_findings
from flightlake.tasks.analysis.rules import evaluate_rules
from flightlake.tasks.context import Context

# What `complete_events` works out from all of a flight's events together.
_IDS = ["event_id", "occurrence_id"]


class _Edit:
    """The profile's own rules, old and new, and any others that give the same events."""

    def __init__(self, before: Profile, now: Profile) -> None:
        own = before.own_rules.keys() | now.own_rules.keys()
        both = [*before.rules_in_force.items(), *now.rules_in_force.items()]
        self.events = {rule.event for name, rule in both if name in own}
        self.measures = {name for name, rule in both if rule.event in self.events}
        self.rules: Mapping[str, Rule] = {
            name: rule for name, rule in now.rules_in_force.items() if name in self.measures
        }
        self.order = pa.array(list(now.rules_in_force), pa.string())


@lru_cache(maxsize=64)
def _edit(before: str, now: str) -> _Edit:
    return _Edit(stored_profile(before), stored_profile(now))


def with_edited_rules(
    stored: Mapping[str, pa.Table],
    flight: Flight,
    context: Context,
    row: Row,
    profile: Profile,
    parameters: pa.Table | None,
) -> dict[str, pa.Table]:
    """`stored` is from `stored_results`, and `row` is the flight's with its new `profile`."""
    (before,) = stored["flights"].select(["profile", "checks"]).to_pylist()
    edit, key = _edit(before["profile"], row["profile"]), {"flight_id": flight.flight_id}
    phases = _labels(stored["phases"], "phase")
    maneuvers = _labels(stored["maneuvers"], "maneuver")
    approaches = stored["approaches"].drop_columns("utc_time").to_pylist()
    found = evaluate_rules(
        flight, context, profile, phases + maneuvers, approaches, parameters, edit.rules
    )

    # The commit keeps the stored proximity events, or has them worked out afresh.
    events = without(stored["events"], "event", [*edit.events, "proximity"])
    events = events.drop_columns([*_IDS, "utc_time"]).to_pylist()
    events += with_alerts(found.events, maneuvers, flight, context, profile)
    events = complete_events(events, flight.flight_id, flight.signals, context.height_ft, phases)

    kept = without(stored["measures"], "measure", edit.measures)
    measures = pa.concat_tables([kept, from_columns("measures", found.measures, **key)])
    in_order = pc.sort_indices(pc.index_in(measures["measure"], edit.order))

    checked = set(before["checks"].split(",")) - edit.events
    return {
        **stored,
        "flights": from_rows("flights", [with_findings(row, checked, found, profile)]),
        "events": from_rows("events", [each | key for each in events]),
        "measures": measures.take(in_order),
    }


def _labels(table: pa.Table, name: str) -> list[Label]:
    return list(map(Label, *(table[each].to_pylist() for each in ("start_s", "end_s", name))))
