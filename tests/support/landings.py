"""Made-up flights to real runways, whose every figure is known."""

import numpy as np
import pandas as pd
from synthetic import flight

from flightlake.numerics.units import FEET_PER_DEGREE
from flightlake.profile import Profile
from flightlake.tasks.context import Context

# The threshold of runway 35L at Grand Forks, which points due north and is 7,370 ft long.
KGFK_35L = (47.939098, -97.181198, 845)
MID_ATLANTIC = (40.0, -40.0, 845)
TOUCHDOWN_S, TOUCHDOWN_FT, SPEED_KT = 200, 1000, 65
# Seconds after the touchdown, with the height and the airspeed at each.
ENDINGS = {
    "full_stop": ([0, 25, 100], [0, 0, 0], [55, 0, 0]),
    "stop_and_go": ([0, 15, 25, 40, 100], [0, 0, 0, 0, 700], [55, 0, 0, 58, 75]),
    "touch_and_go": ([0, 8, 16, 100], [0, 0, 0, 900], [55, 38, 58, 75]),
    "go_around": ([-10, 0, 100], [60, 160, 1100], [65, 70, 75]),
}


def approach(ending="full_stop", threshold=KGFK_35L, right_ft=0, wind_kt=(0, 0)):
    """A clip that starts 1,200 ft up on a straight final, sinking at 360 ft/min.

    `wind_kt` is from ahead and from the right.
    """
    t = np.arange(301.0)
    after_s, heights, speeds = ENDINGS[ending]
    at = [0, *(TOUCHDOWN_S + np.array(after_s))]
    height = np.interp(t, at, [1200, *heights])
    airspeed = np.interp(t, [at[1] - 6, *at[1:]], [SPEED_KT, *speeds])
    ground_speed = np.maximum(airspeed - wind_kt[0], 0)
    north_ft = np.cumsum(ground_speed) * 1.68781
    north_ft += TOUCHDOWN_FT - north_ft[TOUCHDOWN_S]
    latitude, longitude, elevation_ft = threshold
    wobble = np.random.default_rng(0).normal(0, 0.1, (3, len(t)))
    return pd.DataFrame(
        {
            "time_s": t,
            "latitude_deg": latitude + north_ft / FEET_PER_DEGREE,
            "longitude_deg": longitude + right_ft / FEET_PER_DEGREE / np.cos(np.radians(latitude)),
            "altitude_ft": elevation_ft + height + wobble[0],
            # Above the ellipsoid, as a Garmin logs it.
            "gps_altitude_ft": elevation_ft + height - 90,
            "airspeed_kt": airspeed,
            "ground_speed_kt": ground_speed,
            "vertical_speed_fpm": 60 * np.gradient(height),
            "pitch_deg": 2 + wobble[1],
            "roll_deg": wobble[2],
            "true_heading_deg": np.degrees(np.arctan2(wind_kt[1], SPEED_KT)) % 360,
            "track_deg": 0.0,
            "normal_g": np.where(t == TOUCHDOWN_S, 1.3, 1 + wobble[0] / 10),
        }
    )


def in_context(frame, **settings):
    flown, profile = flight(frame), Profile(**settings)
    return flown, Context(flown, profile=profile), profile
