"""What the recogniser made of a maneuver, in a pilot's units and without loading a network."""

import json

import numpy as np

from flightlake.flight import Signals
from flightlake.lake.model_store import ModelStore
from flightlake.lake.rows import Row
from flightlake.models.maneuvers.motion import SERIES
from flightlake.models.maneuvers.taught import Taught
from flightlake.models.stored import Weights
from flightlake.numerics import attitude
from flightlake.numerics.arrays import Floats, fill_gaps
from flightlake.tasks.model_versions import model_file

_GRAVITY, _LOAD = slice(0, 3), SERIES.index("load")
# SDNN sees this share of a maneuver's duration beyond each end. Its last two weights are for
# inputs that are not time steps.
_MARGIN, _OTHER_INPUTS = 0.25, 2


def standard_sequences(models: ModelStore, version: str) -> dict[str, Floats]:
    """Each maneuver's standard sequences. Those of a taught figure are that version's examples."""
    trained = models.path(version) if version in models.versions() else None
    examples = Taught.load(Weights.load(trained)).examples if trained else []
    taught = {
        name: np.array([each.pattern.sequence for each in examples if each.name == name])
        for name in {each.name for each in examples}
    }
    shipped = Weights.load(model_file("maneuvers")).inner("catalogued")
    names = shipped.settings["standards"]
    return taught | {name: shipped.arrays[f"standards/{n}"] for n, name in enumerate(names)}


def nearest_standard(row: Row, signals: Signals, sequences: Floats | None) -> Signals | None:
    """The sequence nearest to what was flown, as pitch, bank and load over its time."""
    stretch = signals.between(row["start_s"], row["end_s"])
    if sequences is None or len(stretch) < 2:
        return None
    step_s = (row["end_s"] - row["start_s"]) / sequences.shape[1]
    instants_s = row["start_s"] + (np.arange(sequences.shape[1]) + 0.5) * step_s
    gravity = attitude.gravity(stretch.first_of("pitch_deg"), stretch.first_of("roll_deg"))
    flown = np.column_stack(
        [np.interp(instants_s, stretch.time_s, fill_gaps(each)) for each in gravity.T]
    )
    apart = _with_unsigned_bank(sequences[..., _GRAVITY]) - _with_unsigned_bank(flown)
    # Loops differ little in attitude, and much in how hard they are pulled.
    load_g = np.interp(instants_s, stretch.time_s, stretch.first_of("normal_g"))
    load_apart = np.nan_to_num(sequences[..., _LOAD] - np.arcsinh(load_g - 1) / 2)
    distances = (apart**2).sum(axis=(1, 2)) + (load_apart**2).sum(axis=1)
    nearest = sequences[distances.argmin()].astype(np.float64)
    forward, sideways, down = _with_unsigned_bank(nearest[:, _GRAVITY]).T
    channels = {
        "pitch_deg": np.degrees(np.arctan2(-forward, np.hypot(sideways, down))),
        "roll_deg": np.degrees(np.arctan2(sideways, down)),
        "normal_g": 1 + np.sinh(2 * nearest[:, _LOAD]),
    }
    return Signals(1 / step_s, instants_s[0], channels)


def _with_unsigned_bank(gravity: Floats) -> Floats:
    return np.where([False, True, False], np.abs(gravity), gravity)


def attention(row: Row) -> Signals | None:
    """None for a label that the model did not also find."""
    if row["attention"] is None:
        return None
    weights = np.array(json.loads(row["attention"])[:-_OTHER_INPUTS])
    duration_s = row["end_s"] - row["start_s"]
    step_s = duration_s * (1 + 2 * _MARGIN) / len(weights)
    first_s = row["start_s"] - _MARGIN * duration_s + step_s / 2
    return Signals(1 / step_s, first_s, {"weight": weights})
