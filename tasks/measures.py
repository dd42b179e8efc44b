"""A maneuver's row, measured on the unsmoothed signals so that peaks are the recorded ones."""

import json

import numpy as np

from flightlake.catalogue import CATALOGUE
from flightlake.flight import Signals
from flightlake.lake.rows import Row
from flightlake.models.recogniser import Find
from flightlake.tasks.maneuvers import can_find_maneuvers


def maneuver_row(find: Find, signals: Signals) -> Row:
    stretch = signals.between(find.start_s, find.end_s)
    sided = find.label in CATALOGUE and can_find_maneuvers(stretch) and len(stretch) > 2
    load = stretch.first_of("normal_g")
    row = {
        "maneuver": find.label,
        "start_s": find.start_s,
        "end_s": find.end_s,
        "direction": CATALOGUE[find.label].direction(stretch) if sided else None,
        "confidence": find.confidence,
        "uadtw_distance": find.uadtw_distance,
        "attention": json.dumps([round(each, 4) for each in find.attention])
        if find.attention
        else None,
        "peak_bank_deg": float(np.fmax.reduce(np.abs(stretch.first_of("roll_deg")))),
        "peak_normal_g": float(np.fmax.reduce(load)),
        "least_normal_g": float(np.fmin.reduce(load)),
    }
    for name in ("altitude_ft", "airspeed_kt", "heading_deg"):
        row[f"entry_{name}"], row[f"exit_{name}"] = stretch.first_of(name)[[0, -1]].tolist()
    return row
