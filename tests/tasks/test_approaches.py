import pickle

import numpy as np
import pytest
from landings import ENDINGS, KGFK_35L, MID_ATLANTIC, TOUCHDOWN_S, approach, in_context
from lessons import swell

from flightlake.channels import CHANNELS, CORE
from flightlake.tasks.analysis.approaches import measure_approaches
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.flight_row import signal_rows
from flightlake.tasks.ingest.stored_flight import flight_from

POSITION = ["latitude_deg", "longitude_deg"]


def measured(frame, **settings):
    return measure_approaches(*in_context(frame, **{"type": "C172"} | settings))


def only(frame, **settings):
    (row,) = measured(frame, **settings).rows
    return row


@pytest.mark.parametrize("ending", ENDINGS)
def test_each_outcome_on_its_runway(ending):
    row = only(approach(ending))
    assert (row["airport"], row["runway"], row["outcome"]) == ("KGFK", "35L", ending)
    assert row["time_s"] == pytest.approx(TOUCHDOWN_S - 10 * (ending == "go_around"), abs=2)
    assert row.get("least_height_ft", 60) == pytest.approx(60, abs=3)


@pytest.mark.parametrize("ending", ["full_stop", "stop_and_go", "touch_and_go"])
def test_an_unlisted_strip_or_no_position_still_has_its_landing(ending):
    for frame in (approach(ending, MID_ATLANTIC), approach(ending).drop(columns=POSITION)):
        row = only(frame)
        assert (row["airport"], row["runway"], row["outcome"]) == (None, None, ending)
        assert row["stable"] and row["speed_300_kt"] == 65
        assert np.isnan([row["offset_300_ft"], row["touchdown_distance_ft"]]).all()


def test_a_low_approach_away_from_any_runway_is_no_go_around():
    assert measured(approach("go_around", right_ft=-5000)).rows == []


def test_the_figures_of_a_known_approach():
    row = only(approach(wind_kt=(10, 6)))
    expected = {
        "speed_500_kt": (65, 0),
        "sink_1000_fpm": (360, 1),
        "glide_path_300_deg": (np.degrees(np.arctan(6 / (55 * 1.68781))), 0.1),
        "offset_300_ft": (0, 0),
        # The last 1,000 ft take 11.3 s.
        "threshold_height_ft": (68, 2),
        "threshold_speed_kt": (65, 0),
        "touchdown_distance_ft": (1000, 0),
        "runway_remaining_ft": (6400, 0),
        "touchdown_speed_kt": (55, 0),
        "touchdown_sink_fpm": (360, 10),
        "touchdown_load_g": (1.3, 0),
        "float_s": (2, 0),
        # Airspeed is indicated, and the true one is a knot more.
        "headwind_kt": (11, 0.5),
        "crosswind_kt": (6, 0.5),
    }
    assert {name: row[name] for name in expected} == {
        name: pytest.approx(value, abs=error) for name, (value, error) in expected.items()
    }


def test_the_flights_own_roll_corrects_a_centreline_that_is_listed_wrongly():
    frame = swell(approach(right_ft=230), "longitude_deg", 100, 200, -0.0005)
    row = only(frame)
    assert (row["runway"], row["offset_1000_ft"], row["offset_300_ft"]) == ("35L", 0, -100)
    unrolled = only(approach("go_around", right_ft=80))
    assert (unrolled["offset_300_ft"], unrolled["offset_resolution_ft"]) == (0, 250)


def test_an_altimeter_alone_does_not_measure_the_flare():
    row = only(approach().drop(columns="gps_altitude_ft"))
    assert not {"float_s", "touchdown_sink_fpm"} & row.keys()


@pytest.mark.parametrize(
    ("column", "by", "reason", "limit_name"),
    [
        ("vertical_speed_fpm", -1000, "sink_rate", "approach_sink_rate_fpm"),
        ("roll_deg", 40, "bank", "approach_bank_deg"),
        ("airspeed_kt", 45, "fast", "approach_excess_speed_kt"),
        ("airspeed_kt", -15, "slow", "approach_slow_speed_kt"),
    ],
)
def test_an_approach_is_unstable_only_below_the_gate(column, by, reason, limit_name):
    found = measured(swell(approach(), column, 160, 184, by))
    (row,), (event,) = found.rows, found.events
    assert (row["stable"], row["unstable_reasons"]) == (False, reason)
    assert (event["event"], event["limit_name"]) == ("unstable_approach", limit_name)
    assert event["value"] > event["threshold"] and 160 < event["time_s"] < event["end_s"] < 184
    for start_s, end_s in ((100, 124), (170, 174)):
        quiet = measured(swell(approach(), column, start_s, end_s, by))
        assert quiet.rows[0]["stable"] and quiet.could_run and not quiet.events


def test_an_approach_that_misses_twice_is_one_event():
    found = measured(
        swell(swell(approach(), "roll_deg", 160, 180, 75), "airspeed_kt", 160, 184, 45)
    )
    assert [row["limit_name"] for row in found.events] == ["approach_bank_deg"]
    assert found.rows[0]["unstable_reasons"] == "bank,fast"


def test_going_around_from_an_unstable_approach_raises_no_event():
    found = measured(swell(approach("go_around"), "roll_deg", 150, 174, 40))
    assert found.rows[0]["stable"] is False and not found.events


@pytest.mark.parametrize(
    ("absent", "settings", "lacking"),
    [
        (["airspeed_kt"], {}, "fast,slow"),
        ([], {"type": None}, "fast,slow"),
        (["roll_deg"], {}, "bank"),
        (["altitude_ft", "gps_altitude_ft"], {}, "height"),
        ([], {"type": None, "category": "helicopter"}, "limits"),
    ],
)
def test_what_cannot_be_judged_is_not_called_stable(absent, settings, lacking):
    found = measured(approach().drop(columns=absent), **settings)
    (row,) = found.rows
    assert (row["stable"], row["not_assessed"], found.could_run) == (None, lacking, False)


def test_a_profiles_own_speed_limit_needs_no_type():
    limits = {"approach_excess_speed_kt": 10, "approach_slow_speed_kt": False}
    assert only(approach(), type=None, limits=limits)["stable"]
    late = swell(approach(), "airspeed_kt", 150, 180, 15)
    assert only(late, type=None, limits=limits)["unstable_reasons"] == "fast"


def test_height_between_airports_in_flat_country_and_not_in_hills():
    _, flat, _ = in_context(approach())
    assert flat.height_ft[[0, 100, 250]] == pytest.approx([1200, 600, 0], abs=20)
    assert (flat.departure, flat.arrival) == (None, "KGFK")
    # The same final, to a valley in the Alps. It starts 3.5 nm out.
    _, hills, _ = in_context(approach(threshold=(46.53, 9.88, 5600)))
    assert np.isnan(hills.height_ft[0]) and hills.height_ft[100] == pytest.approx(600, abs=20)
    assert hills.rough_height_ft[0] == pytest.approx(1200, abs=20)


def test_positions_that_contradict_the_table_get_no_airport_or_terrain():
    latitude, longitude, _ = KGFK_35L
    _, context, _ = in_context(approach(threshold=(latitude, longitude - 0.02, 3000)))
    assert context.arrival is None and np.isnan(context.height_ft[0])


def test_a_radio_altimeter_gives_the_height_unless_it_is_dead():
    frame = approach()
    over_a_valley = swell(frame.assign(radio=frame.altitude_ft - 845), "radio", 20, 80, 400)
    for radio, expected in ((over_a_valley.radio, 1300), (0.0, 900)):
        _, context, _ = in_context(frame.assign(radio_altitude_ft=radio))
        assert context.height_ft[50] == pytest.approx(expected, abs=20)


def test_a_context_can_be_sent_to_a_worker_half_worked_out():
    _, context, _ = in_context(approach("touch_and_go"))
    assert context.height_ft[TOUCHDOWN_S] == 0
    (found,) = pickle.loads(pickle.dumps(context)).approaches
    assert (found.runway.name, found.outcome) == ("35L", "touch_and_go")


def test_a_flight_stored_with_only_the_core_channels_gets_the_same_context():
    flown, context, _ = in_context(approach("touch_and_go"))
    samples = signal_rows(flown, context).drop_columns(list(CHANNELS.keys() - set(CORE)))
    row = {"flight_id": "f", "rate_hz": 1.0, "start_s": 0.0, "fingerprint": "", "derived": ""}
    again = Context(flight_from(row, samples))
    (found,) = again.approaches
    assert (found.runway.name, found.outcome, found.time_s) == ("35L", "touch_and_go", TOUCHDOWN_S)
    np.testing.assert_allclose(again.height_ft, context.height_ft, atol=0.1)


@pytest.mark.parametrize("first", range(0, 12, 3))
def test_a_slow_track_never_calls_a_touch_a_go_around(first):
    def outcomes(ending):
        track = approach(ending)[["time_s", "latitude_deg", "longitude_deg", "altitude_ft"]]
        if ending == "touch_and_go":  # Eight seconds on the runway.
            track.loc[TOUCHDOWN_S + 8 :, "altitude_ft"] = 845 + 10.0 * np.arange(93)
        return [each.outcome for each in in_context(track[first::12])[1].approaches]

    assert outcomes("touch_and_go") in (["touch_and_go"], [None])
    assert outcomes("go_around") == ["go_around"]
