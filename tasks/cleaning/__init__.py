"""From a decoded recording to its flights: cleaned, on an even clock, and never smoothed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from flightlake.channels import core_of
from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.flight import Flight, Signals
from flightlake.formats.recording import Recording, Series
from flightlake.numerics.arrays import Ints, any_known
from flightlake.reference.airports.strips import Strip
from flightlake.reference.airports.table import Airports, airports_with
from flightlake.tasks.cleaning import headings, identity, split
from flightlake.tasks.cleaning.airborne import airborne, valid_ground_switch
from flightlake.tasks.cleaning.clock import Timed, timed
from flightlake.tasks.cleaning.derive import with_derived
from flightlake.tasks.cleaning.faults import steep_instants, valid_samples
from flightlake.tasks.cleaning.grid import fastest_rate, on_grid
from flightlake.tasks.cleaning.impossible import without_impossible
from flightlake.tasks.cleaning.seconds import CleanedFlight, Seconds
from flightlake.tasks.cleaning.sensors import check_sensors
from flightlake.tasks.cleaning.sensors.radio_altimeter import unwrap_radio_height
from flightlake.tasks.cleaning.sensors.readings import Fault, Readings
from flightlake.tasks.cleaning.sensors.scales import Scales
from flightlake.tasks.cleaning.sensors.warnings import fault_warnings

__all__ = ["Timed", "clean", "measured_rate_hz", "timed"]

_SHOW_FLIGHT = {"airspeed_kt", "ground_speed_kt", "on_ground"}
# Too few samples to hold a take-off, or to tell a rate from.
_FEWEST_SAMPLES = 10


def clean(
    recording: Recording, samples: Timed | None = None, strips: tuple[Strip, ...] = ()
) -> list[Flight]:
    """The recording's flights, or none if the aircraft stayed on the ground."""
    samples = samples or timed(recording)
    repairs, origin = samples.repairs, samples.origin
    channels, faults = unwrap_radio_height(samples.channels)
    series = _valid_series(recording, replace(samples, channels=channels))
    rate_hz = fastest_rate(series)
    pieces = [p for p in split.at_gaps(series) if _samples(p) >= _FEWEST_SAMPLES]
    grids = [on_grid(piece, rate_hz, repairs) for piece in pieces]
    stretches, measured = [], set[str]()
    for grid in grids:
        checked, found = check_sensors(grid.signals, recording.assumed_rate_hz)
        stretches.append(_stretch(checked, grid.bridged, airports_with(strips)))
        measured.update(checked.channels)
        faults += found
    flights: list[Flight] = []
    for stretch in split.into_flights(stretches):
        if not (signals := _without_empty_channels(stretch.signals)).channels:
            continue  # The sensor checks have left nothing, as of a track that never had a fix.
        signals = headings.with_both_norths(signals, origin)
        derived = tuple(name for name in signals.channels if name not in measured)
        unchecked = identity.unchecked([grid.signals for grid in grids], signals)
        fingerprint = identity.fingerprint(series, unchecked)
        flights.append(
            CleanedFlight(
                flight_id=identity.flight_id(fingerprint, recording.aircraft, origin, signals),
                signals=signals,
                airborne=stretch.airborne,
                bridged=stretch.bridged,
                fingerprint=fingerprint,
                aircraft=recording.aircraft,
                origin=origin,
                derived=derived,
                repairs=dict(+repairs),
                warnings=(
                    *recording.warnings,
                    *fault_warnings(faults, signals, stretch.airborne),
                    *headings.warnings(signals, derived),
                ),
                unchecked=unchecked,
                seconds=stretch.seconds,
            )
        )
    _require_a_speed(series, stretches, faults, flew=bool(flights))
    return without_impossible(flights)


def _require_a_speed(
    series: Mapping[str, Series], stretches: list[split.Stretch], faults: list[Fault], flew: bool
) -> None:
    """Reject a recording that has no speed or switch to tell flight by, or only false ones."""
    recorded = series.keys() & _SHOW_FLIGHT
    # A track's ground speed is derived from its positions.
    left = (each.signals[n] for each in stretches for n in _SHOW_FLIGHT if n in each.signals)
    if any(map(any_known, left)):
        return
    if recorded and faults:
        cause = faults[0].message.format(when="at times")
        raise RecordingError(f"nothing is left to show whether the aircraft flew. {cause}")
    if not recorded and not flew:
        raise RecordingError(
            "nothing shows whether the aircraft flew; map airspeed_kt, ground_speed_kt or "
            "on_ground in the profile; `flightlake inspect` on the file prints a starter profile"
        )


def measured_rate_hz(recording: Recording) -> float | None:
    """The true rows a second of a table that was timed by `rate_hz`, if its motion shows them."""
    series = _valid_series(recording, timed(recording))
    signals = on_grid(series, fastest_rate(series), Counter()).signals
    return Scales.of(Readings(signals)).true_rate_hz(recording.assumed_rate_hz or signals.rate_hz)


def _samples(series: Mapping[str, Series]) -> int:
    return max((len(stamps) for stamps, _ in core_of(series).values()), default=0)


def _valid_series(recording: Recording, samples: Timed) -> dict[str, Series]:
    """Each channel's samples, without the faulty ones."""
    steep_s = steep_instants(samples.channels)
    series = {
        name: valid_samples(name, stamps, values, steep_s, samples.repairs)
        for name, (stamps, values) in samples.channels.items()
    }
    series = {name: each for name, each in series.items() if len(each[0])}
    if _samples(series) >= _FEWEST_SAMPLES:
        return series
    if not any(track.channels for track in recording.tracks) and samples.kept:
        raise RecordingError("no column has the name of a channel; map them in the profile")
    if any(_shows_flight(track.channels) for track in recording.tracks if not track.counted):
        raise RecordingError(
            "the log shows flying speed but has hardly any usable times, as when a spreadsheet "
            "drops their seconds; use the file as the recorder wrote it"
        )
    raise EmptyRecordingError("the log holds only a few seconds")


def _shows_flight(channels: Mapping[str, np.ndarray]) -> bool:
    speeds = (channels[name] for name in ("airspeed_kt", "ground_speed_kt") if name in channels)
    return any((speed > 40).any() for speed in speeds)


def _stretch(checked: Signals, bridged: Ints, airports: Airports) -> split.Stretch:
    signals = with_derived(checked)
    if (switch := valid_ground_switch(signals)) is not None:
        signals = replace(signals, channels=signals.channels | {"on_ground": switch})
    seconds = Seconds(signals)
    return split.Stretch(signals, airborne(seconds, airports), bridged, seconds)


def _without_empty_channels(signals: Signals) -> Signals:
    channels = {name: each for name, each in signals.channels.items() if any_known(each)}
    unchanged = len(channels) == len(signals.channels)
    return signals if unchanged else replace(signals, channels=channels)
