"""An alert's plot: the signal that was judged, with its limit, over the height and the speed."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats
from flightlake.profile import stored_profile
from flightlake.report.events import unit_of
from flightlake.report.series import Plotted, plotted, series
from flightlake.report.text import Clock, amount
from flightlake.tasks.ingest.stored_flight import flight_from

_POINTS, _AROUND_S = 600, 30
# Each limit of a stable approach: its channel, and 1 for an upper limit or -1 for a lower one.
_STABLE_APPROACH_LIMITS = {
    "approach_excess_speed_kt": ("airspeed_kt", 1),
    "approach_slow_speed_kt": ("airspeed_kt", -1),
    "approach_sink_rate_fpm": ("vertical_speed_fpm", -1),
    "approach_bank_deg": ("roll_deg", 1),
}
# Rules' signals that are titled as the channel that a pilot knows.
_SHOWN_AS = {"flying_speed_kt": "airspeed_kt", "load_g": "normal_g", "rough_height_ft": "height_ft"}
_SHOWN_WITHOUT_A_LIMIT = ("roll_deg", "pitch_deg", "normal_g")


class _Judged(NamedTuple):
    # One for each sample of the flight.
    values: Floats
    shown: Plotted
    limit: float


def alert_plot(lake: Lake, row: Row, event: Row) -> dict[str, Any] | None:
    """`row` is the flight's. None if a run has just removed it."""
    if not (samples := lake.rows_of(row, "signals")):
        return None
    flight = flight_from(row, samples)
    channels = flight.signals.channels | {"height_ft": samples["height_ft"].to_numpy()}
    has_height = np.isfinite(channels["height_ft"][_during(flight.signals, event)]).any()
    names = ("height_ft" if has_height else "altitude_ft", "airspeed_kt")
    shown, limits = {name: plotted(name) for name in names}, []
    if event["threshold"] is None or event["value"] is None:
        shown = {name: plotted(name) for name in _SHOWN_WITHOUT_A_LIMIT} | shown
    else:
        judged = (
            _of_approach(flight.signals, event)
            or _of_rule(lake, row, flight, event)
            or _worst_value(flight.signals, event)
        )
        channels["judged"] = judged.values
        others = {name: how for name, how in shown.items() if how != judged.shown}
        shown = {"judged": judged.shown} | others
        label = f"Limit {amount(judged.limit, judged.shown.unit)}"
        limits = [{"value": judged.limit, "label": label}]
    around = replace(flight.signals, channels=channels).between(
        event["start_s"] - _AROUND_S, event["end_s"] + _AROUND_S
    )
    return {
        "series": series(around, Clock.of(row), _POINTS, shown=shown) | {"track": None},
        "limits": limits,
        "mark": {name: event[name] for name in ("start_s", "end_s")},
    }


def _during(signals: Signals, event: Row) -> slice:
    return slice(signals.index(event["start_s"]), signals.index(event["end_s"]) + 1)


def _of_approach(signals: Signals, event: Row) -> _Judged | None:
    name, side = _STABLE_APPROACH_LIMITS.get(event["limit_name"], ("", 1))
    if event["event"] != "unstable_approach" or name not in signals:
        return None
    values = np.abs(signals[name]) if name == "roll_deg" else signals[name]
    # A speed is stored as its distance from the reference speed, so the limit is
    # found from the worst value and how far that passed it.
    worst = side * np.nanmax(side * values[_during(signals, event)])
    limit = worst - side * (event["value"] - event["threshold"])
    return _Judged(values, plotted(name), round(float(limit), 1))


def _of_rule(lake: Lake, row: Row, flight: Flight, event: Row) -> _Judged | None:
    from flightlake.tasks.analysis.rules import judged_series
    from flightlake.tasks.context import Context

    profile = stored_profile(row["profile"])
    rules = [each for each in profile.rules_in_force.values() if each.event == event["event"]]
    if not rules:
        return None
    context = Context(flight, row, profile)
    parameters = lake.rows_of(row, "parameters")
    if (values := judged_series(event["event"], flight, context, profile, parameters)) is None:
        return None
    name = _SHOWN_AS.get(rules[0].signal, rules[0].signal)
    return _Judged(values, plotted(name, unit_of(event)), event["threshold"])


def _worst_value(signals: Signals, event: Row) -> _Judged:
    """For a figure that has no series, such as a landing's distance or another aircraft's."""
    values, during = np.full(len(signals), np.nan), _during(signals, event)
    values[max(during.start - 1, 0) : during.stop + 1] = event["value"]
    return _Judged(values, plotted(event["event"], unit_of(event)), event["threshold"])
