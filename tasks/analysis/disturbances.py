"""The kind and the physical size of an abnormal stretch: upset, turbulence, oscillation and so on.

SRBM-GP says where flight is unusual. These checks say what happened there, in units that a pilot
knows. They read the cleaned signals, since denoising blunts peaks.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from flightlake.flight import Signals
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, fill_gaps, moving_mean, nan_to
from flightlake.numerics.spans import close_gaps, runs, stretches
from flightlake.numerics.windows import moving_spread
from flightlake.profile.fleet import Category
from flightlake.tasks.analysis.features import headwind_change_ktps

UPSET = "upset"
# The kind of a stretch that passes no limit, but resembles one that a user labelled abnormal.
LABELLED = "labelled"
# First sample, one past the last, and size.
_Found = Iterator[tuple[int, int, float]]
_TURBULENCE_S, _SHEAR_S, _SIDESLIP_S = 20, 20, 8
# Turbulence counts from moderate, which has a bump of this size.
_MODERATE_PEAK_G = 0.5
_FEWEST_SWINGS, _SHORTEST_OSCILLATION_S = 4, 15
# The longest half periods of a quick and of a slow oscillation.
_QUICK_SWING_S, _SLOW_SWING_S = 5, 9


class _Readings:
    """A stretch's signals, with the series that several checks read."""

    def __init__(self, signals: Signals) -> None:
        self.signals, self.rate_hz = signals, signals.rate_hz
        self.roll_deg, self.pitch_deg = map(signals.first_of, ("roll_deg", "pitch_deg"))
        self.bank_deg = np.abs(self.roll_deg)
        # Without the airframe's vibration, which only a fast recorder sees.
        self.load_g = moving_mean(signals.first_of("normal_g"), signals.rate_hz / 4)

    @cached_property
    def extra_load_g(self) -> Floats:
        """The size of the load beyond what level flight at this bank needs."""
        needed_g = 1 / np.cos(np.radians(np.minimum(self.bank_deg, 60)))
        # A descending turn needs less than a level one, so any load from 1 g to that is none.
        return np.abs(self.load_g - np.clip(self.load_g, 1, needed_g))


def _over(sizes: Floats, limit: float) -> _Found:
    return ((a, b, float(sizes[a:b].max())) for a, b in runs(sizes > limit))


def _bank(readings: _Readings, limit: float) -> _Found:
    return _over(readings.bank_deg, limit)


def _unusual_bank(readings: _Readings, limit: float) -> _Found:
    """Bank that is not held for long enough to be a steep turn, or is too great for one."""
    bank_deg = readings.bank_deg.copy()
    for a, b in runs(bank_deg > 35):
        if b - a >= 15 * readings.rate_hz and bank_deg[a:b].max() < 65:
            bank_deg[a:b] = 0
    return _over(bank_deg, limit)


def _pitch(sign: int, readings: _Readings, limit: float) -> _Found:
    return _over(sign * readings.pitch_deg, limit)


def _sudden_load(readings: _Readings, limit: float) -> _Found:
    return _over(readings.extra_load_g, limit)


def _sideslip(readings: _Readings, limit: float) -> _Found:
    held_g = moving_mean(readings.signals.first_of("lateral_g"), _SIDESLIP_S * readings.rate_hz)
    return _over(np.abs(held_g), limit)


def _turbulence(readings: _Readings, limit: float) -> _Found:
    """The RMS of the bumps in the load, where pitching does not explain them."""
    moderate = readings.extra_load_g > _MODERATE_PEAK_G
    if not moderate.any():
        return
    samples = _TURBULENCE_S * readings.rate_hz
    lift_g = readings.load_g * np.cos(np.radians(readings.roll_deg))
    bumps_g = lift_g - moving_mean(lift_g, samples)
    pitch_deg = moving_mean(readings.pitch_deg, 5 * readings.rate_hz)
    pitching = moving_mean((pitch_deg - moving_mean(pitch_deg, samples)) ** 2, samples) > 3**2
    rms_g = np.where(pitching, 0, np.sqrt(np.abs(moving_mean(bumps_g**2, samples))))
    for a, b in runs(close_gaps(rms_g > limit, samples / 2)):
        bumps = np.abs(bumps_g[a:b]) > limit
        # One jolt raises the RMS for a whole window, and is no turbulence.
        repeated = len(stretches(bumps_g[a:b][bumps] > 0)) >= 4
        if repeated and moderate[a:b][bumps].any():
            first, last = a + np.flatnonzero(bumps)[[0, -1]]
            yield int(first), int(last) + 1, float(np.nanmax(rms_g[a:b]))


def _wind_shear(readings: _Readings, limit: float) -> _Found:
    """How much the headwind changes within 20 s."""
    change_ktps = nan_to(0, headwind_change_ktps(readings.signals))
    # Near a light aircraft's stall its pitot tube meets the air askew, and reads far too little.
    stalling = readings.signals.first_of("airspeed_kt") < 48
    change_ktps[moving_mean(stalling * 1.0, 5 * readings.rate_hz) > 0] = 0
    reach = int(np.ceil(_SHEAR_S / 2 * readings.rate_hz))
    range_kt = moving_spread(change_ktps.cumsum() / readings.rate_hz, 2 * reach + 1)
    for a, b, size in _over(range_kt, limit):
        start = max(a - reach, 0)
        rate_ktps = np.abs(change_ktps[start : b + reach])
        first, last = start + np.flatnonzero(rate_ktps > rate_ktps.max() / 3)[[0, -1]]
        yield int(first), int(last) + 1, size


def _oscillation(values: Floats, rate_hz: float, limit: float, slow: bool) -> _Found:
    """Regular swings, and their amplitude. With `slow`, slow swings through zero count too."""
    known = fill_gaps(values)
    if np.ptp(known) <= 2 * limit:
        return
    swing = known - moving_mean(known, 2 * _SLOW_SWING_S * rate_hz)
    # Samples near the middle belong to neither side, so that noise there counts as no swing.
    outer = np.flatnonzero(np.abs(swing) > limit / 3)
    sides = [outer[a:b] for a, b in stretches(swing[outer] > 0)]
    peaks = np.array([side[np.abs(swing[side]).argmax()] for side in sides], int)
    amplitudes = np.abs(np.diff(known[peaks])) / 2
    # Two turns the same way, as in a circuit, come back to level but do not pass through it.
    through_zero = known[peaks[1:]] * known[peaks[:-1]] < -((amplitudes / 1.5) ** 2)
    brisk = np.diff(peaks) / rate_hz <= np.where(slow & through_zero, _SLOW_SWING_S, _QUICK_SWING_S)
    # Near half the sample rate the samples now and then miss the peaks, for a few swings in a row.
    missed = np.diff(peaks) <= 3
    for a, b in runs(brisk & ((amplitudes > 0.7 * limit) | missed & (amplitudes > 0.3 * limit))):
        if b - a < _FEWEST_SWINGS or peaks[b] - peaks[a] < _SHORTEST_OSCILLATION_S * rate_hz:
            continue
        # The outermost peaks may be no more than the level flight before and after.
        half_period = (peaks[b - 1] - peaks[a + 1]) / (b - a - 2)
        first = max(round(peaks[a + 1] - half_period), 0)
        last = min(round(peaks[b - 1] + half_period) + 1, len(swing))
        size = float(np.median(amplitudes[a:b]))
        if size > limit and _periodic(swing[first:last]):
            yield first, last, size


def _periodic(swing: Floats) -> bool:
    """Whether most of its power lies near one frequency, as that of turbulence does not."""
    power = np.abs(np.fft.rfft(swing - swing.mean(), 4 * len(swing))) ** 2
    peak = int(power.argmax())
    # The peak is 4 bins wide to each side, and wider where the period wanders.
    near = np.abs(np.arange(len(power)) - peak) <= 4 + 0.08 * peak
    return bool(power[near].sum() > 0.7 * power.sum())


def _roll_oscillation(readings: _Readings, limit: float) -> _Found:
    return _oscillation(readings.roll_deg, readings.rate_hz, limit, slow=True)


def _pitch_oscillation(readings: _Readings, limit: float) -> _Found:
    return _oscillation(readings.load_g, readings.rate_hz, limit, slow=False)


@dataclass(frozen=True)
class Check:
    kind: str
    find: Callable[[_Readings, float], _Found]
    unit: str
    # The size that must be passed, in a transport and in any other aircraft.
    transport: float
    other: float
    # The summary's words for the size. They may also use `attitude` and `load`, which are ranges.
    words: str
    # Whether it finds the disturbance from end to end, and not only its peak.
    whole: bool = False


_ATTITUDE = "{attitude}, {load}"
# Where several are passed in one stretch, the earliest here names it.
CHECKS = {
    "upset_bank_deg": Check(UPSET, _bank, "deg", 45, 75, _ATTITUDE),
    "upset_nose_up_deg": Check(UPSET, partial(_pitch, 1), "deg", 25, 40, _ATTITUDE),
    "upset_nose_down_deg": Check(UPSET, partial(_pitch, -1), "deg", 10, 30, _ATTITUDE),
    "roll_oscillation_deg": Check(
        "roll_oscillation", _roll_oscillation, "deg", 5, 8, "±{size:.0f}° of bank", whole=True
    ),
    "pitch_oscillation_g": Check(
        "pitch_oscillation", _pitch_oscillation, "g", 0.2, 0.35, "{load}", whole=True
    ),
    "turbulence_g": Check("turbulence", _turbulence, "g", 0.16, 0.24, "{load}", whole=True),
    "wind_shear_kt": Check(
        "wind_shear", _wind_shear, "kt", 15, 15, "{size:.0f} kt of headwind change", whole=True
    ),
    "bank_deg": Check("unusual_attitude", _unusual_bank, "deg", 38, 45, _ATTITUDE),
    "nose_up_deg": Check("unusual_attitude", partial(_pitch, 1), "deg", 20, 25, _ATTITUDE),
    "nose_down_deg": Check("unusual_attitude", partial(_pitch, -1), "deg", 8, 15, _ATTITUDE),
    "sudden_load_g": Check("sudden_load", _sudden_load, "g", 0.45, 0.7, "{load}"),
    "sideslip_g": Check("sideslip", _sideslip, "g", 0.1, 0.2, "{size:.2f} g sideways"),
}


class Disturbance(NamedTuple):
    check: str
    start_s: float
    end_s: float
    size: float


def limits_for(category: Category, learned: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """Each check's limit. `learned` holds those that a fleet's own flights raised, by category."""
    usual = {
        name: check.transport if category == "transport" else check.other
        for name, check in CHECKS.items()
    }
    return usual | dict(learned.get(category, {}))


def find_disturbances(signals: Signals, limits: Mapping[str, float]) -> list[Disturbance]:
    """Every passing of a limit in a stretch that is airborne throughout."""
    readings = _Readings(signals)
    return [
        Disturbance(name, signals.at(first), signals.at(last), size)
        for name, check in CHECKS.items()
        for first, last, size in check.find(readings, limits[name])
    ]


def describe(signals: Signals, disturbances: Sequence[Disturbance], seconds: float) -> Row:
    """The kind, size and summary of the abnormal stretch that holds these disturbances."""
    readings = _Readings(signals)
    (_, bank), pitch, load = (
        (np.fmin.reduce(each), np.fmax.reduce(each))
        for each in (readings.bank_deg, readings.pitch_deg, readings.load_g)
    )
    if disturbances:
        worst = min(disturbances, key=lambda each: (list(CHECKS).index(each.check), -each.size))
        check = CHECKS[worst.check]
        kind, size, unit, words = check.kind, worst.size, check.unit, check.words
    else:
        kind, size, unit, words = LABELLED, float(bank), "deg", _ATTITUDE
    words = words.format(
        size=size,
        attitude=f"{bank:.0f}° of bank, pitch {pitch[0]:z.0f}° to {pitch[1]:z.0f}°",
        load=f"{load[0]:z.1f} to {load[1]:z.1f} g" if np.isfinite(load[0]) else "",
    )
    name = "like a labelled stretch" if kind == LABELLED else kind.replace("_", " ")
    summary = f"{name}, {words.rstrip(', ')} for {seconds:.0f} s"
    return {"kind": kind, "size": size, "unit": unit, "summary": summary}
