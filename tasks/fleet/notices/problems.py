"""The rejected files and the killed runs that are new. Each function marks them as seen."""

import hashlib

from flightlake.lake.file_row import Status
from flightlake.lake.rows import Row, among
from flightlake.lake.runs import recent_runs
from flightlake.lake.store import Store
from flightlake.lake.tables import Tables
from flightlake.tasks.fleet.notices.outbox import Outbox

# The commands that send notices, and whose failures are told.
COMMANDS = ("process", "nightly", "backfill")
_RUNS_LOOKED_AT = 50


def newly_rejected(tables: Tables, outbox: Outbox) -> list[Row]:
    """A file is told again only if its content has changed."""
    files = tables.read("files", ["path", "status", "reason", "hash", "decoder_version"])
    rejected = {
        hashlib.sha256(f"{each['hash']} {each['path']}".encode()).hexdigest()[:16]: each
        for each in files.filter(among(files, "status", [Status.REJECTED])).to_pylist()
    }
    seen, outbox.rejected = set(outbox.rejected), sorted(rejected)
    return [
        {"path": each["path"], "reason": each["reason"]}
        for key, each in rejected.items()
        if key not in seen and each["decoder_version"] != 0  # Rejected before the upgrade.
    ]


def newly_killed(store: Store, outbox: Outbox) -> list[str]:
    """A run that was killed could tell nobody. Those before the first look are history."""
    runs = recent_runs(store, _RUNS_LOOKED_AT)[::-1]
    killed = [
        r for r in runs if r.command in COMMANDS and r.status == "interrupted" and not r.ended
    ]
    seen, outbox.killed = outbox.killed, [run.folder for run in killed]
    return [
        f"The {run.command} run of {run.started} UTC was killed before it ended."
        for run in killed
        if seen is not None and run.folder not in seen
    ]
