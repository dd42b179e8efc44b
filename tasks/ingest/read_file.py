"""One file, from its bytes to its tables."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import IO, Generic, TypeVar

import pyarrow as pa

from flightlake.errors import (
    EmptyRecordingError,
    FlightlakeError,
    NotARecordingError,
    RecordingError,
    RunError,
    bug_report,
    is_out_of_memory,
)
from flightlake.flight import Flight
from flightlake.formats import recordings
from flightlake.formats.columns import Headings, UnclearColumnsError
from flightlake.formats.containers import Entry, ProfiledSource, entries, member_entries
from flightlake.formats.identity import from_roster
from flightlake.formats.recording import Recording
from flightlake.lake.archives import archive_row
from flightlake.lake.dates import day_of
from flightlake.lake.duplicates import same_part
from flightlake.lake.file_row import FileInfo, FileRow, Status
from flightlake.lake.model_store import Pins
from flightlake.lake.profile_origin import IN_ARCHIVE, ProfileOrigin
from flightlake.lake.rows import Row, with_utc_times
from flightlake.memory import release_arrow_memory
from flightlake.profile import Profile
from flightlake.storage.locations import open_file
from flightlake.storage.read_errors import raising_read_errors
from flightlake.storage.s3 import ARCHIVED
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.analysis.pipeline import Tables, analyze_flight
from flightlake.tasks.cleaning import clean, timed
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.archive_content import archive_content
from flightlake.tasks.ingest.flight_row import flight_row, signal_rows
from flightlake.tasks.ingest.parameters import parameter_rows
from flightlake.tasks.planning.jobs import ReadJob, mark_unreadable

# What the caller makes of one flight's tables.
Kept = TypeVar("Kept")
# A file is gone through to hash it, to tell its format and to decode it. A small one is held.
_READ_ONCE_BYTES = 2**23


@dataclass(frozen=True)
class FileOutcome(Generic[Kept]):
    row: FileRow
    flights: list[Kept]
    # Of a bug that the file met.
    traceback: str | None = None
    # How it was read: the profile, its last recording without the samples, and the columns of a
    # file that a profile has yet to explain.
    profile: Profile | None = None
    recording: Recording | None = None
    headings: Headings | None = None


def read_file(
    job: ReadJob, pins: Pins, keep: Callable[[Tables], Kept]
) -> Iterator[FileOutcome[Kept]]:
    """Whatever the file holds, it and each of its members end as a row with a status.

    Each flight's tables go to `keep` as they are made, so a dump's need not all be in memory.
    A failing disk or a lack of memory is no fault of the content, so those errors are raised.
    """
    if job.members:
        with archive_content(job.location, job.file) as content:
            found = member_entries(content, job.members, job.overrides)
            yield from _outcomes(job, found, pins, keep)
        return
    try:
        file = open_file(job.location)
    except RecordingError as error:  # It is too large to download.
        yield _failed(job.file, error, [])
    except OSError as error:
        if error.errno != ARCHIVED:
            raise
        yield FileOutcome(mark_unreadable(job.file, error), [])
    else:
        with raising_read_errors(file) as stream:
            yield from read_stream(job, stream, pins, keep)


def read_stream(
    job: ReadJob, stream: IO[bytes], pins: Pins, keep: Callable[[Tables], Kept]
) -> Iterator[FileOutcome[Kept]]:
    source = ProfiledSource(job.file.path, stream, job.profile)
    if source.size <= _READ_ONCE_BYTES:
        source = replace(source, content=source.data())
    return _outcomes(job, entries(source, job.overrides), pins, keep)


def _outcomes(
    job: ReadJob, found: Iterator[Entry], pins: Pins, keep: Callable[[Tables], Kept]
) -> Iterator[FileOutcome[Kept]]:
    rows: list[FileRow] = []
    try:
        for entry in found:
            file = replace(job.file, hash=entry.hash, format=entry.container)
            if entry.path != job.file.path:
                file = file.member(entry.path, entry.size_bytes, entry.modified_time)
            if entry.source:
                outcome = _Reading(job, file, entry.source, pins).outcome(keep)
            else:
                outcome = _unread(file, entry, rows)
            rows.append(outcome.row)
            yield outcome
    except Exception as error:
        yield _failed(job.file, error, [])


def _unread(file: FileInfo, entry: Entry, earlier: list[FileRow]) -> FileOutcome[Kept]:
    """An archive, whose members end the `earlier` rows; or a member that cannot be unpacked."""
    if entry.error:
        return _failed(file, entry.error, [])
    members = takewhile(lambda row: row.path.startswith(f"{file.path}/"), reversed(earlier))
    return FileOutcome(archive_row(file, list(members)[::-1]), [])


@dataclass(frozen=True)
class _Cleaned:
    """All that a flight's analysis needs of its recording."""

    flight: Flight
    facts: Row
    parameters: pa.Table


class _Reading:
    """The reading of one file or member."""

    def __init__(self, job: ReadJob, file: FileInfo, source: ProfiledSource, pins: Pins) -> None:
        self._job, self._pins = job, pins
        self._file, self._source = _with_own_profile(job, file, source)
        self._left_out, self._errors = set[str](), list[Exception]()
        self._last: Recording | None = None
        place = file.path, file.hash
        self._stored = [f for f in job.stored_flights if (f["path"], f["file_hash"]) == place]

    def outcome(self, keep: Callable[[Tables], Kept]) -> FileOutcome[Kept]:
        flights, errors = list[Kept](), self._errors
        with self._noting(Exception):
            for cleaned in self._cleaned_flights():
                with self._noting(RecordingError):
                    flights.append(keep(self._analyze(cleaned)))

        faults = [each for each in errors if not isinstance(each, EmptyRecordingError)]
        if faults or (errors and not flights and not self._left_out):
            outcome = _failed(self._file, (faults or errors)[0], flights)
        else:
            outcome = FileOutcome(self._file.mark(*self._status(bool(flights))), flights)
        left_out = ",".join(sorted(self._left_out)) or None
        row = replace(outcome.row, left_out=left_out)
        return replace(outcome, row=row, profile=self._source.profile, recording=self._last)

    def _status(self, flew: bool) -> tuple[Status, str | None]:
        if flew:
            return Status.PROCESSED, None
        if self._left_out:
            return Status.IGNORED, "no flight is dated within the range asked for"
        return Status.GROUND_ONLY, "the aircraft never left the ground"

    @contextmanager
    def _noting(self, kind: type[Exception]) -> Iterator[None]:
        try:
            yield
        except kind as error:
            if _is_not_the_files_fault(error):
                raise
            # Its traceback would hold the samples, and only a bug's is wanted.
            ours = isinstance(error, RecordingError)
            self._errors.append(error.with_traceback(None) if ours else error)

    def _cleaned_flights(self) -> Iterator[_Cleaned]:
        decoded = iter(recordings(self._source))
        recording = next(decoded, None)
        while recording:
            release_arrow_memory(self._source.size)
            flights: list[_Cleaned] = []
            with self._noting(RecordingError):  # One bad part of a dump loses no other.
                flights.extend(self._clean(recording))
            # The decoder lets go of the raw samples only once it is asked for more.
            recording = None
            with self._noting(Exception):
                recording = next(decoded, None)
            release_arrow_memory(self._source.size)
            yield from flights

    def _clean(self, recording: Recording) -> Iterator[_Cleaned]:
        """The recording's flights on the job's dates."""
        self._file = replace(self._file, format=recording.format)
        self._last = recording.without_samples()
        file, profile, samples = self._file, self._source.profile, timed(recording)
        for cleaned in clean(recording, samples, profile.strips):
            flight = self._with_stored_id(cleaned, recording.part)
            facts = flight_row(flight, recording) | {
                "path": file.path,
                "file_hash": file.hash,
                "profile": profile.settings,
                "profile_from": file.profile_from,
                "decoder_version": file.decoder_version,
            }
            facts |= from_roster(profile, facts)
            if day_of(facts) in self._job.dates:
                parameters = parameter_rows(flight, recording, samples.kept, profile)
                yield _Cleaned(replace(flight, unchecked=None), facts, parameters)
            else:
                self._left_out.add(day_of(facts))

    def _analyze(self, cleaned: _Cleaned) -> Tables:
        flight, facts, profile = cleaned.flight, cleaned.facts, self._source.profile
        models = load_models(self._pins, facts["fleet"])
        context = Context(flight, facts, profile)
        tables = analyze_flight(flight, context, facts, profile, models, cleaned.parameters)
        tables |= {"signals": signal_rows(flight, context), "parameters": cleaned.parameters}
        return with_utc_times(tables)

    def _with_stored_id(self, flight: Flight, part: str | None) -> Flight:
        """A flight that is read again keeps its id, whatever the decoder or profile now says."""
        span = {"start_s": flight.signals.start_s, "end_s": flight.signals.end_s, "file_part": part}
        for stored in self._stored:
            if same_part(span, stored) or same_part(stored, span):
                self._stored.remove(stored)
                return replace(flight, flight_id=stored["flight_id"])
        return flight


def _with_own_profile(
    job: ReadJob, file: FileInfo, source: ProfiledSource
) -> tuple[FileInfo, ProfiledSource]:
    """A profile inside its archive, or one that it inherits, in place of the job's."""
    # A workbook's sheet is UTF-8, whatever the profile says.
    as_read = {"encoding": source.profile.encoding} if source.sheet else {}
    if source.profile != job.profile.model_copy(update=as_read):
        return replace(file, profile_from=ProfileOrigin(named=IN_ARCHIVE).text), source
    for file_hash in (file.hash, job.grown_from):
        inherited = job.inherited.get((file.path, file_hash))
        if inherited and inherited.origin.outranks(ProfileOrigin.parse(file.profile_from)):
            profile = inherited.profile.model_copy(update=as_read)
            return replace(file, profile_from=inherited.origin.text), replace(
                source, profile=profile
            )
    return file, source


def _is_not_the_files_fault(error: Exception) -> bool:
    return isinstance(error, OSError | RunError) or is_out_of_memory(error)


def _failed(file: FileInfo, error: Exception, flights: list[Kept]) -> FileOutcome[Kept]:
    if _is_not_the_files_fault(error):
        raise error
    if not isinstance(error, FlightlakeError):  # A bug of ours must not stop the night's run.
        row = file.mark(Status.REJECTED, bug_report(error))
        return FileOutcome(row, flights, "".join(traceback.format_exception(error)))
    statuses = {NotARecordingError: Status.IGNORED, EmptyRecordingError: Status.GROUND_ONLY}
    status = next((s for kind, s in statuses.items() if isinstance(error, kind)), Status.REJECTED)
    headings = error.headings if isinstance(error, UnclearColumnsError) else None
    return FileOutcome(file.mark(status, str(error)), flights, headings=headings)
