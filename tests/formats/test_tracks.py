"""KML, GPX, IGC and ForeFlight's CSV."""

import numpy as np
import other_recorders as write
import pytest
from synthetic import circuit, content_of, read_all

from flightlake import limits
from flightlake.errors import NotARecordingError, RecordingError
from flightlake.numerics.spans import runs
from flightlake.tasks.cleaning import clean

TRACK = write.placed(circuit())


def channels(text, **profile):
    (recording,) = read_all(text, **profile)
    return recording.tracks[0].channels


@pytest.mark.parametrize("writer", [write.kml, write.foreflight_csv, write.igc])
def test_the_aircraft_is_the_one_that_the_track_names(writer):
    assert read_all(writer(TRACK))[0].aircraft == "N123AB"


def test_what_a_phone_marks_as_unknown_or_far_off_is_left_out():
    found = channels(write.foreflight_csv(TRACK.assign(error_m=[1400] * 5 + [6] * 595)))
    for name in ("latitude_deg", "gps_altitude_ft"):
        assert np.flatnonzero(np.isnan(found[name])).tolist() == [0, 1, 2, 3, 4]
    assert np.isnan(found["track_deg"][TRACK.ground_speed_kt == 0]).all()


def test_a_profile_can_map_an_attitude_and_keep_a_field():
    found = channels(write.kml(TRACK), channels={"roll_deg": "bank"})
    assert found["roll_deg"] == pytest.approx(TRACK.roll_deg)
    assert read_all(write.gpx(TRACK), keep=["hr"])[0].tracks[0].kept["hr"][0] == 90
    assert read_all(write.igc(TRACK), keep=["ENL"])[0].tracks[0].kept["ENL"][0] == 42


def test_plain_names_alone_are_not_taken_for_foreflights_feet_and_knots():
    rows = write.foreflight_csv(TRACK).splitlines()[2:]
    with pytest.raises(RecordingError, match="no unit"):
        read_all("\n".join(",".join(row.split(",")[:6]) for row in rows))


def test_tracks_in_turn_are_one_recording_and_tracks_at_once_are_one_each():
    (whole,) = read_all(write.gpx(TRACK[300:], TRACK[:300]))
    assert [len(runs(flight.airborne)) for flight in clean(whole)] == [1]
    assert [each.part for each in read_all(write.gpx(TRACK, TRACK[5:]))] == ["track 1", "track 2"]


def test_a_gpx_point_with_no_elevation_moves_no_other():
    text = write.gpx(TRACK).replace("ele>", "geoidheight>", 2)
    altitude = channels(text)["gps_altitude_ft"]
    assert np.isnan(altitude[0]) and altitude[1:] == pytest.approx(TRACK.altitude_ft[1:], abs=0.1)


def test_xml_is_read_in_the_encoding_that_it_declares():
    text = write.gpx(TRACK).replace("UTF-8", "UTF-16")
    assert channels(text.encode("utf-16"))["latitude_deg"] == pytest.approx(TRACK.lat)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("<kml><Placemark><LineString/></Placemark></kml>", NotARecordingError, "no timed track"),
        ('<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>', NotARecordingError, "only routes"),
        ('<gpx><trk><trkpt lat="1" lon="2"/></trk></gpx>', RecordingError, "no dates and times"),
        ("<kml><Track><when>2024</when></Track></kml>", RecordingError, "1 times and 0 positions"),
        ("<gpx>\n<trk>\n<trkpt lat=", RecordingError, "cut short or damaged.*line 3"),
        ("<gpx>" + "<a>" * 300 + "</a>" * 300 + "</gpx>", RecordingError, "depth"),
    ],
)
def test_xml_with_no_track_to_read_says_why(text, error, message):
    with pytest.raises(RecordingError, match=message) as raised:
        read_all(text)
    assert raised.type is error


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (tmp_path / "other.txt").write_text("<unclosed>")
    outside = f'<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">'
    with pytest.raises(RecordingError, match="has a DOCTYPE"):
        read_all(f"<!DOCTYPE gpx [{outside}]><gpx>&e;</gpx>")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(RecordingError, match=r"DOCTYPE|damaged"):
        read_all(f'<!DOCTYPE gpx [<!ENTITY e0 "ha">{nested}]><gpx a="&e9;">&e9;</gpx>')


@pytest.mark.parametrize("writer", [write.gpx, write.igc])
def test_a_track_over_the_size_limit_is_refused(writer, monkeypatch):
    monkeypatch.setattr(limits, "TRACK_BYTES", 1000)
    with pytest.raises(RecordingError, match="over the limit"):
        read_all(writer(TRACK))


def test_a_note_in_capitals_is_no_igc_file():
    with pytest.raises(NotARecordingError):
        read_all("HOURS flown in May\nHOTEL booked\n")


def test_igc_fixes_that_are_damaged_or_void_give_no_position():
    lines = write.igc(TRACK).splitlines()
    lines[105], lines[-1] = lines[105].replace("WA", "WV"), lines[-1][:27]
    (recording,) = read_all("\n".join(lines))
    found = recording.tracks[0].channels
    assert np.flatnonzero(np.isnan(found["latitude_deg"])).tolist() == [100]
    assert np.isfinite(found["altitude_ft"]).sum() == 599
    assert recording.repairs["damaged_rows"] == 1


def test_a_real_glider_flight(recordings):
    data = content_of(recordings / "other-recorders/glider.igc.gz")
    (flight,) = clean(*read_all(data))
    assert f"{flight.origin:%F %T}" == "2024-06-21 12:14:28"
    assert runs(flight.airborne) == [pytest.approx((68, 4094), abs=10)]
