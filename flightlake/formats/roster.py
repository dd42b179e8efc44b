"""Who flew, by file or by aircraft and hours, and a date or aircraft that a file lacks."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from flightlake.formats.roster_file import RosterRow, file_key, read_rows
from flightlake.formats.source import Source
from flightlake.profile.decoding import AttachedFile, DecodingSettings, aircraft_key

_DAY = timedelta(days=1)


class Roster:
    def __init__(self, rows: Sequence[RosterRow], zone: tzinfo) -> None:
        self._by_file = {row.file: row for row in rows if row.file}
        # Each aircraft's pilots and their hours, under every UTC date that those touch.
        self._bookings = defaultdict[tuple[str, date], list[tuple[datetime, datetime, str]]](list)
        for row in rows:
            if row.aircraft and row.day and row.pilot and not row.file:
                start = row.start or datetime.combine(row.day, time(), zone)
                end = row.end or start + _DAY
                for day in _utc_days(start, end):
                    self._bookings[aircraft_key(row.aircraft), day].append((start, end, row.pilot))

    def row_for(self, path: str) -> RosterRow | None:
        """The row that names the file most fully, or else an archive or folder that holds it."""
        parts = file_key(path).split("/")
        if len(parts) > 1 and posixpath.splitext(parts[-2])[0] == parts[-1]:
            parts.pop()  # The one member of a.csv.gz.
        for last in range(len(parts), 0, -1):
            for first in range(last):
                name = "/".join(parts[first:last])
                # A row may leave off the extensions, as with a.csv or a for a.csv.gz.
                while (
                    name not in self._by_file and (shorter := posixpath.splitext(name)[0]) != name
                ):
                    name = shorter
                if name in self._by_file:
                    return self._by_file[name]
        return None

    def pilot(
        self, path: str, aircraft: str | None, flown: tuple[datetime, datetime] | None
    ) -> str | None:
        """From the file's own row, or else the one pilot whose hours hold most of `flown`."""
        if (row := self.row_for(path)) and row.pilot:
            return row.pilot
        if not aircraft or not flown:
            return None
        key, (start, end) = aircraft_key(aircraft), flown
        bookings = {
            each for d in _utc_days(start, end) for each in self._bookings.get((key, d), ())
        }
        # Between equals the shorter booking wins, as a lesson does over a day's hire.
        scores = [
            ((min(end, until) - max(start, since), since - until), pilot)
            for since, until, pilot in bookings
            if since < end and start < until
        ]
        best = {pilot for score, pilot in scores if score == max(scores)[0]}
        return best.pop() if len(best) == 1 else None


def roster_of(profile: DecodingSettings) -> Roster | None:
    """Raises `UsageError`, with the line of each bad row."""
    if profile.roster is None:
        return None
    return _parsed(profile.roster, profile.zone or UTC, profile.date_order, profile.encoding)


@lru_cache(maxsize=16)
def _parsed(file: AttachedFile, zone: tzinfo, order: str | None, encoding: str) -> Roster:
    return Roster(read_rows(file, zone, order, encoding), zone)


def is_roster(source: Source) -> bool:
    """Whether the file has the name of its profile's roster, which often lies among the logs."""
    roster = source.profile.roster
    names = (
        posixpath.basename(file_key(each)) for each in (source.name, roster.name if roster else "")
    )
    return roster is not None and len(set(names)) == 1


def _utc_days(start: datetime, end: datetime) -> list[date]:
    first, last = start.astimezone(UTC).date(), end.astimezone(UTC).date()
    return [first + n * _DAY for n in range((last - first).days + 1)]
