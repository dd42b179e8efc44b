"""Labelled stretches of a recording, and their CSV file."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

# The label that rejects a stretch.
OTHER = "other"
NORMAL, ABNORMAL, NOT_ASSESSABLE = "normal", "abnormal", "not_assessable"
PHASES_IN_AIR = ("climb", "level", "turn", "descent")
PHASES = ("ground", "takeoff_roll", "landing", *PHASES_IN_AIR)


@dataclass(frozen=True)
class Label:
    start_s: float
    end_s: float
    label: str

    @property
    def span(self) -> tuple[float, float]:
        return self.start_s, self.end_s

    def shifted(self, by_s: float) -> "Label":
        return Label(self.start_s + by_s, self.end_s + by_s, self.label)


def write_labels(path: Path, labels: Mapping[str, Iterable[Label]]) -> None:
    """Write `file,start_s,end_s,label`, where `file` is the end of a recording's path."""
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["file", "start_s", "end_s", "label"])
        for file, stretches in labels.items():
            for each in stretches:
                writer.writerow([file, f"{each.start_s:.2f}", f"{each.end_s:.2f}", each.label])
