"""Rules, which are data, evaluated on a flight: a measure for each stretch, and graded events."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from flightlake.flight import Flight
from flightlake.labels import Label
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats
from flightlake.profile.analysis import AnalysisSettings
from flightlake.reference.rules import Rule
from flightlake.tasks.analysis.rules.engine import Engine, Findings
from flightlake.tasks.analysis.rules.signals import RuleSignals
from flightlake.tasks.analysis.rules.stretches import Stretches
from flightlake.tasks.context import Context


def evaluate_rules(
    flight: Flight,
    context: Context,
    profile: AnalysisSettings,
    labels: Sequence[Label] = (),
    approaches: Sequence[Row] = (),
    parameters: pa.Table | None = None,
    rules: Mapping[str, Rule] | None = None,
) -> Findings:
    """`labels` are the flight's phases and maneuvers, and the next two its rows of those tables.

    `rules` are by default all that are in force.
    """
    stretches = Stretches(flight, context, labels, approaches)
    signals = RuleSignals(flight, context, stretches, approaches, parameters)
    rules = profile.rules_in_force if rules is None else rules
    return Engine(signals, profile.intended_floor_ft).evaluate(rules)


def judged_series(
    event: str,
    flight: Flight,
    context: Context,
    profile: AnalysisSettings,
    parameters: pa.Table | None = None,
) -> Floats | None:
    """What an event's threshold can be drawn on; None if it judges no single sample."""
    signals = RuleSignals(flight, context, Stretches(flight, context, (), ()), (), parameters)
    rules = [
        rule
        for rule in profile.rules_in_force.values()
        if rule.event == event and rule.take in ("min", "max", "max_abs", "at_start", "at_end")
    ]
    series = [
        np.abs(values) if rule.take == "max_abs" else values
        for rule in rules
        if (values := signals.get(rule.signal)) is not None
    ]
    # Of several engines, the worst.
    return (np.fmax if rules[0].above else np.fmin).reduce(series) if series else None
