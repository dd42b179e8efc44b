"""One maneuver on the debrief page: its measures, tolerances, standard and attention."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from flightlake.flight import Signals
from flightlake.lake.rows import Row
from flightlake.reference.catalogue import SUSTAINED
from flightlake.reference.tolerances import Tolerance
from flightlake.report.series import listed
from flightlake.report.text import UNKNOWN, measured, number, without_unit

# Titles for the columns whose own names would be unclear.
_TITLES = {
    "altitude_change_ft": "Altitude, exit minus entry",
    "airspeed_change_kt": "Airspeed, exit minus entry",
    "roll_out_error_deg": "Roll-out overshoot",
    "peak_normal_g": "Peak load",
    "height_ft": "Height at entry",
}
# The plot on which a measure's tolerance is shaded, and whether to add the entry value to it.
_SHADED = {
    "altitude_deviation_ft": ("altitude_ft", True),
    "airspeed_deviation_kt": ("airspeed_kt", True),
    "heading_deviation_deg": ("heading_deg", False),
    "altitude_change_ft": ("altitude_ft", True),
    "airspeed_change_kt": ("airspeed_kt", True),
    "mean_bank_deg": ("roll_deg", False),
    "peak_bank_deg": ("roll_deg", False),
    "peak_normal_g": ("normal_g", False),
}


class ToleranceCheck(NamedTuple):
    title: str
    value: float | None
    tolerance: Tolerance
    missed: bool


@dataclass(frozen=True)
class Maneuver:
    # Its row in `maneuvers`.
    row: Row
    tolerances: Sequence[Tolerance]
    # The nearest standard sequence, laid over the maneuver's time. Its bank is unsigned.
    standard: Signals | None
    # SDNN's weight on each moment, as the channel `weight`.
    attention: Signals | None

    @property
    def close_up(self) -> tuple[float, float]:
        """The range to plot: the maneuver, with the margin that SDNN sees on each side."""
        margin_s = (self.row["end_s"] - self.row["start_s"]) / 4
        return round(self.row["start_s"] - margin_s, 2), round(self.row["end_s"] + margin_s, 2)

    def tolerance_checks(self) -> list[ToleranceCheck]:
        missed = (self.row["missed"] or "").split(",")
        return [
            ToleranceCheck(_title(each.column), self.row[each.column], each, each.name in missed)
            for each in self.tolerances
        ]

    def figures(self) -> dict[str, str]:
        """The ungraded measures, by title. A figure that is not known is left out."""
        row = self.row

        def entry_to_exit(channel: str, unit: str) -> str:
            entry, exit = row[f"entry_{channel}"], row[f"exit_{channel}"]
            return UNKNOWN if entry is None else f"{number(entry)} to {number(exit, 0, unit)}"

        figures = {
            "Altitude": entry_to_exit("altitude_ft", " ft"),
            "Airspeed": entry_to_exit("airspeed_kt", " kt"),
            "Heading": entry_to_exit("heading_deg", "°"),
            "Turned": number(row["heading_turned_deg"], 0, "°"),
            "Mean bank": number(row["mean_bank_deg"], 0, "°"),
            "Peak bank": number(row["peak_bank_deg"], 0, "°"),
            "Least load": measured(row["least_normal_g"], "g"),
            "Peak load": measured(row["peak_normal_g"], "g"),
            "Period": number(row["period_s"], 1, " s"),
            "Damping ratio": number(row["damping_ratio"], 2),
        }
        return {title: text for title, text in figures.items() if text != UNKNOWN}

    def drawn(self) -> dict[str, Any]:
        return {
            "close_up": self.close_up,
            "standard": _listed(self.standard, 2),
            "attention": _listed(self.attention, 3),
            "bands": [band for each in self.tolerances if (band := self._band(each))],
        }

    def _band(self, tolerance: Tolerance) -> dict[str, Any] | None:
        # A long exercise is not held to its entry values, so a band around them would mislead.
        sustained = self.row["maneuver"] in SUSTAINED and "deviation" in tolerance.column
        if sustained or tolerance.column not in _SHADED:
            return None
        channel, from_entry = _SHADED[tolerance.column]
        base = self.row[f"entry_{channel}"] if from_entry else 0
        if base is None:
            return None
        low = -tolerance.high if "deviation" in tolerance.column else tolerance.low
        # A tolerance that applies only at the exit is shaded from there on.
        at_exit = "change" in tolerance.column
        span = (
            (self.row["end_s"], self.close_up[1])
            if at_exit
            else (self.row["start_s"], self.row["end_s"])
        )
        return {
            "channel": channel,
            "span": listed(np.array(span), 2),
            "range": listed(base + np.array([low, tolerance.high]), 2),
        }


def _title(column: str) -> str:
    return _TITLES.get(column) or without_unit(column)


def _listed(signals: Signals | None, decimals: int) -> dict[str, Any] | None:
    if signals is None:
        return None
    channels = {name: listed(values, decimals) for name, values in signals.channels.items()}
    return channels | {"time_s": listed(signals.time_s, 1)}
