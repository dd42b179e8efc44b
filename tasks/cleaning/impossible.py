"""The last check on a flight: what no aircraft does was misread, and is never stored."""

from dataclasses import replace

import numpy as np

from flightlake.errors import RecordingError
from flightlake.flight import Flight
from flightlake.numerics import air_data
from flightlake.numerics.arrays import slope
from flightlake.numerics.spans import runs
from flightlake.tasks.cleaning.sensors.readings import Readings

# The tightest circuit takes about two minutes.
_MOST_LANDINGS_AN_HOUR, _FEWEST_LANDINGS = 60, 10
# In a spin or a vertical climb, an airspeed indicator misses up to this much of the speed.
_UNSEEN_KT = 80
# No wind is stronger than this, at sea level and for each foot above it.
_WIND_KT, _WIND_KT_PER_FT = 100, 0.005
# Any flight may be wrong for a moment. For this share of its time in the air, it was misread.
_SHARE, _LEAST_S = 0.25, 30
_ADVICE = "check the time column, and the columns and units that `flightlake inspect` shows"


def without_impossible(flights: list[Flight]) -> list[Flight]:
    """An impossible flight rejects its file, unless the file has others, which then tell of it."""
    causes = list(map(_why_impossible, flights))
    if causes and all(causes):
        raise RecordingError(causes[0])
    notes = tuple(
        f"This file's flight from {flight.signals.start_s:,.0f} s is left out: {cause}."
        for flight, cause in zip(flights, causes, strict=True)
        if cause
    )
    return [
        replace(flight, warnings=(*flight.warnings, *notes))
        for flight, cause in zip(flights, causes, strict=True)
        if not cause
    ]


def _why_impossible(flight: Flight) -> str | None:
    """What shows that the flight cannot have been flown as it was read."""
    cause = _too_many_landings(flight) or _impossible_motion(flight)
    return cause and f"{cause}; {_ADVICE}"


def _too_many_landings(flight: Flight) -> str | None:
    legs = runs(flight.airborne)
    hours = (legs[-1][1] - legs[0][0]) / flight.signals.rate_hz / 3600
    if len(legs) > max(_FEWEST_LANDINGS, _MOST_LANDINGS_AN_HOUR * hours):
        return f"the flight would have {len(legs)} landings in {60 * hours:.0f} minutes"
    return None


def _impossible_motion(flight: Flight) -> str | None:
    readings = Readings(flight.signals)
    flying, rate_hz = flight.airborne[:: readings.stride], readings.rate_hz
    altitude, air_kt, ground_kt = (
        readings[name] for name in ("altitude_ft", "airspeed_kt", "ground_speed_kt")
    )
    height_ft = np.fmax(altitude, 0)
    air_kt = air_data.true_from_calibrated(air_kt, height_ft)
    climb_fpm = 60 * np.abs(slope(altitude, rate_hz, 5))
    climb_kt = climb_fpm / 60 / air_data.FPS_PER_KT
    # A speed of nothing is a dead sensor, which the other one stands in for.
    wind_kt = np.where(np.minimum(air_kt, ground_kt) > 30, np.abs(air_kt - ground_kt), np.nan)

    least = max(_SHARE * flying.sum(), _LEAST_S * rate_hz)
    steep = flying & (climb_kt > np.fmax(air_kt, ground_kt) + _UNSEEN_KT)
    if steep.sum() > least:
        return (
            f"the flight would climb or descend at {np.median(climb_fpm[steep]):,.0f} fpm, "
            "faster than it flies"
        )
    windy = flying & (wind_kt > _WIND_KT + _WIND_KT_PER_FT * height_ft)
    if np.isfinite(altitude).any() and windy.sum() > least:
        return (
            f"the flight's airspeed and ground speed are {np.median(wind_kt[windy]):,.0f} kt "
            "apart, more than any wind at its height"
        )
    return None
