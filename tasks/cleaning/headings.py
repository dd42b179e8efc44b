"""Derives a track, a heading, and true or magnetic heading from the other."""

from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache

import numpy as np
from pygeomag import GeoMag

from flightlake.flight import Signals
from flightlake.numerics import attitude
from flightlake.numerics.arrays import Floats, fill_gaps, moving_mean, unwrap, wrap

RATES = ("roll_rate_dps", "pitch_rate_dps", "yaw_rate_dps")
# Slower than this, the wander of a satellite fix decides the direction.
MOVING_KT = 3
# Over this long the track corrects the gyros' drift; the wind's effect on it comes and goes.
_ALIGNING_S = 120
_LEVEL_DEG, _LEAST_LEVEL_S = 2, 60
_VARIATION_STEP_S = 600
# The years that pygeomag's models cover. Outside them the nearest is extrapolated.
_FIRST_YEAR, _LAST_YEAR = 2010, 2029


def heading(signals: Signals) -> dict[str, Floats]:
    """`heading_deg` from a true or magnetic one, the body rates or the track, in that order."""
    if "heading_deg" in signals:
        return {}
    for name in ("true_heading_deg", "magnetic_heading_deg"):
        if name in signals:
            return {"heading_deg": signals[name]}
    moving = signals.first_of("ground_speed_kt", "airspeed_kt") >= MOVING_KT
    track = np.where(moving, signals.first_of("track_deg"), np.nan)
    if not all(name in signals for name in ("pitch_deg", "roll_deg", *RATES)):
        return {"heading_deg": track}
    turned = _turned_by_rates(signals)
    drift = unwrap(track - turned)
    if np.isfinite(drift).any():
        turned += moving_mean(fill_gaps(drift), _ALIGNING_S * signals.rate_hz)
    return {"heading_deg": wrap(turned, 0)}


def _turned_by_rates(signals: Signals) -> Floats:
    """Degrees turned since the first sample, with the gyros' bias taken out."""
    pitch, roll = signals["pitch_deg"], signals["roll_deg"]
    rates = np.column_stack([signals[name] for name in RATES])
    steps = attitude.heading_steps(pitch, roll, rates, signals.rate_hz)
    level = steps[(np.abs(roll[1:]) < _LEVEL_DEG) & np.isfinite(steps)]
    if len(level) > _LEAST_LEVEL_S * signals.rate_hz:
        steps -= np.median(level)
    turned = np.append(0, np.nancumsum(steps))
    return np.where(np.isfinite(pitch + roll + rates.sum(axis=1)), turned, np.nan)


def warnings(signals: Signals, derived: tuple[str, ...]) -> tuple[str, ...]:
    """What a user who reads `heading_deg` has to know, where no heading was recorded."""
    recorded = "true_heading_deg" in signals or "magnetic_heading_deg" in signals
    if recorded or "heading_deg" not in derived:
        return ()
    if "track_deg" in signals:
        return ("No heading is recorded, so heading_deg follows the track, drift included.",)
    return (
        "No heading or position is recorded, so heading_deg is summed from the body rates: "
        "its changes are right, and its zero is not north.",
    )


def with_both_norths(signals: Signals, origin: datetime | None) -> Signals:
    """True heading from magnetic, or the reverse, by the World Magnetic Model."""
    true, magnetic = "true_heading_deg", "magnetic_heading_deg"
    if origin is None or (true in signals) == (magnetic in signals):
        return signals
    latitude, longitude = signals.first_of("latitude_deg"), signals.first_of("longitude_deg")
    placed = np.flatnonzero(np.isfinite(latitude + longitude))
    if len(placed) == 0:
        return signals
    samples = np.append(placed[:: max(round(_VARIATION_STEP_S * signals.rate_hz), 1)], placed[-1])
    variations = [
        _variation_deg(round(latitude[at] * 4) / 4, round(longitude[at] * 4) / 4, origin.year)
        for at in map(int, samples)
    ]
    east = np.interp(np.arange(len(signals)), samples, unwrap(np.array(variations)))
    if true in signals:
        return replace(
            signals, channels=signals.channels | {magnetic: wrap(signals[true] - east, 0)}
        )
    return replace(signals, channels=signals.channels | {true: wrap(signals[magnetic] + east, 0)})


@lru_cache(maxsize=2**12)
def _variation_deg(latitude: float, longitude: float, year: int) -> float:
    """East positive."""
    model = _model(min(max(year, _FIRST_YEAR), _LAST_YEAR) // 5 * 5)
    return float(
        model.calculate(latitude, longitude, 0, year + 0.5, allow_date_outside_lifespan=True).d
    )


@cache
def _model(year: int) -> GeoMag:
    return GeoMag(base_year=year)
