"""The channels that flightlake knows, each declared once."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Channel:
    name: str
    unit: str
    meaning: str
    low: float = -math.inf
    high: float = math.inf
    # Where the circle starts, for an angle that wraps.
    wraps_from: float | None = None
    # A jump this large out of steady values, and straight back, is a fault and not flight.
    spike: float = math.inf
    # The most that a sound sensor scatters. Denoising removes no more, so turbulence survives.
    noise: float = 0.0
    discrete: bool = False
    aliases: tuple[str, ...] = ()


_DECLARED = (
    Channel("latitude_deg", "deg", "Latitude, north positive", -90, 90, spike=0.02,
            aliases=("latitude", "lat", "latp")),
    Channel("longitude_deg", "deg", "Longitude, east positive", -180, 360, wraps_from=-180,
            spike=0.05, aliases=("longitude", "lon", "lonp")),
    Channel("altitude_ft", "ft", "Barometric altitude", -2000, 80_000, spike=150, noise=3,
            aliases=("altitude", "alt", "pressure altitude", "baro altitude")),
    Channel("gps_altitude_ft", "ft", "Satellite altitude, which no altimeter setting moves",
            -2000, 80_000, spike=150, noise=3, aliases=("gps altitude",)),
    Channel("radio_altitude_ft", "ft", "Height above the ground by radio altimeter", -20, 10_000,
            spike=500, noise=1, aliases=("radio altitude", "ralt")),
    Channel("airspeed_kt", "kt", "Indicated or calibrated airspeed", -5, 1000, spike=25,
            noise=0.5, aliases=("airspeed", "ias", "cas", "indicated airspeed")),
    Channel("ground_speed_kt", "kt", "Speed over the ground", -5, 1500, spike=25, noise=0.3,
            aliases=("ground speed", "gs", "gndspd")),
    Channel("vertical_speed_fpm", "fpm", "Rate of climb", -80_000, 80_000, spike=5000,
            noise=30, aliases=("vertical speed", "vs", "vspd", "ivv")),
    Channel("pitch_deg", "deg", "Pitch, nose up positive", -90, 90, spike=15, noise=0.15,
            aliases=("pitch", "pitch angle", "ptch")),
    Channel("roll_deg", "deg", "Bank, right wing down positive", -180, 360, wraps_from=-180,
            spike=35, noise=0.2, aliases=("roll", "roll angle", "bank")),
    Channel("heading_deg", "deg", "Heading, true or magnetic as recorded", -180, 360,
            wraps_from=0, spike=35, noise=0.2, aliases=("heading", "hdg")),
    Channel("normal_g", "g", "Load factor, 1 in level flight", -10, 15, spike=4, noise=0.01,
            aliases=("vertical acceleration", "load factor", "vrtg", "nz")),
    Channel("lateral_g", "g", "Sideways acceleration, right positive", -5, 5, spike=0.95,
            noise=0.005, aliases=("lateral acceleration", "latg", "ny")),
    Channel("longitudinal_g", "g", "Fore and aft acceleration, forward positive", -5, 5,
            spike=0.95, noise=0.005, aliases=("longitudinal acceleration", "nx")),
    Channel("roll_rate_dps", "dps", "Body roll rate", -900, 900, noise=0.3,
            aliases=("roll rate",)),
    Channel("pitch_rate_dps", "dps", "Body pitch rate", -500, 500, noise=0.2,
            aliases=("pitch rate",)),
    Channel("yaw_rate_dps", "dps", "Body yaw rate", -500, 500, noise=0.2, aliases=("yaw rate",)),
    Channel("angle_of_attack_deg", "deg", "Angle of attack", -90, 90, noise=0.15,
            aliases=("angle of attack", "aoa")),
    Channel("flight_path_deg", "deg", "Climb angle through the air", -90, 90, noise=0.2,
            aliases=("flight path angle", "fpa")),
    Channel("on_ground", "", "Air/ground switch, 1 on the ground", 0, 1, discrete=True,
            aliases=("weight on wheels", "wow", "air ground")),
    Channel("throttle", "", "Throttle, in the recorder's own scale"),
    Channel("elevator", "", "Elevator, in the recorder's own scale"),
    Channel("aileron", "", "Aileron, in the recorder's own scale"),
    Channel("rudder", "", "Rudder, in the recorder's own scale"),
    Channel("flaps", "", "Flaps, in the recorder's own scale"),
)  # fmt: skip

CHANNELS = {channel.name: channel for channel in _DECLARED}
