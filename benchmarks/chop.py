"""Chop and sensor behaviour in real light aircraft, beside the simulator's Garmin recordings."""

import timing  # isort: skip

import numpy as np
from real_logs import read_flights
from scipy.interpolate import CubicSpline

from flightlake.numerics.arrays import fill_gaps, moving_mean, unwrap
from flightlake.simulator import RECORDERS, fly_sortie
from flightlake.tasks.training.sorties import recorded_flight

CHANNELS = (
    *("normal_g", "lateral_g", "roll_deg", "pitch_deg", "heading_deg"),
    *("airspeed_kt", "vertical_speed_fpm", "altitude_ft"),
)
PIECE_S = 30


def high_pass(values, samples):
    return fill_gaps(values) - moving_mean(fill_gaps(values), samples)


def scatter(flight):
    """For each 30 s of steady flight, each channel's RMS about its 9 s mean."""
    signals = flight.signals
    quick = np.array(
        [high_pass(unwrap(signals[n]) if "heading" in n else signals[n], 9) for n in CHANNELS]
    )
    steady = moving_mean(flight.airborne * 1.0, 11) == 1
    steady &= (np.abs(moving_mean(signals["roll_deg"], 7)) < 10) & (signals["airspeed_kt"] > 62)
    for first in range(0, len(signals) - PIECE_S, PIECE_S):
        piece = slice(first, first + PIECE_S)
        if steady[piece].all() and np.ptp(signals["pitch_deg"][piece]) < 9:
            yield quick[:, piece].std(axis=1)


def lags_s(flight):
    """How far the altitude and the vertical speed follow the satellite altitude."""
    signals, flying = flight.signals, moving_mean(flight.airborne * 1.0, 41) == 1
    time_s, tried_s = signals.time_s, np.arange(-1, 4, 0.1)
    climb = high_pass(np.gradient(signals["gps_altitude_ft"]), 31)
    spline = CubicSpline(time_s, climb)
    for later in (np.gradient(signals["altitude_ft"]), signals["vertical_speed_fpm"]):
        quick = high_pass(later, 31)[flying]
        yield max(tried_s, key=lambda s: np.corrcoef(spline(time_s - s)[flying], quick)[0, 1])


def figures(flights):
    pieces = np.array([each for flight in flights for each in scatter(flight)])
    load_g = pieces[:, 0]
    return [
        *np.quantile(load_g, [0.5, 0.99]).tolist(),
        *np.median(pieces[(load_g > 0.07) & (load_g < 0.1), 1:], axis=0).tolist(),
        *np.median([list(lags_s(flight)) for flight in flights], axis=0).tolist(),
    ]


def simulated(seed):
    sortie = fly_sortie(("c172p", "c172p", "c310")[seed % 3], seed, ["steep_turn"] * 2, [])
    return recorded_flight(sortie, RECORDERS["garmin"], seed)


if __name__ == "__main__":
    real = read_flights("school/*.gz", "garmin/g1000*")
    names = [
        *("RMS load, median", "RMS load, 99th percentile"),
        *(f"RMS {name} in chop of 0.07 to 0.1 g" for name in CHANNELS[1:]),
        *("lag of altitude, s", "lag of vertical speed, s"),
    ]
    timing.heading("Chop and sensors")
    timing.table(
        ["", "real", "simulated"],
        zip(names, figures(real), figures(list(map(simulated, range(24)))), strict=True),
    )
