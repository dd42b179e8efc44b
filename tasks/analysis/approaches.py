"""The figures of each approach, and whether it was stable."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.lake.rows import Row
from flightlake.lake.schema import GATES_FT
from flightlake.numerics.air_data import FPS_PER_KT, true_airspeed_kt
from flightlake.numerics.arrays import Floats
from flightlake.numerics.statistics import median
from flightlake.profile.analysis import AnalysisSettings
from flightlake.reference.airports.runway import Runway
from flightlake.reference.catalogue.stretch import select_channels
from flightlake.reference.envelope import AFTER_TOUCHDOWN_S, BEFORE_TOUCHDOWN_S
from flightlake.tasks.analysis.stability import judge_stability
from flightlake.tasks.cleaning.seconds import LEAST_AIRSPEED_KT
from flightlake.tasks.context import Context
from flightlake.tasks.context.approaches import Approach

# No approach is followed further back than this.
_LONGEST_S = 600
# Lower than this, the ground below is the runway's, and a radio altimeter is the best measure.
_OVER_RUNWAY_FT = 100
_FLOAT_FROM_FT = 10
# Further off the runway's direction, the aircraft is not yet on final.
_ON_FINAL_DEG = 30
# Distances along a runway are rounded to about a second of flight. Offsets are rounded to the error
# of the centreline: that of GPS where the flight's own roll placed it, and otherwise the table's.
_ALONG_FT, _ROLLED_FT, _LISTED_FT = 100, 50, 250
_POSITION = ("latitude_deg", "longitude_deg")

# The airport and the runway's name.
_RunwayId = tuple[str | None, str | None]


@dataclass(frozen=True)
class Approaches:
    rows: list[Row]
    # An `unstable_approach` for each unstable one that was continued to a touchdown.
    events: list[Row]
    could_run: bool


def measure_approaches(flight: Flight, context: Context, profile: AnalysisSettings) -> Approaches:
    rows, events, landings_judged, earlier_s = [], [], [], flight.signals.start_s
    rolled_ft = _rolled_centrelines_ft(flight.signals, context.approaches)
    for approach in context.approaches:
        final = _Final(flight, context, approach, max(earlier_s, approach.time_s - _LONGEST_S))
        earlier_s = approach.time_s
        stability = judge_stability(
            final.signals, final.height_ft, context.aircraft, profile.limits
        )
        rows.append(final.figures(rolled_ft) | stability.columns())
        if approach.landed:
            landings_judged.append(stability.assessable)
            events += stability.events()
    return Approaches(rows, events, bool(landings_judged) and all(landings_judged))


def _rolled_centrelines_ft(signals: Signals, approaches: list[Approach]) -> dict[_RunwayId, float]:
    """How far right of each listed centreline the flight's own landing rolls lay."""
    position = select_channels(signals, _POSITION)
    rolls = defaultdict[_RunwayId, list[float]](list)
    for each in approaches if position.channels else ():
        if each.runway.surveyed and each.landed:
            _, across_ft = _on_runway(position.between(each.time_s, each.time_s + 5), each.runway)
            rolls[_id_of(each.runway)] += across_ft[np.isfinite(across_ft)].tolist()
    return {runway: median(np.array(across_ft)) for runway, across_ft in rolls.items() if across_ft}


class _Final:
    """One approach's samples, up to its touchdown or lowest point."""

    def __init__(self, flight: Flight, context: Context, approach: Approach, from_s: float) -> None:
        self._flight, self._context, self._approach = flight, context, approach
        part = slice(flight.signals.index(from_s), flight.signals.index(approach.time_s) + 1)
        self.signals = flight.signals.cut(part.start, part.stop)
        above_ft = context.altitude_ft[part] - approach.elevation_ft
        radio_ft = self.signals.first_of("radio_altitude_ft")
        by_radio = np.isnan(above_ft) | (
            (radio_ft < _OVER_RUNWAY_FT) & (above_ft < 2 * _OVER_RUNWAY_FT)
        )
        # Above the runway, not the ground below.
        self.height_ft = np.where(by_radio, context.height_ft[part], above_ft)
        airspeed = self.signals.first_of("airspeed_kt")
        self._speed_kt = np.where(airspeed < LEAST_AIRSPEED_KT, np.nan, airspeed)
        self._sink_fpm = -self.signals.first_of("vertical_speed_fpm")
        self._along_ft, self._across_ft = _on_runway(self.signals, approach.runway)

    def figures(self, rolled_ft: dict[_RunwayId, float]) -> Row:
        approach = self._approach
        row = {
            "time_s": approach.time_s,
            "descent_start_s": approach.start_s,
            "airport": approach.runway.airport,
            "runway": approach.runway.name,
            "outcome": approach.outcome,
            **self._gates(*_centreline(approach.runway, rolled_ft)),
            **self._threshold(),
            **self._wind(),
        }
        if not approach.landed:
            return row | {"least_height_ft": approach.least_height_ft}
        return row | self._touchdown()

    def _below(self, height_ft: float) -> int | None:
        """The sample at which the aircraft last came down through a height."""
        above = (self.height_ft >= height_ft).nonzero()[0]
        if len(above) == 0 or above[-1] + 1 == len(self.height_ft):
            return None
        return int(above[-1]) if self.height_ft[above[-1] + 1] < height_ft else None

    def _about(self, index: int, seconds: float) -> slice:
        reach = max(round(seconds * self.signals.rate_hz), 1)
        return slice(max(index - reach, 0), min(index + reach + 1, len(self.height_ft)))

    def _gates(self, centreline_ft: float, resolution_ft: float) -> Row:
        ground_fps = self.signals.first_of("ground_speed_kt") * FPS_PER_KT
        row: Row = {}
        for gate in GATES_FT:
            if (at := self._below(gate)) is None:
                continue
            near = self._about(at, 3)
            lost_ft = self.height_ft[near.start] - self.height_ft[near.stop - 1]
            flown_ft = ground_fps[near][1:].sum() / self.signals.rate_hz
            along_ft, across_ft = (
                each[near.stop - 1] - each[near.start] for each in (self._along_ft, self._across_ft)
            )
            on_final = abs(math.degrees(math.atan2(across_ft, along_ft))) < _ON_FINAL_DEG
            offset_ft = self._across_ft[at] - centreline_ft if on_final else np.nan
            row |= {
                f"speed_{gate}_kt": self._speed_kt[at],
                f"sink_{gate}_fpm": self._sink_fpm[at],
                f"glide_path_{gate}_deg": round(math.degrees(math.atan2(lost_ft, flown_ft)), 1),
                f"offset_{gate}_ft": _rounded(offset_ft, resolution_ft),
            }
        return row | {"offset_resolution_ft": resolution_ft}

    def _threshold(self) -> Row:
        past_ft = self._along_ft - self._approach.runway.threshold_ft
        crossings = np.flatnonzero((past_ft[:-1] < 0) & (past_ft[1:] >= 0))
        if len(crossings) == 0 or not past_ft[-1] >= 0:
            return {}
        pair = slice(crossings[-1], crossings[-1] + 2)
        return {
            "threshold_height_ft": np.round(np.interp(0, past_ft[pair], self.height_ft[pair])),
            "threshold_speed_kt": np.interp(0, past_ft[pair], self._speed_kt[pair]),
        }

    def _touchdown(self) -> Row:
        flight, runway, time_s = self._flight, self._approach.runway, self._approach.time_s
        impact = flight.signals.between(time_s - BEFORE_TOUCHDOWN_S, time_s + AFTER_TOUCHDOWN_S)
        load = (
            np.nan if "normal_g" in flight.derived else np.fmax.reduce(impact.first_of("normal_g"))
        )
        past_ft = self._along_ft[-1] - runway.threshold_ft
        return {
            "touchdown_distance_ft": _rounded(past_ft, _ALONG_FT),
            "runway_remaining_ft": _rounded(
                runway.length_ft - runway.threshold_ft - past_ft, _ALONG_FT
            ),
            "touchdown_speed_kt": self._speed_kt[-1],
            "touchdown_load_g": load,
            **self._flare(),
        }

    def _flare(self) -> Row:
        """Ground effect puts an altimeter out by tens of feet, so it cannot measure these."""
        signals = self.signals
        better = signals.first_of("radio_altitude_ft", "gps_altitude_ft", "msl_altitude_ft")
        if np.isnan(better[-1]) or len(signals) < 2:
            return {}
        last = self._about(len(signals) - 1, 2)
        sunk_ft = np.maximum(self.height_ft[last.start] - self.height_ft[-1], 0)
        sink_fpm = 60 * sunk_ft / (signals.end_s - signals.at(last.start))
        floating = self._below(_FLOAT_FROM_FT)
        return {
            "touchdown_sink_fpm": _rounded(sink_fpm, 10),
            "float_s": None if floating is None else signals.end_s - signals.at(floating),
        }

    def _wind(self) -> Row:
        """The mean over the last half minute above the flare, along and across the runway."""
        flare = self._below(30)
        end_s = self.signals.end_s if flare is None else self.signals.at(flare)
        final = self.signals.between(end_s - 30, end_s)
        blowing_from = _vector(final, "wind_speed_kt", "wind_direction_deg")
        if np.isnan(blowing_from).all():
            through_air = true_airspeed_kt(final) * _vector(final, None, "true_heading_deg")
            blowing_from = through_air - _vector(final, "ground_speed_kt", "track_deg")
            blowing_from[~(final.first_of("airspeed_kt") > LEAST_AIRSPEED_KT)] = np.nan
        known = blowing_from[np.isfinite(blowing_from)]
        runway = self._approach.runway
        if len(known) == 0 or np.isnan(runway.latitude_deg):
            return {}
        wind = known.mean() * np.exp(-1j * np.radians(runway.direction_deg))
        return {"headwind_kt": np.round(wind.real), "crosswind_kt": np.round(wind.imag)}


def _vector(signals: Signals, size: str | None, direction: str) -> np.ndarray:
    """North as the real part and east as the imaginary."""
    unit = np.exp(1j * np.radians(signals.first_of(direction)))
    return unit * signals.first_of(size) if size else unit


def _on_runway(signals: Signals, runway: Runway) -> tuple[Floats, Floats]:
    return runway.along_and_across_ft(*map(signals.first_of, _POSITION))


def _centreline(runway: Runway, rolled_ft: dict[_RunwayId, float]) -> tuple[float, float]:
    """How far right of the listed centreline the real one is, and how well that is known."""
    if not runway.surveyed:
        return np.nan, np.nan
    found = rolled_ft.get(_id_of(runway))
    return (0.0, _LISTED_FT) if found is None else (found, _ROLLED_FT)


def _id_of(runway: Runway) -> _RunwayId:
    return runway.airport, runway.name


def _rounded(value: float, step: float) -> float:
    return round(float(value) / step, 0) * step + 0.0
