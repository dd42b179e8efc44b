"""Checks a column that was matched by its words against the physics of the other channels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from flightlake.channels import CHANNELS, CORE
from flightlake.formats.recording import Guess, Recording, Series, Track
from flightlake.numerics import units
from flightlake.numerics.arrays import Floats, unwrap
from flightlake.numerics.spans import selection

_MOST_INSTANTS = 2000
_FEWEST_INSTANTS = 20
# How often two series of one quantity must move together to confirm, and how seldom to refute.
_CONFIRMING, _REFUTING = 0.8, 0.3
# A unit is inferred if it brings the series within this ratio of the other.
_GAIN_TOLERANCE = 1.3
_ALTITUDES = ("altitude_ft", "gps_altitude_ft", "msl_altitude_ft")
_SPEEDS = ("ground_speed_kt", "airspeed_kt", "true_airspeed_kt")
_RADIO_RANGE_FT = 2400
_REFUTED = "its values do not behave like it"
_CONVERTED = (
    "The profile gives no unit for '{}', and the other channels show that it is not that of {}, "
    "so it was multiplied by {:.4g}; give its unit in the profile."
)


@dataclass(frozen=True)
class _Evidence:
    """The other channels, at the instants of the one that is being checked."""

    series: dict[str, Series]
    time_s: Floats

    def value(self, *names: str, later_s: float = 0) -> Floats:
        """The first of these that is recorded, or else NaN."""
        for name in filter(self.series.__contains__, names):
            stamps, values = self.series[name]
            values = values if CHANNELS[name].wraps_from is None else unwrap(values)
            return np.interp(self.time_s + later_s, stamps, values, np.nan, np.nan)
        return np.full(len(self.time_s), np.nan)

    def rate(self, *names: str, over_s: float) -> Floats:
        """Its change a second."""
        before, after = (self.value(*names, later_s=by * over_s) for by in (-0.5, 0.5))
        return (after - before) / over_s


@dataclass(frozen=True)
class _Relation:
    """What a channel should follow."""

    expected: Callable[[_Evidence], Floats]
    # The least standard deviation of `expected` at which the comparison means anything.
    spread: float
    # Whether the two are the same quantity, so that a mismatch refutes and the ratio gives a unit.
    equal: bool = True


_SAME_ALTITUDE = _Relation(lambda others: others.value(*_ALTITUDES), 100)
_SAME_SPEED = _Relation(lambda others: others.value(*_SPEEDS), 20)
_RELATIONS = {
    **dict.fromkeys((*_ALTITUDES, "radio_altitude_ft"), _SAME_ALTITUDE),
    **dict.fromkeys(_SPEEDS, _SAME_SPEED),
    "vertical_speed_fpm": _Relation(lambda o: 60 * o.rate(*_ALTITUDES, over_s=10), 100),
    "pitch_deg": _Relation(lambda o: o.rate(*_ALTITUDES, over_s=10), 2, equal=False),
    "roll_deg": _Relation(lambda o: o.rate("heading_deg", "track_deg", over_s=4), 0.3, equal=False),
    "roll_rate_dps": _Relation(lambda o: o.rate("roll_deg", over_s=1), 0.5, equal=False),
    "pitch_rate_dps": _Relation(lambda o: o.rate("pitch_deg", over_s=1), 0.3, equal=False),
    "yaw_rate_dps": _Relation(lambda o: o.rate("heading_deg", over_s=2), 0.3, equal=False),
    "on_ground": _Relation(lambda others: others.value(*_SPEEDS), 20, equal=False),
}


def confirmed(recording: Recording) -> Recording:
    """The recording less the guessed channels that do not hold up, each named in a warning."""
    if not recording.guesses:
        return recording
    series = {
        name: _in_order(track.stamps_s, values)
        for track in recording.tracks
        for name, values in track.channels.items()
    }
    guesses = {name: guess for name, guess in recording.guesses.items() if name in series}
    trusted = {
        name: each
        for name, each in series.items()
        if len(each[0]) and (name not in guesses or _is_trusted(guesses[name]))
    }
    changes: dict[str, tuple[float, float] | None] = {}
    doubts, warnings = {}, list(recording.warnings)
    for name, guess in guesses.items():
        source = recording.sources[name]
        others = {n: each for n, each in trusted.items() if recording.sources.get(n) != source}
        if guess.in_profile:
            # Two columns that both lack a unit cannot give each other one.
            others = {
                n: each for n, each in others.items() if n not in guesses or guesses[n].scaled
            }
            changes[name] = (scale := _unit_of_mapped(name, guess, series[name], others), 0)
            warnings += [_CONVERTED.format(source, name, scale)] * (scale != 1)
            continue
        factor, doubt = _check(name, guess, series[name], others)
        if factor is None:
            changes[name] = None
            trusted.pop(name, None)
            doubts[name] = doubt
        else:
            changes[name] = (-1, 1) if _is_inverted(name, series[name], others) else (factor, 0)

    sources = {n: column for n, column in recording.sources.items() if n not in doubts}
    named = set(sources.values())
    for name, doubt in doubts.items():
        if doubt and (column := recording.sources[name]) not in named:
            named.add(column)
            warnings.append(unused_column(column, name, doubt))
    tracks = [_changed(track, changes) for track in recording.tracks]
    lines = {n: guesses[n].line for n, doubt in doubts.items() if doubt and doubt != _REFUTED}
    return replace(
        recording,
        tracks=tracks,
        sources=sources,
        guesses={},
        unconfirmed=recording.unconfirmed | {n: line for n, line in lines.items() if n in CORE},
        warnings=tuple(warnings),
    )


def _is_trusted(guess: Guess) -> bool:
    return guess.sure and (guess.scaled or (guess.in_profile and not guess.refusal))


def shows_its_unit(name: str, values: Floats, stated: str) -> bool:
    """An angle past a full turn in radians is in degrees, and a load near 1 is in g.

    `stated` is the heading's unit. One that we know belongs to another quantity.
    """
    if (CHANNELS[name].unit != "deg" and name != "normal_g") or units.is_unit(stated):
        return False
    known = values[np.isfinite(values)]
    if name == "normal_g":
        return bool(len(known) and 0.8 < np.median(known) < 1.3)
    largest = np.percentile(np.abs(known), 99) if len(known) else 0
    return bool(largest > 6.3 and not (stated and largest > 360))


def _unit_of_mapped(name: str, guess: Guess, series: Series, others: dict[str, Series]) -> float:
    """The factor for a column that the profile names with no unit, as it would be with none."""
    if len(series[0]) == 0 or shows_its_unit(name, series[1], ""):
        return 1.0
    factor, _ = _check(name, guess, series, others)
    if factor is None and guess.refusal:
        raise guess.refusal
    return factor or 1.0


def unused_column(column: str, channel: str, cause: str) -> str:
    return (
        f"The column '{column}' looks like {channel}, and was not used because {cause}; "
        "map it under [channels] in the profile, or list it in ignore."
    )


def _in_order(stamps: Floats, values: Floats) -> Series:
    values = values if values.ndim == 1 else values[:, 0]
    known = selection(np.isfinite(stamps) & np.isfinite(values))
    stamps, values = stamps[known], values[known]
    if (stamps[1:] >= stamps[:-1]).all():  # Nearly always, and then nothing is copied.
        return stamps, values
    order = np.argsort(stamps, kind="stable")
    return stamps[order], values[order]


def _changed(track: Track, changes: dict[str, tuple[float, float] | None]) -> Track:
    channels = {}
    for name, values in track.channels.items():
        if change := changes.get(name, (1, 0)):
            channels[name] = values if change == (1, 0) else values * change[0] + change[1]
    return replace(track, channels=channels)


def _check(
    name: str, guess: Guess, series: Series, others: dict[str, Series]
) -> tuple[float | None, str | None]:
    """The factor to apply if the column is the channel. If not, why, where a user should hear."""
    step = len(series[0]) // _MOST_INSTANTS + 1
    stamps, values = series[0][::step], series[1][::step]
    if len(values) == 0:
        return None, None
    agrees, gain = _agreement(name, values, _Evidence(others, stamps))
    channel = CHANNELS[name]
    factor = 1.0 if guess.scaled else _factor_near(gain, name) if agrees else None
    if (
        factor
        and np.mean((values * factor >= channel.low) & (values * factor <= channel.high)) < 0.5
    ):
        agrees = False
    if agrees is False:
        # A name with strange words that also behaves otherwise is simply something else.
        return None, _REFUTED if guess.sure else None
    if not agrees and not guess.sure:
        return None, "neither its name nor the other channels confirm it"
    return factor, None if factor else "it states no unit that flightlake knows"


def _agreement(name: str, values: Floats, others: _Evidence) -> tuple[bool | None, float]:
    """Whether the values behave like the channel, None if nothing tells; and their scale to it."""
    if name == "normal_g":
        return _load_agreement(values, others)
    if (relation := _RELATIONS.get(name)) is None:
        return None, np.nan
    expected = relation.expected(others)
    if name == "radio_altitude_ft":
        # It follows the altitude only within its range, where terrain also counts for least.
        expected[expected > np.nanmin(expected, initial=np.inf) + _RADIO_RANGE_FT] = np.nan
    correlation, gain = _compared(values, expected, relation.spread)
    # A reversed sign is still this channel. Cleaning turns it round.
    if abs(correlation) > (_CONFIRMING if relation.equal else _CONFIRMING - 0.2):
        return True, gain if relation.equal else np.nan
    return (False if relation.equal and abs(correlation) < _REFUTING else None), np.nan


def _load_agreement(values: Floats, others: _Evidence) -> tuple[bool | None, float]:
    """A load rests at 1 g, or at 0 where it is recorded as the excess, and rises in turns."""
    level = float(np.median(values))
    if level > 0.8:
        return bool(_factor_near(1 / level, "normal_g")), 1 / level
    if abs(level) > 0.3:
        return False, np.nan
    turning = 1 / np.cos(np.radians(np.minimum(np.abs(others.value("roll_deg")), 70)))
    correlation, gain = _compared(values, turning, 0.02)
    return (True, gain) if correlation > _REFUTING else (None, np.nan)


def _compared(values: Floats, expected: Floats, spread: float) -> tuple[float, float]:
    """Their correlation and the ratio of their spreads, NaN if `expected` varies too little."""
    known = np.isfinite(expected)
    if known.sum() < _FEWEST_INSTANTS:
        return np.nan, np.nan
    # Nothing is cleaned yet, and a few fill values would decide.
    a, b = (np.clip(x, *np.percentile(x, [3, 97])) for x in (values[known], expected[known]))
    if b.std() < spread:
        return np.nan, np.nan
    if a.std() < 1e-9:
        return 0.0, np.nan
    return float(np.corrcoef(a, b)[0, 1]), float(b.std() / a.std())


def _factor_near(gain: float, name: str) -> float | None:
    """The factor of the one unit of the channel that is close to `gain`."""
    if name in _SPEEDS:
        return None  # High up, ground speed is as many times airspeed as knots are m/s.
    factors = units.factors(CHANNELS[name].unit)
    near = [each for each in factors if 1 / _GAIN_TOLERANCE < gain / each < _GAIN_TOLERANCE]
    return near[0] if len(near) == 1 else None


def _is_inverted(name: str, series: Series, others: dict[str, Series]) -> bool:
    """Many discretes read 0 when true. A warning is mostly off, and gear is down when slow."""
    stamps, values = series
    if name.endswith("_warning"):
        return bool(values.mean() > 0.5)
    if name != "gear_down":
        return False
    correlation, _ = _compared(values, _Evidence(others, stamps).value(*_SPEEDS), 20)
    return correlation > _REFUTING
