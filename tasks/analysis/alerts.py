"""Which abnormal stretches and events raise an alert."""

from collections.abc import Sequence

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.labels import ABNORMAL, Label
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Mask, nan_to
from flightlake.profile.analysis import AnalysisSettings
from flightlake.reference.catalogue import SUSTAINED
from flightlake.tasks.context import Context

# How far the entry to a figure and the recovery from it may reach.
_ENTRY_AND_RECOVERY_S = 20
# A dive for speed may reach further: wings level, no steeper than this, and gaining this much.
_DIVE_S, _DIVE_BANK_DEG, _DIVE_PITCH_DEG, _DIVE_GAIN = 60, 20, 30, 1.15
# The push into it begins before the aircraft stops climbing.
_PUSH_OVER_S = 10


def with_alerts(
    rows: list[Row],
    maneuvers: Sequence[Label],
    flight: Flight,
    context: Context,
    profile: AnalysisSettings,
) -> list[Row]:
    """The states or events with `alert` set, and the maneuvers that each overlaps."""
    excused = _excused(maneuvers, flight, context, profile)
    starts_s, ends_s = np.reshape([each.span for each in maneuvers], (-1, 2)).T
    # Some rules watch the airframe or an engine, which suffers whatever the pilot meant to fly.
    rules = profile.rules_in_force.values() if excused.any() else ()
    never_excused = {rule.event for rule in rules if rule.always_alert}

    def marked(row: Row) -> Row:
        if row.get("state") != ABNORMAL and not row.get("severity"):
            return row | {"alert": False}
        span = row["start_s" if "state" in row else "time_s"], row["end_s"]
        shared = np.minimum(ends_s, span[1]) > np.maximum(starts_s, span[0])
        during = [maneuvers[n].label for n in np.flatnonzero(shared).tolist()]
        first, last = map(flight.signals.index, span)
        # An intended stall is no less intended for lying in a long exercise that is not listed.
        unlisted = set(during) - {*profile.intended, *SUSTAINED}
        intended = during and not unlisted and excused[first : last + 1].all()
        return row | {
            "during_maneuver": ",".join(dict.fromkeys(during)) or None,
            "alert": not intended or row.get("event") in never_excused,
        }

    return list(map(marked, rows))


def _excused(
    maneuvers: Sequence[Label], flight: Flight, context: Context, profile: AnalysisSettings
) -> Mask:
    """Each intended maneuver with its entry and recovery, if all of that lies above the floor."""
    signals, excused = flight.signals, np.zeros(len(flight.signals), bool)
    intended = [each for each in maneuvers if each.label in profile.intended]
    if not intended:
        return excused
    height_ft = context.rough_height_ft
    for each in intended:
        entry_s = min(each.start_s - _ENTRY_AND_RECOVERY_S, _dive_start_s(signals, each.start_s))
        first, last = signals.index(entry_s), signals.index(each.end_s + _ENTRY_AND_RECOVERY_S) + 1
        excused[first:last] |= np.fmin.reduce(height_ft[first:last]) >= profile.intended_floor_ft
    return excused


def _dive_start_s(signals: Signals, figure_s: float) -> float:
    """Where the dive for a figure's entry speed began; the figure's own start if there was none."""
    before = signals.between(figure_s - _DIVE_S, figure_s)
    tame = np.abs(before.first_of("roll_deg")) < _DIVE_BANK_DEG
    tame &= np.abs(before.first_of("pitch_deg")) < _DIVE_PITCH_DEG
    # The last moments may already be the figure's first roll or pull.
    last = before.index(figure_s - 2) + 1
    first = int(np.flatnonzero(~tame[:last]).max(initial=-1)) + 1
    if first == last:
        return figure_s
    top = first + int(nan_to(0, before.first_of("altitude_ft")[first:last]).argmax())
    speed_kt = before.first_of("airspeed_kt", "ground_speed_kt")
    if not speed_kt[last - 1] > _DIVE_GAIN * speed_kt[top]:
        return figure_s
    return max(before.at(top) - _PUSH_OVER_S, before.at(first))
