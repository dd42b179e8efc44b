"""The `process` flow: files and folders into the lake."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from flightlake.errors import UsageError
from flightlake.flows.runtime import cores, orchestration
from flightlake.lake.archives import with_archives
from flightlake.lake.commit import Writer, open_writer
from flightlake.lake.model_store import ModelStore
from flightlake.lake.rows import Row
from flightlake.lake.summary import Summary, summarise
from flightlake.profile import Profile
from flightlake.tasks.files import Job, find_jobs
from flightlake.tasks.versions import versions_for

if TYPE_CHECKING:
    from flightlake.flows.flow_run import Cluster

# A worker takes seconds to start, which fewer bytes than this do not repay.
_BYTES_PER_WORKER = 100 * 2**20
_UNCHANGED = ("size_bytes", "modified_time", "profile_hash")

Progress = Callable[[int, int], None]


def process(
    paths: str | Path | Iterable[str | Path],
    lake: str | Path = "lake",
    profile: str | Path | Profile | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    layout: str | Path | None = None,
) -> Summary:
    """Put every new or changed file at or below `paths` into the lake.

    A file is also read again when its profile or its fleet's models have changed.
    Workers are separate processes, so a script calls this under `if __name__ == "__main__":`.
    """
    if workers is not None and workers < 1:
        raise UsageError("workers must be 1 or more")
    given = [Path(each) for each in ([paths] if isinstance(paths, str | Path) else paths)]
    jobs = find_jobs(given, profile, layout)
    with open_writer(Path(lake)) as writer:
        due = _due(jobs, writer)
        if due:
            progress(0, len(due))
            with orchestration(workers or _worthwhile_workers(due), scheduler) as cluster:
                _run(due, writer, cluster, progress)
                # A flight read anew may no longer be the one that its copies were set aside for.
                if again := _due(jobs, writer, rejected_too=False):
                    _run(again, writer, cluster, progress)
        return summarise(writer, [job.row["path"] for job in jobs], unchanged=len(jobs) - len(due))


def _due(jobs: Sequence[Job], writer: Writer, rejected_too: bool = True) -> list[Job]:
    """A rejected file is tried again in each run, since the cause may have been outside it.

    A rejected member is not: any such cause rejects its archive.
    """
    files = writer.read("files").select(["path", "status", "hash", *_UNCHANGED]).to_pylist()
    rows, outdated = {row["path"]: row for row in files}, _outdated(writer, files)

    def is_due(job: Job) -> bool:
        row = rows.get(job.row["path"])
        if row is None or row["status"] == "rejected":
            return rejected_too
        return row["path"] in outdated or any(row[name] != job.row.get(name) for name in _UNCHANGED)

    return list(filter(is_due, jobs))


def _outdated(writer: Writer, files: Iterable[Row]) -> set[str]:
    """Files that still hold a flight analysed by models since replaced, and their archives."""
    current = cache(partial(versions_for, ModelStore(writer.store.root).pins()))
    flights = writer.read("flights").select(["file_hash", "fleet", "models"]).to_pylist()
    hashes = {row["file_hash"] for row in flights if row["models"] != current(row["fleet"])}
    return with_archives(row["path"] for row in files if row["hash"] in hashes)


def _worthwhile_workers(jobs: Sequence[Job]) -> int:
    size = sum(job.row.get("size_bytes", 0) for job in jobs)
    return int(min(cores(), len(jobs), 1 + size // _BYTES_PER_WORKER))


def _run(jobs: Sequence[Job], writer: Writer, cluster: "Cluster", progress: Progress) -> None:
    from flightlake.flows.fan_out import ingest

    def work() -> None:
        ingest(jobs, writer, cluster.workers, lambda done: progress(done, max(done, len(jobs))))

    cluster.run_flow("process", work, lake=str(writer.store.root), files=len(jobs))
