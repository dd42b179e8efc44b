"""The maneuvers, each defined once by what the aircraft does.

The simulator labels its sorties by these definitions, and a model's find must meet them too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flightlake import attitude
from flightlake.arrays import Floats, fill_gaps, unwrap, wrap
from flightlake.flight import Signals
from flightlake.spans import runs

STEEP_BANK_DEG = 35
WINGS_LEVEL_DEG = 8


class Motion:
    """What an aircraft did over a stretch, in the terms that the definitions use."""

    def __init__(self, signals: Signals) -> None:
        self.pitch = fill_gaps(signals["pitch_deg"])
        self.roll = wrap(fill_gaps(unwrap(signals["roll_deg"])))
        self.heading = fill_gaps(unwrap(signals["heading_deg"]))
        self.altitude = fill_gaps(signals["altitude_ft"])

    @cached_property
    def rotation(self) -> Floats:
        """Degrees turned so far about the roll, pitch and yaw axes, at each sample."""
        steps = attitude.rotation_steps(self.heading, self.pitch, self.roll)
        return np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)

    @property
    def rolled(self) -> float:
        return float(self.rotation[-1, 0])

    @property
    def pulled(self) -> float:
        return float(self.rotation[-1, 1])

    @property
    def turned(self) -> float:
        return float(self.heading[-1] - self.heading[0])

    @property
    def climbed_ft(self) -> float:
        return float(self.altitude[-1] - self.altitude[0])

    @property
    def peak_bank(self) -> float:
        return float(np.abs(self.roll).max())

    @property
    def turned_steeply(self) -> float:
        """Heading turned while the bank was steep."""
        steep = np.abs(self.roll[1:] + self.roll[:-1]) / 2 >= STEEP_BANK_DEG
        return float(abs(np.diff(self.heading)[steep].sum()))

    @property
    def reversed_course(self) -> bool:
        return abs(float(wrap(np.array(self.turned)))) > 120

    @property
    def upright_at_both_ends(self) -> bool:
        return bool(np.abs(self.roll[[0, -1]]).max() < 80)


def _steep_turn(motion: Motion) -> bool:
    upright = motion.peak_bank < 90 and np.abs(motion.pitch).max() < 35
    return bool(upright and motion.turned_steeply >= 270)


def _chandelle(motion: Motion) -> bool:
    return bool(
        140 <= abs(motion.turned) <= 220
        and 20 <= motion.peak_bank < 90
        and 12 <= motion.pitch.max() < 60
        and motion.pitch.max() - motion.pitch[0] >= 8
        and motion.climbed_ft > 100
    )


def _loop(motion: Motion) -> bool:
    through_both_verticals = motion.pitch.max() > 60 and motion.pitch.min() < -60
    return bool(through_both_verticals and 290 <= motion.pulled <= 430 and abs(motion.rolled) < 100)


def _half_loop_and_half_roll(motion: Motion) -> bool:
    return (
        120 <= motion.pulled <= 250
        and 110 <= abs(motion.rolled) <= 260
        and motion.reversed_course
        and motion.upright_at_both_ends
    )


def _immelmann(motion: Motion) -> bool:
    up = motion.pitch.max() > 60 and motion.pitch.min() > -45 and motion.climbed_ft > 0
    return bool(up and _half_loop_and_half_roll(motion))


def _split_s(motion: Motion) -> bool:
    down = motion.pitch.min() < -60 and motion.pitch.max() < 45 and motion.climbed_ft < 0
    return bool(down and _half_loop_and_half_roll(motion))


def _aileron_roll(motion: Motion) -> bool:
    return bool(
        290 <= abs(motion.rolled) <= 430
        and np.abs(motion.pitch).max() < 45
        and not motion.reversed_course
    )


def _turn_side(motion: Motion) -> str:
    return "right" if motion.turned > 0 else "left"


def _roll_side(motion: Motion) -> str:
    return "right" if motion.rolled > 0 else "left"


@dataclass(frozen=True)
class Maneuver:
    definition: str
    test: Callable[[Motion], bool]
    side: Callable[[Motion], str] | None
    # A turn runs from wings level to wings level, and is all that an airliner is searched for.
    turn: bool = False

    def flown(self, signals: Signals) -> bool:
        """Whether this stretch, from end to end, is the maneuver."""
        return len(signals) > 2 and self.test(Motion(signals))

    def direction(self, signals: Signals) -> str | None:
        return self.side(Motion(signals)) if self.side else None


CATALOGUE = {
    "steep_turn": Maneuver(
        "270° or more turned while bank is 35° or more", _steep_turn, _turn_side, turn=True
    ),
    "chandelle": Maneuver(
        "A climbing turn of about 180° in which the nose rises to 12° or more",
        _chandelle,
        _turn_side,
    ),
    "loop": Maneuver("A full circle in pitch, through both verticals, without a roll", _loop, None),
    "immelmann": Maneuver("A half loop up, then a half roll to upright", _immelmann, _roll_side),
    "split_s": Maneuver("A half roll to inverted, then a half loop down", _split_s, _roll_side),
    "aileron_roll": Maneuver(
        "A full roll with the nose within 45° of the horizon", _aileron_roll, _roll_side
    ),
}


def banked(signals: Signals) -> list[tuple[float, float]]:
    """Each stretch from wings level to wings level, or to the reversal into the next turn."""
    roll = signals["roll_deg"]
    sides = runs(roll > WINGS_LEVEL_DEG) + runs(roll < -WINGS_LEVEL_DEG)
    half_step = 0.5 / signals.rate_hz
    return [
        (
            max(signals.at(first) - half_step, signals.start_s),
            min(signals.at(last) - half_step, signals.end_s),
        )
        for first, last in sorted(sides)
    ]


def steep_turns(signals: Signals) -> list[tuple[float, float]]:
    """Every steep turn, by the definition alone."""
    steep_turn = CATALOGUE["steep_turn"]
    return [span for span in banked(signals) if steep_turn.flown(signals.between(*span))]
