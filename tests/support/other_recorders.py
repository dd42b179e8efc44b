"""The files that other recorders, phones and simulators would make of a made-up flight."""

from datetime import timedelta

import numpy as np
import pandas as pd
from synthetic import START, positions

FOOT_M, KNOT_MPS = 0.3048, 1852 / 3600


def placed(frame, latitude=-33.5, longitude=-20.25):
    """With the positions that its speed and heading give, far from any airport."""
    lat, lon = positions(frame, latitude, longitude).values()
    return frame.assign(lat=lat.round(7), lon=lon.round(7))


def _clock(frame, start, spelling):
    return [(start + timedelta(seconds=s)).strftime(spelling) for s in frame.time_s]


def _iso(frame, start):
    return _clock(frame, start, "%Y-%m-%dT%H:%M:%SZ")


def dynon(frame, start=START, fix_s=0, header=True):
    """One power-up, whose GPS has no date before `fix_s`."""
    dates = _clock(frame, start, "%Y-%m-%d %H:%M:%S")
    columns = {
        "Session Time": frame.time_s + 36.5,
        "GPS Date & Time": np.where(frame.time_s < fix_s, "UNKNOWN_DATE_TIME", dates),
        "Latitude (deg)": frame.lat,
        "Longitude (deg)": frame.lon,
        "Ground Speed (knots)": frame.ground_speed_kt,
        "Pitch (deg)": frame.pitch_deg,
        "Roll (deg)": frame.roll_deg,
        "Magnetic Heading (deg)": frame.heading_deg,
        "Indicated Airspeed (knots)": frame.airspeed_kt,
        "Pressure Altitude (ft)": frame.altitude_ft,
        "Lateral Accel (g)": 0.05,
        "Vertical Accel(g)": frame.normal_g,
        "Angle of Attack (%)": 40,
        "RPM L": 2400,
        "RPM R": 2400,
        "CHT L TEMPERATURE (deg C)": 100,
        "CHT R TEMPERATURE (deg C)": 110,
    }
    return pd.DataFrame(columns).to_csv(index=False, header=header)


def g3x_older(frame, start=START):
    """Its UTC time moves only every third second."""
    ticks = frame.assign(time_s=frame.time_s // 3 * 3)
    columns = {
        "UTC Date (yyyy-mm-dd)": _clock(ticks, start, "%Y-%m-%d"),
        "UTC Time (hh:mm:ss)": _clock(ticks, start, "%H:%M:%S"),
        "Power Timestamp (msec)": (frame.time_s * 1000 + 90_203).astype(int),
        "Latitude (WGS84 deg)": frame.lat,
        "Longitude (WGS84 deg)": frame.lon,
        "GPS Ground Speed (kt)": frame.ground_speed_kt,
        "Magnetic Heading (deg)": frame.heading_deg,
        "Baro Altitude (ft)": frame.altitude_ft,
        "Indicated Airspeed (kt)": frame.airspeed_kt,
        "Pitch (deg)": frame.pitch_deg,
        "Roll (deg)": frame.roll_deg,
        "Normal Accel (G)": (frame.normal_g - 1).round(3),
    }
    return pd.DataFrame(columns).to_csv(index=False)


def avidyne(frame, start=START, every_s=6.25):
    """Rows a little over 6 s apart, with their times cut down to a multiple of 6 s."""
    at_s = np.arange(frame.time_s.iloc[0], frame.time_s.iloc[-1], every_s)
    clock = _clock(pd.DataFrame({"time_s": at_s // 6 * 6}), start, "%H:%M:%S")
    lat, lon, feet = (
        np.interp(at_s, frame.time_s, frame[n]) for n in ("lat", "lon", "altitude_ft")
    )
    lines = [
        "Avidyne Engine Data Log; DAU Software ID: 5.0",
        f"{start.month}/{start.day}/{start:%y %H:%M:%S}",
        '"TIME","LAT","LON","PALT","C1","C2","OAT","RPM","MBUS"',
        f"{start - timedelta(seconds=6):%H:%M:%S},-0.0000,-0.0000,-16000, 0,0,-40,0,0.0",
    ]
    for row in zip(clock, lat, lon, feet, strict=True):
        lines.append("{},{:.4f},{:.4f},{:.0f}, 300,340,12,2500,27.9".format(*row))
    return "\r\n".join(lines) + "\r\n"


def fslogger(frame, start=START):
    columns = {
        "Time": frame.time_s,
        "ABSOLUTE_TIME": (frame.time_s + start.timestamp() + 62_135_596_800).astype(int),
        "Plane_Altitude": frame.altitude_ft,
        "Indicated_Altitude": frame.altitude_ft,
        "Airspeed_True": frame.airspeed_kt,
        "Airspeed_Indicated": frame.airspeed_kt,
        "Plane_Pitch_Degrees": -frame.pitch_deg,
        "Plane_Bank_Degrees": -frame.roll_deg,
        "Plane_Heading_Degrees_True": frame.heading_deg,
        "Plane_Latitude": frame.lat,
        "Plane_Longitude": frame.lon,
    }
    return pd.DataFrame(columns).to_csv(index=False)


def _course(frame):
    return frame.heading_deg.where(frame.ground_speed_kt > 0, -1)


def foreflight_csv(frame, start=START):
    columns = {
        "Timestamp": frame.time_s + start.timestamp(),
        "Latitude": frame.lat,
        "Longitude": frame.lon,
        "Altitude": frame.altitude_ft,
        "Course": _course(frame),
        "Speed": frame.ground_speed_kt,
        "Bank": frame.roll_deg + 40,
        "Pitch": frame.pitch_deg,
        "Horizontal Error": frame.get("error_m", 5),
        "Vertical Error": frame.get("error_m", 8),
    }
    summary = 'Pilot,Tail Number,Start Time,End Time\n"Ruiz, Ana","N123AB",1,2\n'
    return summary + pd.DataFrame(columns).to_csv(index=False)


def kml(frame, start=START):
    points = "".join(
        f"<when>{when}</when>\n"
        f"<gx:coord>{row.lon} {row.lat} {row.altitude_ft * FOOT_M:.2f}</gx:coord>\n"
        for when, row in zip(_iso(frame, start), frame.itertuples(), strict=True)
    )
    named = {"course": _course(frame), "speed_kts": frame.ground_speed_kt, "bank": frame.roll_deg}
    arrays = "".join(
        f'<gx:SimpleArrayData name="{name}">\n'
        + "".join(f"<gx:value>{each}</gx:value>\n" for each in values)
        + "</gx:SimpleArrayData>\n"
        for name, values in named.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2" '
        'xmlns:gx="http://www.google.com/kml/ext/2.2">\n<Document><Placemark><gx:Track>\n'
        f"<altitudeMode>absolute</altitudeMode>\n{points}</gx:Track></Placemark>\n"
        f"<ExtendedData><SchemaData>{arrays}</SchemaData>\n"
        '<Data name="tailNumber"><value>N123AB</value></Data></ExtendedData></Document></kml>\n'
    )


def gpx(*frames, start=START):
    """A track for each frame."""
    tracks = "".join(
        "<trk><trkseg>\n"
        + "".join(
            f'<trkpt lat="{row.lat}" lon="{row.lon}"><ele>{row.altitude_ft * FOOT_M:.2f}</ele>'
            f"<time>{when}</time><extensions><hr>90</hr></extensions></trkpt>\n"
            for when, row in zip(_iso(frame, start), frame.itertuples(), strict=True)
        )
        + "</trkseg></trk>\n"
        for frame in frames
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!-- From a <phone> -->\n'
        f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n{tracks}</gpx>\n'
    )


def igc(frame, start=START):
    def angle(degrees, width, sides):
        whole, thousandths = divmod(round(abs(degrees) * 60_000), 60_000)
        return f"{whole:0{width}}{thousandths:05}{sides[degrees < 0]}"

    lines = ["AXXX001", f"HFDTEDATE:{start:%d%m%y},01", "HFGTYGLIDERTYPE:ASK 21"]
    lines += ["HFGIDGLIDERID:N123AB", "I013638ENL"]
    for clock, row in zip(_clock(frame, start, "%H%M%S"), frame.itertuples(), strict=True):
        metres = f"{round(row.altitude_ft * FOOT_M):05}"
        place = angle(row.lat, 2, "NS") + angle(row.lon, 3, "EW")
        lines.append(f"B{clock}{place}A{metres}{metres}042")
    return "\r\n".join(lines) + "\r\n"


def acmi(objects, start=START):
    """`objects` gives each id's frame and opening facts. A value is written only as it changes."""
    lines = []
    for key, (frame, facts) in objects.items():
        before = [None] * 7
        for row in frame.itertuples():
            place = [round(row.lon + 21, 7), round(row.lat + 34, 7), row.altitude_ft * FOOT_M]
            now = [*place, row.roll_deg, row.pitch_deg, row.heading_deg, row.airspeed_kt * KNOT_MPS]
            *fields, speed = (
                "" if a == b else f"{a:.7f}" for a, b in zip(now, before, strict=True)
            )
            line = f"{key},T={'|'.join(fields)}" + (f",IAS={speed}" if speed else "")
            if now != before:
                lines.append((row.time_s, line if before[0] is not None else f"{line},{facts}"))
            before = now
    opening = (
        f"\ufeffFileType=text/acmi/tacview\nFileVersion=2.2\n0,ReferenceTime={start:%FT%T}Z\n"
        "0,ReferenceLongitude=-21,ReferenceLatitude=-34\n"
        "0,Briefing=Take off\\, then land.\\\n99,T=1|1|1,Type=Air+FixedWing\n// A comment, too\n"
    )
    return opening + "".join(f"#{at}\n{line}\n" for at, line in sorted(lines))
