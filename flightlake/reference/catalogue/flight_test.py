"""The maneuvers that test pilots fly to measure an aircraft."""

import numpy as np

from flightlake.caching import cached
from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.numerics.arrays import Floats, Mask, moving_mean, slope
from flightlake.numerics.spans import drop_short
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue.situation import Situation
from flightlake.reference.catalogue.stretch import Stretch

# In roll, pitch and yaw: more than light chop stirs up.
_SWEEP_RMS_DPS = (3.5, 1.0, 2.5)
_LOWEST_SLIP_FT = 1200
# A gust passes each screen for less than this, and the figure itself for longer.
_SWINGING_S, _LOADED_S, _SLIPPING_S = 10, 3, 2


@cached
def swinging(situation: Situation) -> Mask:
    """Where an angle swings regularly, about every three seconds, by nearly a sweep's size."""
    angles = situation.roll, situation.pitch, situation.heading
    swings = np.zeros(len(situation.roll), bool)
    for angle, least_dps in zip(angles, _SWEEP_RMS_DPS, strict=True):
        rate_dps = np.diff(angle, prepend=angle[0])
        quick_dps = rate_dps - moving_mean(rate_dps, 3)
        power = moving_mean(quick_dps**2, 13)
        large = situation.aloft & (power > (0.7 * least_dps) ** 2)
        if large.any():
            # This filter cancels a sine wave in the band, and amplifies gusts.
            rest = moving_mean(np.convolve(quick_dps, [1, 1.15, 1])[1:-1] ** 2, 13)
            swings |= large & (rest < 0.5 * power)
    return drop_short(swings, _SWINGING_S)


@cached
def loaded(situation: Situation) -> Mask:
    steep = situation.aloft & (np.abs(situation.bank) > 40)
    return drop_short(steep & (situation.load_g > 1.6), _LOADED_S) if steep.any() else steep


@cached
def slipping(situation: Situation) -> Mask:
    """A slip on final or toward a field is part of a landing, and not a test."""
    turn_dps = slope(situation.heading, 1, over_s=5)
    turning_g = np.radians(turn_dps) * situation.true_speed_fps / GRAVITY_FPS2
    leaning_g = np.tan(np.radians(np.clip(moving_mean(situation.roll, 5), -60, 60))) - turning_g
    recorded_g = moving_mean(situation.signals.first_of("lateral_g"), 5)
    sideways_g = np.where(np.isnan(recorded_g), leaning_g, recorded_g)
    high = situation.aloft & ~(situation.height_ft < _LOWEST_SLIP_FT)
    return drop_short(high & (np.abs(sideways_g) > 0.06) & (np.abs(turn_dps) < 1.5), _SLIPPING_S)


def sine_sweep(stretch: Stretch) -> bool:
    if stretch.seconds < 14 or stretch.peak_bank > 60 or np.abs(stretch.pitch).max() > 30:
        return False
    rates_dps = stretch.rotation * stretch.rate_hz
    return any(
        rate_dps.std() >= least_dps and _in_band(rate_dps, stretch.rate_hz)
        for rate_dps, least_dps in zip(rates_dps.T, _SWEEP_RMS_DPS, strict=True)
    )


def _in_band(rate_dps: Floats, rate_hz: float) -> bool:
    """Whether most of a body rate's power lies in the sweep's band. Gusts spread theirs wider."""
    power = np.abs(np.fft.rfft(rate_dps - rate_dps.mean(), 4 * len(rate_dps))) ** 2
    hertz = np.fft.rfftfreq(4 * len(rate_dps), 1 / rate_hz)
    in_band = power[(hertz >= 0.26) & (hertz <= 0.44)].sum()
    # At three samples a swing, every dropped row smears the spectrum.
    return bool(in_band >= (0.65 if rate_hz >= 2 else 0.55) * power.sum())


def wind_up_turn(stretch: Stretch) -> bool:
    load_g = stretch.load_g
    peak = int(load_g.argmax())
    if peak < max(stretch.samples(7), len(load_g) // 2, 3) or load_g[peak] < 1.8:
        return False
    # A steep turn has most of its load within seconds; here each third of the build adds some.
    early, middle, late = (part.mean() - 1 for part in np.array_split(load_g[: peak + 1], 3))
    speed_kt = stretch.speed_kt[: peak + 1]
    return bool(
        early < 0.8 * middle
        and middle < 0.8 * late
        and 45 <= stretch.peak_bank < 105
        and abs(stretch.turned) >= 45
        and np.ptp(speed_kt) <= 0.25 * speed_kt.max()
        and stretch.altitude[peak] < stretch.altitude[0]
        and stretch.pitch.min() > -45
    )


def sideslip(stretch: Stretch) -> bool:
    bank_deg = median(stretch.roll)
    turn_dps = stretch.turned / stretch.seconds
    if stretch.has("lateral_g"):
        sideways_g = float(np.nanmedian(stretch.signals["lateral_g"]))
    else:
        turning_g = np.radians(turn_dps) * stretch.true_speed_fps.mean() / GRAVITY_FPS2
        # A few degrees of bank may be the sensor's bias, so more is asked of the attitude alone.
        sideways_g = 0.6 * (np.tan(np.radians(bank_deg)) - turning_g)
    return bool(
        stretch.seconds >= 5
        and abs(sideways_g) >= 0.06
        and abs(bank_deg) >= 1.5
        and stretch.peak_bank < 35
        and abs(turn_dps) < 1.5
        and np.ptp(stretch.heading) < 35
    )
