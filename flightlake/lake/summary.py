"""What a run did, and what the lake holds from its files."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake.archives import ARCHIVES, is_opened, members_of
from flightlake.lake.dates import month_of
from flightlake.lake.file_table import file_rows
from flightlake.lake.rows import Row, among, without
from flightlake.lake.tables import Tables
from flightlake.wording import (
    RULE_NOT_ASSESSABLE,
    by_reason,
    counted,
    counts,
    duration,
    flown,
    grouped,
)

_EXERCISES, _MOST_WARNINGS = ["stall", "steep_turn"], 10
_IDS = ("event_id", "occurrence_id")


@dataclass(frozen=True)
class Summary:
    # Counts by status and by name.
    files: dict[str, int]
    maneuvers: dict[str, int]
    # The reason for each rejected path.
    rejected: dict[str, str]
    airborne_s: float
    abnormal_s: float
    flight_ids: tuple[str, ...]
    # Occurrences, by the `event` of the worst alert in each.
    alerts_by_kind: dict[str, int]
    # The alerts that lie in stalls or steep turns, which `intended` would excuse.
    alerts_in_exercises: int
    # The flights that have each warning.
    warnings: dict[str, list[str]]
    # Files with flights outside the dates asked for.
    left_out: int
    # Files that were not read, since an earlier run had.
    unchanged: int = 0
    # Left for the next run: by a fault outside the file, with the reason; or still being copied.
    deferred: dict[str, str] = field(default_factory=dict)
    waiting: tuple[str, ...] = ()
    # Flights analysed again from the lake's own signals.
    refreshed_ids: tuple[str, ...] = ()
    # As `alerts_by_kind`, for those flights.
    refreshed_alerts: dict[str, int] = field(default_factory=dict)
    # How many flights of each vanished file need it, to be decoded again.
    need_source: dict[str, int] = field(default_factory=dict)
    # Whether each address that had a notice to be sent took it.
    notices: dict[str, bool] = field(default_factory=dict)

    @property
    def flights(self) -> int:
        return len(self.flight_ids)

    @property
    def refreshed(self) -> int:
        return len(self.refreshed_ids)

    @property
    def alerts(self) -> int:
        return sum(self.alerts_by_kind.values())

    def lines(self) -> dict[str, str]:
        skipped = {
            "unchanged": self.unchanged,
            "still being copied": len(self.waiting),
            "with flights on other dates, or none": self.left_out,
        }
        lines = {
            "Files": counts(self.files),
            "Skipped": any(skipped.values()) and counts({k: n for k, n in skipped.items() if n}),
            "Flights": flown(self.flights, self.airborne_s),
            "Maneuvers": counts(self.maneuvers),
            "Abnormal": duration(self.abnormal_s),
            "Alerts": _totalled(self.alerts_by_kind),
            "Refreshed": self.refreshed
            and f"{counted(self.refreshed, 'flight')}, from the lake's own signals",
            "Their alerts": self.refreshed and _totalled(self.refreshed_alerts),
            "Need source": self.need_source and needing_source(self.need_source),
            "Notices": self.notices and _sent(self.notices),
        }
        return {name: text for name, text in lines.items() if isinstance(text, str)}

    def notes(self) -> list[str]:
        """Worth reading, though the run is clean."""
        never_run = [
            text
            for text, ids in self.warnings.items()
            if text.startswith(RULE_NOT_ASSESSABLE) and len(ids) >= self.flights
        ]
        notes = [
            f"{text} No flight has it; check its spelling with `inspect`." for text in never_run
        ]
        others = (each for each in self.warnings.items() if each[0] not in never_run)
        commonest = sorted(others, key=lambda each: -len(each[1]))
        notes += [f"Warning, {grouped(ids)}: {text}" for text, ids in commonest[:_MOST_WARNINGS]]
        if (more := len(commonest) - _MOST_WARNINGS) > 0:
            notes.append(
                f"{counted(more, 'more warning')}: select flight_id, warnings from flights"
            )
        if 2 * self.alerts_in_exercises > self.alerts:
            notes.append(
                f"{self.alerts_in_exercises:,} of the alerts lie in stalls or steep turns. If your "
                f"pilots practise those, put intended = {json.dumps(_EXERCISES)} in the profile."
            )
        return notes

    def problems(self) -> list[str]:
        """A run with any of these is not clean."""
        return _listed("Rejected", self.rejected) + _listed("Left for now", self.deferred)


def needing_source(flights_by_path: Mapping[str, int]) -> str:
    return (
        f"{counted(sum(flights_by_path.values()), 'flight')}: the decoder or its "
        f"settings have changed, which needs the source; restore {grouped(list(flights_by_path))}"
    )


def _totalled(alerts: Mapping[str, int]) -> str:
    return f"{sum(alerts.values()):,}: " * bool(alerts) + counts(alerts)


def _sent(notices: Mapping[str, bool]) -> str:
    return "; ".join(
        f"sent to {name}" if took else f"could not send to {name}, and the next run tries again"
        for name, took in notices.items()
    )


def _listed(outcome: str, reasons: Mapping[str, str], most: int = 20) -> list[str]:
    paths = by_reason(reasons)
    lines = [f"{outcome} {grouped(each)}: {reason}" for reason, each in paths.items()]
    others = sum(map(len, list(paths.values())[most:]))
    return lines[:most] + [f"{outcome} {counted(others, 'other file')}"] * bool(others)


def _occurrences(alerts: list[Row]) -> list[Row]:
    """The worst alert of each. A flight that format 1 analysed has no ids, and each row counts."""
    worst: dict[str | int, Row] = {}
    for n, each in enumerate(alerts):
        key = each["occurrence_id"] or n
        if key not in worst or key == each["event_id"]:
            worst[key] = each
    return list(worst.values())


def summarise(writer: Tables, paths: Collection[str], also: Collection[str]) -> Summary:
    """Of the files at these paths, their flights, and the flights with the ids `also`."""

    def chosen(rows: pa.Table, column: str, values: Collection[str]) -> pa.Table:
        return rows.filter(among(rows, column, values))

    def of_flights(table: str, *columns: str) -> pa.Table:
        return chosen(writer.read(table, ["flight_id", *columns], months), "flight_id", ids)

    with writer.store.locked():
        files = writer.read("files", ["path", "format", "status", "reason", "hash", "left_out"])
        paths = {*paths, *members_of(files, paths)}
        files = chosen(files, "path", paths)
        columns = ["flight_id", "path", "file_hash", "airborne_s", "takeoff_time", "start_time"]
        flights = writer.read("flights", [*columns, "warnings"])
        # An overwritten path keeps its earlier flights, which are not these files'.
        theirs = pc.and_(
            among(flights, "path", paths), among(flights, "file_hash", files["hash"].to_pylist())
        )
        flights = flights.filter(pc.or_(theirs, among(flights, "flight_id", also)))
        ids, months = flights["flight_id"].to_pylist(), set(map(month_of, flights.to_pylist()))
        maneuvers = of_flights("maneuvers", "maneuver")
        states = of_flights("states", "state", "start_s", "end_s")
        events = of_flights("events", "event", "alert", "during_maneuver", *_IDS)
    alerts = _occurrences(events.filter(events["alert"]).to_pylist())
    during = (set((row["during_maneuver"] or "").split(",")) for row in alerts)
    warnings = defaultdict(list)
    for flight in flights.filter(flights["warnings"].is_valid()).to_pylist():
        for text in flight["warnings"].splitlines():
            warnings[text].append(flight["flight_id"])
    abnormal = chosen(states, "state", ["abnormal"])
    # An archive that was read is counted by its members.
    archives = file_rows(chosen(files, "format", ARCHIVES))
    files = without(files, "path", [row.path for row in archives if is_opened(row)])
    return Summary(
        files=dict(Counter(files["status"].to_pylist()).most_common()),
        maneuvers=dict(Counter(maneuvers["maneuver"].to_pylist()).most_common()),
        rejected={
            r["path"]: r["reason"] for r in chosen(files, "status", ["rejected"]).to_pylist()
        },
        flight_ids=tuple(sorted(ids)),
        airborne_s=pc.sum(flights["airborne_s"]).as_py() or 0.0,
        abnormal_s=pc.sum(pc.subtract(abnormal["end_s"], abnormal["start_s"])).as_py() or 0.0,
        alerts_by_kind=dict(Counter(row["event"] for row in alerts).most_common()),
        alerts_in_exercises=sum(not each.isdisjoint(_EXERCISES) for each in during),
        warnings=dict(warnings),
        left_out=pc.count(files["left_out"]).as_py(),
    )
