"""Which device each command asks for. The cards are pretended, so nothing here runs on one."""

from types import SimpleNamespace

import pytest
import torch
from lakes import backfill, nightly, process, statuses
from typer.testing import CliRunner

from flightlake import flows
from flightlake.cli import app
from flightlake.errors import RunError, UsageError
from flightlake.flows import training_steps
from flightlake.flows.runtime import cluster
from flightlake.flows.runtime.workers import Needs
from flightlake.lake import Lake
from flightlake.models import devices, networks
from flightlake.models.forecast.forecaster import METHODS
from flightlake.tasks import analyze
from flightlake.tasks.planning.status import status
from flightlake.tasks.training.request import Request


@pytest.fixture
def cards(monkeypatch):
    return lambda count: monkeypatch.setattr(torch.cuda, "device_count", lambda: count)


@pytest.fixture
def asked(cards, monkeypatch):
    """With two cards. It gives the devices that models have asked for since it was last called."""
    seen = set()
    cards(2)
    monkeypatch.setattr(devices, "_check_working", lambda device: None)
    monkeypatch.setattr(
        networks, "current_device", lambda: seen.add(devices.current_device()) or "cpu"
    )
    return lambda: {seen.pop() for _ in range(len(seen))}


def test_analysis_and_search_leave_cuda_alone_by_default(deliver, lake, monkeypatch):
    for name in ("is_available", "device_count", "_lazy_init"):
        monkeypatch.setattr(torch.cuda, name, lambda: pytest.fail("CUDA was touched"))
    (flight,) = process(log := deliver("a.csv"), lake).flight_ids
    assert len(analyze(log)["flights"]) == 1
    assert flows.search(flight, 200, 230, lake, encoded=True, workers=0).matches


def test_the_device_reaches_the_models_and_goes_no_further(asked, deliver, lake):
    for day, flow in enumerate((process, nightly, backfill)):
        log, options = deliver(f"{day}.csv", day), {} if flow is process else {"settle_s": 0}
        (flight,) = flow(log, lake, device="cuda:1", **options).flight_ids
        assert asked() == {"cuda:1"}
    flows.search(flight, 200, 230, lake, encoded=True, workers=0, device="cuda")
    assert asked() == {"cuda"}
    analyze(log, device=torch.device("cuda", 1))
    assert asked() == {"cuda:1"}
    analyze(log)
    assert asked() == {"cpu"}


@pytest.mark.parametrize(("count", "expected"), [(0, "cpu"), (1, "cuda")])
def test_training_takes_a_card_where_there_is_one(
    asked, cards, deliver, lake, monkeypatch, count, expected
):
    # Fitting a network takes seconds, so here the quickest method asks for a device as one would.
    fit = type(METHODS["ridge"]).fit
    monkeypatch.setattr(
        type(METHODS["ridge"]), "fit", lambda *a: networks.pick_device() and fit(*a)
    )
    process([deliver(f"{day}.csv", day) for day in range(2)], lake)
    assert asked() == {"cpu"}
    cards(count)
    for flow in (flows.train, flows.evaluate):
        flow("forecast", lake=lake, methods=["ridge"], workers=0)
        assert asked() == {expected}


def test_the_option_wins_over_the_variable_and_that_over_the_file(
    asked, deliver, tmp_path, monkeypatch
):
    def used(*options, **variables):
        result = CliRunner().invoke(app, ["inspect", str(log), *options], env=variables)
        assert result.exit_code == 0, result.exception
        return asked()

    log = deliver("a.csv")
    monkeypatch.chdir(tmp_path)
    assert used() == {"cpu"}
    (tmp_path / "flightlake.toml").write_text('device = "cuda"')
    assert used() == {"cuda"}
    assert used(FLIGHTLAKE_DEVICE="cuda:1") == {"cuda:1"}
    assert used("--device", "cpu", FLIGHTLAKE_DEVICE="cuda:1") == {"cpu"}


@pytest.mark.parametrize("name", ["gpu", "CUDA", "cuda:", "cuda:-1", "cuda:01", "cpu ", ""])
def test_a_wrong_name_is_refused_before_there_is_a_lake(deliver, lake, name):
    with pytest.raises(UsageError, match="choose cpu, cuda, cuda:N or auto"):
        process(deliver("a.csv"), lake, device=name)
    assert not lake.exists()


@pytest.mark.parametrize(
    "command",
    [
        "process inbox",
        "nightly inbox --settle 0",
        "schedule inbox",
        "backfill inbox --settle 0",
        "train forecast",
        "evaluate forecast",
        "search {flight} --from 200 --to 230",
        "inspect inbox/2.csv",
    ],
)
def test_a_missing_card_stops_every_command_before_any_work(
    cards, deliver, lake, monkeypatch, command
):
    flight, _ = process([deliver(f"{day}.csv", day) for day in range(2)], lake).flight_ids
    deliver("2.csv", 2)
    cards(0)
    monkeypatch.chdir(lake.parent)
    error = CliRunner().invoke(app, f"{command} --device cuda".format(flight=flight)).exception
    assert isinstance(error, UsageError) and "finds no CUDA card" in str(error)
    assert statuses(Lake(lake)) == {"0.csv": "processed", "1.csv": "processed"}


@pytest.mark.parametrize(
    ("count", "error", "cause"),
    [(99, UsageError, "finds 99 CUDA cards"), (100, RunError, "cuda:99 does not work")],
)
def test_a_card_that_fails_blames_no_file(cards, deliver, lake, count, error, cause):
    cards(count)
    with pytest.raises(error, match=cause):
        nightly(log := deliver("a.csv"), lake, settle_s=0, device="cuda:99")
    assert statuses(Lake(lake)) == {} and status(lake).runs[0].status == "failed"
    assert nightly(log, lake, settle_s=0).files == {"processed": 1}


def test_a_card_that_fails_during_a_batch_blames_no_file(asked, deliver, lake, monkeypatch):
    def check(device):
        if failures:
            raise RunError("the card does not work")

    def fail(signals):
        failures.append(RuntimeError("CUDA error: unspecified launch failure"))
        raise failures[-1]

    failures = []
    monkeypatch.setattr(devices, "_check_working", check)
    monkeypatch.setattr("flightlake.tasks.analysis.pipeline.denoise", fail)
    with pytest.raises(RunError, match="does not work"):
        process(deliver("a.csv"), lake, device="cuda")
    assert statuses(Lake(lake)) == {}


class PretendClient:
    """Of a cluster with one worker for each set of resources. Only `a` has a card."""

    def __init__(self, cards, **resources):
        self.workers = {name: {"nthreads": 2, "resources": r} for name, r in resources.items()}
        self.scheduler, self.cards, self.asked_for = SimpleNamespace(identity=None), cards, {}

    def sync(self, *arguments, **options):
        return {"workers": self.workers}

    def run(self, function, *arguments, workers, on_error):
        def answer(worker):
            self.cards(int(worker == "a"))
            return None if function is cluster.setup_problem else function(*arguments)

        return {each: answer(each) for each in workers}

    def submit(self, step, resources, **options):
        self.asked_for[step.name] = resources


@pytest.mark.parametrize(
    ("device", "task", "slots", "on_gpu"),
    [
        ("cpu", "states", 4, set()),
        ("auto", "states", 1, {"fit", "compare"}),
        ("cuda", "forecast", 1, {"fit and compare"}),
        ("auto", "phases", 1, set()),
    ],
)
def test_only_tasks_that_use_a_card_ask_a_cluster_for_one(cards, device, task, slots, on_gpu):
    client = PretendClient(cards, a={"GPU": 1}, b={})
    theirs = cluster.Cluster(client, "", local=False, device=device)
    theirs.check(Needs(None))
    training_steps.submit_training(theirs, Request(task, "lake"), device, ())
    assert theirs.slots() == slots
    assert {name for name, wanted in client.asked_for.items() if wanted} == on_gpu


@pytest.mark.parametrize("declared", [{}, {"GPU": 1}])
def test_a_worker_that_would_get_the_work_and_has_no_card_is_named(cards, declared):
    client = PretendClient(cards, a=declared, b=declared)
    with pytest.raises(RunError, match="the worker b cannot use the device cuda"):
        cluster.Cluster(client, "", local=False, device="cuda").check(Needs(None))
