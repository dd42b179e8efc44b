"""The shipped airports and runways with a fleet's own strips, searched by position."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy.spatial import KDTree

from flightlake.numerics.arrays import Floats, Ints
from flightlake.numerics.geodesy import in_space_nm
from flightlake.reference.airports.runway import Runway, RunwayEnd, both_directions
from flightlake.reference.airports.strips import Strip

FOLDER = Path(__file__).parent
# Positions are stored as whole numbers of this, about 4 ft. A runway's are from its airport's.
STEP_DEG = 1e-5


class Airports:
    """Searched by position. An airport is known by its index, and users' strips come last."""

    def __init__(self, strips: tuple[Strip, ...] = ()) -> None:
        listed, self.strips = _table("airports"), strips
        self._listed = len(listed["ident"])
        self._latitude = np.append(listed["latitude"] * STEP_DEG, [s.latitude_deg for s in strips])
        self._longitude = np.append(
            listed["longitude"] * STEP_DEG, [s.longitude_deg for s in strips]
        )
        self.elevation_ft = np.append(listed["elevation_ft"], [s.elevation_ft for s in strips])
        self._tree = KDTree(in_space_nm(self._latitude, self._longitude), balanced_tree=False)
        self._runways_of = lru_cache(1024)(self._read_runways)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is sent a flight's context builds its own tree."""
        return airports_with, (self.strips,)

    def nearest(self, latitude: Floats, longitude: Floats, count: int) -> tuple[Floats, Ints]:
        """For each position, the distances in nautical miles and the indices, nearest first."""
        distance_nm, index = self._tree.query(in_space_nm(latitude, longitude), range(1, count + 1))
        return distance_nm, index

    def runways_near(self, latitude: float, longitude: float, within_nm: float) -> list[Runway]:
        """Both directions of each, and a user's strip in place of the listed one of its name."""
        (point,) = in_space_nm(np.array([latitude]), np.array([longitude]))
        near = sorted(self._tree.query_ball_point(point, within_nm))
        named = {(r.airport, r.name): r for index in near for r in self._runways_of(index)}
        return list(named.values())

    def _read_runways(self, index: int) -> list[Runway]:
        if index >= self._listed:
            return self.strips[index - self._listed].runways()
        table, ident = _table("runways"), _table("airports")["ident"][index]
        place = float(self._latitude[index]), float(self._longitude[index])
        elevation_ft = float(self.elevation_ft[index])
        runways = []
        for number in range(*np.searchsorted(table["airport"], [index, index + 1])):
            row = {name: column[number] for name, column in table.items()}
            if np.isnan(row["direction_deg"]):
                runways += both_directions(ident, *(_end(row, end, *place) for end in ("le", "he")))
            else:
                for end, turn in (("le", 0), ("he", 180)):
                    direction = float(row["direction_deg"] + turn) % 360
                    runways.append(
                        Runway(ident, row[f"{end}_name"], *place, elevation_ft, direction)
                    )
        # The airport itself stands for any runway of its own that is not listed.
        return [*runways, Runway(ident, None, *place, elevation_ft, np.nan)]


@lru_cache(8)
def airports_with(strips: tuple[Strip, ...] = ()) -> Airports:
    return Airports(strips)


def _end(row: dict[str, Any], end: str, latitude: float, longitude: float) -> RunwayEnd:
    return RunwayEnd(
        row[f"{end}_name"],
        latitude + STEP_DEG * float(row[f"{end}_latitude"]),
        longitude + STEP_DEG * float(row[f"{end}_longitude"]),
        float(row[f"{end}_elevation_ft"]),
        float(row[f"{end}_threshold_ft"]),
    )


@cache
def _table(name: str) -> dict[str, NDArray[Any]]:
    table = pq.ParquetFile(FOLDER / f"{name}.parquet").read(use_threads=False)
    return {column: table[column].to_numpy() for column in table.column_names}
