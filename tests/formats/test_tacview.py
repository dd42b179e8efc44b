import numpy as np
import other_recorders as write
import pytest
from synthetic import LIFT_OFF_S, START, TOUCHDOWN_S, circuit, read_all

from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.numerics.spans import runs
from flightlake.tasks.cleaning import clean

TRACK = write.placed(circuit())
JET = "Type=Air+FixedWing,Name=T-38"
OPENING = "FileType=text/acmi/tacview\nFileVersion=2.2\n"


def test_each_aircraft_is_a_flight_on_the_files_clock_and_nothing_else_is():
    later = TRACK.assign(time_s=TRACK.time_s + 100)
    objects = {
        "f6": (TRACK[:50:4], JET),  # It stays parked.
        "a1": (TRACK, f"{JET},Pilot=Ruiz\\, Ana,VerticalGForce=0"),
        "b2": (later, "Type=Air+Rotorcraft,Name=UH-1H"),
        "c3": (TRACK[:99], "Type=Weapon+Missile,Name=AIM-9"),
        "d4": (TRACK[:99], "Type=Sea+Watercraft+AircraftCarrier,Pilot=CVN"),
        "e5": (TRACK[:99], "Type=Ground+Light+Human+Air+Parachutist"),
    }
    jet, helicopter = read_all(write.acmi(objects))
    assert (jet.part, jet.aircraft, jet.airframe, jet.origin) == ("a1", "RUIZ, ANA", "T-38", START)
    assert (helicopter.aircraft, helicopter.category) == ("UH-1H B2", "helicopter")
    (first,), (second,) = clean(jet), clean(helicopter)
    assert runs(first.airborne) == [pytest.approx((LIFT_OFF_S, TOUCHDOWN_S), abs=3)]
    assert (first.signals.start_s, second.signals.start_s) == (0, 100)
    for name in ("airspeed_kt", "altitude_ft", "roll_deg", "pitch_deg", "heading_deg"):
        assert first.signals[name] == pytest.approx(TRACK[name], abs=0.01)
    assert "normal_g" in first.derived
    assert first.signals["longitude_deg"] == pytest.approx(TRACK.lon, abs=1e-6)


def test_every_form_of_a_position_leaves_what_it_omits_unchanged():
    lines = ["1,T=1|2|30|10||90|7|8|91," + JET, "1,T=1.1||", "1,T=|2.1||7|8", "1,T=||60|-10|5|"]
    frames = "".join(f"#{n}\n{line}\n" for n, line in enumerate(lines))
    (track,) = read_all(OPENING + frames + "#4\n1,T=1.2|2.2|6")[0].tracks
    names = ("longitude_deg", "latitude_deg", "roll_deg", "pitch_deg", "heading_deg")
    assert np.column_stack([track.channels[name] for name in names]).tolist() == [
        [1, 2, 10, 0, 90],
        [1.1, 2, 10, 0, 90],
        [1.1, 2.1, 10, 0, 90],
        [1.1, 2.1, -10, 5, 90],
    ]


def test_a_standstill_is_no_gap_and_a_long_silence_in_the_air_is():
    heard = TRACK.drop([*range(5, 55), *range(200, 240), *range(300, 306)])
    (flight,) = clean(*read_all(write.acmi({"1": (heard, JET)})))
    assert runs(np.isnan(flight.signals["altitude_ft"])) == [(200, 240)]


def test_an_id_that_is_used_again_and_two_with_one_name_are_told_apart():
    text = write.acmi(dict.fromkeys(("1", "2"), (TRACK[90:120], f"{JET},Pilot=Bo")))
    found = read_all(text + "-1\n#700\n1,T=1|1|900\n#701\n1,T=1.001||\n")
    assert [(each.part, each.aircraft) for each in found] == [
        ("1", "BO 1"),
        ("2", "BO 2"),
        ("1 (2)", "BO"),
    ]


def test_a_profile_may_keep_a_property_that_only_one_aircraft_has():
    text = write.acmi({"1": (TRACK[90:120], f"{JET},Mach=0.5"), "2": (TRACK[90:120], JET)})
    one, other = (each.tracks[0].kept["Mach"] for each in read_all(text, keep=["Mach"]))
    assert (one == 0.5).all() and np.isnan(other).all()


def test_an_aircraft_with_no_indicated_airspeed_has_its_calibrated_one():
    text = write.acmi(dict.fromkeys(("1", "2"), (TRACK[150:180], JET))).replace(",IAS=", ",CAS=", 1)
    speeds = [each.tracks[0].channels["airspeed_kt"][0] for each in read_all(text)]
    assert speeds == pytest.approx([95, 95])


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (OPENING.replace("2.2", "1.1"), RecordingError, "not ACMI version 2"),
        (OPENING + "1,T=1|1|0,Type=Sea+Watercraft\n", EmptyRecordingError, "no aircraft"),
        (f"{OPENING}1,T=1|1|0,{JET}\n#9\n1,T=||1\n", EmptyRecordingError, "no aircraft .* moves"),
        (OPENING + "1,T=1|1|0,Name=F-16C\n2,T=1|1|0,Name=AIM-9\n", RecordingError, "has a Type"),
    ],
)
def test_a_file_with_no_aircraft_to_read_says_why(text, error, message):
    with pytest.raises(error, match=message):
        read_all(text)
