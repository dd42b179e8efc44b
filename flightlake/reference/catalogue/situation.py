"""A whole flight, second by second, with what the exercises' definitions need beyond motion."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from flightlake.flight import Signals
from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.numerics.arrays import Floats, Mask, moving_mean, slope
from flightlake.numerics.spans import close_gaps, runs
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue.power import POWER_CHANNELS, gauge_shares, total_power
from flightlake.reference.catalogue.stretch import (
    ATTITUDE,
    STRETCH_CHANNELS,
    Stretch,
    select_channels,
)
from flightlake.reference.catalogue.turning import roll_bias_deg

# The first second and the last, counted from the flight's start.
Seconds = tuple[int, int]

# The usual speeds of lift-off and of touchdown, over the flaps-up stalling speed.
_LIFT_OFF, _TOUCHDOWN = 1.2, 1.0
# A circuit lies within this of the runway. With no position, time stands in for distance.
_CIRCUIT_FT, _CIRCUIT_NM = 1700, 3.0
_DEPARTURE_S, _ARRIVAL_S = 120, 180
_IDLE = 0.27
# With no power an aircraft spends its height and speed at 1 in 13 or faster.
_GLIDE_GRADIENT = -0.075


class Turn(NamedTuple):
    first: int
    last: int
    # Positive to the right.
    turned_deg: float


class Situation(Stretch):
    """Every array has one value a second. What the recording cannot tell is NaN."""

    def __init__(
        self,
        signals: Signals,
        airborne: Mask,
        height_ft: Floats,
        airfield_distance_nm: Floats | None = None,
        go_arounds_s: Sequence[float] = (),
        stall_speed_kt: float | None = None,
    ) -> None:
        """The arrays have one value for each sample of `signals`."""
        super().__init__(
            select_channels(signals, (*STRETCH_CHANNELS, *POWER_CHANNELS)).resampled(1)
        )
        samples = np.rint(np.arange(len(self.signals)) * signals.rate_hz).astype(int)
        samples = np.minimum(samples, len(signals) - 1)
        self.airborne, self.height_ft = airborne[samples], height_ft[samples]
        self._distance_nm = None if airfield_distance_nm is None else airfield_distance_nm[samples]
        self._go_arounds = [self.signals.index(each) for each in go_arounds_s]
        self._type_stall_kt = stall_speed_kt
        self.cache: dict[object, Any] = {}

    def part(self, span: tuple[float, float]) -> slice:
        """The seconds of a stretch that is given in the flight's own time."""
        return slice(self.signals.index(span[0]), self.signals.index(span[1]) + 1)

    def span(self, seconds: Seconds) -> tuple[float, float]:
        first, last = max(seconds[0], 0), min(seconds[1], len(self.signals) - 1)
        return self.signals.at(first), self.signals.at(last)

    def stretch(self, seconds: Seconds) -> Stretch:
        return Stretch(self.signals.cut(max(seconds[0], 0), seconds[1] + 1))

    def mask(self, stretches: Iterable[Seconds]) -> Mask:
        inside = np.zeros(len(self.airborne), bool)
        for first, last in stretches:
            inside[max(first, 0) : last + 1] = True
        return inside

    @cached_property
    def observed(self) -> Mask:
        """In the air, with the attitude recorded."""
        return self.airborne & np.all([np.isfinite(self.signals[n]) for n in ATTITUDE], axis=0)

    @cached_property
    def bank(self) -> Floats:
        return self.roll - roll_bias_deg(self.roll)

    @cached_property
    def climb_rate_fpm(self) -> Floats:
        return 60 * slope(self.altitude, 1, over_s=7)

    @cached_property
    def airspeed_kt(self) -> Floats:
        return self.signals.first_of("airspeed_kt")

    @cached_property
    def over_stall(self) -> Floats:
        """Airspeed over the type's stalling speed, or over one judged from the runway's speeds."""
        if self._type_stall_kt:
            return self.airspeed_kt / self._type_stall_kt
        changes = np.diff(self.airborne.astype(int))
        usual = []
        for change, over_stall in ((1, _LIFT_OFF), (-1, _TOUCHDOWN)):
            speeds_kt = self.airspeed_kt[np.flatnonzero(changes == change)]
            if (speeds_kt > 20).any():
                usual.append((median(speeds_kt[speeds_kt > 20]), over_stall))
        speed_kt, over_stall = np.array(usual).mean(axis=0) if usual else (np.nan, 1)
        return self.airspeed_kt / (speed_kt / over_stall)

    @cached_property
    def gauges(self) -> dict[str, dict[int, Floats]]:
        return gauge_shares(self.signals, self.airborne)

    @cached_property
    def power(self) -> Floats:
        return total_power(self.signals, self.airborne, self.gauges)

    @cached_property
    def energy_gradient(self) -> Floats:
        """Height, and speed counted as height, gained for each foot flown: thrust less drag."""
        energy_ft = self.altitude + self.true_speed_fps**2 / (2 * GRAVITY_FPS2)
        return slope(energy_ft, 1, over_s=11) / self.true_speed_fps

    @cached_property
    def power_off(self) -> Mask:
        """At idle by the gauges, or where there are none, by how fast the energy is spent."""
        # A dive drives a fixed propeller, and so its gauge, to well above idle.
        driven = (self.power < 2 * _IDLE) & (self.energy_gradient < 1.5 * _GLIDE_GRADIENT)
        driven &= ~(self.over_stall < 1.7)
        gliding = self.energy_gradient < _GLIDE_GRADIENT
        return np.where(np.isnan(self.power), gliding, (self.power < _IDLE) | driven)

    @cached_property
    def in_circuit(self) -> Mask:
        """Low and near the runway, on the way to or from a lift-off, touchdown or go-around."""
        contacts = [*np.flatnonzero(np.diff(self.airborne)).tolist(), *self._go_arounds]
        soon, at_runway = np.zeros((2, len(self.airborne)), bool)
        for second in contacts:
            soon[max(second - _ARRIVAL_S, 0) : second + _DEPARTURE_S] = at_runway[second] = True
        near = soon
        if self._distance_nm is not None:
            near = soon | (self._distance_nm < _CIRCUIT_NM)
            near &= ~(self._distance_nm > 2 * _CIRCUIT_NM)
        circuit = ~self.airborne
        for first, last in runs(near & ~(self.height_ft > _CIRCUIT_FT)):
            circuit[first:last] |= at_runway[first:last].any()
        return circuit

    @cached_property
    def aloft(self) -> Mask:
        """Where exercises are flown."""
        return self.observed & ~self.in_circuit

    @cached_property
    def turns(self) -> list[Turn]:
        """Each turn of 30° or more, however shallow its bank, which may sag for a while."""
        bank, rate_dps = moving_mean(self.bank, 5), slope(self.heading, 1, over_s=5)
        found = []
        for side in (-1, 1):
            turning = (side * bank > 3.5) & (side * rate_dps > 0.3)
            for first, last in runs(close_gaps(turning, 12) & ~turning):
                turning[first:last] = last - first < 4 or side * median(bank[first:last]) > 1.5
            for first, last in runs(turning & self.observed):
                turned_deg = float(self.heading[last - 1] - self.heading[first])
                if side * turned_deg >= 30:
                    found.append(Turn(first, last - 1, turned_deg))
        return sorted(found)
