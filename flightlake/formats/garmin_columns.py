"""The columns of Garmin's avionics and their conventions, which NGAFID's exports keep."""

from collections.abc import Mapping, Sequence

from flightlake.formats.columns import Headings, Pick
from flightlake.formats.samples import Samples
from flightlake.numerics.arrays import Floats, fill_gaps
from flightlake.numerics.statistics import known, median
from flightlake.profile.decoding import DecodingSettings

_OF_AN_ENGINE = {
    "rpm": ("RPM",),
    "manifold_inhg": ("MAP",),
    "n1_pct": ("N1", "NG"),
    "fuel_flow_gph": ("FFlow",),
    "fuel_flow_pph": ("FFlow",),
    "oil_pressure_psi": ("OilP",),
    "oil_temp_degf": ("OilT",),
    "cht_degf": ("CHT#", "CHT"),
    "egt_degf": ("EGT#", "EGT"),
}
COLUMNS = {
    "latitude_deg": ("Latitude",),
    "longitude_deg": ("Longitude",),
    "altitude_ft": ("AltB", "AltInd", "AltP"),
    "gps_altitude_ft": ("AltGPS", "AltMSL"),
    "radio_altitude_ft": ("RALT",),
    "airspeed_kt": ("IAS",),
    "ground_speed_kt": ("GndSpd",),
    "vertical_speed_fpm": ("VSpd",),
    "pitch_deg": ("Pitch",),
    "roll_deg": ("Roll",),
    "heading_deg": ("HDG",),
    "normal_g": ("NormAc", "Normal Acceleration (G)"),
    "lateral_g": ("LatAc", "Lateral Acceleration (G)"),
    "flaps": ("Flaps",),
    "msl_altitude_ft": ("AltMSL",),
    "terrain_height_ft": ("AltAGL", "AGL"),
    "altimeter_setting_inhg": ("BaroA", "Baro", "Baro Setting"),
    "true_airspeed_kt": ("TAS",),
    "magnetic_heading_deg": ("HDG",),
    "track_deg": ("TRK",),
    "variation": ("MagVar",),
    "wind_speed_kt": ("WndSpd",),
    "wind_direction_deg": ("WndDr",),
    "air_temp_degc": ("OAT",),
    "localizer_fsd": ("HCDI", "Horizontal Deviation"),
    "glideslope_fsd": ("VCDI", "Vertical Deviation"),
    "fuel_gal": ("FQty#",),
    "fuel_lb": ("FQty#",),
    "volts": ("volt1", "Volts1", "Supply Voltage"),
    "stall_warning": ("Stall Switch",),
    **{
        f"engine{n}_{quantity}": tuple(f"E{n} {column}" for column in columns)
        for n in (1, 2)
        for quantity, columns in _OF_AN_ENGINE.items()
    },
}


def picks(
    headings: Headings, profile: DecodingSettings, family: str, clock: Mapping[str, Sequence[str]]
) -> dict[str, Pick]:
    """Garmin's own names, then the words of any column that has been renamed, then the profile."""
    # A G5's AltMSL is its pressure altitude.
    ignore = (*profile.ignore, "AltMSL") if family == "g5" else profile.ignore
    found = headings.named({**clock, **COLUMNS}, ignore)
    profile = profile.model_copy(update={"ignore": ignore})
    return found | headings.by_words(profile, found, COLUMNS) | headings.mapped(profile, found)


def channels(read: Samples, family: str) -> dict[str, Floats]:
    """The picked channels in our conventions. `family` is g1000, g3x or g5."""
    found = read.channels()
    unmapped = found.keys() - read.profile.channels.keys()
    # Fuel is in gallons unless the log says otherwise.
    for name in unmapped:
        if name.endswith(("_lb", "_pph")) and not read.headings.unit(read.picks[name].index):
            del found[name]
    if family == "g1000":
        add_gravity(found, read)
    if family == "g5" and "lateral_g" in unmapped:
        found["lateral_g"] *= -1  # A G5 follows the slip ball, which rolls out of the turn.

    _to_true_north(found, unmapped, read, family)
    return found


def add_gravity(found: dict[str, Floats], read: Samples) -> None:
    """Older displays log the load's excess over 1 g. Later software and some exports do not."""
    if "normal_g" in found.keys() - read.profile.channels.keys() - read.guesses.keys():
        found["normal_g"] += median(known(found["normal_g"])) < 0.5


def _to_true_north(
    found: dict[str, Floats], unmapped: set[str], read: Samples, family: str
) -> None:
    """A G1000 logs a magnetic track, and the others a magnetic wind."""
    magnetic = unmapped & {"track_deg" if family == "g1000" else "wind_direction_deg"}
    variation = read.numbers("variation") if "variation" in read.picks else None
    if variation is None or not (abs(variation) <= 180).any():
        for name in magnetic:
            del found[name]
        return
    # A G1000 gives the variation as east positive, and the others as west positive.
    east = fill_gaps(variation) * (1 if family == "g1000" else -1)
    for name in magnetic:
        found[name] = (found[name].T + east).T % 360
    if "magnetic_heading_deg" in unmapped and "true_heading_deg" not in found:
        found["true_heading_deg"] = (found["magnetic_heading_deg"].T + east).T % 360
        read.picks["true_heading_deg"] = read.picks["magnetic_heading_deg"]
