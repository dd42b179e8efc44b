"""The kind of aircraft, judged by how it flew."""

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.numerics.arrays import Mask, slope
from flightlake.numerics.spans import close_gaps, drop_short, runs
from flightlake.numerics.statistics import known, median, percentiles
from flightlake.reference.aircraft import AircraftType

_CHANNELS = ("airspeed_kt", "ground_speed_kt", "altitude_ft", "pitch_deg", "roll_deg")
# A hover is this slow over the ground and through the air, level, and for this long.
_HOVER_GROUND_KT, _HOVER_AIR_KT, _HOVER_ATTITUDE_DEG, _HOVER_S = 10, 20, 15, 20
# Lower than this, a wrong air/ground state could make a stop on the runway look like a hover.
_HOVER_FT = 100
# Between the hover and this speed, a helicopter's nose is this far from where it rests.
_STILL_KT, _TRANSITION_KT, _TILT_DEG = 2, 40, 3
# No light aircraft cruises this fast by its airspeed, or over the ground with a tailwind.
_FAST_AIR_KT, _FAST_GROUND_KT = 215, 300
# Nor does one both cruise at the first of these and never fly slower than the second.
_BRISK_KT, _SLOWEST_KT = 185, 105
# An airliner may have an upset or two. More, below its cruising speed, are exercises or tests.
_AIRLINE_KT = 260
_STEEP_BANK_DEG, _STEEP_UP_DEG, _STEEP_DOWN_DEG, _EPISODES = 35, 25, -12, 3
_AEROBATIC_BANK_DEG, _EPISODE_GAP_S = 70, 30


def type_from_performance(flight: Flight) -> AircraftType:
    """A type with no figures. It is a trainer unless the flight shows otherwise."""
    signals = flight.signals
    channels = {name: signals.first_of(name) for name in _CHANNELS}
    seconds = Signals(signals.rate_hz, 0, channels | {"airborne": flight.airborne.astype(float)})
    seconds = seconds.resampled(1.0)
    flying = seconds["airborne"] > 0.5
    if _hovered(seconds, flying) or _tilted_to_accelerate(seconds):
        return AircraftType(category="helicopter")
    if not _fast(seconds, flying):
        return AircraftType(category="trainer")
    bank, pitch = np.abs(seconds["roll_deg"]), seconds["pitch_deg"]
    steep = (bank > _STEEP_BANK_DEG) | (pitch > _STEEP_UP_DEG) | (pitch < _STEEP_DOWN_DEG)
    aerobatic = drop_short(bank > _AEROBATIC_BANK_DEG, 2)
    # An upset rolls that far once or twice. A fighter may do so again and again within one episode.
    if _episodes(aerobatic) >= 2 or len(runs(aerobatic)) >= _EPISODES:
        return AircraftType(category="trainer", fast_jet=True)
    at_airline_speed = np.mean(seconds["airspeed_kt"][flying] > _AIRLINE_KT) > 0.1
    exercises = _episodes(steep) >= _EPISODES and not at_airline_speed
    return AircraftType(category="trainer" if exercises else "transport")


def _hovered(seconds: Signals, flying: Mask) -> bool:
    """Slow flight into a strong wind has airspeed, and a spin or a stall turn is not level."""
    altitude = seconds["altitude_ft"]
    # The higher airfield counts, so that no stop at either is above the ground.
    field_ft = np.fmax.reduce(altitude[~flying], initial=np.nan)
    still = (seconds["ground_speed_kt"] < _HOVER_GROUND_KT) & ~(
        seconds["airspeed_kt"] > _HOVER_AIR_KT
    )
    tilt = np.maximum(np.abs(seconds["pitch_deg"]), np.abs(seconds["roll_deg"]))
    hovering = flying & still & (tilt < _HOVER_ATTITUDE_DEG) & (altitude > field_ft + _HOVER_FT)
    return bool(drop_short(hovering, _HOVER_S).any())


def _tilted_to_accelerate(seconds: Signals) -> bool:
    """A helicopter leaves nose down and arrives nose up. No aeroplane does both on a runway."""
    speed, pitch, altitude = (seconds[n] for n in ("ground_speed_kt", "pitch_deg", "altitude_ft"))
    still = (speed < _STILL_KT) & np.isfinite(pitch + altitude)
    if not still.any() or (np.abs(seconds["roll_deg"]) > 90).any():
        return False
    tilt = pitch - median(pitch[still])
    first_ft, last_ft = altitude[still][[0, -1]]
    low = np.minimum(np.abs(altitude - first_ft), np.abs(altitude - last_ft)) < _HOVER_FT
    slow = low & (speed > _HOVER_GROUND_KT) & (speed < _TRANSITION_KT)
    acceleration = slope(speed, 1, 3)
    leaving, arriving = (known(tilt[slow & (sense * acceleration > 0.7)]) for sense in (1, -1))
    if min(len(leaving), len(arriving)) < 5:
        return False
    return bool(median(leaving) < -_TILT_DEG and median(arriving) > _TILT_DEG)


def _fast(seconds: Signals, flying: Mask) -> bool:
    air = known(seconds["airspeed_kt"][flying])
    if len(air) > flying.sum() / 2:
        slowest, cruise = percentiles(air, 1, 90)
        return bool(cruise > _FAST_AIR_KT or (cruise > _BRISK_KT and slowest > _SLOWEST_KT))
    ground = known(seconds["ground_speed_kt"][flying])
    return bool(len(ground) and percentiles(ground, 90)[0] > _FAST_GROUND_KT)


def _episodes(mask: Mask) -> int:
    return len(runs(close_gaps(drop_short(mask, 2), _EPISODE_GAP_S)))
