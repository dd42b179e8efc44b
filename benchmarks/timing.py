"""What the benchmarks share. Import it first: it holds every library to one thread."""

import os
import platform
import time
from pathlib import Path

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[_name] = "1"

RECORDINGS = Path(os.environ.get("FLIGHTLAKE_RECORDINGS", Path(__file__).parents[2] / "shared/recordings"))


def best_s(work, repeats=5):
    """The least processor time of several runs, after one that loads and compiles."""
    work()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def heading(title):
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next((line.partition(": ")[2] for line in lines if "model name" in line), platform.machine())
    print(f"\n## {title} ({model}, {os.cpu_count()} cores)\n")


def table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in row) + " |", flush=True)
