"""What the lake holds from a set of files."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake.archives import ARCHIVES, members_of
from flightlake.lake.commit import Writer
from flightlake.lake.rows import among


@dataclass(frozen=True)
class Summary:
    # Counts by status and by name.
    files: dict[str, int]
    maneuvers: dict[str, int]
    # Files that an earlier run had read, counted above with the rest.
    unchanged: int
    # The reason for each rejected path.
    rejected: dict[str, str]
    flights: int
    airborne_s: float
    abnormal_s: float
    alerts: int


def summarise(writer: Writer, paths: Collection[str], unchanged: int) -> Summary:
    def chosen(table: str, column: str, values: Collection[str]) -> pa.Table:
        rows = writer.read(table)
        return rows.filter(among(rows, column, values))

    with writer.store.locked():
        paths = {*paths, *members_of(writer.read("files"), paths)}
        files, flights = chosen("files", "path", paths), chosen("flights", "path", paths)
        # An overwritten path keeps its earlier flights, which are not these files'.
        flights = flights.filter(among(flights, "file_hash", files["hash"].to_pylist()))
        ids = flights["flight_id"].to_pylist()
        maneuvers, states = (
            chosen("maneuvers", "flight_id", ids),
            chosen("states", "flight_id", ids),
        )
    rejected = files.filter(among(files, "status", ["rejected"]))
    abnormal = states.filter(among(states, "state", ["abnormal"]))
    # An archive that was read is counted by its members.
    opened = pc.and_(among(files, "format", ARCHIVES), among(files, "status", ["processed"]))
    files = files.filter(pc.invert(opened))
    return Summary(
        files=dict(Counter(files["status"].to_pylist()).most_common()),
        maneuvers=dict(Counter(maneuvers["maneuver"].to_pylist()).most_common()),
        unchanged=unchanged,
        rejected={row["path"]: row["reason"] for row in rejected.to_pylist()},
        flights=len(flights),
        airborne_s=pc.sum(flights["airborne_s"]).as_py() or 0.0,
        abnormal_s=pc.sum(pc.subtract(abnormal["end_s"], abnormal["start_s"])).as_py() or 0.0,
        alerts=pc.sum(abnormal["alert"]).as_py() or 0,
    )
