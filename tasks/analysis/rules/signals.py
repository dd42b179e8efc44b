"""The series that rules read: channels, computed signals, approach figures and parameters."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake.channels import CHANNELS, ENGINES, of_each_engine
from flightlake.flight import Flight
from flightlake.formats.columns import plain
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, moving_mean, slope, unwrap, wrap
from flightlake.reference.envelope import AFTER_TOUCHDOWN_S
from flightlake.reference.rule_signals import OF_APPROACHES
from flightlake.tasks.analysis.rules.cache import Cache
from flightlake.tasks.analysis.rules.stretches import Stretches, covered
from flightlake.tasks.cleaning.seconds import LEAST_AIRSPEED_KT
from flightlake.tasks.context import Context

# An engine turns by itself above these.
_RUNNING_RPM, _RUNNING_N1_PCT = 400, 15
# The turn to final starts this far off the runway's direction, and within this time of landing.
_BASE_DEG, _LONGEST_FINAL_S = 60, 120


class RuleSignals:
    """Each series is made when a rule first asks for it, and kept while there is room."""

    def __init__(
        self,
        flight: Flight,
        context: Context,
        stretches: Stretches,
        approaches: Sequence[Row],
        parameters: pa.Table | None,
    ) -> None:
        self.flight, self.context, self.stretches = flight, context, stretches
        self._approaches = [(flight.signals.index(row["time_s"]), row) for row in approaches]
        self._parameters = parameters
        self.length = len(flight.signals)
        self._made: Cache[str, Floats | None] = Cache()

    def get(self, name: str) -> Floats | None:
        """One value a sample, or None if the flight lacks it.

        As float32, which is what the lake stores, so that a backfill sees the same numbers.
        """
        if name in self._made:
            return self._made[name]
        values = self._make(name)
        return self._made.keep(name, None if values is None else np.asarray(values, np.float32))

    def _make(self, name: str) -> Floats | None:
        if name in CHANNELS:
            return self.flight.signals.channels.get(name)
        if name.startswith(OF_APPROACHES):
            return self._of_approaches(name.removeprefix(OF_APPROACHES))
        if name in FROM_ONE_CHANNEL:
            channel, compute = FROM_ONE_CHANNEL[name]
            values = self.get(channel)
            return None if values is None else compute(values, self.flight.signals.rate_hz)
        values = _FROM_THE_FLIGHT[name](self) if name in _FROM_THE_FLIGHT else self._parameter(name)
        return None if values is None or np.isnan(values).all() else values

    def _of_approaches(self, column: str) -> Floats | None:
        values = None
        for at, row in self._approaches:
            if isinstance(value := row.get(column), float | np.floating) and value == value:
                values = np.full(self.length, np.nan, np.float32) if values is None else values
                values[at] = value
        return values

    def _parameter(self, name: str) -> Floats | None:
        """Each sample is held until the next, but not across a gap."""
        if not self._parameters:
            return None
        names = self._parameters["parameter"]
        spelled = [each for each in pc.unique(names).to_pylist() if plain(each) == plain(name)]
        if not spelled:
            return None
        rows = self._parameters.filter(pc.equal(names, spelled[0]))
        stamps, values = rows["time_s"].to_numpy(), rows["value"].to_numpy()
        time_s, step_s = self.flight.signals.time_s, 1 / self.flight.signals.rate_hz
        latest = np.searchsorted(stamps, time_s + step_s / 2) - 1
        held_s = 2.5 * max(float(np.median(np.diff(stamps))) if len(stamps) > 1 else 0, step_s)
        return np.where((latest >= 0) & (time_s - stamps[latest] < held_s), values[latest], np.nan)


def _change(over_s: float, values: Floats, rate_hz: float) -> Floats:
    return slope(values.astype(np.float64), rate_hz, over_s)


def _angle_change(over_s: float, degrees: Floats, rate_hz: float) -> Floats:
    return slope(unwrap(degrees), rate_hz, over_s)


def _flag(name: str, each: RuleSignals) -> Floats:
    return covered(each.stretches[name], each.length).astype(np.float32)


def _load_g(each: RuleSignals) -> Floats | None:
    # A load worked out from the attitude holds no gust and no impact.
    return None if "normal_g" in each.flight.derived else each.get("normal_g")


def _mach(each: RuleSignals) -> Floats | None:
    speed_kt, altitude_ft = each.get("airspeed_kt"), each.get("altitude_ft")
    if speed_kt is None or altitude_ft is None:
        return None
    # The standard atmosphere's pressure, and the pitot's impact pressure, against sea level's.
    pressure = (1 - 6.8756e-6 * np.minimum(altitude_ft, 36_089)) ** 5.2559
    pressure *= np.exp(-np.maximum(altitude_ft - 36_089, 0) / 20_806)
    impact = (1 + 0.2 * (speed_kt / 661.48) ** 2) ** 3.5 - 1
    return np.asarray(np.sqrt(5 * ((impact / pressure + 1) ** (2 / 7) - 1)))


def _rejected_takeoff_kt(each: RuleSignals) -> Floats:
    return each.flight.signals.first_of("ground_speed_kt", "airspeed_kt") * _flag("rejected", each)


def _final_overshoot_ft(each: RuleSignals) -> Floats:
    """At the end of each approach that turned onto a listed runway from a base leg."""
    signals = each.flight.signals
    found = np.full(len(signals), np.nan)
    if not all(name in signals for name in ("latitude_deg", "longitude_deg", "track_deg")):
        return found
    for approach in each.context.approaches:
        runway, last = approach.runway, signals.index(approach.time_s)
        first = signals.index(max(approach.start_s, approach.time_s - _LONGEST_FINAL_S))
        off_deg = wrap(signals["track_deg"][first:last] - runway.direction_deg)
        if runway.surveyed and len(base := np.flatnonzero(np.abs(off_deg) > _BASE_DEG)):
            part = slice(first + base[-1], last + 1)
            _, right_ft = runway.along_and_across_ft(
                signals["latitude_deg"][part], signals["longitude_deg"][part]
            )
            # A landing shows where the centreline really is.
            right_ft = right_ft - (right_ft[-1] if approach.landed else 0)
            past_ft = np.sign(off_deg[base[-1]]) * right_ft
            # One that was already past it was crossing the field, and not on a base leg.
            if past_ft[0] < 0:
                found[last] = round(max(np.fmax.reduce(past_ft), 0), -1)
    return found


def _engine_speeds(each: RuleSignals) -> list[Floats]:
    for quantity in ("n1_pct", "rpm"):
        if found := [v for n in of_each_engine(quantity) if (v := each.get(n)) is not None]:
            return found
    return []


def _power_pct(each: RuleSignals) -> Floats | None:
    if not (speeds := _engine_speeds(each)):
        return None
    greatest = max(np.fmax.reduce(values) for values in speeds)
    return np.asarray(100 * np.minimum.reduce(speeds) / greatest) if greatest > 0 else None


def _power_split_pct(each: RuleSignals) -> Floats | None:
    if len(speeds := _engine_speeds(each)) < 2:
        return None
    fastest = np.maximum.reduce(speeds)
    return np.asarray(100 * (fastest - np.minimum.reduce(speeds)) / np.maximum(fastest, 1))


def _running(engine: int, each: RuleSignals) -> Floats | None:
    for quantity, least in (("n1_pct", _RUNNING_N1_PCT), ("rpm", _RUNNING_RPM)):
        if (speed := each.flight.signals.channels.get(f"engine{engine}_{quantity}")) is not None:
            return np.where(np.isnan(speed), np.nan, speed > least)
    return None


def _stopped(engine: int, each: RuleSignals) -> Floats | None:
    """An engine that never turns is one that the aircraft does not have, or a dead sensor."""
    running = each.get(f"engine{engine}_running")
    return None if running is None or not (running == 1).any() else 1 - running


def _bounce_ft(each: RuleSignals) -> Floats | None:
    """No other height is good to a few feet."""
    if (radio_ft := each.get("radio_altitude_ft")) is None:
        return None
    signals, found = each.flight.signals, np.zeros(len(radio_ft))
    for approach in each.context.approaches:
        if approach.outcome in ("full_stop", "stop_and_go"):
            part = slice(
                *map(signals.index, (approach.time_s, approach.time_s + AFTER_TOUCHDOWN_S))
            )
            found[part] = radio_ft[part] - np.fmin.accumulate(radio_ft[part])
    return found


def _endurance_min(each: RuleSignals) -> Floats | None:
    for tanks, flow in (("fuel_gal", "fuel_flow_gph"), ("fuel_lb", "fuel_flow_pph")):
        fuel, flying = each.get(tanks), each.flight.airborne
        flows = [v[flying] for n in of_each_engine(flow) if (v := each.get(n)) is not None]
        hourly = sum(float(np.nanmean(v)) for v in flows if np.isfinite(v).any())
        # A gauge that reads nothing throughout is not connected.
        if fuel is not None and hourly > 0 and (fuel > 0).any():
            return 60 * moving_mean(fuel, 60 * each.flight.signals.rate_hz) / hourly
    return None


# Each with its channel, whose bridged samples and glitches start no event.
FROM_ONE_CHANNEL: dict[str, tuple[str, Callable[[Floats, float], Floats]]] = {
    "bank_deg": ("roll_deg", lambda roll, _: np.abs(roll)),
    "nose_down_deg": ("pitch_deg", lambda pitch, _: -pitch),
    "sink_fpm": ("vertical_speed_fpm", lambda climb, _: -climb),
    "flying_speed_kt": ("airspeed_kt", lambda v, _: np.where(v < LEAST_AIRSPEED_KT, np.nan, v)),
    "gear_up": ("gear_down", lambda down, _: 1 - down),
    "pitch_change_dps": ("pitch_deg", partial(_change, 1)),
    "roll_change_dps": ("roll_deg", partial(_angle_change, 1)),
    "turn_rate_dps": ("heading_deg", partial(_angle_change, 3)),
    "acceleration_ktps": ("ground_speed_kt", partial(_change, 3)),
}
_FROM_THE_FLIGHT: dict[str, Callable[[RuleSignals], Floats | None]] = {
    "airborne": partial(_flag, "airborne"),
    "near_touchdown": partial(_flag, "touchdown"),
    "height_ft": lambda each: each.context.height_ft,
    "rough_height_ft": lambda each: each.context.rough_height_ft,
    "load_g": _load_g,
    "mach": _mach,
    "rejected_takeoff_kt": _rejected_takeoff_kt,
    "final_overshoot_ft": _final_overshoot_ft,
    "bounce_ft": _bounce_ft,
    "endurance_min": _endurance_min,
    **{f"engine{n}_stopped": partial(_stopped, n) for n in ENGINES},
    "power_pct": _power_pct,
    "power_split_pct": _power_split_pct,
    **{f"engine{n}_running": partial(_running, n) for n in ENGINES},
}


def channel_behind(signal: str) -> str | None:
    """The one channel that a signal is, or is made from."""
    if signal in FROM_ONE_CHANNEL:
        return FROM_ONE_CHANNEL[signal][0]
    return "normal_g" if signal == "load_g" else signal if signal in CHANNELS else None
