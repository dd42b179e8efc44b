"""What identifies each removed flight: kept outside the tables, and without its samples."""

import json
from collections.abc import Iterable
from datetime import datetime

from flightlake.lake import duplicates
from flightlake.lake.rows import Row
from flightlake.lake.store import Store

_NOTES = "_removed.json"
_TIMES = ("start_time", "takeoff_time")


class Removed:
    def __init__(self, store: Store) -> None:
        self.flights: list[Row] = [
            note | {name: note[name] and datetime.fromisoformat(note[name]) for name in _TIMES}
            for note in json.loads(store.read(_NOTES) or "[]")
        ]
        self._register = duplicates.Register(self.flights)
        self._hashes = {each for note in self.flights for each in note["whole_files"]}

    def bars(self, flight: Row) -> bool:
        return flight["file_hash"] in self._hashes or self._register.holds_a_copy_of(flight)


def noted(notes: Iterable[Row]) -> dict[str, bytes]:
    return {_NOTES: json.dumps(list(notes), default=datetime.isoformat).encode()}
