from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from synthetic import START, circuit, dated, flight, read

from flightlake import limits
from flightlake.errors import NotARecordingError, RecordingError

FRAME = circuit()


def same_signals(found):
    for name, values in flight(FRAME).signals.channels.items():
        np.testing.assert_allclose(found.signals[name], values, atol=1e-3, err_msg=name)


def test_csv_and_parquet_give_one_flight():
    frame = dated(FRAME)
    typed = frame.assign(time=pd.to_datetime(frame.time)).astype({"altitude_ft": "float32"})
    from_csv, from_parquet = flight(frame), flight(typed.to_parquet(), name="misnamed.csv")
    assert (from_csv.flight_id, from_csv.origin) == (from_parquet.flight_id, START)


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index=False, sep="\t").upper(),
        FRAME.to_csv(quoting=1),
        "Sortie 4\n\n" + FRAME.to_csv(index=False),
        FRAME.assign(altitude_ft=FRAME.altitude_ft.map("{:,.2f}".format)).to_csv(index=False),
        FRAME[::-1].to_csv(index=False),
        FRAME.sort_values("altitude_ft").to_csv(index=False),
        pd.concat([FRAME[:300], FRAME[200:]]).to_csv(index=False),
        FRAME.rename(columns={"altitude_ft": "Altitude (ft)", "time_s": "Time [s]"}).to_csv(),
    ],
    ids=range(9),
)
def test_a_resaved_table_is_the_same_flight(text):
    same_signals(flight(text))


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%s"],
)
def test_timestamps_in_any_spelling(spelling):
    instants = [START + timedelta(seconds=s) for s in FRAME.time_s]
    times = [each.timestamp() if spelling == "%s" else each.strftime(spelling) for each in instants]
    assert flight(FRAME.drop(columns="time_s").assign(time=times)).origin == START


def test_time_of_day_runs_on_past_midnight():
    times = [f"{START + timedelta(hours=9.95, seconds=s):%H:%M:%S}" for s in FRAME.time_s]
    found = flight(FRAME.drop(columns="time_s").assign(time=times))
    same_signals(found)
    assert found.origin is None


def test_a_profile_maps_names_units_and_rate():
    theirs = FRAME.drop(columns=["time_s", "altitude_ft", "pitch_deg"])
    theirs = theirs.assign(H=FRAME.altitude_ft * 0.3048, THETA=np.radians(FRAME.pitch_deg))
    channels = {
        "altitude_ft": {"column": "h", "unit": "m"},
        "pitch_deg": {"column": "THETA", "unit": "rad"},
    }
    same_signals(flight(theirs, rate_hz=1, channels=channels))


def test_a_common_name_counts_only_with_a_unit():
    metres = FRAME.assign(altitude_ft=FRAME.altitude_ft * 0.3048)
    same_signals(flight(metres.rename(columns={"altitude_ft": "Alt (m)"})))
    bare = metres.rename(columns={"altitude_ft": "Alt"})
    with pytest.raises(RecordingError, match=r'altitude_ft = { column = "Alt", unit = "ft" }'):
        read(bare)
    assert "altitude_ft" not in read(bare, ignore=["alt"]).sources


@pytest.mark.parametrize(
    ("content", "profile", "cause"),
    [
        (FRAME.drop(columns="time_s"), {}, "no column holds the time.*rate_hz"),
        (FRAME, {"channels": {"pitch_deg": "THETA"}}, "'THETA', and the file has no such column"),
        (FRAME.assign(aircraft=["A", "B"] * 300), {}, "mixes aircraft"),
        (FRAME.assign(altitude_ft=FRAME.altitude_ft * 304.8), {}, "altitude_ft lie outside.*unit"),
        (FRAME.assign(time_s=FRAME.time_s * 1000), {}, "check the time column"),
        ("a,b,c\n1,2,3\n", {}, "flightlake inspect"),
        (FRAME.to_csv().encode("utf-16"), {}, "encoding"),
        (bytes(4096), {}, "only zero bytes"),
        (FRAME.to_parquet()[:900], {}, "cut short"),
        (b"MATLAB 5.0" + bytes(range(200)), {}, "cut short"),
        ("time_s,roll_deg" + ",x" * limits.COLUMNS + "\n1,2\n", {}, "limit of 50,000 columns"),
    ],
    ids=range(11),
)
def test_a_refusal_names_its_cause(content, profile, cause):
    with pytest.raises(RecordingError, match=cause) as refused:
        flight(content, **profile)
    assert not isinstance(refused.value, NotARecordingError)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.csv", b""),
        ("photo.csv", b"\xff\xd8\xff\xe0" + bytes(99)),
        ("notes.txt", b"Left tyre is low.\n"),
        ("profile.toml", b'fleet = "a"\n'),
        ("labels.csv", b"file,start_s,end_s,label\na.csv,1,2,loop\n"),
    ],
)
def test_what_is_plainly_no_recording_is_told_apart(name, content):
    with pytest.raises(NotARecordingError):
        read(content, name)
