"""Resamples channels that have their own timestamps onto one evenly spaced clock."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from flightlake import limits
from flightlake.channels import BITS, CHANNELS, Channel, core_of
from flightlake.errors import RecordingError
from flightlake.flight import Signals
from flightlake.formats.recording import Series
from flightlake.numerics import attitude
from flightlake.numerics.arrays import Floats, Ints, Mask, unwrap, wrap
from flightlake.numerics.statistics import median

# The longest gap that is filled by linear interpolation.
BRIDGE_S = 3.0
# The same in a track, which has no attitude or load. Its logger may write only when it sees a need.
_TRACK_BRIDGE_S = 30.0
_NOT_IN_A_TRACK = {"pitch_deg", "roll_deg", "normal_g"}
_EULER = ("heading_deg", "pitch_deg", "roll_deg")
_STEEP_DEG = 45


@dataclass(frozen=True)
class Gridded:
    signals: Signals
    bridged: Ints


def sample_rate(stamps: Floats) -> float:
    """Samples a second, gaps aside. Stamps are often rounded, so a near-whole rate is whole."""
    steps = np.diff(stamps)
    if len(steps) == 0:
        return 0.0
    typical = median(steps)
    # Stamps rounded to a tenth turn 8 Hz into steps of 0.1 and 0.2, and none of them is a gap.
    regular = steps[steps < 1.5 * typical] if typical > 0.2 else steps[steps < 2.5 * typical]
    rate = 1 / max(float(regular.mean()) if len(regular) else 0.0, 1e-9)
    whole = round(rate) if rate > 0.75 else 1 / max(round(min(1 / rate, 1e9)), 1)
    return float(whole) if abs(rate / whole - 1) < 0.03 else float(f"{rate:.3g}")


def fastest_rate(series: Mapping[str, Series]) -> float:
    rate = max(sample_rate(stamps) for stamps, _ in group_by_clock(core_of(series)))
    if not limits.SLOWEST_HZ <= rate <= limits.FASTEST_HZ:
        raise RecordingError(
            f"the samples come {rate:g} times a second, outside the limits of "
            f"{limits.SLOWEST_HZ:.2g} to {limits.FASTEST_HZ}; check the time column and its unit"
        )
    return rate


def check_grid(count: int, recorded: int, rate_hz: float) -> None:
    """Refuse a grid of `count` samples before it is made."""
    if count > limits.SAMPLES:
        raise RecordingError(
            f"the recording is over the limit of {limits.SAMPLES:,} samples without a break; "
            "split it by flight"
        )
    limits.check_duration(count / rate_hz)
    if count > 100 * recorded + 10_000:
        raise RecordingError("the recording is over 99% gaps; check the time column")


def on_grid(series: Mapping[str, Series], rate_hz: float, repairs: Counter[str]) -> Gridded:
    """One unbroken stretch. Short gaps are bridged and marked; long ones stay empty."""
    clocks = [stamps for stamps, _ in core_of(series).values()]
    first = round(min(stamps[0] for stamps in clocks) * rate_hz)
    count = round(max(stamps[-1] for stamps in clocks) * rate_hz) - first + 1
    check_grid(count, max(map(len, clocks)), rate_hz)
    resampled, bridged = {}, np.zeros(count, np.int64)
    grid, interpolated = np.arange(count, dtype=float), set[str]()
    widest = rate_hz * (BRIDGE_S if series.keys() & _NOT_IN_A_TRACK else _TRACK_BRIDGE_S)
    for stamps, names in group_by_clock(series):
        placement = _Placement(_places(stamps, rate_hz, first), grid, widest)
        for name in names:
            resampled[name] = placement.resample(CHANNELS[name], series[name][1])
        bridged[placement.bridged] |= reduce(or_, (BITS[name] for name in names))
        interpolated.update(() if placement.exact else names)
    channels = {name: resampled[name] for name in series}
    attitude_interpolated = series.keys() >= set(_EULER) and interpolated.intersection(_EULER)
    if attitude_interpolated and (np.abs(channels["pitch_deg"]) > _STEEP_DEG).any():
        angles = [(_places(series[name][0], rate_hz, first), series[name][1]) for name in _EULER]
        _interpolate_steep_attitudes(channels, angles, BRIDGE_S * rate_hz + 1)
    repairs["bridged_samples"] += int(np.count_nonzero(bridged))
    return Gridded(Signals(rate_hz, first / rate_hz, channels), bridged)


def group_by_clock(series: Mapping[str, Series]) -> list[tuple[Floats, list[str]]]:
    """Each different set of stamps, and the channels that have it."""
    groups: list[tuple[Floats, list[str]]] = []
    for name, (stamps, _) in series.items():
        for other, names in groups:
            if other is stamps or (len(other) == len(stamps) and (other == stamps).all()):
                names.append(name)
                break
        else:
            groups.append((stamps, [name]))
    return groups


def _places(stamps: Floats, rate_hz: float, first: int) -> Floats:
    """Each sample's position on the grid; samples that all lie close to it are put on it."""
    places = stamps * rate_hz - first
    nearest = np.rint(places)
    close = np.abs(places - nearest).max() < 0.45 and np.diff(nearest).all()
    return nearest if close else places


def _common(places: Floats, others: Floats) -> Floats:
    # They are usually the same, and intersecting sorts them.
    return places if np.array_equal(places, others) else np.intersect1d(places, others)


class _Placement:
    """Where samples with the same stamps fall on the grid. Most channels share a few of these."""

    def __init__(self, places: Floats, grid: Floats, widest: float) -> None:
        self.places, self._grid, count = places, grid, len(grid)
        self.exact = np.array_equal(places, grid)
        # The grid points that lie in a short gap.
        self.bridged: Ints = np.empty(0, int)
        if self.exact:
            return
        steps = np.append(places[1:] - places[:-1], 0)
        usual = median(steps[:-1]) if len(places) > 1 else 1.0
        ceilings = np.ceil(places)
        self._between = places != ceilings
        # Counting the samples up to each point is quicker than searching for it among them.
        reached = np.bincount(ceilings.clip(0, count).astype(int), minlength=count)
        self._before = np.maximum(reached[:count].cumsum() - 1, 0)
        # The grid points that have no sample of their own.
        self._empty = empty = np.flatnonzero(grid != places[self._before])
        span = steps[self._before[empty]]
        outside = np.maximum(places[0] - empty, empty - places[-1]) >= usual
        lost = outside | (span - usual > max(widest, usual) + 1e-6)
        self._lost, self.bridged = empty[lost], empty[(span > 1.5 * usual) & ~lost]

    def resample(self, channel: Channel, values: Floats) -> Floats:
        if self.exact:
            return values
        if channel.discrete:
            resampled = values[self._before]
        elif (lowest := channel.wraps_from) is None:
            resampled = self._interpolate(values)
        else:
            resampled = wrap(self._interpolate(unwrap(values)), lowest)
        resampled[self._lost] = np.nan
        return resampled

    def _interpolate(self, values: Floats) -> Floats:
        if len(self._empty) < len(self._grid) / 2:
            resampled = values.take(self._before).astype(np.float64, copy=False)
            resampled[self._empty] = np.interp(self._empty, self.places, values)
        else:
            resampled = np.interp(self._grid, self.places, values)
        if self._between.any():
            _restore_peaks(resampled, self.places, values, self._between)
        return resampled


def _restore_peaks(resampled: Floats, places: Floats, values: Floats, between: Mask) -> None:
    """Interpolation shaves a peak that falls between grid points, so put each back."""
    steps = np.diff(values)
    turning = np.flatnonzero((steps[:-1] * steps[1:] <= 0) & between[1:-1]) + 1
    # Where two peaks fall on one grid point, the more extreme is written last and wins.
    turning = turning[np.argsort(np.abs(values[turning] - median(values)))]
    turning = turning[(places[turning] > -1) & (places[turning] < len(resampled))]
    nearest = np.clip(np.rint(places[turning]).astype(int), 0, len(resampled) - 1)
    resampled[nearest] = values[turning]


def _interpolate_steep_attitudes(
    channels: dict[str, Floats], angles: list[Series], widest: float
) -> None:
    """Interpolate quaternions near the vertical, where interpolating Euler angles goes wrong."""
    steep = np.flatnonzero(np.abs(channels["pitch_deg"]) > _STEEP_DEG)
    places = reduce(_common, (own for own, _ in angles))
    after = np.searchsorted(places, steep)
    inside = (after > 0) & (after < len(places))
    steep, after = steep[inside], after[inside]
    between = (places[after] != steep) & (places[after] - places[after - 1] <= widest)
    steep, after = steep[between], after[between]
    if len(steep) == 0:
        return
    start, end = (
        attitude.quaternions(*(values[np.searchsorted(own, places[at])] for own, values in angles))
        for at in (after - 1, after)
    )
    share = ((steep - places[after - 1]) / (places[after] - places[after - 1]))[:, None]
    nearer = np.where(np.einsum("ij,ij->i", start, end) < 0, -1, 1)[:, None]
    joined = attitude.euler_angles(start * (1 - share) + nearer * end * share)
    for name, values in zip(_EULER, joined, strict=True):
        channels[name] = channels[name].copy()  # It may be the recording's own array.
        channels[name][steep] = values
