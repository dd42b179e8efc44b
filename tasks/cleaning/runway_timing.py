"""The second at which the wheels touched or left, where no switch or radio altimeter gives it."""

import numpy as np

from flightlake.numerics.arrays import Mask, fill_gaps
from flightlake.numerics.spans import runs
from flightlake.numerics.statistics import median
from flightlake.tasks.cleaning.seconds import Seconds, without_steps

# The longest flare, and the longest that rotation makes an altimeter read low.
_FLARE_S = 8
# A soft-field take-off stays just above the runway for longer than any rotation takes.
_ROTATION_S, _SKIMMING_S = 5, 30
# A wing that lifts close to the ground makes the altimeter read at least this much too low.
_DIP_FT = 8


def retimed(seconds: Seconds, flying: Mask, sensed: Mask) -> Mask:
    """`flying`, with each edge moved that no contact sensor `sensed`."""
    if np.isnan(seconds.altitude_ft).all():
        return flying
    timed = flying.copy()
    for first, last in runs(~flying):
        middle = (first + last) // 2
        if first > 0 and not sensed[first]:
            # With no flare at all, the touchdown is the last second that still shows a descent.
            flare = slice(first - 1, min(first + _FLARE_S, middle) + 1)
            touchdown = flare.start + _held_off_s(seconds, flare, slice(flare.stop, middle))
            timed[flare.start : touchdown], timed[touchdown : flare.stop] = True, False
        if middle + 1 < last < len(flying) and not sensed[last]:
            roll = slice(max(middle + 1, last - _SKIMMING_S), last)
            if skimmed_s := _skimming_s(seconds, roll):
                timed[last - skimmed_s : last] = True
            elif not seconds.by_satellite:
                timed[last : last + _rotating_s(seconds, roll)] = False
    return timed


def _held_off_s(seconds: Seconds, flare: slice, roll: slice) -> int:
    """The aircraft is all but level before it touches. It still sinks, and its nose still rises."""
    altitude, pitch_deg = seconds.filled_altitude_ft[flare], fill_gaps(seconds.pitch_deg[flare])
    if seconds.by_satellite and len(rolled := seconds.filled_altitude_ft[roll][:5]) > 1:
        downhill_fps = max(-float(np.diff(rolled).mean()), 0)
        altitude = altitude + downhill_fps * np.arange(len(altitude))
    sinking_s = int(np.argmax(altitude < altitude.min() + (1.5 if seconds.by_satellite else 4)))
    rising_s = int(pitch_deg.argmax()) if pitch_deg.max() - pitch_deg[0] > 0.5 else 0
    return (sinking_s + max(sinking_s, rising_s) + 1) // 2


def _skimming_s(seconds: Seconds, roll: slice) -> int:
    """How long the aircraft flew in ground effect before it climbed away.

    The altimeter's dip is deepest as the wing takes the weight.
    """
    reading = without_steps(seconds.read("altitude_ft")[roll])
    if seconds.by_satellite:
        reading = reading - seconds.altitude_ft[roll]
    fast = seconds.speed_kt[roll] > 0.7 * seconds.flying_speed_kt
    if not fast.any() or np.isnan(reading).any():
        return 0
    lifted = int(np.argmax(fast & (reading < reading[fast].min() + _DIP_FT / 2)))
    dipped = reading[: lifted + 1].max() - reading[lifted] > _DIP_FT
    return len(reading) - lifted - 1 if dipped and len(reading) - lifted > _ROTATION_S + 1 else 0


def _rotating_s(seconds: Seconds, roll: slice) -> int:
    """Rotation makes an altimeter dip. The wheels leave as it comes back to the runway's level."""
    altitude = seconds.filled_altitude_ft
    runway_ft = median(altitude[roll.start - 1 : roll.stop])
    return int(np.argmax(altitude[roll.stop : roll.stop + _FLARE_S] > runway_ft))
