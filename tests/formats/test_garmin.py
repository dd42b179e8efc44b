from datetime import timedelta

import numpy as np
import pytest
from synthetic import START, circuit, flight, g1000, read

from flightlake.errors import EmptyRecordingError, RecordingError

LOG = g1000(circuit())


def test_local_time_becomes_utc_and_level_flight_one_g():
    found = flight(LOG)
    assert (found.origin, found.aircraft) == (START, "00A1")
    np.testing.assert_allclose(found.signals["normal_g"], circuit().normal_g, atol=1e-9)
    np.testing.assert_array_equal(found.signals["roll_deg"], circuit().roll_deg.to_numpy())


def test_the_zone_may_change_within_a_log():
    later = g1000(circuit(), offset_h=-6).splitlines(keepends=True)[300:]
    assert (
        flight("".join(LOG.splitlines(keepends=True)[:300] + later)).flight_id
        == flight(LOG).flight_id
    )


@pytest.mark.parametrize(
    "resaved",
    [
        LOG.replace("\n", "\r\n"),
        LOG.replace("\n", "\r"),
        "\ufeff" + LOG,
        LOG.upper(),
        LOG.replace(",", ";"),
        LOG.replace(",", ";").replace(".", ","),
        LOG.replace(",", "\t"),
        "Flight 12, dual\n\n" + LOG,
        LOG.replace("27.9\n", "27.9\n\n"),
        LOG.replace("27.9\n", "27.9\n,,,,,,,,,,,,\n"),
        LOG.replace("27.9\n", "27.9,\n"),
        LOG + "\0" * 5000,
        LOG + "2024-05-17, 09:10:00, -05:00, KXYZ, 47.9, 5",
        LOG.encode().replace(b"KXYZ", b"K\xe9YZ"),
        g1000(circuit(), date_format="%d/%m/%Y"),
        g1000(circuit(), date_format="%m/%d/%y"),
        g1000(circuit(), date_format="%d.%m.%Y"),
        g1000(circuit(), date_format="%d-%b-%y"),
    ],
    ids=range(18),
)
def test_a_resaved_log_is_the_same_flight(resaved):
    found, clean = flight(resaved), flight(LOG)
    assert found.flight_id == clean.flight_id
    for name, values in clean.signals.channels.items():
        np.testing.assert_array_equal(found.signals[name], values)


def test_an_ambiguous_date_is_refused_unless_something_settles_it():
    start = START.replace(day=3)
    log = g1000(circuit(), start, date_format="%d/%m/%Y")
    with pytest.raises(RecordingError, match=r"03/05/2024 could be day first.*date_order"):
        read(log)
    assert flight(log, date_order="dmy").origin == start
    assert flight(log, name="log_240503_090000_KXYZ.csv").origin == start


def test_the_clock_leaping_as_gps_arrives_is_no_gap():
    lines = LOG.splitlines(keepends=True)
    slow = g1000(circuit(), START - timedelta(seconds=400)).splitlines(keepends=True)
    found = flight("".join([line.replace(" 47.9,", ",") for line in slow[:30]] + lines[30:]))
    assert (found.origin, len(found.signals)) == (START, 600)


def test_a_g5_keeps_its_left_banks():
    frame = circuit()
    rows = [
        f"2024-05-17,14:{n // 60:02}:{n % 60:02},{r.altitude_ft},{r.airspeed_kt},+{r.roll_deg},+1.0"
        for n, r in enumerate(frame.itertuples())
    ]
    head = '#info,serial_number="7"\nlong,names\n'
    head += "UTC Date,UTC Time,AltB,GndSpd,Roll,Normal Acceleration (G)\n"
    found = flight(head + "\n".join(rows))
    assert found.signals["roll_deg"].min() == pytest.approx(frame.roll_deg.min())
    assert found.signals["normal_g"].mean() == 1


@pytest.mark.parametrize("length", [30, 120, LOG.index("2024"), LOG.index("2024") + 20])
def test_a_log_cut_before_its_first_sample_is_no_fault(length):
    with pytest.raises(EmptyRecordingError):
        flight(LOG[:length])


def test_a_profile_can_leave_out_a_faulty_column():
    assert "normal_g" in flight(LOG, ignore=["NormAc"]).derived
