"""What the lake knows of each file, read once for a whole plan."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from flightlake.lake.archives import Archives
from flightlake.lake.dates import Dates, day_of
from flightlake.lake.duplicates import COPY
from flightlake.lake.file_row import Status
from flightlake.lake.file_table import file_rows
from flightlake.lake.profile_origin import ProfileOrigin
from flightlake.lake.tables import Tables
from flightlake.profile import PROFILE_NAME
from flightlake.storage.locations import lineage
from flightlake.tasks.planning.decide import FileHistory
from flightlake.tasks.planning.jobs import ReadJob
from flightlake.tasks.planning.profiles import inherited_profile
from flightlake.tasks.planning.stale_flights import stale_flights
from flightlake.tasks.planning.staleness import RULES, StalenessCheck

_NO_DAYS = frozenset[str]()


class LakeHistory:
    """Without a `staleness` check, no flight counts as stale.

    A run that `refreshes_rules` from the lake's own signals reads no file for their sake alone.
    """

    def __init__(
        self,
        tables: Tables,
        staleness: StalenessCheck | None = None,
        dates: Dates | None = None,
        refreshes_rules: bool = False,
    ) -> None:
        self._tables, self.dates = tables, dates or Dates()
        files = tables.read("files")
        self.rows, self.archives = {row.path: row for row in file_rows(files)}, Archives(files)
        rows, with_holders = self.rows.values(), self.archives.with_holders
        self._marked = with_holders(row.path for row in rows if row.profile_hash is None)
        self._rejected = with_holders(row.path for row in rows if row.status is Status.REJECTED)
        self._stale = with_holders(
            self._sources_of_stale(staleness, refreshes_rules) if staleness else ()
        )
        self.left_out = self._by_file(
            (row.path, day) for row in rows if row.left_out for day in row.left_out.split(",")
        )
        # Flights' dates matter only where a range of dates is or was asked for.
        ranged = self.dates != Dates() or self.left_out
        flights = tables.read(
            "flights", ["path", "takeoff_time", "start_time"], months=None if ranged else ()
        )
        self.days = self._by_file((each["path"], day_of(each)) for each in flights.to_pylist())
        self.without_profile = set[str]()

    @cached_property
    def known_profiles(self) -> set[str | None]:
        """Those that a file was read with, or that a run has listed."""
        origins = {row.profile_from for row in self.rows.values()}
        origins.update(self._tables.read("flights", ["profile_from"])[0].unique().to_pylist())
        listed = (path for path in self.rows if path.endswith(f"/{PROFILE_NAME}"))
        return {*listed, *(ProfileOrigin.parse(each).nearest for each in origins)}

    def of(self, path: str) -> FileHistory | None:
        if (row := self.rows.get(path)) is None:
            return None
        return FileHistory(
            row,
            marked_to_read_again=path in self._marked,
            holds_rejected=path in self._rejected,
            holds_stale_flight=path in self._stale,
            days=self.days.get(path, _NO_DAYS),
            left_out=self.left_out.get(path, _NO_DAYS),
            profile_is_gone=path in self.without_profile,
        )

    def with_earlier_readings(self, jobs: Sequence[ReadJob]) -> list[ReadJob]:
        """Each job with the flights that its files gave before, and the profiles they inherit."""
        paths = [[each.path for each in job.files] for job in jobs]
        if not (known := self.rows.keys() & {path for each in paths for path in each}):
            return list(jobs)
        flights, inherited, profile_of = (
            defaultdict(list),
            defaultdict(list),
            cache(inherited_profile),
        )
        for flight in self._tables.read("flights", COPY).to_pylist():
            for path in known.intersection(lineage(flight["path"])):
                flights[path].append(flight)
        for row in self.rows.values():
            if (origin := ProfileOrigin.parse(row.profile_from)).inherited:
                for path in known.intersection(lineage(row.path)):
                    inherited[path].append(((row.path, row.hash), profile_of(origin)))
        return [
            replace(
                job,
                stored_flights=[flight for path in own for flight in flights[path]],
                inherited=dict(each for path in own for each in inherited[path]),
            )
            for job, own in zip(jobs, paths, strict=True)
        ]

    def _sources_of_stale(self, staleness: StalenessCheck, refreshes_rules: bool) -> list[str]:
        """Paths that still have the bytes from which a stale flight came, and could be read."""
        return [
            flight["path"]
            for flight, why in stale_flights(self._tables, staleness, self.dates)
            if not (refreshes_rules and not isinstance(why, str) and why.causes == (RULES,))
            and (row := self.rows.get(flight["path"]))
            and row.hash == flight["file_hash"]
            and row.status != Status.REJECTED
        ]

    def _by_file(self, days: Iterable[tuple[str, str]]) -> dict[str, frozenset[str]]:
        """The days of each path, gathered also under every archive that holds it."""
        found = defaultdict(set)
        for path, day in days:
            for each in (path, *self.archives.holding(path)):
                found[each].add(day)
        return {path: frozenset(each) for path, each in found.items()}
