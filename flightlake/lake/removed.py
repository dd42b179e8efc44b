"""What identifies each removed flight, kept outside the tables. Its only samples are `trace`."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from flightlake.lake import duplicates
from flightlake.lake.damage import read_json
from flightlake.lake.rows import Row
from flightlake.lake.store import Store

_NOTES = "_removed.json"
_TIMES = ("start_time", "takeoff_time")


class Removed:
    """Each note has the flight's identity, and the `copies` that it has been seen in.

    A copy's place in its file outlasts a new profile, which can change all the rest.
    """

    def __init__(self, store: Store) -> None:
        self.notes: list[Row] = [
            dict.fromkeys(duplicates.IDENTITY)  # A note from format 1 lacks the newer columns.
            | note
            | {name: note[name] and datetime.fromisoformat(note[name]) for name in _TIMES}
            for note in read_json(store, _NOTES, [])
        ]
        self.has_changed = False
        self._flights = duplicates.KeptFlights(self.notes)
        self._by_hash = defaultdict(list)
        for note in self.notes:
            for copy in note["copies"]:
                self._by_hash[copy["file_hash"]].append((copy, note))

    def is_removed(self, flight: Row, grown_from: str | None) -> bool:
        """Whether a flight is a removed one. If so, this copy of it is noted too."""
        notes = [
            note
            for file_hash in (flight["file_hash"], grown_from)
            for copy, note in self._by_hash.get(file_hash, ())
            if duplicates.same_part(flight, copy)
            or (copy["whole_file"] and file_hash == flight["file_hash"])
        ]
        for note in notes or self._flights.copies_of(flight):
            seen = {(each["path"], each["file_hash"]) for each in note["copies"]}
            if (flight["path"], flight["file_hash"]) not in seen:
                note["copies"].append(duplicates.copy_row(flight) | {"whole_file": False})
                self.has_changed = True
            return True
        return False


def notes_file(notes: Iterable[Row]) -> dict[str, bytes]:
    return {_NOTES: json.dumps(list(notes), default=datetime.isoformat).encode()}
