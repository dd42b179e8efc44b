"""What a run has done so far, from which its summary is made."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from flightlake.lake.file_row import FileRow, Status
from flightlake.lake.summary import Summary, summarise
from flightlake.lake.tables import Tables


@dataclass
class RunTally:
    # The files that the summary is of, and how many of those found were not read.
    paths: set[str] = field(default_factory=set)
    unchanged: int = 0
    # Left for the next run: by a fault outside the file, with the reason; or still being copied.
    deferred: dict[str, str] = field(default_factory=dict)
    still_copying: set[str] = field(default_factory=set)
    refreshed: list[str] = field(default_factory=list)
    joined: set[str] = field(default_factory=set)
    need_source: Counter[str] = field(default_factory=Counter)
    notices: dict[str, bool] = field(default_factory=dict)

    @property
    def left_for_later(self) -> set[str]:
        return self.deferred.keys() | self.still_copying

    def add(self, rows: Iterable[FileRow]) -> None:
        for row in rows:
            if row.status == Status.DEFERRED:
                self.deferred[row.path] = row.reason or ""
            elif row.status == Status.STILL_COPYING:
                self.still_copying.add(row.path)

    def summary(self, tables: Tables) -> Summary:
        refreshed = summarise(tables, (), self.refreshed).alerts_by_kind if self.refreshed else {}
        return replace(
            summarise(tables, self.paths - self.left_for_later, self.joined),
            unchanged=self.unchanged,
            deferred=self.deferred,
            waiting=tuple(sorted(self.still_copying)),
            refreshed_ids=tuple(self.refreshed),
            refreshed_alerts=refreshed,
            need_source=dict(self.need_source),
            notices=self.notices,
        )
