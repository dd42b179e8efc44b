import numpy as np
import pytest

from flightlake.channels import CHANNELS
from flightlake.simulator import RECORDERS, random_recorder, record


def test_a_garmin_is_slow_sparse_and_lagged(full_sortie):
    flown = full_sortie("c172p")
    columns = record(flown, RECORDERS["garmin"], seed=0)
    steps_s = np.diff(columns["time_s"])
    assert (steps_s % 1 == 0).all()
    assert 0.01 < (steps_s > 1).mean() < 0.12
    assert "gps_altitude_ft" in columns
    assert not {"on_ground", "elevator", "roll_rate_dps", "radio_altitude_ft"} & set(columns)
    airspeed_kt = columns["airspeed_kt"]
    assert airspeed_kt[0] == 0
    assert airspeed_kt[airspeed_kt > 0].min() >= 20
    true_fpm = flown.signals["vertical_speed_fpm"][::25]
    seconds = columns["time_s"].astype(int)
    errors = [np.std(columns["vertical_speed_fpm"] - true_fpm[seconds - lag]) for lag in range(4)]
    assert np.argmin(errors) in (1, 2)


def test_angles_are_sampled_across_their_wrap(full_sortie):
    flown = full_sortie("t6texan2")
    columns = record(flown, RECORDERS["flight_test"], seed=0)
    nearest = np.round(columns["time_s"] * 25).astype(int)
    away_from_vertical = np.abs(columns["pitch_deg"]) < 70
    for name in ("roll_deg", "heading_deg"):
        error_deg = (columns[name] - flown.signals[name][nearest] + 180) % 360 - 180
        assert 0 < np.abs(error_deg[away_from_vertical]).max() < 5


def test_the_seed_decides_the_noise(full_sortie):
    first, again, other = (
        record(full_sortie("737"), RECORDERS["qar"], seed)["normal_g"] for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("seed", range(10))
def test_any_recorder_keeps_the_essentials_within_range(full_sortie, seed):
    columns = record(full_sortie("f15"), random_recorder(np.random.default_rng(seed)), seed)
    assert {"pitch_deg", "roll_deg", "heading_deg", "altitude_ft"} <= set(columns)
    assert {"airspeed_kt", "ground_speed_kt"} & set(columns)
    for name in columns.keys() - {"time_s"}:
        assert CHANNELS[name].low <= columns[name].min()
        assert columns[name].max() <= CHANNELS[name].high
