"""The flows as a team's Prefect server sees them."""

import asyncio
import json
import os
import signal
import sys
import time
from contextlib import ExitStack, nullcontext
from itertools import pairwise
from pathlib import Path
from unittest.mock import Mock

import pytest
from lakes import backfill, nightly, run
from lessons import lesson, swell
from prefect import flow
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect_api import ask
from processes import wait_for
from pydantic import BaseModel, field_serializer
from synthetic import dated

from flightlake import flows
from flightlake.flows.runtime.connection import using
from flightlake.flows.runtime.server import scratch_server
from flightlake.lake import Lake
from flightlake.lake.commit import Writer
from flightlake.tasks.analysis import pipeline
from flightlake.tasks.planning.status import status

ROOT = Path(__file__).parents[2]


def flow_run_on(server, lake):
    runs = ask(server, "flow_runs/filter", sort="START_TIME_DESC")
    return next(each for each in runs if each["parameters"].get("lake") == str(lake))


def edges(server, flow_run, last="summarize"):
    """By the tasks' names. Task runs reach the server a moment after they end."""

    def graph():
        nodes = dict(ask(server, f"flow_runs/{flow_run['id']}/graph-v2")["nodes"])
        name = {key: node["label"].rpartition("-")[0] for key, node in nodes.items()}
        ids = {(parent["id"], key) for key in nodes for parent in nodes[key]["parents"]}
        pairs = [(name.get(parent), name[child]) for parent, child in ids]
        return last in name.values() and all(parent for parent, _ in pairs) and sorted(pairs)

    return wait_for(graph)


def log_of(server, flow_run, expected):
    def text():
        lines = ask(server, "logs/filter", logs={"flow_run_id": {"any_": [flow_run["id"]]}})
        return "\n".join(each["message"] for each in lines)

    return wait_for(lambda: expected in text() and text())


def test_a_run_is_a_graph_with_a_log_on_the_server_of_the_active_profile(
    prefect_server, deliver, inbox, lake, tmp_path
):
    for day in range(6):
        deliver(f"{day}.csv", day)
    deliver("zeros.csv", bytes(99))
    settings = "\n".join(f'{name} = "{text}"' for name, text in prefect_server.variables.items())
    (tmp_path / "profiles.toml").write_text(f'active = "team"\n[profiles.team]\n{settings}')
    variables = os.environ | {"PREFECT_PROFILES_PATH": str(tmp_path / "profiles.toml")}
    result = run("nightly", inbox, "--lake", lake, "--settle", 0, "--verbose", env=variables)
    assert result.returncode == 3 and "To read, 7 files (new)" in result.stderr

    flow_run = flow_run_on(prefect_server, lake)
    assert ask(prefect_server, f"flows/{flow_run['flow_id']}")["name"] == "nightly"
    assert flow_run["parameters"]["inboxes"] == [str(inbox)]
    assert (flow_run["state_type"], flow_run["state_name"]) == ("FAILED", "Incomplete")
    graph = edges(prefect_server, flow_run)
    steps = "plan", "analyze", "commit", "proximity", "notify", "summarize"
    assert set(graph) == set(pairwise(steps))
    assert graph.count(("plan", "analyze")) == graph.count(("analyze", "commit")) == 2
    (record,) = lake.glob("_runs/*.log")
    for log in (record.read_text(), log_of(prefect_server, flow_run, "Summary")):
        assert "zeros.csv: the file holds only zero bytes" in log and "Committed" in log


def test_missing_credentials_get_one_line(prefect_server, deliver, lake):
    nightly(log := deliver("a.csv"), lake, settle_s=0)
    variables = os.environ | {"PREFECT_API_URL": prefect_server.url}
    result = run("process", log, "--lake", lake, env=variables)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "PREFECT_API_AUTH_STRING" in result.stderr and status(lake).runs[0].status == "failed"


def test_a_users_own_flow_calls_ours_and_gets_the_summary(prefect_server, deliver, inbox, lake):
    deliver("a.csv", dated(swell(lesson((200, 45, 360)), "roll_deg", 210, 230, 25)))
    deliver("zeros.csv", bytes(99))
    # More than Prefect would take as a parameter.
    paths = (each for _ in range(6000) for each in inbox.glob("*.csv"))

    @flow
    def theirs():
        return flows.process(paths, lake, workers=0)

    with using(prefect_server):
        summary = theirs()
    assert summary.flight_ids == tuple(Lake(lake).query("from flights").flight_id)
    alerts = Lake(lake).query("from events where alert")
    assert summary.alerts == alerts.occurrence_id.nunique() > 0 and "bank" in set(alerts.event)
    assert set(summary.alerts_by_kind) <= set(alerts.event)
    assert list(summary.rejected) == [str(inbox / "zeros.csv")]
    assert flow_run_on(prefect_server, lake)["parent_task_run_id"]


@pytest.mark.parametrize("served", [False, True])
def test_a_flow_runs_under_an_event_loop_as_in_a_notebook(prefect_server, deliver, lake, served):
    async def cell():
        with using(prefect_server) if served else nullcontext():
            return flows.process([deliver("a.csv")], lake, workers=0)

    assert asyncio.run(cell()).files == {"processed": 1}


def test_training_is_a_graph_too(prefect_server, deliver, inbox, lake):
    nightly([deliver(f"{day}.csv", day) for day in range(2)], lake, settle_s=0)
    with using(prefect_server):
        (outcome,) = flows.train("forecast", lake=lake, methods=["ridge"], workers=0)
    graph = edges(prefect_server, flow_run_on(prefect_server, lake), last="commit")
    assert graph == [("fit and compare", "commit"), ("plan", "fit and compare")]
    assert status(lake).runs[0].summary == {"Trained": outcome.version}


def test_the_shipped_deployments_run_on_a_process_work_pool(prefect_server, deliver, inbox, lake):
    def prefect(*arguments):
        variables = os.environ | prefect_server.variables | {"DO_NOT_TRACK": "1"}
        variables |= {"FLIGHTLAKE_LAKE": str(lake), "FLIGHTLAKE_INBOX": str(inbox)}
        program = Path(sys.executable).with_name("prefect")
        result = run(*arguments, program=program, env=variables, cwd=inbox.parent, timeout=300)
        assert result.returncode == 0, result.stdout + result.stderr

    deliver("a.csv")
    ask(prefect_server, "work_pools/", name="flightlake", type="process")
    prefect("--no-prompt", "deploy", "--all", "--prefect-file", ROOT / "infra/prefect.yaml")
    deployments = ask(prefect_server, "deployments/filter", limit=10)
    by_flow = {each["entrypoint"].rpartition(".")[2]: each["id"] for each in deployments}
    assert by_flow.keys() == {"process", "nightly", "backfill", "train"}
    parameters = {"archive": [str(inbox)], "first": "2024-05-17", "settle_s": 0}
    made = ask(
        prefect_server, f"deployments/{by_flow['backfill']}/create_flow_run", parameters=parameters
    )
    prefect("worker", "start", "--pool", "flightlake", "--run-once")
    assert ask(prefect_server, f"flow_runs/{made['id']}")["state_name"] == "Completed"
    assert len(Lake(lake).query("from flights")) == 1


def test_a_bugs_traceback_is_in_the_runs_log(deliver, lake, monkeypatch):
    def faulty_stage(signals):
        return 1 / 0

    monkeypatch.setattr(pipeline, "denoise", faulty_stage)
    assert "ZeroDivisionError" in nightly(deliver("a.csv"), lake, settle_s=0).problems()[0]
    (log,) = lake.glob("_runs/*.log")
    assert "in faulty_stage" in log.read_text()
    assert json.loads(log.with_suffix(".json").read_text())["status"] == "incomplete"


@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("CUDA out of memory. Tried to allocate 2.00 MiB")]
)
@pytest.mark.parametrize(("times", "outcome"), [(2, "processed"), (3, "rejected")])
def test_running_out_of_memory_is_the_files_fault_only_if_it_does_so_alone(
    deliver, lake, monkeypatch, error, times, outcome
):
    errors, denoise = [error] * times, pipeline.denoise

    def short_of_memory(signals):
        if errors:
            raise errors.pop()
        return denoise(signals)

    monkeypatch.setattr(pipeline, "denoise", short_of_memory)
    assert nightly(deliver("a.csv"), lake, settle_s=0).files == {outcome: 1}


class Interrupted(BaseModel):
    """Ctrl-C arrives while pydantic is at work, as it is when Prefect submits a task."""

    field: int = 0

    @field_serializer("field")
    def press(self, value):
        signal.raise_signal(signal.SIGINT)


@pytest.fixture
def interruptible():
    # A shell starts a background job with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("moment", ["commit", "read"])
def test_ctrl_c_inside_pydantic_is_still_ctrl_c(deliver, lake, monkeypatch, interruptible, moment):
    real = getattr(Writer, moment)
    monkeypatch.setattr(
        Writer, moment, lambda *a, **k: Interrupted().model_dump() and real(*a, **k)
    )
    with pytest.raises(KeyboardInterrupt):
        nightly(deliver("a.csv"), lake, settle_s=0)
    assert status(lake).runs[0].status == "interrupted"


def test_ctrl_c_as_the_server_dies_leaves_nothing_retrying(
    deliver, lake, monkeypatch, interruptible
):
    running, senders, commit = ExitStack(), [], Writer.commit
    monkeypatch.setattr("prefect.client.base.time", clock := Mock(wraps=time, sleep=Mock()))

    def commit_as_the_server_dies(writer, staged):
        for service in (EventsWorker, APILogWorker):
            senders.append(service.instance()._task)
        running.close()
        signal.raise_signal(signal.SIGINT)
        commit(writer, staged)

    monkeypatch.setattr(Writer, "commit", commit_as_the_server_dies)
    with running, using(server := running.enter_context(scratch_server())):
        server.wait_until_up()
        with pytest.raises(KeyboardInterrupt):
            backfill(deliver("a.csv"), lake, settle_s=0)
    # Python would wait for these at exit.
    wait_for(lambda: all(each.done() for each in senders), 5)
    assert not clock.sleep.called
    assert (status(lake).flights, status(lake).runs[0].status) == (1, "interrupted")
