"""An airspeed from a blocked pitot tube. Only the speed over the ground can show one."""

import numpy as np

from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, Mask, nan_to, slope
from flightlake.numerics.spans import close_gaps, runs
from flightlake.numerics.statistics import spread
from flightlake.tasks.cleaning.sensors.readings import Readings

_BLOCKED = "The airspeed was false {when}, as from a blocked pitot tube, and is left out there."
# An airspeed reads nothing in a stall too, but not for long at this speed over the ground.
_NO_READING_KT, _FLYING_KT, _BLOCKED_S = 25, 60, 30
# No wind is stronger than this, at sea level and for each foot above it.
_WIND_KT, _WIND_KT_PER_FT = 70, 0.005
# Trapped air keeps its pressure while the aircraft climbs or descends by this much.
_TRAPPED_HPA_PER_S, _TRAPPED_CLIMB_HPA, _TRAPPED_ERROR_KT = 0.04, 10, 30


def blank_blocked_pitot(readings: Readings) -> None:
    if not readings.has("airspeed_kt", "ground_speed_kt"):
        return
    airspeed, ground_speed = readings["airspeed_kt"], readings["ground_speed_kt"]
    altitude = nan_to(0, np.fmax(readings["altitude_ft"], readings["gps_altitude_ft"]))
    tailwind_kt = ground_speed - air_data.true_from_calibrated(airspeed, altitude)
    strongest_kt, no_reading = _WIND_KT + _WIND_KT_PER_FT * altitude, airspeed < _NO_READING_KT
    evidence = (tailwind_kt > strongest_kt) | (no_reading & (ground_speed > _FLYING_KT))
    # Ice closes a tube gradually, so the readings on the way down are false too.
    doubtful = (tailwind_kt > strongest_kt / 3) | no_reading

    blocked = _trapped_air(readings, tailwind_kt)
    for first, last in runs(close_gaps(doubtful, 5)):
        if evidence[first:last].sum() >= _BLOCKED_S * readings.rate_hz:
            blocked[first:last] = True
    for first, last in runs(close_gaps(blocked, _BLOCKED_S * readings.rate_hz)):
        samples = readings.at_full_rate(first, last)
        # The avionics work the last three out from the airspeed.
        for name in ("airspeed_kt", "true_airspeed_kt", "wind_speed_kt", "wind_direction_deg"):
            readings.blank(name, samples)
        readings.report(_BLOCKED, samples)


def _trapped_air(readings: Readings, tailwind_kt: Floats) -> Mask:
    """With its drain blocked too, the tube reads faster as it climbs and slower as it descends."""
    static_hpa = 1013.25 * (1 - 6.875e-6 * readings["altitude_ft"]) ** 5.256
    impact_hpa = 1013.25 * ((1 + 0.2 * (readings["airspeed_kt"] / 661.5) ** 2) ** 3.5 - 1)
    total_hpa = static_hpa + impact_hpa
    steady = np.abs(slope(total_hpa, readings.rate_hz, 6)) < _TRAPPED_HPA_PER_S
    trapped = np.zeros(len(steady), bool)
    for first, last in runs(steady, _BLOCKED_S * readings.rate_hz):
        climb_hpa = spread(static_hpa[first:last])
        trapped[first:last] = (
            climb_hpa > max(_TRAPPED_CLIMB_HPA, 5 * spread(total_hpa[first:last]))
            and spread(tailwind_kt[first:last]) > _TRAPPED_ERROR_KT
        )
    return trapped
