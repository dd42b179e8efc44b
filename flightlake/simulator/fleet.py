"""Folders of simulated recordings, with their profiles and labels."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from flightlake.labels import Label, write_labels
from flightlake.numerics.arrays import Floats
from flightlake.reference.catalogue import SUSTAINED
from flightlake.simulator.aircraft import AIRCRAFT, Aircraft
from flightlake.simulator.figures import repertoire
from flightlake.simulator.recorder import RECORDERS, record
from flightlake.simulator.sortie import fly_sortie, require_known


@dataclass(frozen=True)
class _SortieSpec:
    aircraft: str
    seed: int
    figures: Sequence[str] | None = None
    hazards: Sequence[str] | None = None


_AEROBATICS = ("loop", "aileron_roll", "immelmann", "split_s")
_FLIGHT_TEST = ("sine_sweep", "wind_up_turn", "phugoid", "dutch_roll")
_DEMO = (
    _SortieSpec(
        "c172p", 1, ("steep_turn", "chandelle", "stall", "lazy_eight", "orbit", "sideslip"), ()
    ),
    _SortieSpec("c310", 1, SUSTAINED, ()),
    _SortieSpec("t6texan2", 1, ("chandelle", *_AEROBATICS, "cloverleaf", "hard_turn"), ("upset",)),
    _SortieSpec("T37", 1, (*_AEROBATICS, "steep_turn", *_FLIGHT_TEST), ()),
    _SortieSpec("737", 2, (), ()),
    _SortieSpec("737", 3, (), ()),
    _SortieSpec("737", 1, ("descending_turn",), ("turbulence", "upset")),
)


def write_fleet(
    folder: Path, sorties: int, seed: int, aircraft: Sequence[str] | None = None
) -> list[Path]:
    """Fly random sorties, taking the types in turn. Returns the recordings."""
    types = list(aircraft or AIRCRAFT)
    require_known(types, AIRCRAFT, "aircraft")
    rng = np.random.default_rng(seed)
    specs = [
        _SortieSpec(types[number % len(types)], int(rng.integers(2**31)))
        for number in range(sorties)
    ]
    return _write(folder, specs, rng)


def write_demo(folder: Path) -> list[Path]:
    """Four trainers that between them fly every maneuver, and three airline flights, one rough."""
    return _write(folder, _DEMO, np.random.default_rng(0))


def _write(folder: Path, specs: Sequence[_SortieSpec], rng: np.random.Generator) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    day = np.datetime64("2024-01-01") + rng.integers(365)
    # However few the sorties, they span more than a month.
    days_apart = 32 // max(len(specs) - 1, 1) + 1
    labels: dict[str, list[Label]] = {}
    for spec in specs:
        aircraft = AIRCRAFT[spec.aircraft]
        sortie = fly_sortie(aircraft.name, spec.seed, spec.figures, spec.hazards)
        columns = record(sortie, RECORDERS[_recorder_of(aircraft)], spec.seed)
        day += days_apart
        start = day + np.timedelta64(int(rng.integers(7 * 3600, 18 * 3600)), "s")
        file = f"{aircraft.name}/{aircraft.name}-{day}.csv"
        _write_profile(folder / aircraft.name, aircraft)
        _write_recording(folder / file, columns, start, f"SIM-{aircraft.name.upper()}-1")
        abnormal = [replace(hazard, label="abnormal") for hazard in sortie.hazards]
        labels[file] = [*sortie.maneuvers, *sortie.phases, *abnormal]
    write_labels(folder / "labels.csv", labels)
    return [folder / file for file in labels]


def _recorder_of(aircraft: Aircraft) -> str:
    if aircraft.category == "transport":
        return "qar"
    return "flight_test" if aircraft.aerobatic else "garmin"


def _write_profile(folder: Path, aircraft: Aircraft) -> None:
    lines = [f'fleet = "{aircraft.name}"', f'category = "{aircraft.category}"']
    if aircraft.category == "trainer":
        lines.append(f"intended = {json.dumps(repertoire(aircraft))}")
        red_line_kt = 1.5 * (aircraft.loop_kt or aircraft.cruise_kt)
        lines += ["", "[limits]", f"overspeed_kt = {red_line_kt:.0f}"]
    folder.mkdir(exist_ok=True)
    (folder / "profile.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _write_recording(
    path: Path, columns: dict[str, Floats], start: np.datetime64, ident: str
) -> None:
    instants = start + np.round(columns["time_s"] * 1000).astype("timedelta64[ms]")
    table = {
        "time": np.datetime_as_string(instants, timezone="UTC"),
        "aircraft": [ident] * len(instants),
        # Adding zero turns -0 into 0.
        **{name: np.round(values, 7) + 0.0 for name, values in columns.items()},
    }
    with path.open("wb") as stream:
        stream.write(f"{','.join(table)}\n".encode())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(pa.table(table), stream, options)
