from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.linalg import lstsq

from flightlake.flight import Flight, Signals
from flightlake.formats import recordings as read
from flightlake.numerics.damped_wave import fit_wave
from flightlake.numerics.oscillation import fit_oscillation
from flightlake.numerics.spans import overlap
from flightlake.reference.catalogue import MODES
from flightlake.simulator import fly_sortie
from flightlake.tasks import analyze
from flightlake.tasks.analysis.dynamic_modes import find_modes, period_and_damping
from flightlake.tasks.cleaning import clean
from flightlake.tasks.planning.files import file_entries

HZ = 5
TIME_S = np.arange(0, 500, 1 / HZ)


def wave(period_s, damping, start_s=100, seconds=np.inf, lag_deg=0):
    elapsed_s = np.clip(TIME_S - start_s, 0, None)
    radians = 2 * np.pi * elapsed_s / period_s
    decay = np.exp(-damping / np.sqrt(1 - damping**2) * radians)
    return decay * np.sin(radians - np.radians(lag_deg)) * (elapsed_s > 0) * (elapsed_s < seconds)


def cruising(**changes):
    """At 100 kt, where Lanchester's period is 24 s, with a little noise."""
    level = {"airspeed_kt": 100, "altitude_ft": 2000, "pitch_deg": 2, "heading_deg": 90}
    level |= {"roll_deg": 0, "roll_rate_dps": 0, "yaw_rate_dps": 0}
    noise = np.random.default_rng(0).normal(0, 0.1, (len(level), len(TIME_S)))
    channels = {n: level[n] + changes.get(n, 0) + e for n, e in zip(level, noise, strict=True)}
    return Flight("f", Signals(HZ, 0, channels), np.ones(len(TIME_S), bool), None, "")


def phugoid(period_s=30, damping=0.08, size=1.0, seconds=120, **changes):
    swing = size * wave(period_s, damping, seconds=seconds)
    pitch = size * wave(period_s, damping, seconds=seconds, lag_deg=90)
    traded = {"airspeed_kt": 10 * swing, "altitude_ft": -90 * swing, "pitch_deg": 7 * pitch}
    return cruising(**traded | changes)


def dutch_roll(damping=0.12, size=1.0, lag_deg=110, seconds=40, **changes):
    yaw, roll = (10 * size * wave(3, damping, seconds=seconds, lag_deg=e) for e in (0, lag_deg))
    return cruising(yaw_rate_dps=yaw, roll_rate_dps=roll, **changes)


@pytest.mark.parametrize("damping", [-0.03, 0, 0.1, 0.3])
def test_the_fit_gives_back_a_wave_on_a_slope(damping):
    first, second = (wave(7, damping, start_s=-1, lag_deg=each)[:120] for each in (0, 110))
    fit = fit_oscillation(np.column_stack([first + 0.1 * TIME_S[:120], 50 + 3 * second]), HZ)
    assert (fit.period_s, fit.damping_ratio) == pytest.approx((7, damping), abs=1e-3)
    assert abs(fit.amplitudes[1] / fit.amplitudes[0]) == pytest.approx(3, rel=1e-3)
    assert fit.lag_deg(1, behind=0) == pytest.approx(110, abs=0.1)


@pytest.mark.parametrize(("decay", "radians"), [(1, 14), (-3, 60), (8, 2), (2, 0), (99, 5)])
def test_the_wave_kernel_misses_by_what_plain_least_squares_does(decay, radians):
    time, values = np.linspace(0, 1, 80), np.random.default_rng(0).normal(size=(80, 3))
    line, pole = np.c_[np.ones(80), time], np.exp((-min(decay, 50) + 1j * radians) * time)
    basis, swings = np.c_[pole.real, -pole.imag, line], values - line @ lstsq(line, values)[0]
    weights, misses, expected = np.empty((3, 2)), np.empty((3, 80)), lstsq(basis, swings)[0]
    fit_wave(float(decay), float(radians), swings.T.copy(), weights, misses)
    np.testing.assert_allclose(weights.T, expected[:2], rtol=1e-6, atol=1e-9)
    np.testing.assert_allclose(misses.T, swings - basis @ expected, atol=1e-8)


@pytest.mark.parametrize("values", [np.ones(50), np.arange(50.0), np.r_[np.nan, wave(3, 0, 0)]])
def test_what_does_not_swing_or_has_a_gap_has_no_fit(values):
    assert fit_oscillation(values[:, None], HZ) is None


@pytest.mark.parametrize(
    ("flight", "name", "span", "period_s", "damping"),
    [
        (phugoid(), "phugoid", (100, 220), 30, 0.08),
        (phugoid(damping=-0.02, size=0.5), "phugoid", (100, 220), 30, -0.02),
        (dutch_roll(), "dutch_roll", (100, 113), 3, 0.12),
    ],
)
def test_a_mode_is_found_and_measured(flight, name, span, period_s, damping):
    (found,) = find_modes(flight, MODES)
    assert found.label == name and overlap(found.span, span) > 0.7
    measured = period_and_damping(name, flight.signals.between(*found.span))
    assert measured["period_s"] == pytest.approx(period_s, rel=0.01)
    assert measured["damping_ratio"] == pytest.approx(damping, abs=0.01)
    assert find_modes(flight, set(MODES) - {name}) == []
    assert find_modes(replace(flight, airborne=~flight.airborne), MODES) == []


LOOK_ALIKES = {
    "swings too quick for the speed": phugoid(period_s=12),
    "swings too small to be a test": phugoid(size=0.2),
    "one swing": phugoid(seconds=45),
    "swings in a turn": phugoid(roll_deg=30),
    "speed and height rising together": phugoid(altitude_ft=90 * wave(30, 0.08, seconds=120)),
    "a sweep on the pedals": dutch_roll(damping=0, seconds=24),
    "rocking the wings": dutch_roll(lag_deg=-30),
    "a small wag of the tail": dutch_roll(size=0.15),
    "yawing after a stall": dutch_roll(airspeed_kt=np.interp(TIME_S, [100, 110], [-40, 0])),
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_is_no_mode(name):
    assert find_modes(LOOK_ALIKES[name], MODES) == []


def test_a_label_on_level_flight_gets_no_period():
    assert [period_and_damping(name, cruising().signals) for name in (*MODES, "mine")] == [{}] * 3


def test_the_simulator_flies_both_modes():
    sortie = fly_sortie("T37", 1, MODES, [])
    flight = Flight("f", sortie.signals, sortie.signals["on_ground"] < 0.5, None, "")
    flown = {each.label: each.span for each in sortie.maneuvers}
    found = find_modes(flight, MODES)
    assert sorted(each.label for each in found) == sorted(MODES)
    assert min(overlap(each.span, flown[each.label]) for each in found) >= 0.5


def test_the_citations_modes_and_their_periods(recordings):
    reference = pd.read_csv(recordings / "flight-test/reference.csv")
    assert reference.label.isin(MODES).sum() == 9
    for file, flown in reference[reference.label.isin(MODES)].groupby("file"):
        rows = analyze(recordings / "flight-test" / file)["maneuvers"]
        rows = rows[rows.maneuver.isin(MODES)]
        assert list(rows.maneuver) == list(flown.label)
        for row, true in zip(rows.itertuples(), flown.itertuples(), strict=True):
            assert overlap((row.start_s, row.end_s), (true.start_s, true.end_s)) >= 0.5
            assert row.period_s == pytest.approx(true.period_s, rel=0.05)
            assert row.damping_ratio == pytest.approx(true.damping, abs=0.05)


def test_no_mode_is_found_in_training_flights(recordings):
    logs = sorted(recordings.glob("school/*.gz"))
    sources = (each.source for log in logs for each in file_entries(log, None, None))
    flights = [f for source in filter(None, sources) for each in read(source) for f in clean(each)]
    assert len(flights) >= 17
    assert [found for each in flights for found in find_modes(each, MODES)] == []
