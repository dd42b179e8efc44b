"""Which file is held at fault when a worker fails, with each failure scripted by input."""

import json
import math
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from prefect.states import Completed

from flightlake.errors import RunError
from flightlake.flows.runtime import cluster, worker
from flightlake.flows.runtime.fan_out import BatchConfig, FanOut
from flightlake.flows.runtime.task_calls import Opaque
from flightlake.flows.runtime.watchdog import WorkerLostError
from flightlake.flows.runtime.workers import Needs
from flightlake.lake.dates import Dates
from flightlake.lake.file_row import FileInfo, Status
from flightlake.lake.model_store import Pins
from flightlake.lake.staging import StagedFile
from flightlake.profile import Overrides, Profile
from flightlake.tasks.planning.jobs import OutOfMemory, ReadJob


def job(path, *members):
    members = tuple(FileInfo(each, 1) for each in members)
    return ReadJob(path, FileInfo(path, 1), Profile(), Overrides(), Dates(), members)


class ScriptedWorkers:
    def __init__(self, failures, how):
        self.failures, self.how = Counter(failures), how

    def slots(self):
        return 2

    def state_of(self, future):
        return future.result()

    def submit(self, task, jobs, config, trace, after):
        future, staged = Future(), []
        for number, each in enumerate(jobs.content):
            files = each.members or [each.file]
            if not (failing := [file.path for file in files if self.failures[file.path]]):
                staged += [StagedFile(file.mark(Status.PROCESSED)) for file in files]
                continue
            self.failures[failing[0]] -= 1
            if self.how == "memory":
                staged.append(OutOfMemory(each))
                continue
            note = {"job": number, "hung_after": 0 if self.how == "hung" else math.inf}
            (config.content.lake / trace).write_text(json.dumps(note))
            future.set_exception(WorkerLostError())
            return future
        future.set_result(Completed(data=Opaque(staged)))
        return future


@pytest.mark.parametrize(
    ("failures", "how", "rejected"),
    [
        ({"b": 2}, "crashed", []),
        ({"b": 1}, "hung", []),
        ({"b": 2, "z/1": 3}, "memory", []),
        ({"b": 99, "c": 1}, "crashed", ["b"]),
        ({"b": 2}, "hung", ["b"]),
        ({"b": 99, "c": 2}, "memory", ["b"]),
        ({"z/2": 99, "z/3": 1}, "crashed", ["z/2"]),
    ],
)
def test_only_a_file_that_keeps_failing_alone_is_rejected(tmp_path, failures, how, rejected):
    jobs = [*map(job, "abcdefghi"), job("z", "z/1", "z/2", "z/3")]
    fan_out = FanOut(ScriptedWorkers(failures, how), BatchConfig(tmp_path, ".", Pins({}), 9))
    batches = list(fan_out.run(jobs))
    rows = [each.row for batch in batches for each in batch.results]
    assert sorted(row.path for row in rows) == [*"abcdefghi", "z/1", "z/2", "z/3"]
    assert [row.path for row in rows if row.status == "rejected" and how in row.reason] == rejected
    assert sum(row.status == "processed" for row in rows) == 12 - len(rejected)
    assert sum(batch.parts for batch in batches) == 12


def test_a_run_does_not_wait_for_ever_for_its_gpu_workers(monkeypatch):
    workers = {"a": {"nthreads": 4, "resources": {}}, "b": {"nthreads": 2, "resources": {"GPU": 1}}}
    monkeypatch.setattr(cluster, "NO_WORKERS_S", 0)
    scheduler = SimpleNamespace(address="a", identity=None)
    client = SimpleNamespace(scheduler=scheduler, sync=lambda *a, **k: {"workers": workers})
    theirs = cluster.Cluster(client, "", local=False, device="cuda")
    assert theirs.slots() == 1
    del workers["b"]
    with pytest.raises(RunError, match="no GPU workers left"):
        theirs.slots()


def test_a_worker_with_too_little_memory_is_named_before_any_file_is_blamed():
    workers = {"tcp://small": {"nthreads": 1, "resources": {}, "memory_limit": 640 * 2**20}}
    client = SimpleNamespace(
        scheduler=SimpleNamespace(identity=None), sync=lambda *a, **k: {"workers": workers}
    )
    with pytest.raises(RunError, match="tcp://small may use only 640 MiB"):
        cluster.Cluster(client, "", local=False).check(Needs(None))


@pytest.mark.parametrize("part", ["decoder", "analysis", "schema", "shipped weights"])
def test_a_worker_of_another_build_is_refused(part):
    theirs = worker.build_versions() | {part: "other"}
    assert f"differs in its {part};" in worker.setup_problem(theirs, "", Needs(None))
