"""What a lake remembers of notices between runs. It holds no address, only a digest of each."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import date

from flightlake.lake.damage import read_json
from flightlake.lake.store import Store
from flightlake.tasks.fleet.notices.news import News

_OUTBOX = "_notices/outbox.json"
# A run without addresses, as from another folder, leaves its news for the usual ones. After this
# long without a run that has them, notices count as turned off.
_KEPT_DAYS = 7


@dataclass
class Outbox:
    # What each address has yet to be sent, by its key.
    waiting: dict[str, News] = field(default_factory=dict)
    # From the last run that had addresses: its date, and its `notify_severity`.
    addressed_on: str | None = None
    least_severity: int = 1
    # Digests of the rejected files that have been seen, and the folders of the killed runs.
    rejected: list[str] = field(default_factory=list)
    killed: list[str] | None = None

    @classmethod
    def load(cls, store: Store) -> "Outbox":
        stored = read_json(store, _OUTBOX, {}, "restore or delete it")
        waiting = {key: News(**news) for key, news in stored.pop("waiting", {}).items()}
        return cls(waiting, **stored)

    def note(self) -> dict[str, bytes]:
        return {_OUTBOX: json.dumps(asdict(self)).encode()}

    def address_to(self, keys: Sequence[str] | None, today: date) -> None:
        """`keys` is None for a run that has no `notify` setting."""
        if keys is None:
            if (today - date.fromisoformat(self.addressed_on or str(today))).days > _KEPT_DAYS:
                self.waiting = {}
            return
        # A new address may be an old one corrected, so it takes over what that was not sent.
        unsent = max(
            (news for key, news in self.waiting.items() if key not in keys), key=len, default=News()
        )
        self.waiting = {key: self.waiting.get(key, unsent) for key in keys}
        self.addressed_on = str(today)

    def add(self, news: News) -> None:
        self.waiting = {key: earlier + news for key, earlier in self.waiting.items()}
