"""Small made-up flights with known answers, and the files that recorders would make of them."""

import gzip
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from flightlake.formats import Source, decode, recordings
from flightlake.numerics.units import NM_PER_DEGREE
from flightlake.profile import Profile
from flightlake.tasks.cleaning import clean

START = datetime(2024, 5, 17, 14, 0, tzinfo=UTC)
LIFT_OFF_S, TOUCHDOWN_S = 80, 520


def circuit(rate_hz=1, field_ft=500, seed=0):
    """Ten minutes: stand, take off, climb 1,000 ft, turn left, descend, land and stand."""
    t = np.arange(600 * rate_hz) / rate_hz
    wobble = np.random.default_rng(seed).normal(0, 1, (4, len(t)))
    height = np.interp(t, [LIFT_OFF_S, 180, 400, TOUCHDOWN_S], [0, 1000, 1000, 0])
    speed = np.interp(t, [60, LIFT_OFF_S, 120, 450, TOUCHDOWN_S, 545], [0, 60, 95, 95, 60, 0])
    roll = np.interp(t, [250, 254, 274, 278], [0, -20, -20, 0])
    frame = {
        "time_s": t,
        "altitude_ft": field_ft + height + 0.3 * wobble[0],
        "airspeed_kt": speed,
        "ground_speed_kt": speed,
        "pitch_deg": 2 + np.gradient(height) * rate_hz / 3 + 0.1 * wobble[1],
        "roll_deg": roll + 0.2 * wobble[2],
        "heading_deg": (30 + np.cumsum(roll) / rate_hz / 5) % 360,
        "normal_g": 1 / np.cos(np.radians(roll)) + 0.01 * wobble[3],
    }
    return pd.DataFrame(frame).round(4 if rate_hz > 4 else 2)


def positions(frame, latitude, longitude):
    """The two columns of position that its ground speed and heading give, from that place."""
    step_deg = frame.ground_speed_kt * np.gradient(frame.time_s) / 3600 / NM_PER_DEGREE
    heading = np.radians(frame.heading_deg)
    north, east = np.cumsum(step_deg * np.cos(heading)), np.cumsum(step_deg * np.sin(heading))
    return {
        "latitude_deg": latitude + north,
        "longitude_deg": longitude + east / np.cos(np.radians(latitude)),
    }


def one_after_another(*frames, apart_s=1):
    joined, start = [], 0
    for frame in frames:
        joined.append(frame.assign(time_s=frame.time_s + start))
        start = joined[-1].time_s.iloc[-1] + apart_s
    return pd.concat(joined, ignore_index=True)


def dated(frame, start=START, aircraft="N1"):
    times = [(start + timedelta(seconds=s)).isoformat() for s in frame.time_s]
    return frame.drop(columns="time_s").assign(time=times, aircraft=aircraft)


def log_of_day(day, aircraft="N1"):
    """The CSV text of a circuit flown that many days after `START`, with noise of its own."""
    return dated(circuit(seed=day), START + timedelta(days=day), aircraft).to_csv(index=False)


def g1000(frame, start=START, offset_h=-5, date_format="%Y-%m-%d"):
    local = [start + timedelta(hours=offset_h, seconds=s) for s in frame.time_s]
    lines = [
        '#airframe_info, log_version="1.00", airframe_name="Cessna 172S", system_id="00A1",',
        "#yyy-mm-dd, hh:mm:ss, hh:mm, ident, degrees, ft Baro, kt, kt, deg, deg, G, deg, volts",
        "  Lcl Date, Lcl Time, UTCOfst, AtvWpt, Latitude, AltB, IAS, GndSpd,"
        " Pitch, Roll, NormAc, HDG, volt1",
    ]
    for when, row in zip(local, frame.itertuples(), strict=True):
        cells = [
            when.strftime(date_format),
            f"{when:%H:%M:%S}",
            f"{offset_h:+03d}:00",
            "KXYZ",
            47.9,
        ]
        cells += [row.altitude_ft, row.airspeed_kt, row.ground_speed_kt, row.pitch_deg]
        cells += [row.roll_deg, round(row.normal_g - 1, 2), row.heading_deg, 27.9]
        lines.append(",".join(f"{cell:>9}" for cell in cells))
    return "\n".join(lines) + "\n"


def ngafid(frame):
    columns = {
        "#AltAGL": ("#ft agl", frame.altitude_ft - frame.altitude_ft[0]),
        "AltB": ("ft Baro", frame.altitude_ft),
        "E1 CHT1": ("deg F", 300),
        "E1 CHT2": ("deg F", 340),
        "E1 RPM": ("rpm", 800 + 15 * frame.airspeed_kt),
        "FQtyL": ("gals", 20),
        "FQtyR": ("gals", 18),
        "GndSpd": ("kt", frame.ground_speed_kt),
        "HDG": ("deg", frame.heading_deg),
        "IAS": ("kt", frame.airspeed_kt),
        "MagVar": ("deg", 3),
        "NormAc": ("G", frame.normal_g - 1),
        "Pitch": ("deg", frame.pitch_deg),
        "Roll": ("deg", frame.roll_deg),
        "TRK": ("deg", frame.heading_deg),
    }
    rows = pd.DataFrame({name: values for name, (_, values) in columns.items()}).round(2)
    units = ",".join(unit for unit, _ in columns.values())
    return f"{','.join(columns)}\n{units}\n{rows.to_csv(index=False, header=False)}"


def _source(content, name, profile):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    data = content.encode() if isinstance(content, str) else content
    return Source(name, data, Profile(**profile))


def read(content, name="log.csv", **profile):
    return decode(_source(content, name, profile))


def read_all(content, name="log", **profile):
    """Each recording of a file that may hold several."""
    return list(recordings(_source(content, name, profile)))


def content_of(path):
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix == ".gz" else data


def read_file(path, **profile):
    return read(content_of(path), path.name, **profile)


def flights(content, **options):
    return clean(read(content, **options))


def flight(content, **options):
    (only,) = flights(content, **options)
    return only
