"""Dynon SkyView user logs: one header row, and every power-up since the last download."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from flightlake.formats import power_ups
from flightlake.formats.known_columns import KnownTable
from flightlake.formats.recording import Recording
from flightlake.formats.source import Source

# Its angle of attack is a percentage, and its track and wind do not say which north they are from.
# "RPM R" and "Fuel Flow 2" are a second ignition and a return line, not a second engine.
_COLUMNS = {
    "time_s": ("Session Time",),
    "time": ("GPS Date & Time",),
    "latitude_deg": ("Latitude",),
    "longitude_deg": ("Longitude",),
    "altitude_ft": ("Pressure Altitude",),
    "gps_altitude_ft": ("GPS Altitude",),
    "msl_altitude_ft": ("GPS Altitude",),
    "airspeed_kt": ("Indicated Airspeed",),
    "true_airspeed_kt": ("True Airspeed",),
    "ground_speed_kt": ("Ground Speed",),
    "vertical_speed_fpm": ("Vertical Speed",),
    "pitch_deg": ("Pitch",),
    "roll_deg": ("Roll",),
    "heading_deg": ("Magnetic Heading",),
    "magnetic_heading_deg": ("Magnetic Heading",),
    "normal_g": ("Vertical Accel",),
    "lateral_g": ("Lateral Accel",),
    "wind_speed_kt": ("Wind Speed",),
    "air_temp_degc": ("OAT",),
    "flaps_deg": ("Flaps Position",),
    "fuel_gal": ("Fuel Level #",),
    "volts": ("Volts 1",),
    "engine1_rpm": ("RPM L",),
    "engine1_manifold_inhg": ("Manifold Pressure",),
    "engine1_fuel_flow_gph": ("Total Fuel Flow", "Fuel Flow 1"),
    "engine1_oil_pressure_psi": ("Oil Pressure",),
    "engine1_oil_temp_degf": ("Oil Temp",),
    # The installer names the probes, so other spellings are left to be matched by their words.
    "engine1_cht_degf": ("CHT #", "CHT # Temperature"),
    "engine1_egt_degf": ("EGT #", "EGT # Temperature"),
}
# Only the file's name says which aircraft it is, as in 2024-05-17-N123AB-SN4321-16_4-USER_LOG_DATA.
_FILE_NAME = re.compile(r"\d{4}-\d\d-\d\d-([\w-]{2,10})-SN(\d+)-")
_TABLE = KnownTable(("Session Time", "GPS Date & Time"), _COLUMNS)

recognises = _TABLE.recognises


def decode(source: Source) -> Iterator[Recording]:
    read = _TABLE.read(source)
    channels = read.channels()
    if "lateral_g" in channels.keys() - source.profile.channels.keys():
        channels["lateral_g"] *= -1  # It follows the slip ball, which rolls out of the turn.
    named = _FILE_NAME.match(PurePosixPath(source.name).name)
    aircraft, serial = named.groups() if named else (None, None)
    # A display whose tail number was never set gives its maker's name.
    aircraft = None if aircraft == "DYNON" else aircraft
    for recording in power_ups.recordings(source, "dynon_skyview", read, channels):
        yield replace(recording, aircraft=aircraft, serial=serial)
