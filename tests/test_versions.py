"""Results may change only with the version that stored flights are stamped with.

After raising one in flightlake/versions.py, run `python tests/test_versions.py` to record it.
"""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

from flightlake.tasks import analyze
from flightlake.versions import ANALYSIS_VERSION, DECODER_VERSION

RECORD = Path(__file__).with_suffix(".json")
VERSIONS = {"decoder": DECODER_VERSION, "analysis": ANALYSIS_VERSION}
FILES = (
    "garmin/g1000-c172-airwork.csv",
    "garmin/g5-several-power-ups.csv",
    "airline/666200402020631.mat",
    "airline/ntsb-dca22wa102.csv",
    "aerobatics/rolls.csv.gz",
)
DECODED = ("signals", "flights")
# Each model has a version of its own. What they give directly is also too fine to compare.
SKIPPED = {"files", "features", "probability", "confidence", "uadtw_distance", "analysis_version"}


def totals(recordings):
    """For each kind of version: each table's rows, and the sum of each of its numeric columns."""
    found = [analyze(recordings / name) for name in FILES]
    sums = {"decoder": {}, "analysis": {}}
    for name in sorted(found[0].keys() - SKIPPED):
        rows = pd.concat([each[name] for each in found]).select_dtypes(["number", "bool"])
        for column in sorted(set(rows) - SKIPPED - {"decoder_version"}):
            kind = "decoder" if name in DECODED else "analysis"
            sums[kind][f"{name}.{column}"] = float(f"{rows[column].astype(float).abs().sum():.6g}")
        sums["decoder" if name in DECODED else "analysis"][name] = len(rows)
    return sums


def unchanged(now, recorded):
    return now == pytest.approx(recorded, rel=1e-4, abs=1e-3)


def test_results_have_not_changed_without_a_new_version(recordings):
    recorded = json.loads(RECORD.read_text())
    for kind, now in totals(recordings).items():
        assert recorded[kind]["version"] == VERSIONS[kind], "record the new version's results"
        assert unchanged(now, recorded[kind]["totals"]), f"raise the {kind}'s version"


if __name__ == "__main__":
    default = Path(__file__).parents[2] / "shared" / "recordings"
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    for kind, now in totals(Path(os.environ.get("FLIGHTLAKE_RECORDINGS", default))).items():
        before = record.get(kind, {"version": None})
        if before["version"] == VERSIONS[kind] and not unchanged(now, before["totals"]):
            raise SystemExit(f"The {kind}'s results have changed. Raise its version first.")
        record[kind] = {"version": VERSIONS[kind], "totals": now}
    RECORD.write_text(json.dumps(record, indent=1) + "\n")
