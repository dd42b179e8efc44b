"""Repairs a clock whose timestamps are missing, repeated, far off or stepping back."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import reduce
from operator import itemgetter

import numpy as np

from flightlake.channels import core_of
from flightlake.errors import RecordingError
from flightlake.formats.recording import Recording, Series, Track
from flightlake.numerics.arrays import Floats, Ints, Mask
from flightlake.numerics.statistics import median
from flightlake.numerics.windows import moving_max, windows_at

# A clock is set within minutes of power-up; a longer stretch out of order is a misplaced log.
_SETTING_S = 300
_STOPPED_TICKS = 10
_CLIMBING_FPS, _LEAST_CLIMB_FT = 6, 500
_CLIMB = ("gps_altitude_ft", "altitude_ft", "vertical_speed_fpm")
# A vertical speed indicator is this late.
_LAG_S = 2
# Three centuries. No clock reads more, and a float this large still resolves a sample.
_MAX_STAMP_S = 1e10


@dataclass(frozen=True)
class Timed:
    """A recording's samples on a repaired clock that starts at zero. Values are unchanged."""

    channels: dict[str, Series]
    kept: dict[str, Series]
    origin: datetime | None
    repairs: Counter[str]


def timed(recording: Recording) -> Timed:
    repairs = Counter(recording.repairs)
    tracks = [
        _repair_clock(each, repairs) for each in recording.tracks if each.channels or each.kept
    ]
    starts = (0.0 if t.counted else float(t.stamps_s[0]) for t in tracks if len(t.stamps_s))
    first_s = min(starts, default=0.0)
    # Repairs go by the usual step between stamps, which in a damaged column can be years.
    if any(np.abs(t.stamps_s[[0, -1]]).max() > _MAX_STAMP_S for t in tracks if len(t.stamps_s)):
        raise RecordingError("its times are centuries apart, so their column is damaged")
    channels: dict[str, Series] = {}
    kept: dict[str, Series] = {}
    for track in tracks:
        stamps = track.stamps_s - first_s if first_s else track.stamps_s
        channels |= {name: _flatten_samples(stamps, v) for name, v in track.channels.items()}
        kept |= {name: _flatten_samples(stamps, v) for name, v in track.kept.items()}
    origin = recording.origin and recording.origin + timedelta(seconds=first_s)
    return Timed(channels, kept, origin or recording.start, repairs)


def _repair_clock(track: Track, repairs: Counter[str]) -> Track:
    """The track with strictly rising stamps, less the rows that cannot be placed."""
    stamps = np.where(np.abs(track.stamps_s) < _MAX_STAMP_S, track.stamps_s, np.nan)
    rising = np.isfinite(stamps).all() and np.all(np.diff(stamps) > 0)
    if track.counted or (rising and not _outliers(stamps, _median_step(stamps)).any()):
        return track
    # Only the core channels decide, so that recording or keeping more never changes a flight.
    deciding = list((core_of(track.channels) or track.kept).values())
    rows = _filled_rows(stamps, deciding)
    stamps[rows[_stopped(stamps[rows])]] = np.nan
    rows = _in_order(rows, stamps)
    repeats = _repeated_rows(stamps[rows], rows, deciding)
    repairs["repeated_rows"] += len(repeats)
    rows = np.delete(rows, repeats)

    recorded = stamps[rows]
    if np.isfinite(recorded).sum() < 2:
        return track.changed(stamps[:0], lambda each: each[:0])
    stamps = _spread_within_ticks(recorded)
    step = _median_step(stamps)
    stamps = np.where(_outliers(stamps, step), np.nan, stamps)
    stamps = _fill_missing(stamps, step) - _skipped_in_climb(stamps, step, track, rows)
    stamps = _remove_jitter(_repair_backward_steps(stamps, step, repairs), step)
    repairs["retimed_rows"] += int((np.diff(recorded) <= 0).sum() + np.isnan(recorded).sum())

    stamps, first = np.unique(stamps, return_index=True)
    repairs["repeated_rows"] += len(rows) - len(first)
    rows = rows[first]
    # Mostly only stamps are repaired, and then no column need be copied.
    unbroken = (np.diff(rows) == 1).all()
    return track.changed(stamps, itemgetter(slice(rows[0], rows[-1] + 1) if unbroken else rows))


def _flatten_samples(stamps: Floats, values: Floats) -> Series:
    """A column's samples; several to a row are spaced evenly up to the next row."""
    if values.ndim == 1:
        return stamps, values
    spans = np.minimum(np.diff(stamps, append=np.inf), _median_step(stamps))
    shares = np.arange(values.shape[1]) / values.shape[1]
    return (stamps[:, None] + spans[:, None] * shares).ravel(), values.ravel()


def _median_step(stamps: Floats) -> float:
    steps = np.diff(stamps)
    steps = steps[steps > 0]
    return median(steps) if len(steps) else 1.0


def _cells(columns: list[Floats], rows: Ints) -> Floats:
    return np.column_stack([each[rows] for each in columns])


def _filled_rows(stamps: Floats, columns: list[Floats]) -> Ints:
    """The rows that have a stamp or a value."""
    filled = np.isfinite(stamps)
    untimed = np.flatnonzero(~filled)
    filled[untimed] = np.isfinite(_cells(columns, untimed)).any(axis=1)
    return np.flatnonzero(filled)


def _stopped(stamps: Floats) -> Mask:
    """Rows that share one stamp for far longer than a tick, until the clock leaps to the time."""
    changes = np.flatnonzero(stamps[1:] != stamps[:-1]) + 1
    if len(changes) < _STOPPED_TICKS:
        return np.zeros(len(stamps), bool)
    sizes = np.diff(changes, prepend=0, append=len(stamps))
    ticks = sizes / median(sizes)
    leaps = np.append(np.abs(stamps[changes] - stamps[changes - 1]), 0) / _median_step(stamps)
    return np.repeat((ticks > _STOPPED_TICKS) & (leaps > ticks / 2), sizes)


def _in_order(rows: Ints, stamps: Floats) -> Ints:
    """Rows that a spreadsheet sorted by another column, or newest first, put back by time."""
    if (np.diff(stamps[rows]) < 0).sum() <= len(rows) / 10:
        return rows
    rows = rows[np.isfinite(stamps[rows])]
    rows = rows[::-1] if stamps[rows[0]] > stamps[rows[-1]] else rows
    return rows[np.argsort(stamps[rows], kind="stable")]


def _repeated_rows(stamps: Floats, rows: Ints, columns: list[Floats]) -> Ints:
    """The positions in `rows` of those that repeat an earlier row's timestamp and values."""
    _, first, group = np.unique(stamps, return_index=True, return_inverse=True)
    again = np.flatnonzero((first[group] != np.arange(len(stamps))) & np.isfinite(stamps))
    later, earlier = _cells(columns, rows[again]), _cells(columns, rows[first[group[again]]])
    same = ((later == earlier) | (np.isnan(later) & np.isnan(earlier))).all(axis=1)
    # Where many different rows share each stamp, equal ones are just a parked aircraft.
    return again[same] if (~same).sum() < len(first) / 2 else again[:0]


def _spread_within_ticks(stamps: Floats) -> Floats:
    """Rows written faster than the clock ticks, spaced evenly through their tick."""
    changes = np.flatnonzero(stamps[1:] != stamps[:-1]) + 1
    firsts, sizes = np.append(0, changes), np.diff(changes, prepend=0, append=len(stamps))
    per_tick = int(median(sizes))
    if per_tick < 2:
        return stamps
    places = np.arange(len(stamps)) - np.repeat(firsts, sizes)
    # A recording starts part of the way through its first tick.
    places[: sizes[0]] += max(per_tick - sizes[0], 0)
    return stamps + places * np.repeat(_median_step(stamps) / np.maximum(per_tick, sizes), sizes)


def _outliers(stamps: Floats, step: float) -> Mask:
    """Stamps far from those on both sides, such as the row that keeps yesterday's date."""
    known = np.flatnonzero(np.isfinite(stamps))
    outliers = np.zeros(len(stamps), bool)
    offsets = stamps[known] - known * step
    leaps = np.flatnonzero(np.abs(np.diff(offsets)) > max(10 * step, 3))
    if len(known) > 7 and len(leaps):
        near = np.unique(np.clip(leaps[:, None] + np.arange(-2, 4), 0, len(known) - 1))
        around = offsets[windows_at(len(offsets), near, 7)]
        # A tracker may write far more slowly in one part of a flight than in another.
        local_step = np.maximum(np.median(np.abs(np.diff(around)), axis=1), step)
        apart = np.abs(offsets[near] - np.median(around, axis=1))
        outliers[known[near]] = apart > np.maximum(10 * local_step, 3)
    return outliers


def _fill_missing(stamps: Floats, step: float) -> Floats:
    """Missing stamps, by counting rows from the known ones."""
    index, known = np.arange(len(stamps)), np.flatnonzero(np.isfinite(stamps))
    following = known[np.minimum(np.searchsorted(known, index), len(known) - 1)]
    return stamps[following] + (index - following) * step


def _skipped_in_climb(stamps: Floats, step: float, track: Track, rows: Ints) -> Floats | float:
    """The seconds that counting misses before the first stamp, from a logger that skips ticks.

    In a climb, a row that follows a skipped tick gains twice the height that its vertical speed
    gives. The other rows since the climb began are taken to skip as often as the next timed ones.
    """
    untimed = int(np.argmax(np.isfinite(stamps)))
    skipped = np.isclose(np.diff(stamps[untimed:]), 2 * step)
    if not untimed or not skipped.sum() > len(skipped) / 100:
        return 0.0
    columns = {name: each[rows] for name, each in track.channels.items() if name in _CLIMB}
    columns = {name: each for name, each in columns.items() if each.ndim == 1}
    if "vertical_speed_fpm" not in columns:
        return 0.0
    gains = [np.diff(columns[name][: untimed + 1]) for name in _CLIMB[:2] if name in columns]
    gained = reduce(lambda a, b: np.where(np.isnan(a), b, a), gains, np.full(untimed, np.nan))
    rate_fps = np.roll(columns["vertical_speed_fpm"], -round(_LAG_S / step))[:untimed] / 60
    climbing = np.isfinite(gained) & (rate_fps > _CLIMBING_FPS)
    if gained[climbing].sum() < _LEAST_CLIMB_FT:
        return 0.0
    began = int(np.argmax(climbing))
    skips = np.where(climbing, gained > 1.5 * rate_fps * step, skipped[: untimed - began].mean())
    skips[:began] = 0
    return np.rint(np.pad(np.cumsum(skips[::-1])[::-1], (0, len(stamps) - untimed))) * step


def _repair_backward_steps(stamps: Floats, step: float, repairs: Counter[str]) -> Floats:
    """Where the clock steps back, the later time is the right one, and earlier rows follow it."""
    starts = [0, *(np.flatnonzero(np.diff(stamps) < -step / 2) + 1).tolist(), len(stamps)]
    joined = stamps.copy()
    for first, last, after in reversed(list(zip(starts, starts[1:], starts[2:], strict=False))):
        misplaced = stamps[first] > joined[after - 1] and (last - first) * step > _SETTING_S
        if not misplaced:
            joined[first:last] += joined[last] - step - stamps[last - 1]
        repairs["clock_steps"] += 1
    return joined


def _remove_jitter(stamps: Floats, step: float) -> Floats:
    """A logger that reads its clock just before the tick repeats one second and skips the next.

    Its rows are still a tick apart, so a stamp one tick behind the recent ones is moved up.
    """
    if not (np.diff(stamps) == 0).any():
        return stamps
    offsets = stamps - np.arange(len(stamps)) * step
    recent = moving_max(offsets, 30, 0)
    return np.where(np.isclose(recent - offsets, step), stamps + step, stamps)
