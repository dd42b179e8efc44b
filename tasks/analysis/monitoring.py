"""A flight's measures, approaches and events. No model runs here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pyarrow as pa

from flightlake.flight import Flight
from flightlake.labels import Label
from flightlake.lake.rows import Row, from_columns, from_rows
from flightlake.profile.analysis import AnalysisSettings
from flightlake.tasks.analysis.alerts import with_alerts
from flightlake.tasks.analysis.approaches import measure_approaches
from flightlake.tasks.analysis.event_rows import complete_events
from flightlake.tasks.analysis.events import abnormal_events, find_events
from flightlake.tasks.analysis.rules import evaluate_rules
from flightlake.tasks.analysis.rules.engine import Findings
from flightlake.tasks.context import Context
from flightlake.wording import RULE_NOT_ASSESSABLE

# The checks that are no rule's. Two of them are also listed by the name of their event.
_ANALYSES = ("phases", "maneuvers", "states", "forecasts", "proximity")
_EVENT_OF = {"states": "abnormal_state", "forecasts": "forecast_deviation"}
_UNSTABLE = "unstable_approach"


@dataclass(frozen=True)
class ModelResults:
    """What the models found."""

    phases: Sequence[Label]
    maneuvers: Sequence[Label]
    states: list[Row]
    deviations: list[Row]


def monitor_flight(
    flight: Flight,
    context: Context,
    row: Row,
    profile: AnalysisSettings,
    found: ModelResults,
    parameters: pa.Table | None,
) -> dict[str, pa.Table]:
    """Also returns `row`, the flight's own, with the rules' checks and warnings put right."""
    approaches = measure_approaches(flight, context, profile)
    labels = [*found.phases, *found.maneuvers]
    rules = evaluate_rules(flight, context, profile, labels, approaches.rows, parameters)
    events = abnormal_events(flight, found.states) + rules.events + approaches.events
    events += find_events(flight, context) + found.deviations
    events = with_alerts(events, found.maneuvers, flight, context, profile)
    events = complete_events(
        events, flight.flight_id, flight.signals, context.height_ft, found.phases
    )
    checked = [*row["checks"].split(","), *[_UNSTABLE] * approaches.could_run]
    key = {"flight_id": flight.flight_id}
    return {
        "flights": from_rows("flights", [with_findings(row, checked, rules, profile)], **key),
        "events": from_rows("events", events, **key),
        "measures": from_columns("measures", rules.measures, **key),
        "approaches": from_rows("approaches", approaches.rows, **key),
    }


def with_findings(
    row: Row, also_checked: Collection[str], rules: Findings, profile: AnalysisSettings
) -> Row:
    """A flight's row with its `checks`, and a warning for each own rule that lacks a signal."""
    checked = {*also_checked, *rules.checked}
    checked.update(event for name, event in _EVENT_OF.items() if name in checked)
    of_rules = (rule.event for rule in profile.rules_in_force.values() if rule.event in checked)
    in_order = dict.fromkeys([*_ANALYSES, *_EVENT_OF.values(), *of_rules, _UNSTABLE])
    warnings = [
        n for n in (row["warnings"] or "").splitlines() if not n.startswith(RULE_NOT_ASSESSABLE)
    ]
    warnings += [
        f"{RULE_NOT_ASSESSABLE}{name}, for lack of {rules.lacking[name]!r}."
        for name in profile.own_rules
        if name in rules.lacking
    ]
    checks = ",".join(name for name in in_order if name in checked)
    return row | {"checks": checks, "warnings": "\n".join(warnings) or None}
