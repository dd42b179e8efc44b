"""When the aircraft was in the air, by Viterbi over the evidence of every sensor."""

import numpy as np

from flightlake.flight import Signals
from flightlake.models.kernels.two_states import two_state_viterbi
from flightlake.numerics.air_data import FPS_PER_KT, GRAVITY_FPS2
from flightlake.numerics.arrays import Floats, Mask, fill_gaps, nan_to, slope, unwrap
from flightlake.numerics.spans import close_gaps, drop_short, runs
from flightlake.numerics.statistics import median
from flightlake.reference.airports.table import Airports
from flightlake.tasks.cleaning import ground_evidence
from flightlake.tasks.cleaning.airfields import Airfields
from flightlake.tasks.cleaning.runway_timing import retimed
from flightlake.tasks.cleaning.seconds import Seconds

# A shorter time off the wheels is a bounce; a shorter time on them is a blip of the switch.
_BOUNCE_S, _BLIP_S = 10, 1.5
# A radio altimeter's reading moves this much as the aircraft rotates on its wheels.
_RADIO_ROLLING_FT = 2.5
# The evidence of a switch or a radio altimeter: near a runway, and where the motion is conclusive.
_CONTACT_ODDS, _DOUBTED_ODDS = 12.0, 1.0
# A change that one of them shows costs no more than this, since it need not look like a whole
# approach or climb.
_SENSED_COST = 25.0
_TAXI_KT = 25
# Faster than a car, or than a light aircraft's rejected take-off.
_ROAD_KT = 90


def airborne(seconds: Seconds, airports: Airports) -> Mask:
    """True at each of the flight's samples at which the aircraft was flying."""
    signals = seconds.signals
    evidence = ground_evidence.by_motion(seconds)
    costs = ground_evidence.change_costs(seconds)
    # The motion alone shows where the aircraft stopped, and so where the ground is.
    rough = two_state_viterbi(evidence, *costs)
    evidence += ground_evidence.by_airfields(Airfields(seconds, _stops(seconds, rough), airports))

    contact = _contact(seconds, rough)
    sensed, witnessed = np.full(len(seconds), np.nan), np.zeros(len(seconds), bool)
    if contact is not None:
        sensed = Signals(signals.rate_hz, 0, {"contact": contact}).resampled(1.0)["contact"]
        witnessed = np.isfinite(sensed) & ~_motion_is_conclusive(seconds)
        odds = np.where(witnessed, _CONTACT_ODDS, _DOUBTED_ODDS)
        evidence += nan_to(0, np.sign(sensed - 0.5)) * odds
        for cost in costs:
            np.minimum(cost, _SENSED_COST, out=cost, where=witnessed)
    flying = ~two_state_viterbi(evidence, *costs)

    flying = flying if flying.all() else drop_short(flying, _BOUNCE_S)
    for first, last in runs(flying):
        if not _really_flew(seconds, slice(first, last), sensed):
            flying[first:last] = False
    flying = seconds.interpolated(retimed(seconds, flying, witnessed).astype(float)) > 0.5
    return flying if contact is None else _with_sensed_edges(contact, flying, signals)


def valid_ground_switch(signals: Signals) -> Floats | None:
    """The air/ground switch with 1 on the ground, unless it is absent or stuck."""
    if "on_ground" not in signals:
        return None
    switch = signals.first_of("on_ground")
    known = np.isfinite(switch)
    if known.mean() < 0.5:
        return None
    speed = signals.first_of("airspeed_kt", "ground_speed_kt")
    timed = known & np.isfinite(speed)
    if not timed.any():
        return switch
    closed, speed = switch[timed] > 0.5, speed[timed]
    if min(closed.sum(), (~closed).sum()) < _BOUNCE_S * signals.rate_hz:
        both_slow_and_fast = (speed < 20).mean() > 0.01 and (speed > 70).mean() > 0.1
        agrees = (closed.mean() > 0.5) == (median(speed) < 40)
        return switch if agrees and not both_slow_and_fast else None
    # Recorders disagree on which way round it reads; the ground is where the aircraft is slower.
    return switch if median(speed[closed]) <= median(speed[~closed]) else 1 - switch


def _stops(seconds: Seconds, on_wheels: Mask) -> Mask:
    """The stretches on the wheels that slow to taxi speed, and so are beyond doubt."""
    stops = on_wheels.copy()
    for first, last in runs(on_wheels):
        stops[first:last] = not (seconds.speed_kt[first:last] > _TAXI_KT).all()
    return stops


def _contact(seconds: Seconds, on_wheels: Mask) -> Floats | None:
    """At each sample, 1 if the switch, or else the radio altimeter, shows the wheels down."""
    signals, rate_hz = seconds.signals, seconds.signals.rate_hz
    if (switch := valid_ground_switch(signals)) is not None:
        flying = drop_short(fill_gaps(switch) < 0.5, 3 * rate_hz)
        return (~close_gaps(flying, _BLIP_S * rate_hz)).astype(float)
    if (radio := signals.channels.get("radio_altitude_ft")) is None:
        return None
    slow = seconds.speed_kt < 0.6 * seconds.flying_speed_kt
    taxiing = on_wheels & slow & np.isfinite(seconds.radio_ft)
    parked_ft = median(seconds.radio_ft[taxiing])
    if not (abs(parked_ft) < 30 and np.nanmax(radio) > parked_ft + 100):
        return None
    return np.where(np.isnan(radio), np.nan, radio <= parked_ft + _RADIO_ROLLING_FT)


def _motion_is_conclusive(seconds: Seconds) -> Mask:
    """Where the aircraft is too high, too fast or too slow for a contact sensor to overrule it."""
    high = seconds.height_over_slope(ground_evidence.RUNWAY_GRADIENT) > 100
    return np.asarray(high | (np.abs(seconds.speed_kt / seconds.flying_speed_kt - 1) > 0.6))


def _really_flew(seconds: Seconds, leg: slice, contact: Floats) -> bool:
    """Whether a leg holds anything that a car with the avionics in it could not do."""
    speed_kt, bank_deg = seconds.travel_speed_kt[leg], seconds.bank_deg[leg]
    if np.isfinite(seconds.speed_kt).any() and not (seconds.speed_kt[leg] > 15).any():
        return False
    if (
        (seconds.speed_kt[leg] > _ROAD_KT).sum() > 5
        or (bank_deg > 12).sum() > 3
        or (contact[leg] == 0).any()
    ):
        return True
    turn = np.radians(np.abs(slope(unwrap(seconds.direction_deg[leg]), 1, 5)))
    turning = np.degrees(np.arctan(turn * speed_kt * FPS_PER_KT / GRAVITY_FPS2)) > 12
    if turning.sum() > 20 and (bank_deg[turning] < 5).mean() > 0.8 and np.ptp(bank_deg) > 1:
        return False
    # Roads seldom climb at 4% for long.
    return bool(np.isnan(seconds.altitude_ft[leg]).all()) or bool(
        (seconds.height_over_slope(0.04)[leg] > 50).any()
    )


def _with_sensed_edges(contact: Floats, flying: Mask, signals: Signals) -> Mask:
    """A contact sensor gives each edge to the sample, where it agrees to the second."""
    reach, timed = round(signals.rate_hz), flying.copy()
    for edge in np.flatnonzero(np.diff(flying)) + 1:
        near = slice(max(edge - reach, 0), edge + reach)
        changes = np.flatnonzero(np.abs(np.diff(contact[near])) == 1)
        if len(changes):
            timed[near] = flying[edge - 1]
            timed[near.start + changes[0] + 1 : near.stop] = flying[edge]
    return timed
