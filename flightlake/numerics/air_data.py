"""Speeds and heights worked out from whichever channels a recorder has."""

import numpy as np

from flightlake.flight import Signals
from flightlake.numerics import units
from flightlake.numerics.arrays import Floats, nan_to

# Rounded, since further digits would change every seeded simulated flight.
FPS_PER_KT = round(units.KNOT_MPS / units.FOOT_M, 5)
GRAVITY_FPS2 = round(units.GRAVITY_MPS2 / units.FOOT_M, 3)


def true_from_calibrated(airspeed_kt: Floats, altitude_ft: Floats) -> Floats:
    return airspeed_kt / (1 - 6.875e-6 * altitude_ft) ** 2.128


def true_airspeed_kt(signals: Signals) -> Floats:
    """From calibrated airspeed in standard air; speed over the earth where there is none."""
    altitude = nan_to(0, signals.first_of("altitude_ft", "gps_altitude_ft"))
    true = true_from_calibrated(signals.first_of("airspeed_kt"), altitude)
    # An airspeed of zero is a reading below the instrument's range, as in a stall.
    if (slow := ~(true > 15)).any():
        climb_kt = nan_to(0, signals.first_of("vertical_speed_fpm")[slow]) / 60 / FPS_PER_KT
        true[slow] = np.hypot(signals.first_of("ground_speed_kt", "airspeed_kt")[slow], climb_kt)
    return true


def steadiest_altitude_ft(signals: Signals) -> Floats:
    """GPS altitude if it covers the flight, since barometric altitude jumps when it is set."""
    barometric = signals.first_of("altitude_ft")
    if "gps_altitude_ft" not in signals:
        return barometric
    satellite = signals.first_of("gps_altitude_ft")
    moving = ~(signals.first_of("airspeed_kt", "ground_speed_kt") < 30)
    seen = [np.count_nonzero(np.isfinite(each) & moving) for each in (satellite, barometric)]
    return satellite if seen[0] >= 0.98 * seen[1] else barometric
