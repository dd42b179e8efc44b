"""Abnormal states on the real flights: what alerts, and whether added disturbances are caught.

An argument names a model file to use in place of the shipped one.
"""

import timing  # isort: skip

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from real_logs import read

from flightlake.models.states.srbm_gp import StateModel
from flightlake.models.stored import Weights
from flightlake.numerics.arrays import moving_mean
from flightlake.numerics.spans import runs
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.analysis.disturbances import find_disturbances, limits_for
from flightlake.tasks.analysis.features import window_features
from flightlake.tasks.analysis.states import find_states
from flightlake.tasks.cleaning import clean, timed
from flightlake.tasks.model_versions import model_file
from flightlake.tasks.training.added_disturbances import roll_oscillation, turbulence

MODEL = StateModel.load(Weights.load(Path(sys.argv[1]) if sys.argv[1:] else model_file("states")))
ADDED_S = 40
RNG = np.random.default_rng(0)


def abnormal(flight, category="trainer"):
    windows = window_features(denoise(flight.signals), flight.airborne)
    return [row for row in find_states(flight, windows, category, MODEL) if row.get("kind")]


def is_mild(flight, row):
    """Within 30° of bank, 15° of pitch and 0.5 g of level flight."""
    stretch = flight.signals.between(row["start_s"], row["end_s"])
    excursions = (
        stretch["roll_deg"] / 30,
        stretch["pitch_deg"] / 15,
        (stretch["normal_g"] - 1) / 0.5,
    )
    return np.nanmax(np.abs(excursions)) <= 1


def over_limits(flight, category):
    """How many alerts the limits would raise with no model: those within 30 s count as one."""
    limits, over = limits_for(category, {}), np.zeros(len(flight.signals), bool)
    for leg in runs(flight.airborne):
        for each in find_disturbances(flight.signals.cut(*leg), limits):
            first, last = map(flight.signals.index, (each.start_s - 15, each.end_s + 15))
            over[first:last] = True
    return len(runs(over))


def alerts(title, logs, category):
    flights = [flight for _, _, each in logs for flight in each]
    found = [(flight, row) for flight in flights for row in abnormal(flight, category)]
    kinds = Counter(row["kind"] for _, row in found)
    return (
        title,
        float(sum(each.airborne.sum() / each.signals.rate_hz for each in flights) / 3600),
        len(found),
        sum(is_mild(*each) for each in found),
        sum(over_limits(flight, category) for flight in flights),
        ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()),
    )


def cruise_starts_s(flight):
    """Up to four moments, far apart, around which the aircraft flies straight and level."""
    signals = flight.signals
    speed_kt = signals["airspeed_kt"]
    steady = flight.airborne & (np.abs(signals["roll_deg"]) < 10)
    steady &= np.abs(moving_mean(signals["vertical_speed_fpm"], 20 * signals.rate_hz)) < 400
    steady &= speed_kt > np.nanmedian(speed_kt[flight.airborne])
    starts_s = [signals.at(a) + 10 for a, b in runs(steady) if b - a > 60 * signals.rate_hz]
    return starts_s[:: len(starts_s) // 4 + 1]


def caught(title, logs, channel, kind, disturbance):
    """The disturbance is added to the recorded samples, before any cleaning."""
    cases, kinds, delays_s = 0, [], []
    for _, recording, flights in logs:
        starts_s = [start_s for flight in flights for start_s in cruise_starts_s(flight)]
        samples = timed(recording)
        stamps_s, values = samples.channels[channel]
        values = values.copy()
        for start_s in starts_s:
            during = (stamps_s >= start_s) & (stamps_s < start_s + ADDED_S)
            values[during] += disturbance(stamps_s[during])
        samples = replace(samples, channels=samples.channels | {channel: (stamps_s, values)})
        rows = [row for flight in clean(recording, samples) for row in abnormal(flight)]
        cases += len(starts_s)
        for start_s in starts_s:
            hits = [r for r in rows if r["start_s"] < start_s + ADDED_S and r["end_s"] > start_s]
            kinds += [row["kind"] for row in hits[:1]]
            delays_s += [abs(row["start_s"] - start_s) for row in hits[:1]]
    return title, cases, len(kinds), kinds.count(kind), float(np.median(delays_s))


def additions():
    for period_s in (1.5, 2.1, 2.5, 3, 4, 6, 8, 12, 15):
        rolling = partial(roll_oscillation, amplitude_deg=14, period_s=period_s, phase=0)
        yield f"±14° of roll, period {period_s} s", "roll_deg", "roll_oscillation", rolling
    for eddy_s in (0.1, 1, 2):
        bumps = partial(turbulence, rms_g=0.35, eddy_s=eddy_s, rng=RNG)
        yield f"0.35 g RMS, correlated over {eddy_s} s", "normal_g", "turbulence", bumps


if __name__ == "__main__":
    light = [each for each in read("school/*.gz", "garmin/*") if each[2]]
    timing.heading("Abnormal stretches")
    timing.table(
        ["flights", "hours", "alerts", "mild ones", "by the limits alone", "kinds"],
        [
            alerts("school and Garmin", light, "trainer"),
            alerts("routine airline", list(read("airline/6*")), "transport"),
        ],
    )
    ((_, _, (accident,)),) = read("airline/ntsb*")
    for row in abnormal(accident, "transport"):
        print(f"\nThe NTSB flight, from {row['start_s']:.0f} s: {row['summary']}")
    timing.heading(f"{ADDED_S} s of disturbance added to the light aircraft's cruise")
    timing.table(
        ["added", "cases", "caught", "named rightly", "median error of the start, s"],
        (caught(title, light, *rest) for title, *rest in additions()),
    )
