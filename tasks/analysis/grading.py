"""Each maneuver's measures against its standard."""

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.labels import NOT_ASSESSABLE
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import nan_to
from flightlake.profile.analysis import AnalysisSettings
from flightlake.reference.catalogue import TURNS
from flightlake.reference.catalogue.turning import borders_a_gap
from flightlake.reference.tolerances import OUTSIDE, WITHIN, Tolerance
from flightlake.tasks.analysis.deviations import DEVIATIONS, deviation
from flightlake.tasks.analysis.measures import established

# The measures that are a channel's extreme, which a gap in that channel may hide.
_EXTREME_OF = DEVIATIONS | {
    "height_loss_ft": "altitude_ft",
    "peak_bank_deg": "roll_deg",
    "peak_normal_g": "normal_g",
}
# The words for under and for over.
_WAYS = {
    "altitude_deviation_ft": ("low", "high"),
    "altitude_change_ft": ("low", "high"),
    "airspeed_deviation_kt": ("slow", "fast"),
    "airspeed_change_kt": ("slow", "fast"),
    "heading_deviation_deg": ("left", "right"),
    "roll_out_error_deg": ("early", "late"),
}
_TOO = {
    "mean_bank_deg": ("shallow", "steep"),
    "peak_bank_deg": ("shallow", "steep"),
    "heading_turned_deg": ("short", "far"),
    "height_ft": ("low", "high"),
    "least_height_ft": ("low", "high"),
}


def grade(maneuvers: list[Row], flight: Flight, profile: AnalysisSettings) -> list[Row]:
    """Any missed tolerance gives `outside`. `within` needs every tolerance known and met."""

    def graded(row: Row) -> Row:
        span = row["start_s"], row["end_s"]
        standard = profile.standard(row["maneuver"], row["variant"])
        if not standard or (row["maneuver"] in TURNS and borders_a_gap(flight.signals, span)):
            return row | {"grade": NOT_ASSESSABLE}
        stretch = flight.signals.between(*span)
        met = {each: _met(each, row, stretch, flight) for each in standard}
        if missed := [each for each, passed in met.items() if passed is False]:
            return row | {
                "grade": OUTSIDE,
                "missed": ",".join(each.name for each in missed),
                "missed_detail": "; ".join(_how_missed(each, row, stretch) for each in missed),
            }
        return row | {"grade": WITHIN if all(met.values()) else NOT_ASSESSABLE}

    return list(map(graded, maneuvers))


def _met(tolerance: Tolerance, row: Row, stretch: Signals, flight: Flight) -> bool | None:
    """None where the recording cannot tell."""
    # Signals are stored as float32, which must not tip a value that lies on its limit.
    value, channel = round(row[tolerance.column], 2), _EXTREME_OF.get(tolerance.column)
    if np.isnan(value) or (channel == "normal_g" and channel in flight.derived):
        return None
    if value > tolerance.high:
        return False
    if channel and np.isnan(stretch[channel]).any():
        return None
    return bool(value >= tolerance.low)


def _how_missed(tolerance: Tolerance, row: Row, stretch: Signals) -> str:
    """As in "altitude 140 ft low at 221 s" or "bank 55°, too steep at 214 s"."""
    column, value = tolerance.column, row[tolerance.column]
    over = bool(value > tolerance.high)
    if column in DEVIATIONS:
        off = deviation(DEVIATIONS[column], stretch, row["maneuver"])
        worst = int(np.nanargmax(np.abs(off)))
        value, time_s = off[worst], stretch.at(worst)
    else:
        time_s = _worst_moment_s(column, over, row, stretch)
    if column in _WAYS:
        how = f"{tolerance.amount(abs(value))} {_WAYS[column][bool(value > 0)]}"
    else:
        how = f"{tolerance.amount(value)}, too {_TOO.get(column, ('little', 'much'))[over]}"
    return f"{tolerance.name.replace('_', ' ')} {how} at {time_s:.0f} s"


def _worst_moment_s(column: str, over: bool, row: Row, stretch: Signals) -> float:
    altitude, bank = stretch.first_of("altitude_ft"), np.abs(stretch.first_of("roll_deg"))
    match column:
        case "mean_bank_deg":
            held = established(bank)
            return stretch.at(held.start + int((bank[held] * (1 if over else -1)).argmax()))
        case "peak_bank_deg":
            return stretch.at(int(np.nanargmax(bank)))
        case "peak_normal_g":
            return stretch.at(int(np.nanargmax(stretch["normal_g"])))
        case "height_loss_ft":
            return stretch.at(int(np.nanargmax(np.fmax.accumulate(altitude) - altitude)))
        case "least_height_ft":
            return stretch.at(int(nan_to(np.inf, altitude).argmin()))
    return float(row["start_s" if column == "height_ft" else "end_s"])
