"""The exercises that flight schools teach in any aircraft."""

import numpy as np

from flightlake.caching import cached
from flightlake.numerics.arrays import Floats, Mask, moving_mean
from flightlake.numerics.spans import drop_short
from flightlake.reference.catalogue.situation import Situation
from flightlake.reference.catalogue.stretch import Stretch

STALL_BREAK_DEG = 5
# A turning stall is flown at 20° of bank or less.
ACCELERATED_BANK_DEG = 27
# A chandelle holds its nose up in the turn for twice this long or more.
_NOSE_HIGH_S = 4


@cached
def nose_high_in_a_turn(situation: Situation) -> Mask:
    nose_high = situation.aloft & (situation.pitch >= 10) & (np.abs(situation.bank) >= 10)
    return drop_short(nose_high, _NOSE_HIGH_S)


def chandelle(stretch: Stretch) -> bool:
    pitch, speed_kt = stretch.pitch, stretch.speed_kt
    highest = int(pitch.argmax())
    return bool(
        120 <= abs(stretch.turned) <= 230
        and 20 <= stretch.peak_bank < 90
        and 11 <= pitch[highest] < 60
        and pitch[highest] - pitch[: highest + 1].min() >= 5
        and stretch.climbed_ft > 100
        # A climbing turn keeps its speed; a chandelle trades it for height.
        and speed_kt[len(speed_kt) // 2 :].min() <= 0.87 * speed_kt.max()
    )


def lazy_eight(stretch: Stretch) -> bool:
    heading = stretch.heading
    reversal = int(np.abs(heading - (heading[0] + heading[-1]) / 2).argmax())
    out, back = heading[reversal] - heading[0], heading[-1] - heading[reversal]
    return bool(
        out * back < 0
        and all(100 <= abs(turned) <= 250 for turned in (out, back))
        and 18 <= stretch.peak_bank < 130
        and all(
            _rises_then_falls(stretch.pitch[half])
            # Eights on pylons rise and fall too, but by far less.
            and stretch.speed_kt[half].min() <= 0.85 * stretch.speed_kt[half].max()
            for half in (slice(reversal), slice(reversal, None))
        )
    )


def _rises_then_falls(pitch: Floats) -> bool:
    # The last quarter of a half may hold the next one's pull-up, and its start may hold a pause.
    highest = int(pitch[: 3 * len(pitch) // 4 + 1].argmax())
    lowest = pitch[highest:].min()
    return bool(5 <= pitch[highest] < 65 and lowest < 0 and pitch[highest] - lowest >= 10)


def stall(stretch: Stretch) -> bool:
    """The shape alone. `near_stall` says whether the speed was low enough, and the ground clear."""
    pitch, speed_kt = stretch.pitch, stretch.speed_kt
    slowest, moment = int(speed_kt.argmin()), stretch.samples(3)
    # The break is the greatest fall of the nose in a moment, close to the least speed.
    near = np.arange(max(slowest - 2 * moment, 1), min(slowest + moment, len(pitch)))
    falls = pitch[near] - pitch[np.minimum(near + moment, len(pitch) - 1)]
    broke = int(near[falls.argmax()])
    before, after = slice(max(broke - moment, 0), broke + 1), slice(broke, broke + moment)
    if falls.max() < STALL_BREAK_DEG or pitch[before].max() < 4 or stretch.peak_bank >= 90:
        return False
    if speed_kt[slowest:].max() < 1.12 * speed_kt[slowest]:
        return False
    if np.abs(stretch.roll[before][:-1]).max() >= ACCELERATED_BANK_DEG and _unloads(stretch, broke):
        return True
    # The nose is also lowered to leave slow flight, but gently, and from a steady speed.
    decay = 1.05 if falls.max() > 12 else 1.1 if pitch[before].max() > 15 else 1.18
    # In a zoom the altimeter lags, which hides some of the angle of attack. But over the top of a
    # parabola there is none to hide, because the wing is unloaded.
    zooming = pitch[before].max() >= 20 and stretch.load_g[before].max() >= 0.9
    return bool(
        (stretch.nose_above_path[before].max() >= 7 or zooming)
        # In a bank the nose can slice down with the wing still flying. That is no break.
        and stretch.rotation[after, 1].sum() <= -STALL_BREAK_DEG / 2
        and speed_kt[: slowest + 1].max() > decay * speed_kt[slowest]
        and np.ptp(stretch.heading) < 135
    )


def _unloads(stretch: Stretch, broke: int) -> bool:
    """An accelerated stall's recovery: the load is let off at once, and the wings are levelled."""
    load_g = moving_mean(stretch.signals.first_of("normal_g"), stretch.rate_hz / 2)
    pulled_g = np.fmax.reduce(load_g[max(broke - stretch.samples(2), 0) : broke + 1])
    after = slice(broke, broke + stretch.samples(7))
    return bool(
        pulled_g >= 1.25
        # The end of a steep turn unloads too, but after far more turning.
        and np.ptp(stretch.heading[: broke + 1]) < 120
        and pulled_g - np.fmin.reduce(load_g[after]) >= 0.4
        and np.abs(stretch.roll[after]).min() < 15
        and stretch.pitch[after].min() > -20
    )
