"""Each approach to a runway, and how it ended."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from flightlake.numerics.arrays import Floats, Mask, nan_to, unwrap, wrap
from flightlake.numerics.geodesy import FEET_PER_NM
from flightlake.numerics.spans import runs
from flightlake.numerics.statistics import spread
from flightlake.numerics.windows import moving_min
from flightlake.reference.airports.runway import Runway
from flightlake.tasks.cleaning.airfields import SEARCH_NM, Airfields
from flightlake.tasks.cleaning.seconds import Seconds, rise_ft
from flightlake.tasks.context.aircraft import Aircraft

Outcome = Literal["full_stop", "stop_and_go", "touch_and_go", "go_around"]
LANDINGS = ("full_stop", "stop_and_go", "touch_and_go")

# Slower than this is a stop. A turn, or a longer wait, means that the aircraft left the runway.
_STOPPED_KT, _TURNED_OFF_DEG, _LONGEST_STOP_S = 15, 60, 180
# A go-around is a descent and a climb of this much, within this time of a low point this low.
_DIP_FT, _DIP_S, _GO_AROUND_BELOW_FT = 100, 180, 400
# Anything faster, against the aircraft's slowest climbs, or steeper is a low pass or aerobatics.
_FASTEST, _STEEPEST_BANK_DEG, _STEEPEST_PITCH_DEG = 1.8, 45, 25
# Lined up means within this of the runway's direction, and in a funnel that opens from it.
_LINED_UP_DEG, _FUNNEL_FT, _FUNNEL_SLOPE, _FINAL_NM = 25, 400, 0.15, 2
# It must last this long, or longer where only the heading shows it.
_LINED_UP_S, _ON_HEADING_S = 5, 20
# Between two samples an aircraft can touch, if they are further apart than this. It sinks to the
# runway at about this rate, and the slowest speed that they show is too high by this much.
_SHORTEST_TOUCH_S, _FLARE_FPS, _HIDDEN_KT_PER_S = 6, 2.5, 1.3
# An approach is followed back to this height at most.
_TOP_FT = 1500


@dataclass(frozen=True)
class Approach:
    # Where the last descent began, and the touchdown or the lowest point of a go-around.
    start_s: float
    time_s: float
    # None where it may have touched between two samples that are far apart.
    outcome: Outcome | None
    runway: Runway
    # The runway's, on the scale of `Context.altitude_ft`, and the height above it at `time_s`.
    elevation_ft: float
    least_height_ft: float = 0.0

    @property
    def landed(self) -> bool:
        return self.outcome in LANDINGS


def find_approaches(
    airfields: Airfields, on_wheels: Mask, height_ft: Floats, measured: Mask, aircraft: Aircraft
) -> list[Approach]:
    """The arrays are for each sample. One is `measured` unless it was filled across a gap."""
    seconds, signals = airfields.seconds, airfields.seconds.signals
    rolling = seconds.sampled(on_wheels)
    touchdowns = np.flatnonzero(on_wheels[1:] & ~on_wheels[:-1]) + 1
    ends = dict(runs(rolling))
    measured_s = np.flatnonzero(measured) / signals.rate_hz
    landings = [
        Approach(
            _descent_start_s(seconds, use.second),
            signals.at(touchdowns[np.abs(touchdowns / signals.rate_hz - use.second).argmin()]),
            _outcome(seconds, use.second, ends[use.second], measured_s),
            use.runway,
            airfields.elevation_ft(use),
        )
        for use in airfields.uses
        if use.landing
    ]
    # Low flying that ends in a climb is a helicopter's ordinary work.
    go_arounds = (
        () if aircraft.helicopter else _go_arounds(airfields, rolling, seconds.sampled(height_ft))
    )
    others = [_undecided_if_sparse(each, signals.start_s + measured_s) for each in go_arounds]
    return sorted([*landings, *others], key=lambda each: each.time_s)


def _spacing_s(measured_s: Floats, at_s: float) -> float:
    """The longest time between two samples on either side of an instant."""
    after = int(np.searchsorted(measured_s, at_s))
    return float(np.diff(measured_s[max(after - 1, 0) : after + 2]).max(initial=0))


def _undecided_if_sparse(go_around: Approach, measured_s: Floats) -> Approach:
    """A touch-and-go fits between two samples of a slow track that are near the runway's level."""
    spacing_s = _spacing_s(measured_s, go_around.time_s)
    unseen = spacing_s > _SHORTEST_TOUCH_S and go_around.least_height_ft < _FLARE_FPS * spacing_s
    return replace(go_around, outcome=None) if unseen else go_around


def _outcome(seconds: Seconds, first: int, last: int, measured_s: Floats) -> Outcome:
    if last == len(seconds) or last - first > _LONGEST_STOP_S:
        return "full_stop"
    # Samples that are far apart miss the moment of a stop.
    slowest = first + int(nan_to(np.inf, seconds.travel_speed_kt[first:last]).argmin())
    hidden_kt = np.clip(_HIDDEN_KT_PER_S * (_spacing_s(measured_s, slowest) - 2), 0, _STOPPED_KT)
    if not seconds.travel_speed_kt[slowest] < _STOPPED_KT + hidden_kt:
        return "touch_and_go"
    heading = seconds.read("heading_deg") if "heading_deg" in seconds.signals else None
    pointing = unwrap((seconds.direction_deg if heading is None else heading)[first:last])
    return "full_stop" if spread(pointing) > _TURNED_OFF_DEG else "stop_and_go"


def _descent_start_s(seconds: Seconds, bottom: int) -> float:
    back = seconds.filled_altitude_ft[bottom::-1][:600] - seconds.filled_altitude_ft[bottom]
    highest = np.maximum.accumulate(back)
    ended = (back < highest - _DIP_FT) | (back > _TOP_FT)
    top_ft = highest[ended.argmax() if ended.any() else -1]
    return seconds.signals.start_s + bottom - int(np.argmax(back > top_ft - 30))


def _go_arounds(airfields: Airfields, rolling: Mask, height_ft: Floats) -> Iterator[Approach]:
    """Descents to a runway, at approach speed and upright, that climb away without touching."""
    seconds = airfields.seconds
    fastest_kt = _FASTEST * seconds.flying_speed_kt
    for bottom in _dips(seconds.filled_altitude_ft, rolling):
        around = slice(max(bottom - 10, 0), bottom + 10)
        steep = seconds.bank_deg[around] > _STEEPEST_BANK_DEG
        steep |= np.abs(seconds.pitch_deg[around]) > _STEEPEST_PITCH_DEG
        if steep.any() or seconds.speed_kt[bottom] > fastest_kt or height_ft[bottom] > _TOP_FT:
            continue
        for runway, elevation_ft in _runways_ahead(airfields, bottom, height_ft[bottom]):
            above_ft = airfields.altitude_ft[bottom] - elevation_ft
            if -_DIP_FT < above_ft < _GO_AROUND_BELOW_FT:
                start_s, time_s = (
                    _descent_start_s(seconds, bottom),
                    seconds.signals.start_s + bottom,
                )
                yield Approach(start_s, time_s, "go_around", runway, elevation_ft, max(above_ft, 0))
                break


def _dips(altitude_ft: Floats, rolling: Mask) -> Iterator[int]:
    """The lowest second of each descent that turns into a climb, all of it in the air."""
    if np.isnan(altitude_ft).all():
        return
    lowest = (altitude_ft == moving_min(altitude_ft, 10, 10)) & ~rolling
    lowest &= np.minimum(*(rise_ft(altitude_ft, _DIP_S, sense) for sense in (1, -1))) > _DIP_FT
    for bottom, _ in runs(lowest):
        for sense in (-1, 1):
            side = altitude_ft[bottom::sense][1:_DIP_S] - altitude_ft[bottom]
            risen = int(np.argmax(np.append(side > _DIP_FT, True)))
            # Of two equal low points in one dip, the first counts.
            lower = side[:risen] <= 0 if sense < 0 else side[:risen] < 0
            if risen == len(side) or lower.any() or rolling[bottom::sense][:risen].any():
                break
        else:
            yield bottom


def _runways_ahead(
    airfields: Airfields, bottom: int, height_ft: float
) -> Iterator[tuple[Runway, float]]:
    """Those that the aircraft may have been approaching, likeliest first, with their elevations."""
    seconds = airfields.seconds
    final = slice(max(bottom - 30, 0), bottom + 6)
    latitude, longitude = map(float, seconds.position(bottom))
    direction = float(seconds.direction_deg[bottom])
    unlisted = Runway(None, None, latitude, longitude, np.nan, direction)
    uses = sorted(airfields.uses, key=lambda use: abs(use.second - bottom))
    if np.isnan(latitude):
        # All that can be checked is that it flew along a runway that it used, either way.
        for use in uses:
            turn = np.abs(wrap(2 * (seconds.direction_deg[final] - use.runway.direction_deg))) / 2
            if (~(turn > _LINED_UP_DEG)).sum() >= _ON_HEADING_S:
                yield unlisted, airfields.elevation_ft(use)
    else:
        near = airfields.airports.runways_near(latitude, longitude, SEARCH_NM)
        known = [(runway, runway.elevation_ft) for runway in near]
        known += [(u.runway, airfields.elevation_ft(u)) for u in uses if not u.runway.surveyed]
        misses = [_miss_ft(seconds, final, runway) for runway, _ in known]
        yield from (known[n] for n in np.argsort(misses, kind="stable") if misses[n] < np.inf)
    # A radio altimeter shows the ground where no runway is known.
    if seconds.radio_ft[bottom] == height_ft and not any(use.runway.airport for use in uses):
        yield unlisted, airfields.altitude_ft[bottom] - height_ft


def _miss_ft(seconds: Seconds, final: slice, runway: Runway) -> float:
    """How far off its centreline the aircraft flew down final; infinite if it did not."""
    aligned = np.abs(wrap(seconds.direction_deg[final] - runway.direction_deg)) < _LINED_UP_DEG
    if np.count_nonzero(aligned) < _LINED_UP_S:
        return np.inf
    along, across = runway.along_and_across_ft(*seconds.position(final))
    # Where the ends are not listed, the runway may lie anywhere on the airfield.
    length_ft, width_ft = (runway.length_ft, _FUNNEL_FT) if runway.surveyed else (3000, 1000)
    lined_up = aligned & (along > -_FINAL_NM * FEET_PER_NM) & (along < length_ft)
    lined_up &= np.abs(across) < width_ft + _FUNNEL_SLOPE * np.maximum(-along, 0)
    if lined_up.sum() < _LINED_UP_S:
        return np.inf
    # A listed line is a better match than any point of an airfield.
    return float(np.abs(across[lined_up][-_LINED_UP_S:]).mean()) + (0 if runway.surveyed else 1000)
