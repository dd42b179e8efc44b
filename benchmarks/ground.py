"""Lift-offs, touchdowns, go-arounds, runways and height against the school flights' labels.

python benchmarks/ground.py $FLIGHTLAKE_RECORDINGS/school
"""

import gzip
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from flightlake.formats import Source, decode
from flightlake.numerics.arrays import Floats
from flightlake.profile import Profile
from flightlake.tasks.analysis.events import find_events
from flightlake.tasks.cleaning import clean
from flightlake.tasks.context import Context

POSITION = ("Latitude", "Longitude")
WITHHELD = {
    "AltAGL": (),
    "position too": POSITION,
    "all GPS too": (*POSITION, "AltGPS", "AltMSL", "GndSpd", "TRK"),
}
KINDS = ("takeoff", "touchdown", "go_around")
# A find further than this from any label of its kind is invented.
SAME_EVENT_S = 15


@dataclass
class Score:
    # For each label, how far off the nearest find was; infinite if it was missed.
    errors_s: dict[str, list[float]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    invented: list[str] = field(default_factory=list)
    # Of the approaches found, how many have the labelled runway and outcome.
    approaches: Counter[str] = field(default_factory=Counter)
    # For each airborne sample; infinite where the height is null.
    height_errors_ft: list[Floats] = field(default_factory=list)

    def within_s(self, seconds: float, *kinds: str) -> int:
        return sum(error <= seconds for kind in kinds for error in self.errors_s[kind])

    def height_within(self, feet: float) -> float:
        return float(np.mean(np.concatenate(self.height_errors_ft) <= feet))


def score(folder: Path, withheld: tuple[str, ...]) -> Score:
    result, labels = Score(), pd.read_csv(folder / "reference.csv", dtype={"runway": str})
    for name, rows in labels[labels.label.isin(KINDS)].groupby("file"):
        _score_flight(result, folder / name, rows, withheld)
    return result


def _score_flight(
    result: Score, path: Path, labels: pd.DataFrame, withheld: tuple[str, ...]
) -> None:
    source = Source(
        path.stem, gzip.decompress(path.read_bytes()), Profile(ignore=("AltAGL", *withheld))
    )
    (flight,) = clean(decode(source))
    context = Context(flight)
    events = find_events(flight, context)
    for kind in KINDS:
        found = np.array([row["time_s"] for row in events if row["event"] == kind])
        of_kind = labels[labels.label == kind]
        apart = np.abs(of_kind.start_s.to_numpy()[:, None] - found)
        apart[apart > SAME_EVENT_S] = np.inf
        result.errors_s[kind] += apart[of_kind.sure == 1].min(axis=1, initial=np.inf).tolist()
        invented = found[np.isinf(apart).all(axis=0)]
        result.invented += [f"{path.name}: {kind} at {each:.0f} s" for each in invented]

    for approach in context.approaches:
        near = labels[(labels.start_s - approach.time_s).abs() <= SAME_EVENT_S]
        for label in near[near.label != "takeoff"].itertuples():
            outcome = "go_around" if label.label == "go_around" else label.note.partition(";")[0]
            runway = approach.runway.airport, approach.runway.name
            result.approaches.update(
                found=1,
                runway=int(runway == (label.airport, label.runway)),
                outcome=int(approach.outcome == outcome),
            )

    terrain_model = pd.read_csv(path, skiprows=[1], usecols=lambda name: "AltAGL" in name)
    truth = terrain_model.iloc[:, 0].to_numpy()[flight.signals.time_s.astype(int)]
    errors = np.nan_to_num(np.abs(context.height_ft - truth), nan=np.inf, posinf=np.inf)
    result.height_errors_ft.append(errors[flight.airborne & np.isfinite(truth)])


if __name__ == "__main__":
    for what, columns in WITHHELD.items():
        result = score(Path(sys.argv[1]), columns)
        print(f"withheld: {what}")
        for kind in KINDS:
            counts = (f"{result.within_s(s, kind)} within {s} s" for s in (5, 10, SAME_EVENT_S))
            print(f"  {kind}: of {len(result.errors_s[kind])}, {', '.join(counts)}")
        print(f"  invented: {', '.join(result.invented) or 'none'}")
        print(f"  approaches: {dict(result.approaches)}")
        print(f"  height within 120 ft: {result.height_within(120):.1%}", end="")
        print(f", known: {result.height_within(1e9):.1%}")
