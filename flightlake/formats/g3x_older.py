"""The older Garmin G3X log: one header row of long names, timed in milliseconds from power-up."""

from collections.abc import Iterator

from flightlake.formats import garmin_columns, power_ups
from flightlake.formats.known_columns import KnownTable
from flightlake.formats.recording import Recording
from flightlake.formats.source import Source

_COLUMNS = {
    "time_s": ("Power Timestamp",),
    "time": ("UTC Time",),
    "date": ("UTC Date",),
    "latitude_deg": ("Latitude",),
    "longitude_deg": ("Longitude",),
    "altitude_ft": ("Baro Altitude", "Pressure Altitude"),
    "gps_altitude_ft": ("GPS Altitude",),
    "altimeter_setting_inhg": ("Baro Setting",),
    "airspeed_kt": ("Indicated Airspeed",),
    "true_airspeed_kt": ("True Airspeed",),
    "ground_speed_kt": ("GPS Ground Speed",),
    "track_deg": ("GPS Ground Track",),
    "vertical_speed_fpm": ("Vertical Speed",),
    "pitch_deg": ("Pitch",),
    "roll_deg": ("Roll",),
    "heading_deg": ("Magnetic Heading",),
    "magnetic_heading_deg": ("Magnetic Heading",),
    "normal_g": ("Normal Accel",),
    "lateral_g": ("Lateral Accel",),
    "longitudinal_g": ("Longitudinal Accel",),
    "roll_rate_dps": ("Roll Rate",),
    "pitch_rate_dps": ("Pitch Rate",),
    "yaw_rate_dps": ("Yaw Rate",),
    "wind_speed_kt": ("Wind Speed",),
    "wind_direction_deg": ("Wind Direction",),
    "air_temp_degc": ("Outside Air Temp",),
    "localizer_fsd": ("Horizontal CDI Deflection",),
    "glideslope_fsd": ("Vertical CDI Deflection",),
    "fuel_gal": (),  # The installer names the tanks, so they are matched by their words.
    "volts": ("Volts",),
    "engine1_rpm": ("RPM",),
    "engine1_manifold_inhg": ("Manifold Press",),
    "engine1_fuel_flow_gph": ("Fuel Flow",),
    "engine1_oil_pressure_psi": ("Oil Press",),
    "engine1_oil_temp_degf": ("Oil Temp",),
    "engine1_cht_degf": ("CHT #",),
    "engine1_egt_degf": ("EGT #",),
}
_TABLE = KnownTable(("Power Timestamp", "UTC Date", "UTC Time"), _COLUMNS)

recognises = _TABLE.recognises


def decode(source: Source) -> Iterator[Recording]:
    read = _TABLE.read(source)
    channels = read.channels()
    garmin_columns.add_gravity(channels, read)
    yield from power_ups.recordings(source, "garmin_g3x_older", read, channels)
