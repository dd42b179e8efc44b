import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from lessons import lesson, swell
from synthetic import circuit, content_of, flight, flights, one_after_another, positions, read_file

from flightlake.errors import RecordingError
from flightlake.flight import Signals
from flightlake.simulator.recorder import RECORDERS, record
from flightlake.simulator.sortie import fly_sortie
from flightlake.tasks import analyze
from flightlake.tasks.cleaning import clean
from flightlake.tasks.cleaning.sensors import check_sensors
from flightlake.tasks.ingest.flight_row import _blocks


def sound(rate_hz=1):
    """The circuit with every sensor that is checked, each with a little noise."""
    frame = circuit(rate_hz)
    noise = np.random.default_rng(1).normal(0, 1, (4, len(frame)))
    return frame.assign(
        airspeed_kt=frame.airspeed_kt + 0.2 * noise[0] * (frame.airspeed_kt > 0),
        gps_altitude_ft=frame.altitude_ft + 0.3 * noise[1],
        vertical_speed_fpm=np.gradient(frame.altitude_ft.rolling(3 * rate_hz, 1, True).mean())
        * (60 * rate_hz),
        track_deg=(frame.heading_deg + 0.2 * noise[2]) % 360,
        heading_deg=(frame.heading_deg + 0.2 * noise[3]) % 360,
        **positions(frame, 47, 8),
    )


def harmed(frame, columns, start_s, end_s, value=None, by=None):
    """The columns held at their first value, or set to `value`, or moved `by`."""
    frame, rows = frame.copy(), frame.time_s.between(start_s, end_s)
    for name in columns.split():
        held = frame[name][rows].iloc[0] if value is None else value
        frame.loc[rows, name] = held if by is None else frame[name][rows] + by
    return frame


def blank_s(flown, name):
    missing = flown.signals.time_s[np.isnan(flown.signals[name])]
    return pytest.approx((missing[0], missing[-1]), abs=2)


@pytest.mark.parametrize("rate_hz", [1, 8])
def test_a_sound_flight_is_left_exactly_as_recorded(rate_hz):
    frame = sound(rate_hz)
    flown = flight(frame)
    assert flown.warnings == ()
    for name in frame.columns.drop("time_s"):
        np.testing.assert_allclose(flown.signals[name], frame[name], atol=1e-6)


@pytest.mark.parametrize("rate_hz", [1, 8])
@pytest.mark.parametrize(
    ("columns", "start_s", "end_s", "value", "words"),
    [
        ("pitch_deg roll_deg", 200, 330, None, "attitude (pitch and roll) was frozen"),
        ("pitch_deg roll_deg heading_deg", 120, 230, None, "attitude"),
        ("roll_deg", 200, 330, None, "bank (roll) was frozen"),
        ("pitch_deg", 120, 230, None, "pitch was frozen"),
        ("heading_deg", 200, 330, None, "heading was frozen"),
        ("altitude_ft", 100, 230, None, "altitude was frozen"),
        ("vertical_speed_fpm", 300, 480, None, "vertical speed was frozen"),
        ("latitude_deg longitude_deg", 200, 400, None, "position was frozen"),
        ("airspeed_kt", 300, 599, None, "airspeed was frozen"),
        ("airspeed_kt", 150, 400, 0, "pitot"),
        ("airspeed_kt", 300, 304, 0, "Airspeed leapt"),
        ("altitude_ft", 300, 304, 500, "Altitude leapt"),
        ("latitude_deg longitude_deg", 200, 400, 0, "position was 0,0 from"),
        ("latitude_deg", 300, 304, 47, "position jumped"),
    ],
)
def test_a_false_stretch_is_blanked_and_named(rate_hz, columns, start_s, end_s, value, words):
    flown = flight(harmed(sound(rate_hz), columns, start_s, end_s, value))
    assert words in flown.warnings[0]
    assert (start_s, end_s) == blank_s(flown, columns.split()[0])


def test_a_dead_accelerometer_is_replaced_by_the_derived_load():
    flown = flight(lesson((200, 50, 360)).assign(normal_g=1.0))
    assert "load factor was frozen throughout" in flown.warnings[0] and "normal_g" in flown.derived


def test_a_steady_value_is_no_fault_while_nothing_else_moves():
    assert flight(harmed(sound(), "pitch_deg roll_deg airspeed_kt", 300, 390)).warnings == ()


def test_a_stall_may_read_no_airspeed():
    stalled = swell(swell(sound(), "airspeed_kt", 300, 360, -60), "ground_speed_kt", 300, 360, -30)
    flown = flight(harmed(stalled, "airspeed_kt", 326, 334, 0))
    assert flown.warnings == () and flown.signals["airspeed_kt"][330] == 0


def test_a_pitot_that_holds_its_air_reads_like_an_altimeter():
    frame = sound()
    # A hectopascal is 27 ft, and the pitot's excess of 14.6 hPa is 95 kt.
    trapped_kt = 95 * np.sqrt(np.maximum(1 + (frame.altitude_ft - 1500) / 28 / 14.6, 0))
    flown = flight(frame.assign(airspeed_kt=frame.airspeed_kt.mask(frame.time_s > 390, trapped_kt)))
    assert "pitot" in flown.warnings[0]
    assert np.isnan(flown.signals["airspeed_kt"][400:]).all()
    assert np.isfinite(flown.signals["airspeed_kt"][:180]).all()


def test_a_pitot_that_ices_up_slowly_leaves_no_false_stall():
    frame = sound()
    frame["airspeed_kt"] *= np.interp(frame.time_s, [200, 260], [1, 0])
    assert np.nanmin(flight(frame).signals["airspeed_kt"][120:]) > 60


def test_a_track_that_goes_on_after_lost_rows_is_kept():
    frame = sound().drop(index=range(290, 350)).assign(time_s=np.arange(540))
    assert blank_s(flight(frame), "latitude_deg") == (289, 289)


@pytest.mark.parametrize("rate_hz", [1, 8])
@pytest.mark.parametrize(("at_s", "by"), [(61, 70), (130, -150), (260, 150), (516, -70)])
def test_an_altimeter_step_is_taken_out(rate_hz, at_s, by):
    frame = sound(rate_hz).drop(columns="gps_altitude_ft")
    stepped = harmed(frame, "altitude_ft", at_s, 600, by=by)
    flown = flight(stepped)
    error_ft = flown.signals["altitude_ft"] - frame.altitude_ft.to_numpy()
    assert "altimeter stepped" in flown.warnings[0]
    assert np.ptp(error_ft[(at_s - 30) * rate_hz : (at_s + 30) * rate_hz]) < 8
    assert flown.signals["altitude_ft"][-1] == stepped.altitude_ft.iloc[-1]


def test_setting_the_altimeter_is_mended_without_a_warning():
    frame = sound()
    turned_inhg = np.interp(frame.time_s, [300, 306], [0, 0.06]).round(2)
    flown = flight(
        frame.assign(
            altimeter_setting_inhg=29.92 + turned_inhg,
            altitude_ft=frame.altitude_ft + 930 * turned_inhg,
        )
    )
    assert flown.warnings == () and np.ptp(flown.signals["altitude_ft"][280:330]) < 5


@pytest.mark.parametrize("coarse", [lambda a: a.round(-2), lambda a: a[a.index // 10 * 10].values])
def test_the_stairs_of_a_coarse_or_slow_altimeter_are_no_steps(coarse):
    frame = circuit().assign(altitude_ft=lambda f: coarse(f.altitude_ft))
    np.testing.assert_array_equal(flight(frame).signals["altitude_ft"], frame.altitude_ft)


def test_a_later_step_leaves_the_start_of_a_growing_log_recognisable():
    frame = harmed(sound(), "altitude_ft", 450, 600, by=150)
    assert _blocks(flight(frame)).startswith(_blocks(flight(frame[:400])))


@pytest.mark.parametrize("name", ["roll_deg", "pitch_deg", "vertical_speed_fpm"])
def test_a_reversed_sign_is_corrected(name):
    frame = sound()
    flown = flight(frame.assign(**{name: -frame[name]}))
    (warning,) = flown.warnings
    assert "reversed" in warning
    np.testing.assert_allclose(flown.signals[name], frame[name], atol=1e-6)


def test_a_rate_is_turned_round_only_if_it_was_reversed_with_its_angle():
    frame = sound()
    rate_dps = np.gradient(frame.roll_deg)
    for sign in (1, -1):
        flown = flight(frame.assign(roll_deg=-frame.roll_deg, roll_rate_dps=sign * rate_dps))
        np.testing.assert_allclose(flown.signals["roll_rate_dps"], rate_dps, atol=1e-6)


def test_a_helicopter_may_climb_nose_down():
    assert flight(sound().assign(pitch_deg=lambda f: -2 - f.pitch_deg / 3)).warnings == ()


@pytest.mark.parametrize("lowest_ft", [0, -512])
def test_a_wrapping_radio_height_is_unwrapped(lowest_ft):
    frame = circuit().assign(altitude_ft=lambda f: 2 * f.altitude_ft)
    height = (frame.altitude_ft - 1000).round()
    flown = flight(frame.assign(radio_altitude_ft=(height - lowest_ft) % 1024 + lowest_ft))
    assert flown.warnings == ("The radio height wraps round at 1,024 ft, and has been unwrapped.",)
    np.testing.assert_allclose(flown.signals["radio_altitude_ft"], height, atol=1)


def test_a_fault_is_told_only_to_the_flight_that_had_it():
    faulty = harmed(sound(), "pitch_deg roll_deg", 200, 330)
    both = one_after_another(sound(), faulty, apart_s=3600)
    assert [len(each.warnings) for each in flights(both)] == [0, 1]


def test_aerobatics_raise_no_warning():
    figures = ("loop", "aileron_roll", "immelmann", "split_s", "stall", "sideslip")
    sortie = fly_sortie("t6texan2", 1, figures, ())
    for recorder in ("garmin", "flight_test"):
        frame = pd.DataFrame(record(sortie, RECORDERS[recorder], 1))
        assert flight(frame.drop(columns="gps_altitude_ft")).warnings == ()


_SOUND = sound().drop(columns="time_s")


@given(
    st.sets(st.sampled_from(list(_SOUND)), min_size=1),
    st.lists(
        st.tuples(st.integers(0, 599), st.integers(1, 600), st.sampled_from([0, 80, np.nan])),
        max_size=4,
    ),
    st.integers(1, 600),
    st.sampled_from([0.1, 1, 2.67, 16]),
)
def test_any_signals_can_be_checked_and_are_not_changed_in_place(names, harms, count, rate_hz):
    channels = {name: _SOUND[name].to_numpy()[:count].copy() for name in sorted(names)}
    for n, (first, length, value) in enumerate(harms):
        for values in list(channels.values())[n::2]:
            values[first : first + length] = value
    for values in channels.values():
        values.flags.writeable = False
    recorded = Signals(rate_hz, 0, channels)
    try:
        checked, faults = check_sensors(recorded)
    except RecordingError:
        reject()  # Samples of one rate, labelled with another, are a wrong clock.
    assert len(checked) == count and all(f.start_s <= f.end_s <= recorded.end_s for f in faults)


def test_sound_real_flights_get_no_warning(recordings):
    patterns = ("garmin/*c172*", "garmin/g[35]*", "school/*.gz", "aerobatics/*.gz", "airline/*.mat")
    paths = [path for pattern in patterns for path in recordings.glob(pattern)]
    assert len(paths) > 20
    for path in paths:
        recording = replace(read_file(path), warnings=())
        assert {flown.warnings for flown in clean(recording)} == {()}, path.name


def edited(recordings, tmp_path, name, edit):
    lines = (recordings / "garmin" / f"g1000-{name}.csv").read_text().splitlines()[:-1]
    frame = pd.read_csv(io.StringIO("\n".join(lines[2:])), skipinitialspace=True, low_memory=False)
    edit(frame)
    (tmp_path / "log.csv").write_text("\n".join([*lines[:2], frame.to_csv(index=False)]))
    return analyze(tmp_path / "log.csv")


def test_a_real_flight_with_frozen_attitude_is_not_assessable(recordings, tmp_path):
    def freeze(frame):
        frame.loc[100:, ["Pitch", "Roll"]] = frame.loc[100, ["Pitch", "Roll"]].to_numpy(float)

    tables = edited(recordings, tmp_path, "c172-airwork", freeze)
    row = tables["flights"].iloc[0]
    assert not {"maneuvers", "states", "bank", "pitch_up"} & set(row.checks.split(","))
    assert "frozen" in row.warnings and "for lack of pitch_deg, roll_deg" in row.warnings
    assert set(tables["states"].state) == {"not_assessable"}


def test_a_real_airspeed_that_reads_40_kt_high_is_believed_and_raises_alerts(recordings, tmp_path):
    def raise_speed(frame):
        frame["IAS"] += 40

    tables = edited(recordings, tmp_path, "c172-airwork", raise_speed)
    assert tables["approaches"].unstable_reasons.str.contains("fast").tolist() == [True] * 3
    assert set(tables["events"].query("event == 'overspeed'").threshold) == {163}


def test_real_steep_turns_keep_their_grades_when_the_altimeter_is_reset(recordings, tmp_path):
    def reset(frame):
        for row in range(1900, 2600, 45):
            frame.loc[row:, "AltB"] += 150 * (-1) ** row

    before, after = (
        edited(recordings, tmp_path, "c172-airwork", edit)["maneuvers"].query(
            "maneuver == 'steep_turn'"
        )
        for edit in (lambda frame: None, reset)
    )
    assert list(after.grade) == list(before.grade) and "within" in list(after.grade)
    np.testing.assert_allclose(after.altitude_deviation_ft, before.altitude_deviation_ft, atol=10)


@pytest.mark.parametrize("rows", [slice(2085, 2105), slice(2105, 2125)])
def test_a_real_steep_turn_that_was_half_seen_is_not_graded(recordings, tmp_path, rows):
    def blank(frame):
        frame.loc[rows, ["Pitch", "Roll"]] = np.nan

    maneuvers = edited(recordings, tmp_path, "c172-airwork", blank)["maneuvers"]
    assert list(maneuvers.query("2130 < start_s < 2175").grade) == ["not_assessable"]


@pytest.mark.parametrize(
    ("columns", "rows", "word", "unchecked"),
    [
        (["Latitude", "Longitude", "GndSpd"], slice(1000, 1600), "0,0", False),
        (["IAS", "GndSpd"], slice(1673, 1675), "leapt", False),
        (["IAS"], slice(None), "pitot", True),
    ],
)
def test_zeros_in_a_real_cruise_raise_nothing(recordings, tmp_path, columns, rows, word, unchecked):
    def zero(frame):
        frame.loc[rows, columns] = 0

    tables = edited(recordings, tmp_path, "sr22-cruise", zero)
    (row,) = tables["flights"].itertuples()
    assert row.airborne_s == pytest.approx(1996, abs=10) and word in row.warnings
    assert ("overspeed" not in row.checks.split(",")) == unchecked
    assert not tables["events"].alert.any() and not tables["states"].alert.any()


@pytest.mark.parametrize(
    ("case", "word"),
    [
        ("radio-height-wraps", "wraps round at 4,096 ft"),
        ("baro-step-in-flare", "altimeter stepped at 1,365 s"),
        ("position-flicks-to-ramp", "3 times between 500 s and 903 s"),
    ],
)
def test_a_faulty_sensor_invents_no_event(recordings, case, word):
    tables = analyze(recordings.parent / "cases" / f"{case}.csv.gz")
    assert list(tables["events"].event) == ["takeoff", "touchdown"]
    assert word in tables["flights"].warnings.item()


def test_a_simulators_bank_and_pitch_are_turned_round(recordings):
    columns = {
        "time_s": ("Time", "s"),
        "altitude_ft": ("Indicated_Altitude", "ft"),
        "airspeed_kt": ("Airspeed_Indicated", "kt"),
        "pitch_deg": ("Plane_Pitch_Degrees", "deg"),
    }
    data = content_of(recordings / "other-recorders/msfs.csv.gz")
    flown = flight(data, channels={n: {"column": c, "unit": u} for n, (c, u) in columns.items()})
    # It opens in a descending left turn, which it records as 13.6° of bank and 8.9° of pitch.
    assert (flown.signals["roll_deg"][0], flown.signals["pitch_deg"][0]) == pytest.approx(
        (-13.6, -8.9), abs=0.1
    )
