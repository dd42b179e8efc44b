"""Each maneuver's measures, from the unsmoothed signals so that peaks are the recorded ones."""

import json
from collections.abc import Sequence

import numpy as np

from flightlake.flight import Signals
from flightlake.lake.rows import Row
from flightlake.models.maneuvers.detection import Detection
from flightlake.numerics.arrays import Floats, nan_to, unwrap, wrap
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue import CATALOGUE
from flightlake.reference.catalogue.stretch import STRETCH_CHANNELS, select_channels
from flightlake.reference.tolerances import ROLL_OUT_DEG
from flightlake.tasks.analysis.deviations import DEVIATIONS, deviation
from flightlake.tasks.analysis.dynamic_modes import period_and_damping
from flightlake.tasks.analysis.maneuver_inputs import can_find_maneuvers

# A maneuver's ends fall while the wings are still coming level, which may take this much longer.
_LEVELLING_S, _LEVEL_DEG = 3, 2
# Bank is established once it has this share of its median.
_ESTABLISHED = 0.9
# Past this pitch the heading may flip, so which way round it went has no meaning.
_VERTICAL_DEG = 60


def measure(
    detections: Sequence[Detection], signals: Signals, height_ft: Floats | None = None
) -> list[Row]:
    """The rows of `maneuvers`, not yet graded. A measure that cannot be taken is NaN."""
    signals = select_channels(signals, STRETCH_CHANNELS)
    if height_ft is not None:
        signals.channels["height_ft"] = height_ft
    rows: list[Row] = []
    entry_s = np.nan
    for detection in detections:
        stretch = signals.between(detection.start_s, detection.end_s)
        turned_deg = _turned_deg(stretch)
        row = (
            _named(detection, stretch)
            | _measures(stretch, detection.label)
            | period_and_damping(detection.label, stretch)
            | {"heading_turned_deg": abs(turned_deg)}
        )
        if not (rows and _reverses(rows[-1], row)):
            entry_s = detection.start_s
        error_deg = _roll_out_error_deg(signals, detection, entry_s, turned_deg)
        rows.append(row | {"roll_out_error_deg": error_deg})
    return rows


def _named(detection: Detection, stretch: Signals) -> Row:
    sided = detection.label in CATALOGUE and can_find_maneuvers(stretch) and len(stretch) > 2
    attention = np.round(detection.attention or (), 4).tolist()
    return {
        "maneuver": detection.label,
        "variant": detection.variant,
        "start_s": detection.start_s,
        "end_s": detection.end_s,
        "direction": CATALOGUE[detection.label].direction(stretch) if sided else None,
        "confidence": detection.confidence,
        "uadtw_distance": detection.uadtw_distance,
        "attention": json.dumps(attention) if attention else None,
    }


def _measures(stretch: Signals, maneuver: str) -> dict[str, float]:
    names = "altitude_ft", "airspeed_kt", "heading_deg", "roll_deg", "normal_g", "height_ft"
    altitude, speed, heading, roll, load, height = map(stretch.first_of, names)
    bank = np.abs(roll)
    most, least = np.fmax.reduce, np.fmin.reduce
    return {
        "entry_altitude_ft": altitude[0],
        "exit_altitude_ft": altitude[-1],
        "entry_airspeed_kt": speed[0],
        "exit_airspeed_kt": speed[-1],
        "entry_heading_deg": heading[0],
        "exit_heading_deg": heading[-1],
        "altitude_change_ft": altitude[-1] - altitude[0],
        "airspeed_change_kt": speed[-1] - speed[0],
        **{
            column: most(np.abs(deviation(channel, stretch, maneuver)))
            for column, channel in DEVIATIONS.items()
        },
        "height_ft": height[0],
        "least_height_ft": height.min(),
        "height_loss_ft": most(np.fmax.accumulate(altitude) - altitude),
        "mean_bank_deg": np.nan if np.isnan(bank).any() else bank[established(bank)].mean(),
        "peak_bank_deg": most(bank),
        "peak_normal_g": most(load),
        "least_normal_g": least(load),
    }


def established(bank_deg: Floats) -> slice:
    """A turn without its roll-in and roll-out. A sag between them stays in."""
    held = np.flatnonzero(bank_deg >= _ESTABLISHED * median(bank_deg))
    return slice(held[0], held[-1] + 1)


def _turned_deg(stretch: Signals) -> float:
    """Positive to the right. A gap could hide any amount of turning."""
    heading = unwrap(stretch.first_of("heading_deg"))
    if np.isnan(heading).any():
        return np.nan
    turned = heading[-1] - heading[0]
    vertical = (np.abs(stretch.first_of("pitch_deg")) > _VERTICAL_DEG).any()
    return float(wrap(turned) if vertical else turned)


def _roll_out_error_deg(
    signals: Signals, detection: Detection, entry_s: float, turned_deg: float
) -> float:
    """Positive for an overshoot. NaN with no heading to roll out on, or no known direction."""
    if detection.label not in ROLL_OUT_DEG:
        return np.nan
    entry_deg = _level_heading_deg(signals, entry_s, -1)
    round_deg = _level_heading_deg(signals, detection.end_s, 1) - entry_deg
    beyond_deg = (np.sign(turned_deg) or 1) * round_deg - ROLL_OUT_DEG[detection.label]
    return float(wrap(np.array(beyond_deg)))


def _level_heading_deg(signals: Signals, time_s: float, outward: int) -> float:
    """The heading where the wings are level, at an end of a maneuver or just beyond it."""
    beyond = signals.between(*sorted((time_s, time_s + outward * _LEVELLING_S)))
    bank_deg = nan_to(180, np.abs(beyond.first_of("roll_deg")[::outward]))
    level = np.maximum(bank_deg, _LEVEL_DEG).argmin()
    return float(beyond.first_of("heading_deg")[::outward][level])


def _reverses(first: Row, second: Row) -> bool:
    """Steep turns rolled one into the other share an entry heading: the first one's."""
    return bool(
        first["maneuver"] == second["maneuver"] == "steep_turn"
        and first["direction"] != second["direction"]
        and second["start_s"] - first["end_s"] <= _LEVELLING_S
    )
