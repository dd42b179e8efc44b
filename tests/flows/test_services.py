"""A scheduled run, a user's Dask cluster and an S3 inbox, each a real server on loopback."""

import os
import re
import signal
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from distributed import Client
from lakes import contents, ingest, run, statuses
from prefect_api import ask
from processes import left_running, start, wait_for
from receivers import Webhook, receiving
from synthetic import log_of_day

from flightlake.lake import Lake

DASK = Path(sys.executable).with_name("dask")


@pytest.fixture(scope="module")
def hook():
    with receiving(Webhook) as server:
        yield server


@pytest.fixture(scope="module", autouse=True)
def served(tmp_path_factory, hook):
    """Started first, so that the other tests fill the wait for the turn of the minute."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "inbox").mkdir()
    (folder / "inbox/good.csv").write_text(log_of_day(0))
    (folder / "inbox/<img src=x>.csv").write_bytes(bytes(99))
    options = "--cron", "* * * * *", "--timezone", "Asia/Tokyo", "--port", 0, "--settle", 0
    (folder / "flightlake.toml").write_text(f'notify = ["json://{hook.host}/hunter2?rto=60"]')
    with chdir(folder):
        command, mark = start("schedule", "inbox", *options)
    try:
        said = "".join(command.stdout.readline() for _ in range(4))
        page = re.search(r"(http://127.0.0.1:\d+)\S+", said)
        assert page and "JST" in said, command.communicate()
        secret = Path(said.split("the text in ")[1].strip())
        assert secret.stat().st_mode & 0o077 == 0 and secret.read_text() not in said
        variables = {
            "PREFECT_API_URL": f"{page[1]}/api",
            "PREFECT_API_AUTH_STRING": secret.read_text(),
        }
        yield SimpleNamespace(
            command=command, mark=mark, page=page[0], variables=variables, folder=folder
        )
    finally:
        with command:
            command.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """As a user would start one: with Dask's defaults, and knowing nothing of Prefect."""
    where = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    common = "--host", "127.0.0.1", "--scheduler-file", where, "--no-dashboard"
    common += "--dashboard-address", "127.0.0.1:0"
    quiet = {"program": DASK, "DASK_LOGGING__DISTRIBUTED": "critical"}
    commands = [
        start("scheduler", "--port", 0, *common, **quiet)[0],
        start("worker", "--nworkers", 2, "--nthreads", 2, *common, **quiet)[0],
    ]
    try:
        with Client(scheduler_file=where, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client
    finally:
        for command in commands:
            os.killpg(command.pid, signal.SIGKILL)
            command.communicate()


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_users_cluster_gives_the_same_lake_and_its_gpu_worker_takes_the_work_for_a_card(
    cluster, served, deliver, inbox, lake, tmp_path
):
    def run_on_cluster(command, **variables):
        options = "--lake", lake, "--scheduler", cluster.scheduler.address, "--settle", 0
        before = tasks_done(cluster)
        result = run(command, inbox, *options, env=os.environ | variables)
        assert (result.returncode, result.stderr) == (0, "")
        return {worker for worker, done in tasks_done(cluster).items() if done > before[worker]}

    for day in range(12):
        deliver(f"{day}.csv", day)
    assert len(run_on_cluster("backfill")) == 2

    def state():
        import psutil
        import torch

        from flightlake.tasks.analysis.model_set import _loaded

        return torch.get_num_threads(), _loaded.cache_info().misses, psutil.Process().children()

    # One thread a task, each of three models loaded once, and no Prefect server of its own.
    assert list(cluster.run(state).values()) == [(1, 3, [])] * 2

    async def declare(dask_worker):
        await dask_worker.set_resources(GPU=1)

    gpu = min(cluster.nthreads())
    cluster.run(declare, workers=[gpu])
    for day in range(12, 18):
        deliver(f"{day}.csv", day)
    assert run_on_cluster("nightly", FLIGHTLAKE_DEVICE="auto", **served.variables) == {gpu}
    assert contents(Lake(lake)) == contents(ingest(tmp_path / "alone", inbox))
    artifacts = ask(served, "artifacts/filter", limit=50)
    assert any("Files: 6 processed" in each["data"] for each in artifacts)


def test_a_worker_that_cannot_see_the_lake_is_named_before_any_work(cluster, served, deliver, lake):
    def unmount(hidden):
        from flightlake.storage.folder_storage import FolderStorage

        read = FolderStorage.read
        FolderStorage.read = lambda self, name: (
            None if str(self.root) == hidden else read(self, name)
        )

    blind, before = max(cluster.nthreads()), tasks_done(cluster)
    cluster.run(unmount, str(lake), workers=[blind])
    options = "--lake", lake, "--scheduler", cluster.scheduler.address
    result = run("process", deliver("a.csv"), *options, env=os.environ | served.variables)
    assert result.returncode == 1 and f"{blind} cannot" in result.stderr and "lake" in result.stderr
    assert tasks_done(cluster) == before and statuses(Lake(lake)) == {}


def test_a_worker_that_dask_has_paused_for_memory_still_does_the_work(
    cluster, served, deliver, lake
):
    def pause_at(fraction, dask_worker):
        before = dask_worker.memory_manager.memory_pause_fraction
        dask_worker.memory_manager.memory_pause_fraction = fraction
        return before

    def paused():
        return set(cluster.run(lambda dask_worker: dask_worker.status.name).values()) == {"paused"}

    cluster.run(pause_at, 1e-6)
    wait_for(paused)
    options = "--lake", lake, "--scheduler", cluster.scheduler.address
    result = run(
        "process", deliver("a.csv"), *options, env=os.environ | served.variables, timeout=120
    )
    assert (result.returncode, statuses(Lake(lake))) == (0, {"a.csv": "processed"})
    assert set(cluster.run(pause_at, 0.8).values()) == {1e-6}


def test_the_schedule_fires_and_a_rejection_does_not_look_clean(served, hook):
    def ended():
        runs = ask(served, "flow_runs/filter", sort="START_TIME_ASC")
        return [each for each in runs if each["auto_scheduled"] and each["end_time"]]

    first = wait_for(ended, 300)[0]
    assert (first["state_type"], first["state_name"]) == ("FAILED", "Incomplete")
    artifacts = ask(served, "artifacts/filter", limit=50)
    (summary,) = (each["data"] for each in artifacts if each["flow_run_id"] == first["id"])
    assert "1 processed" in summary and "<img src=x>.csv" in summary
    assert all(line.startswith("    ") for line in summary.splitlines())
    assert [each["title"] for each in hook.received] == ["flightlake: 1 rejected file"]
    ours = {"event": {"prefix": ["flightlake."]}}
    wait_for(lambda: ask(served, "events/filter", filter=ours)["total"] == 2)
    payloads = {
        e["event"]: e["payload"] for e in ask(served, "events/filter", filter=ours)["events"]
    }
    assert payloads["flightlake.file.rejected"]["path"].endswith("<img src=x>.csv")
    assert payloads["flightlake.digest"]["rejected"] == 1
    stored = [each.read_bytes() for each in (served.folder / "lake").rglob("*") if each.is_file()]
    assert not any(b"hunter2" in each for each in stored)  # The server's database is among them.
    assert len(Lake(served.folder / "lake").query("from flights")) == 1
    assert "incomplete" in run("status", "--lake", served.folder / "lake").stdout
    html = {"Accept": "text/html"}
    assert (
        "<html" in httpx.get(served.page, headers=html, trust_env=False, follow_redirects=True).text
    )
    assert (
        httpx.post(
            f"{served.variables['PREFECT_API_URL']}/flows/filter", trust_env=False
        ).status_code
        == 401
    )

    served.command.terminate()
    assert served.command.communicate(timeout=120) == ("", "")
    assert left_running(served.mark) == []
