"""What no aircraft does is rejected or left out, with the reason."""

import numpy as np
import pandas as pd
import pytest
from synthetic import START, circuit, flight, flights, one_after_another, positions

from flightlake.errors import RecordingError
from flightlake.formats.recording import Recording, Track
from flightlake.tasks import analyze
from flightlake.tasks.cleaning import clean


def tracked(rate_hz=1):
    """The circuit with the position and the vertical speed that go with it."""
    frame = circuit(rate_hz)
    climb_fpm = 60 * np.gradient(frame.altitude_ft) * rate_hz
    return frame.assign(**positions(frame, 1, 1), vertical_speed_fpm=climb_fpm)


SOUND = tracked()
NOISE = np.random.default_rng(0).uniform(0, 1, len(SOUND))


def scaled(**factors):
    return SOUND.assign(**{name: SOUND[name] * factor for name, factor in factors.items()})


def test_a_sound_flight_has_no_warning():
    assert flight(SOUND).warnings == ()
    assert flight(tracked(4).drop(columns="time_s"), rate_hz=4).warnings == ()


@pytest.mark.parametrize(
    ("frame", "channel", "cause"),
    [
        (scaled(ground_speed_kt=1.852), "ground_speed_kt", "0.54 times as fast as the ground"),
        (scaled(ground_speed_kt=0.5144), "ground_speed_kt", "1.9 times as fast as the ground"),
        (scaled(vertical_speed_fpm=1 / 60), "vertical_speed_fpm", "60 times as fast as the vert"),
        (SOUND.assign(ground_speed_kt=900 * NOISE), "ground_speed_kt", "ground speed leaps"),
    ],
    ids=range(4),
)
def test_one_wrong_channel_gives_way_to_a_derived_one(frame, channel, cause):
    found = flight(frame)
    assert channel in found.derived and cause in found.warnings[0]
    assert found.signals[channel][150] == pytest.approx(SOUND[channel][150], rel=0.1)


def test_a_position_in_radians_is_left_out():
    found = flight(scaled(latitude_deg=np.pi / 180, longitude_deg=np.pi / 180))
    assert "latitude_deg" not in found.signals and "position is left out" in found.warnings[0]


HOPS = circuit()[["time_s", "airspeed_kt"]].assign(
    airspeed_kt=np.tile(np.interp(np.arange(40), [0, 15, 25, 39], [0, 150, 150, 0]), 15),
    on_ground=np.tile(np.abs(np.arange(40) - 20) > 8, 15) * 1,
)
SPEEDS = ["time_s", "altitude_ft", "airspeed_kt", "ground_speed_kt"]
ROCKET = SOUND[SPEEDS].assign(altitude_ft=(SOUND.altitude_ft - 500) * 45)


@pytest.mark.parametrize(
    ("frame", "profile", "cause"),
    [
        (tracked(4).drop(columns="time_s"), {"rate_hz": 1}, "about 4 rows a second"),
        (SOUND.drop(columns="time_s"), {"rate_hz": 2}, "about 1 rows a second"),
        (scaled(time_s=4), {}, "moves 0.25 times as fast.*time column"),
        (scaled(altitude_ft=0.3048), {}, "metres are taken for feet"),
        (scaled(airspeed_kt=1.852, ground_speed_kt=1.852), {}, "and the airspeed too"),
        (scaled(airspeed_kt=3)[SPEEDS], {}, "more than any wind"),
        (ROCKET, {}, "faster than it flies"),
        (HOPS, {}, "15 landings in 10 minutes"),
        (
            SOUND[["time_s", "roll_deg"]].assign(airspeed_kt=400 * NOISE),
            {},
            "nothing is left.*airspeed leaps",
        ),
    ],
    ids=range(9),
)
def test_an_impossible_flight_is_rejected(frame, profile, cause):
    with pytest.raises(RecordingError, match=cause):
        flights(frame, **profile)


def test_a_track_that_never_had_a_fix_is_no_flight():
    frame = pd.DataFrame({"time_s": range(60), "latitude_deg": 0.0, "longitude_deg": 0.0})
    with pytest.raises(RecordingError, match="nothing shows whether the aircraft flew"):
        flights(frame)


def test_an_impossible_flight_loses_no_other():
    found = flight(one_after_another(SOUND[SPEEDS], ROCKET, apart_s=900))
    assert found.signals.end_s == 599 and "flight from 1,499 s is left out" in found.warnings[-1]


def test_a_real_log_of_two_sessions_keeps_its_one_high_load(recordings):
    tables = analyze(recordings.parent / "cases/dynon-two-sessions.csv.gz")
    (alert,) = tables["events"].query("alert").itertuples()
    assert len(tables["flights"]) == 2
    assert (alert.event, alert.value) == ("high_load", 3.5)
    assert alert.time_s == pytest.approx(703, abs=1)


def test_untimed_rows_before_times_that_are_decades_apart_are_rejected():
    stamps = np.append(np.full(597, np.nan), [0, 1e9, 2e9])
    track = Track(stamps, {"airspeed_kt": np.linspace(60, 90, 600)})
    with pytest.raises(RecordingError, match="centuries apart"):
        clean(Recording("table", [track], origin=START))
