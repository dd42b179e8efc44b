"""Finding phugoids and Dutch rolls. Cheap screens propose, and each mode's definition decides."""

from collections.abc import Collection, Iterator
from itertools import product

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.models.maneuvers.detection import Detection
from flightlake.models.maneuvers.motion import NEEDS
from flightlake.numerics.air_data import FPS_PER_KT, true_airspeed_kt
from flightlake.numerics.arrays import Floats, fill_gaps, moving_mean
from flightlake.numerics.spans import close_gaps, runs
from flightlake.reference.catalogue import CATALOGUE, MODES, dynamic_modes
from flightlake.reference.catalogue.stretch import STRETCH_CHANNELS, select_channels

# Ways to cut one candidate, the best first.
Cuts = list[tuple[float, float]]

# From a peak to a trough, or back.
_FEWEST_SWINGS = 4
# A Dutch roll stands this many times above the yawing that gusts cause in the minute around it.
_ABOVE_GUSTS = 15
# As shares of its largest swing: where it has surely begun, and where it has died away.
_FIRST_SWING, _DIED_AWAY = 0.2, 0.07


def find_modes(flight: Flight, wanted: Collection[str]) -> list[Detection]:
    """A detection's confidence is the share of the motion that its damped sine wave explains."""
    found: list[Detection] = []
    signals, free = select_channels(flight.signals, STRETCH_CHANNELS), flight.airborne.copy()
    # Dutch rolls come first, since the last swing of a phugoid could run on into one.
    for name, candidates in (("dutch_roll", _dutch_rolls), ("phugoid", _phugoids)):
        for first, last in runs(free) if name in wanted else ():
            leg = signals.cut(first, last)
            found += filter(None, (_first_flown(name, leg, cuts) for cuts in candidates(leg)))
        for each in found:
            free[signals.index(each.start_s) : signals.index(each.end_s)] = False
    return found


def period_and_damping(name: str, stretch: Signals) -> dict[str, float]:
    """A mode's columns of `maneuvers`. A user's label on what does not swing gets none."""
    measurable = name in MODES and len(stretch) > 2 and all(each in stretch for each in NEEDS)
    fit = CATALOGUE[name].fitted(stretch) if measurable else None
    if fit is None or fit.cycles < 1 or fit.explained.mean() < 0.6:
        return {}
    return {"period_s": fit.period_s, "damping_ratio": fit.damping_ratio}


def _first_flown(name: str, signals: Signals, cuts: Cuts) -> Detection | None:
    mode = CATALOGUE[name]
    for stretch in (signals.between(*span) for span in cuts):
        if mode.flown(stretch) and (fit := mode.fitted(stretch)):
            return Detection(stretch.start_s, stretch.end_s, name, float(fit.explained.mean()))
    return None


def _phugoids(signals: Signals) -> Iterator[Cuts]:
    """Runs of swings in speed, with the wings about level, at the pace that the speed dictates."""
    if signals.end_s - signals.start_s < 30:
        return
    stride = max(round(signals.rate_hz), 1)
    channels = {name: values[::stride] for name, values in signals.channels.items()}
    slow = Signals(signals.rate_hz / stride, signals.start_s, channels)
    speed_fps = moving_mean(fill_gaps(true_airspeed_kt(slow)) * FPS_PER_KT, 5 * slow.rate_hz)
    turns = np.array(_turning_points(np.log(np.maximum(speed_fps, 1)), least=0.02), int)
    if len(turns) <= _FEWEST_SWINGS:
        return
    instants_s, speeds_fps = slow.time_s[turns], speed_fps[turns]
    half_s, mean_fps = np.diff(instants_s), (speeds_fps[1:] + speeds_fps[:-1]) / 2
    periods = 2 * half_s / (dynamic_modes.lanchester_period_s(1) * mean_fps)
    shortest, longest = dynamic_modes.PHUGOID_PERIODS
    paced = (periods > 0.8 * shortest) & (periods < 1.2 * longest)
    sizes = np.abs(np.diff(speeds_fps)) / mean_fps
    # Left to itself, an aircraft makes each swing much like the one before.
    longer, larger = half_s[1:] / half_s[:-1], sizes[1:] / sizes[:-1]
    alike = (longer > 0.65) & (longer < 1.5) & (larger > 0.35) & (larger < 1.4)
    regular = alike & paced[:-1] & paced[1:]
    if np.count_nonzero(regular) < _FEWEST_SWINGS - 1:
        return
    bank_deg = np.add.reduceat(np.abs(fill_gaps(slow["roll_deg"])), turns)[:-1] / np.diff(turns)
    level = bank_deg < 1.5 * dynamic_modes.MOST_BANK_DEG
    for first, last in runs(regular & level[:-1] & level[1:]):
        if last + 1 - first < _FEWEST_SWINGS:
            continue
        # The pilot's own swings, before and after, may have joined the run.
        parts = [
            (a, b)
            for a, b in product(range(first, first + 4), range(last + 1, last - 5, -1))
            if b - a >= _FEWEST_SWINGS and sizes[a:b].max() > 2 * dynamic_modes.LEAST_SPEED_SWING
        ]
        parts.sort(key=lambda part: part[0] - part[1])
        quarter_s = float(half_s[first : last + 1].mean()) / 2
        yield [(instants_s[a] - quarter_s, instants_s[b] + quarter_s) for a, b in parts]


def _turning_points(values: Floats, least: float) -> list[int]:
    """The peaks and troughs, in turn, from which the values go back by `least` or more."""
    rising = np.diff(values) > 0
    extremes = np.append(np.flatnonzero(rising[1:] != rising[:-1]) + 1, len(values) - 1)
    turns: list[int] = []
    best, best_value, sense = 0, float(values[0]), 1
    for index, value in zip(extremes.tolist(), values[extremes].tolist(), strict=True):
        change = sense * (value - best_value)
        if change > 0:
            best, best_value = index, value
        elif change <= -least:
            turns.append(best)
            best, best_value, sense = index, value, -sense
    return [*turns, best]


def _dutch_rolls(signals: Signals) -> Iterator[Cuts]:
    """Bursts of yawing that stand out from the air around them, until they have died away."""
    if "yaw_rate_dps" not in signals:
        return
    hz = signals.rate_hz
    swings = dynamic_modes.yaw_swings_dps(signals["yaw_rate_dps"], hz)
    half_minute, pause = round(30 * hz), 2.5 * hz
    for first, last in runs(close_gaps(swings > dynamic_modes.LEAST_YAW_RATE_DPS, pause)):
        if last - first < 2 * hz:
            continue
        peak = first + int(swings[first:last].argmax())
        start = max(peak - half_minute, 0)
        around = swings[start : peak + half_minute]
        gusts_dps = np.partition(around, len(around) // 3)[len(around) // 3]
        if swings[peak] < _ABOVE_GUSTS * gusts_dps:
            continue
        swinging = close_gaps(around > max(_DIED_AWAY * swings[peak], 3 * gusts_dps), pause)
        a, b = next(run for run in runs(swinging) if run[1] > peak - start)
        a += int(np.argmax(around[a:b] > _FIRST_SWING * swings[peak]))
        start_s, peak_s, end_s = (signals.at(each) for each in (start + a, peak, start + b))
        # A little stillness shows the damping, unless the pilot has taken over again by then.
        yield [(start_s - 1, peak_s + share * (end_s - peak_s)) for share in (1.35, 1, 0.7)]
