"""The tasks of `train` and `evaluate` that run on workers.

Flights and models stay on the workers, and tasks are handed futures of them. The imports inside
the functions keep torch out of the flow's own process, and the simulator out of other flows'.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prefect import Task
from prefect.client.schemas.objects import State

from flightlake.errors import UsageError
from flightlake.flows.runtime.task_calls import Opaque, lake_task, result_of
from flightlake.flows.runtime.workers import Workers
from flightlake.models.devices import CPU, on_device
from flightlake.tasks.training.request import Request
from flightlake.tasks.training.scores import Evaluation, Trained

if TYPE_CHECKING:
    from flightlake.tasks.training.examples import Example
    from flightlake.tasks.training.sorties import SortieSpec

# Training has no use for more workers than this.
MOST_WORKERS = 8
# For each sortie, an example from each of its recorders.
Simulated = Sequence[Opaque[list["Example"]]]


def submit_training(workers: Workers, request: Request, device: str, after: Sequence[State]) -> Any:
    """A future of the new version, compared with the current one."""
    from flightlake.tasks.training.sorties import FROZEN

    if request.task == "forecast":
        return _submit(workers, _fit_and_compare_forecaster, request, device=device, after=after)
    new = _submit(workers, _fit, request, device=device, after=after)
    # Teaching maneuvers changes no network, so nothing that was simulated can be forgotten.
    frozen = _submit_sorties(workers, [] if request.task == "maneuvers" else FROZEN, after)
    return _submit(workers, _compare, request, new, frozen, device=device)


def submit_scoring(
    workers: Workers, requests: Sequence[Request], sorties: int, device: str
) -> list[Any]:
    """A future of each evaluation. Without labels, they share this many simulated sorties."""
    from flightlake.tasks.training.sorties import for_scoring

    specs = [] if requests[0].labels else for_scoring(sorties, requests[0].seed)
    simulated = _submit_sorties(workers, specs)
    return [_submit(workers, _score, each, simulated, device=device) for each in requests]


def outcome_of(workers: Workers, future: Any) -> tuple[Any, State | None]:
    """Its result, or why the request cannot be met, which must not stop another fleet's."""
    try:
        state = workers.state_of(future)
        return result_of(state).content, state
    except UsageError as error:
        return str(error), None


def _submit(
    workers: Workers,
    step: Task[..., Any],
    request: Request,
    *inputs: Any,
    device: str,
    after: Sequence[State] = (),
) -> Any:
    gpu = request.task != "phases"  # Their model is a decision tree, which no card can run.
    arguments = Opaque(request), *inputs, device if gpu else CPU
    return workers.submit(step, *arguments, after=after, gpu=gpu)


def _submit_sorties(
    workers: Workers, specs: Sequence["SortieSpec"], after: Sequence[State] = ()
) -> list[Any]:
    return [workers.submit(_simulate, Opaque(each), after=after, gpu=False) for each in specs]


@lake_task("simulate")
def _simulate(spec: Opaque["SortieSpec"]) -> Opaque[list["Example"]]:
    from flightlake.tasks.training.sorties import fly

    return Opaque(fly(spec.content))


@lake_task("fit")
def _fit(request: Opaque[Request], device: str) -> Opaque[Any]:
    from flightlake.tasks.training.fit_and_compare import fit

    with on_device(device):
        return Opaque(fit(request.content))


@lake_task("compare")
def _compare(
    request: Opaque[Request], new: Opaque[Any], frozen: Simulated, device: str
) -> Opaque[Trained]:
    from flightlake.tasks.training.fit_and_compare import compare

    with on_device(device):
        return Opaque(compare(request.content, new.content, [each.content[0] for each in frozen]))


@lake_task("fit and compare")
def _fit_and_compare_forecaster(request: Opaque[Request], device: str) -> Opaque[Trained]:
    from flightlake.tasks.training.fit_and_compare import train_forecaster

    with on_device(device):
        return Opaque(train_forecaster(request.content))


@lake_task("score")
def _score(request: Opaque[Request], simulated: Simulated, device: str) -> Opaque[Evaluation]:
    from flightlake.tasks.training.evaluation import evaluate
    from flightlake.tasks.training.sorties import SCORED

    by_recorder = {
        f"{len(simulated)} simulated sorties in types left out of training, {recorder}": [
            each.content[n] for each in simulated
        ]
        for n, recorder in enumerate(SCORED.values() if simulated else ())
    }
    with on_device(device):
        return Opaque(evaluate(request.content, by_recorder))
