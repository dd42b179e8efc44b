"""Dynon, the older G3X, Avidyne and fsLogger, and what every reader with no profile must give."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np
import other_recorders as write
import pytest
from synthetic import LIFT_OFF_S, START, TOUCHDOWN_S, circuit, content_of, read_all

from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.numerics.spans import runs
from flightlake.tasks.cleaning import clean

TRACK = write.placed(circuit())
BEFORE_MIDNIGHT = datetime(2024, 12, 31, 23, 55, tzinfo=UTC)


def flights(text, name="log", **profile):
    return [flight for each in read_all(text, name, **profile) for flight in clean(each)]


def in_the_air(flight):
    """Each leg's lift-off and touchdown, as seconds since 1970."""
    legs = runs(flight.airborne)
    return [flight.instant(flight.signals.at(at)).timestamp() for leg in legs for at in leg]


def flown_from(start):
    return [start.timestamp() + LIFT_OFF_S, start.timestamp() + TOUCHDOWN_S]


@pytest.mark.parametrize(
    "writer",
    ["dynon", "g3x_older", "avidyne", "fslogger", "foreflight_csv", "kml", "gpx", "igc"],
)
def test_a_flight_across_midnight_is_read_with_no_profile_and_no_local_zone_moves_it(writer):
    text = getattr(write, writer)(TRACK, start=BEFORE_MIDNIGHT)
    (flight,) = flights(text, timezone="Asia/Tokyo")
    slack_s = 12 if writer == "avidyne" else 4
    assert in_the_air(flight) == pytest.approx(flown_from(BEFORE_MIDNIGHT), abs=slack_s)
    signals = flight.signals
    at = signals.index(260)
    assert signals["altitude_ft"][at] == pytest.approx(1500, abs=3)
    assert signals["ground_speed_kt"][at] == pytest.approx(95, abs=4)
    assert signals["latitude_deg"][at] == pytest.approx(TRACK.lat[260], abs=0.003)
    assert signals["longitude_deg"][at] == pytest.approx(TRACK.lon[260], abs=0.003)
    if writer in ("dynon", "g3x_older", "fslogger"):
        assert signals["roll_deg"][at] == pytest.approx(-20, abs=1)
        assert signals["normal_g"][at] == pytest.approx(1.06, abs=0.06)
    else:
        assert not {"roll_deg", "pitch_deg", "normal_g", "airspeed_kt"} & signals.channels.keys()


@pytest.mark.parametrize("writer", ["avidyne", "gpx", "igc"])
def test_positions_alone_show_that_a_taxi_was_no_flight(writer):
    taxi = write.placed(circuit().assign(ground_speed_kt=8, altitude_ft=500))
    assert flights(getattr(write, writer)(taxi)) == []


def test_an_avidyne_log_with_no_fix_is_a_ground_run_unless_the_engine_says_otherwise():
    text = write.avidyne(TRACK.assign(lat=0, lon=0))
    with pytest.raises(EmptyRecordingError):
        read_all(text.replace(",2500,", ",1000,"))
    with pytest.raises(RecordingError, match="ran as in flight, but"):
        read_all(text)


def test_a_row_of_totals_is_no_sample():
    (flight,) = flights(write.g3x_older(TRACK) + "Total,,9,-33,-20,4,4,900,4,9,9,1\n")
    assert len(flight.signals) == len(TRACK)


def test_dynon_power_ups_are_dated_apart_and_one_with_no_fix_is_undated():
    later = START + timedelta(days=2)
    text = write.dynon(TRACK, fix_s=200)
    text += write.dynon(write.placed(circuit(seed=1)), fix_s=999, header=False)
    text += write.dynon(write.placed(circuit(seed=2)), later, header=False)
    first, second, undated = flights(text, "2024-05-20-N123AB-SN4321-16_4-USER_LOG_DATA.csv")
    assert in_the_air(first) == pytest.approx(flown_from(START), abs=3)
    assert in_the_air(second) == pytest.approx(flown_from(later), abs=3)
    assert (undated.origin, undated.aircraft) == (None, "N123AB")
    assert "no GPS date" in undated.warnings[0]


def test_a_power_up_is_told_from_a_shorter_one_before_it():
    brief = write.dynon(TRACK[:20], START - timedelta(days=1))
    (flight,) = flights(brief + write.dynon(TRACK[40:], header=False))
    assert in_the_air(flight) == pytest.approx(flown_from(START), abs=3)


def test_dynon_columns_have_our_conventions():
    (channels,) = (track.channels for each in read_all(write.dynon(TRACK)) for track in each.tracks)
    assert (channels["lateral_g"][0], channels["engine1_cht_degf"][0]) == (-0.05, 230)
    assert not {"angle_of_attack_deg", "engine2_rpm"} & channels.keys()


def test_a_gps_clock_without_its_seconds_still_dates_the_log():
    header, *rows = (line.split(",") for line in write.dynon(TRACK[25:]).splitlines())
    text = "\n".join(map(",".join, [header, *([a, b[:-3], *rest] for a, b, *rest in rows)]))
    assert flights(text)[0].origin == START + timedelta(seconds=25)


def test_gps_times_that_a_spreadsheet_made_into_numbers_are_refused():
    with pytest.raises(RecordingError, match="GPS times such as '45429,58"):
        read_all(re.sub(r"2024-05-17 [\d:]+", '"45429,58"', write.dynon(TRACK)))


def test_a_log_sorted_newest_first_is_refused():
    header, *rows = write.dynon(TRACK).splitlines(keepends=True)
    with pytest.raises(RecordingError, match="rows are out of order"):
        read_all("".join([header, *reversed(rows)]))


def test_avidyne_skipped_ticks_and_lost_rows_leave_the_speed_alone():
    lines = write.avidyne(TRACK).splitlines(keepends=True)
    del lines[4 + 36]
    (flight,) = flights("".join(lines))
    cruise = flight.signals["ground_speed_kt"][
        flight.signals.index(140) : flight.signals.index(440)
    ]
    assert cruise == pytest.approx(95, abs=8)
    assert np.nanmin(flight.signals["air_temp_degc"]) == 12


def test_an_avidyne_clock_that_is_set_back_moves_only_the_rows_before():
    early = write.avidyne(TRACK[:30], START + timedelta(seconds=84))
    (flight,) = flights(early + "".join(write.avidyne(TRACK[30:]).splitlines(keepends=True)[4:]))
    assert in_the_air(flight) == pytest.approx(flown_from(START), abs=12)


def test_an_avidyne_log_that_starts_at_midnight_opens_with_a_row_of_the_day_before():
    midnight = datetime(2024, 3, 2, tzinfo=UTC)
    (flight,) = flights(write.avidyne(TRACK, midnight))
    assert in_the_air(flight) == pytest.approx(flown_from(midnight), abs=12)


def test_real_logs(recordings):
    folder = recordings / "other-recorders"
    (sr22,) = flights(content_of(folder / "avidyne-sr22.log.gz"))
    labelled = [datetime(2006, 2, 12, *each, tzinfo=UTC) for each in [(15, 27, 42), (18, 45, 18)]]
    assert in_the_air(sr22) == pytest.approx([each.timestamp() for each in labelled], abs=12)
    assert np.nanmax(sr22.signals["ground_speed_kt"]) < 230

    (ground_run,) = read_all(content_of(folder / "dynon-skyview-ground-run.csv.gz"))
    assert (ground_run.format, clean(ground_run)) == ("dynon_skyview", [])

    (cruise,) = flights(content_of(folder / "g3x-older-clip.csv.gz"))
    assert cruise.airborne.all() and f"{cruise.origin:%F %H:%M}" == "2020-01-31 04:12"
    assert cruise.signals["normal_g"] == pytest.approx(1, abs=0.05)

    (simulated,) = flights(content_of(folder / "msfs.csv.gz"))
    seconds = np.ravel(runs(simulated.airborne)) / simulated.signals.rate_hz
    assert seconds == pytest.approx([0, 51, 98, 300], abs=3)  # It holds a stop-and-go.
    assert simulated.signals["roll_deg"][0] == pytest.approx(-13.6, abs=0.1)

    # It passes 60 kt in row 173, and rotates at 120 kt or more, 11 to 16 rows later.
    (q400,) = flights(content_of(folder / "q400.csv.gz"))
    assert runs(q400.airborne)[0] == pytest.approx((186, 3504), abs=4)


def test_an_avidyne_log_of_positions_alone_and_a_foreflight_log_with_summary_rows(recordings):
    folder = recordings.parent / "cases"
    (flight,) = flights(content_of(folder / "avidyne-position-only.log.gz"))
    assert len(runs(flight.airborne)) == 1 and not flight.airborne[-1]
    assert 170 < np.nanmax(flight.signals["ground_speed_kt"]) <= 176
    (flight,) = flights(content_of(folder / "foreflight-summary-rows.csv.gz"))
    assert (flight.aircraft, len(runs(flight.airborne))) == ("TEST1", 1)
