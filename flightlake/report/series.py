"""Signals as the pages' scripts take them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from flightlake.channels import CHANNELS, of_each_engine
from flightlake.flight import Signals
from flightlake.numerics.arrays import Floats, Ints, unwrap
from flightlake.numerics.units import NM_PER_DEGREE
from flightlake.report import thinning
from flightlake.report.text import Clock, measure_title, written


class Plotted(NamedTuple):
    title: str
    unit: str
    decimals: int
    # The smallest range of its axis, so that noise is not magnified.
    least_span: float


_PLOTTED = {
    "altitude_ft": Plotted("Altitude", "ft", 0, 100),
    "height_ft": Plotted("Height above ground", "ft", 0, 100),
    "airspeed_kt": Plotted("Airspeed", "kt", 1, 20),
    "ground_speed_kt": Plotted("Ground speed", "kt", 1, 20),
    "vertical_speed_fpm": Plotted("Vertical speed", "ft/min", 0, 500),
    "pitch_deg": Plotted("Pitch", "°", 1, 10),
    "roll_deg": Plotted("Bank", "°", 1, 20),
    "heading_deg": Plotted("Heading", "°", 1, 20),
    "normal_g": Plotted("Load", "g", 2, 0.5),
}
# What `series` reads unless it is told otherwise.
TIMELINE = (*_PLOTTED, "latitude_deg", "longitude_deg")
# By the channel's name, without any `engine1_` prefix.
_OF_ENGINES = {
    "rpm": Plotted("Engine speed", "rpm", 0, 200),
    "n1_pct": Plotted("N1", "%", 1, 10),
    "manifold_inhg": Plotted("Manifold pressure", "inHg", 1, 4),
    "fuel_flow_gph": Plotted("Fuel flow", "gal/h", 1, 4),
    "fuel_flow_pph": Plotted("Fuel flow", "lb/h", 0, 200),
    "egt_degf": Plotted("Exhaust temperature", "°F", 0, 100),
    "cht_degf": Plotted("Cylinder head temperature", "°F", 0, 40),
    "oil_temp_degf": Plotted("Oil temperature", "°F", 0, 20),
    "oil_pressure_psi": Plotted("Oil pressure", "psi", 0, 10),
    "fuel_gal": Plotted("Fuel", "gal", 1, 5),
    "fuel_lb": Plotted("Fuel", "lb", 0, 500),
    "volts": Plotted("Bus", "V", 1, 2),
}


def plotted(name: str, unit: str | None = None) -> Plotted:
    """How any series is shown. One that is not a channel needs its unit."""
    unit = CHANNELS[name].unit if name in CHANNELS else unit
    known = _PLOTTED.get(name) or _OF_ENGINES.get(re.sub(r"^engine\d_", "", name))
    return known or Plotted(measure_title(name, unit), written(unit), 2, 1)


def listed(values: Floats, decimals: int) -> list[float | None]:
    """For JSON: short, and with null for a gap."""
    rounded = np.round(values.astype(np.float64), decimals).tolist()
    return [None if each != each else int(each) if each % 1 == 0 else each for each in rounded]


def series(
    signals: Signals,
    clock: Clock,
    points: int,
    close_ups: Iterable[tuple[float, float]] = (),
    shown: Mapping[str, Plotted] | None = None,
) -> dict[str, Any]:
    """The timeline's channels, or those `shown`, at up to `points` instants, and the track."""
    firsts = thinning.buckets(signals, points // 2, close_ups)
    drawn_at = thinning.ends(firsts, len(signals))
    if shown is None:
        redundant = "ground_speed_kt" if _has(signals, "airspeed_kt") else None
        shown = {name: how for name, how in _PLOTTED.items() if name != redundant}
    channels = {
        name: how._asdict() | {"values": _thinned(signals[name], firsts, how)}
        for name, how in shown.items()
        if _has(signals, name)
    }
    # Extremes do not matter on a track, so a long one takes one sample from each bucket.
    on_track = drawn_at if len(signals) <= points // 2 else firsts
    return {
        "time_s": listed(signals.time_s[drawn_at], 2),
        "zero_s": clock.zero_s,
        "channels": channels,
        "track": _track(signals, on_track),
    }


def engine_series(signals: Signals, points: int) -> dict[str, Any] | None:
    """A panel for each quantity that was recorded, with a line for each engine."""
    firsts, panels = thinning.buckets(signals, points // 2), []
    for quantity, how in _OF_ENGINES.items():
        lines = [
            {
                "title": how.title + f" {engine}" * (engine > 1),
                "engine": engine,
                "values": _thinned(signals[name], firsts, how),
            }
            for engine, name in enumerate(of_each_engine(quantity) or [quantity], 1)
            if _has(signals, name)
        ]
        panels += [how._asdict() | {"lines": lines}] if lines else []
    if not panels:
        return None
    return {
        "time_s": listed(signals.time_s[thinning.ends(firsts, len(signals))], 2),
        "panels": panels,
        "count": max(CHANNELS[name].engine or 1 for name in signals.channels if name in CHANNELS),
    }


def _has(signals: Signals, name: str) -> bool:
    return name in signals and bool(np.isfinite(signals[name]).any())


def _thinned(values: Floats, firsts: Ints, how: Plotted) -> list[float | None]:
    return listed(thinning.extremes(values, firsts), how.decimals)


def _track(signals: Signals, samples: Ints) -> dict[str, Any] | None:
    """In miles from the first fix, so that a page does not say where the flight was."""
    latitude, longitude, altitude = (
        signals.first_of(name)[samples] for name in ("latitude_deg", "longitude_deg", "altitude_ft")
    )
    known = np.isfinite(latitude + longitude + altitude)
    if not known.any():
        return None
    latitude, longitude = latitude[known], unwrap(longitude[known])
    east = (longitude - longitude[0]) * np.cos(np.radians(latitude.mean()))
    return {
        "time_s": listed(signals.time_s[samples][known], 2),
        "east_nm": listed(east * NM_PER_DEGREE, 3),
        "north_nm": listed((latitude - latitude[0]) * NM_PER_DEGREE, 3),
        "altitude_ft": listed(altitude[known], 0),
    }
