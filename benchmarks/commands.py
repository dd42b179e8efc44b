"""Wall time as users meet it, start-up included: commands, the flow and Python."""

import timing  # isort: skip

import sys
import tempfile
from pathlib import Path

from fleets import COMMAND, LOG, copies, wall_s

EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"


def rows(scratch, log):
    def under(what, seconds, target):
        return what, seconds, timing.at_most(seconds, target)

    analyze = f"from flightlake.tasks import analyze; analyze({str(log)!r})"
    seconds = wall_s(sys.executable, "-c", analyze, repeats=3)
    yield under("`analyze` on one flight, in a new process", seconds, 3)
    private = {
        "PREFECT_HOME": str(scratch / "prefect"),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }
    empty_s = wall_s(sys.executable, "-c", EMPTY_FLOW, repeats=3, **private)
    yield "Prefect's own start, with an empty flow", empty_s, ""
    one_s = min(wall_s(COMMAND, "process", log, "--lake", scratch / f"one{n}") for n in range(3))
    yield "`process` on one flight", one_s, ""
    yield under("the difference", one_s - empty_s, 0)
    no_kernels = {"NUMBA_CACHE_DIR": str(scratch / "kernels")}
    first_s = wall_s(COMMAND, "process", log, "--lake", scratch / "first", **no_kernels)
    yield under("the first run after installing, over later ones", first_s - one_s, 8)
    fleet, lake = copies(log, scratch / "fleet", 200), scratch / "many"
    yield "`process` on 200 flights", wall_s(COMMAND, "process", fleet, "--lake", lake), ""
    yield "again, with nothing new", wall_s(COMMAND, "process", fleet, "--lake", lake), ""
    sql = "select maneuver, count(*) from maneuvers group by 1"
    yield under("a small `query`", wall_s(COMMAND, "query", sql, "--lake", lake, repeats=5), 0.5)
    yield under("`status`", wall_s(COMMAND, "status", "--lake", lake, repeats=5), 0.5)
    yield under("`--help`", wall_s(COMMAND, "--help", repeats=5), 0.5)
    demo = "--out", scratch / "demo", "--lake", scratch / "demo-lake"
    yield "`demo`", wall_s(COMMAND, "demo", *demo), ""


if __name__ == "__main__":
    timing.heading("Commands")
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(sys.argv[1]).resolve() if sys.argv[1:] else LOG
        timing.table(["what", "seconds", "target"], rows(Path(scratch), log))
