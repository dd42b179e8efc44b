"""Each kernel beside its peers on one core, with the answers checked against theirs."""

import timing  # isort: skip

import sys
from pathlib import Path

import numpy as np
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw as dtai

from flightlake.lake.model_store import Pins
from flightlake.models import dtw
from flightlake.models.entropy import arma_entropy
from flightlake.models.motion import CHANGES, WIDTH
from flightlake.models.sdnn import MARGIN, Inputs
from flightlake.models.uadtw import STEPS
from flightlake.tasks.pinned import load_models

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
import naive

rng = np.random.default_rng(0)


def dtw_row(length, count):
    query, candidates = rng.normal(size=length).cumsum(), rng.normal(size=(count, length)).cumsum(axis=1)
    stacked = np.vstack([query, candidates])
    methods = {
        "ours": lambda: dtw.distances(query, candidates),
        "dtaidistance": lambda: np.square(
            dtai.distance_matrix_fast(stacked, block=((0, 1), (1, count + 1)), compact=True, parallel=False)
        ),
        "aeon": lambda: dtw_pairwise_distance(query[None], candidates)[0],
    }
    ours, *peers = (timing.best_s(each, 3) for each in methods.values())
    apart = max(np.abs(methods["ours"]() / methods[peer]() - 1).max() for peer in ("dtaidistance", "aeon"))
    if apart > 1e-4:
        sys.exit(f"DTW differs from its peers by {apart:.1e} at length {length}")
    return length, count, *(length**2 * count / s / 1e9 for s in (ours, *peers)), min(peers) / ours, apart


def arma_row():
    windows = rng.normal(size=(5000, 50)).cumsum(axis=1)
    np.testing.assert_allclose(arma_entropy(windows[:50]), list(map(naive.arma_entropy, windows[:50])), atol=1e-6)
    ours = timing.best_s(lambda: arma_entropy(windows)) / len(windows)
    peer = timing.best_s(lambda: list(map(naive.arma_entropy, windows[:50])), 2) / 50
    return "ARMA entropy", "statsmodels' Hannan-Rissanen", 1e6 * ours, 1e6 * peer, peer / ours


def sdnn_row(count=1024):
    sdnn = load_models(Pins({}), None, "cpu").maneuvers.catalogued.sdnn
    parts = [rng.random((count, *shape)) for shape in ((STEPS + 2 * MARGIN, WIDTH), (STEPS,), (CHANGES,))]
    ours = timing.best_s(lambda: sdnn.judge(Inputs(*parts))) / count
    singly = timing.best_s(lambda: [sdnn.judge(Inputs(*(p[n : n + 1] for p in parts))) for n in range(100)], 2) / 100
    return "SDNN, in batches", "one call a segment", 1e6 * ours, 1e6 * singly, singly / ours


if __name__ == "__main__":
    timing.heading("DTW from float64, in G cells a second")
    header = ["length", "candidates", "ours", "dtaidistance", "aeon", "times the faster", "largest difference"]
    timing.table(header, (dtw_row(*each) for each in ((32, 4000), (100, 1000), (250, 500), (600, 200))))
    timing.heading("Other kernels, in µs each")
    timing.table(["kernel", "peer", "ours", "the peer's", "times"], [arma_row(), sdnn_row()])
