"""The recordings beside a reference file as labelled examples, with no lake."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from flightlake.formats import recordings
from flightlake.formats.recording import Recording, Track
from flightlake.labels import Label
from flightlake.lake.label_file import LabelsError, read_label_rows
from flightlake.profile import Profile
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.cleaning import clean
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.flight_row import flight_row
from flightlake.tasks.planning.files import file_entries
from flightlake.tasks.training.examples import Example


def reference_examples(path: Path, profile: Profile) -> Iterator[Example]:
    """Each flight of each file that the reference names. `Example.group` is the file's name."""
    rows, problems = read_label_rows(path)
    if problems:
        raise LabelsError(path, problems)
    classes = frozenset(row.label for row in rows if row.is_stretch)
    for file in sorted({row.file for row in rows}):
        stretches = [
            (Label(*row.span, row.label), row.scored)
            for row in rows
            if row.file == file and row.span and row.is_stretch
        ]
        for example in _examples(path.parent / file, profile):
            signals = example.flight.signals
            own = [each for each in stretches if signals.start_s <= each[0].start_s < signals.end_s]
            yield replace(
                example,
                maneuvers=[label for label, scored in own if scored],
                unscored=[label for label, scored in own if not scored],
                classes=classes,
            )


def with_channels_and_rate(
    example: Example,
    channels: Collection[str] | None = None,
    rate_hz: float | None = None,
    skip_s: float = 0,
    typed: bool = True,
) -> Example:
    """The flight as a poorer recorder would have it: cleaned again from fewer channels or rows."""
    flight = example.flight
    signals, recorded = flight.signals, flight.signals.channels.keys() - set(flight.derived)
    rate_hz = min(rate_hz or signals.rate_hz, signals.rate_hz)
    time_s = np.arange(0, signals.end_s - signals.start_s - skip_s, 1 / rate_hz)
    rows = np.rint((time_s + skip_s) * signals.rate_hz).astype(int)
    columns = {name: signals[name][rows] for name in sorted(recorded & set(channels or recorded))}
    (poorer,) = clean(Recording(example.group, [Track(time_s, columns)]))
    start_s = signals.start_s + skip_s + poorer.signals.start_s
    poorer = replace(poorer, signals=replace(poorer.signals, start_s=start_s))
    facts = example.facts if typed else None
    return replace(example, flight=poorer, smooth=denoise(poorer.signals), facts=facts)


def _examples(path: Path, profile: Profile) -> Iterator[Example]:
    for entry in file_entries(path, profile, None):
        if entry.error:
            raise entry.error
        for recording in recordings(entry.source) if entry.source else ():
            for flight in clean(recording, None, profile.strips):
                facts = flight_row(flight, recording) | {"profile": profile.settings}
                category = Context(flight, facts, profile).category
                yield Example(flight, denoise(flight.signals), category, path.name, facts=facts)
