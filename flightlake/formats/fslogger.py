"""fsLogger's logs of Microsoft Flight Simulator: SimConnect's names, in feet, knots and degrees."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from flightlake.formats import times
from flightlake.formats.known_columns import KnownTable
from flightlake.formats.recording import Recording
from flightlake.formats.row_clock import row_stamps
from flightlake.formats.source import Source

# Its accelerations leave out gravity, and its axes are not ours, so load and rates are derived.
_COLUMNS = {
    "time_s": ("Time",),
    "absolute_time": ("ABSOLUTE_TIME",),
    "latitude_deg": ("Plane_Latitude",),
    "longitude_deg": ("Plane_Longitude",),
    "altitude_ft": ("Indicated_Altitude",),
    "gps_altitude_ft": ("Plane_Altitude",),
    "msl_altitude_ft": ("Plane_Altitude",),
    "airspeed_kt": ("Airspeed_Indicated",),
    "true_airspeed_kt": ("Airspeed_True",),
    "pitch_deg": ("Plane_Pitch_Degrees",),
    "roll_deg": ("Plane_Bank_Degrees",),
    "heading_deg": ("Plane_Heading_Degrees_True",),
    "true_heading_deg": ("Plane_Heading_Degrees_True",),
    "magnetic_heading_deg": ("Plane_Heading_Degrees_Magnetic",),
    "angle_of_attack_deg": ("Incidence_Alpha",),
    "elevator": ("Elevator_Deflection",),
    "aileron": ("Aileron_Left_Deflection",),
    "rudder": ("Rudder_Deflection",),
    "flaps_deg": ("Trailing_Edge_Flaps_Left_Angle",),
    "engine1_rpm": ("General_Eng_RPM_1",),
}
# Other loggers use SimConnect's names with other units, so all of these must be there.
_NAMES = ("ABSOLUTE_TIME", "Time", "Plane_Altitude", "Indicated_Altitude", "Airspeed_True")
# ABSOLUTE_TIME counts seconds from the year 1.
_BEFORE_1970_S = -times.midnight_s(date.min)
_TABLE = KnownTable(_NAMES, _COLUMNS)

recognises = _TABLE.recognises


def decode(source: Source) -> Iterator[Recording]:
    read = _TABLE.read(source)
    channels = read.channels()
    for name in channels.keys() & {"pitch_deg", "roll_deg"} - source.profile.channels.keys():
        channels[name] *= -1  # The simulator counts nose down and left wing down as positive.
    stamps, origin = row_stamps(read, source)
    if origin is None and "absolute_time" in read.picks:
        starts = read.numbers("absolute_time") - _BEFORE_1970_S - stamps
        # A pause in the simulator stops its clock, so the first row's is taken.
        origin = next(map(times.instant, starts[np.isfinite(starts)]), None)
    yield replace(read.recording("fslogger", stamps, channels), origin=origin)
