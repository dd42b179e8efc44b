"""The flights that commits have left for the steps after them, so that a killed run loses none."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from flightlake.lake.damage import read_json
from flightlake.lake.store import Store

_PENDING = "_pending.json"


@dataclass
class Pending:
    """Each queue holds the month of each flight, by its id. Change it under the lake's lock."""

    # To be compared with the other flights.
    proximity: dict[str, str] = field(default_factory=dict)
    # To be searched for alerts that have not been told.
    notices: dict[str, str] = field(default_factory=dict)
    # Analysed for the first time since the lake was upgraded. Their alerts are old news.
    upgraded: dict[str, str] = field(default_factory=dict)
    # Whether the `files` table has changed.
    files: bool = False

    @classmethod
    def load(cls, store: Store) -> "Pending":
        return cls(**read_json(store, _PENDING, {}))

    def after_notices(self, done: Collection[str]) -> "Pending":
        """What is left once these flights, and the files, have been searched for news."""
        queues = (self.notices, self.upgraded)
        notices, upgraded = ({i: m for i, m in each.items() if i not in done} for each in queues)
        return Pending(self.proximity, notices, upgraded)

    def note(self) -> dict[str, bytes]:
        """For `Tables.publish`."""
        return {_PENDING: json.dumps(vars(self), sort_keys=True).encode()}
