"""The Prefect tasks of training and evaluation. Call these inside a flow."""

from collections.abc import Callable, Sequence
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from flightlake.errors import UsageError
from flightlake.flows.flow_run import Sealed
from flightlake.tasks.training import sorties
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.request import Request
from flightlake.tasks.training.scores import Evaluation, Trained


@task(name="fly sortie", cache_policy=NO_CACHE, persist_result=False)
def _fly(booking: Sealed[sorties.Booking]) -> Sealed[list[Example]]:
    return Sealed(sorties.fly(booking.content))


@task(name="fit and score", cache_policy=NO_CACHE, persist_result=False)
def _learn(training: bool, arguments: Sealed[tuple[Any, ...]]) -> Sealed[Any]:
    """The result, or why this request cannot be met, which must not stop another fleet's."""
    from flightlake.tasks.training import courses, evaluation  # The driver never loads torch.

    work: Callable[..., Any] = courses.train if training else evaluation.evaluate
    try:
        return Sealed(work(*arguments.content))
    except UsageError as error:
        return Sealed(str(error))


def _fly_all(
    bookings: Sequence[sorties.Booking], progress: Callable[[str], None]
) -> list[list[Example]]:
    futures, flown = [_fly.submit(Sealed(each)) for each in bookings], []
    while futures:
        progress(f"Flying simulated sortie {len(flown) + 1} of {len(bookings)}")
        flown.append(futures.pop(0).result().content)
    return flown


def train_all(requests: Sequence[Request], progress: Callable[[str], None]) -> list[Trained | str]:
    first = requests[0]
    practice = sorties.PRACTICE if first.task == "maneuvers" else []
    frozen = [] if first.held_out() else sorties.FROZEN
    flown = [example for each in _fly_all([*practice, *frozen], progress) for example in each]
    progress("Training")
    simulated = flown[: len(practice)], flown[len(practice) :]
    futures = [_learn.submit(True, Sealed((request, *simulated))) for request in requests]
    return [each.result().content for each in futures]


def evaluate_all(
    requests: Sequence[Request], count: int, progress: Callable[[str], None]
) -> list[Evaluation | str]:
    flown = _fly_all(
        [] if requests[0].labels else sorties.for_scoring(count, requests[0].seed), progress
    )
    titles = (
        f"{count} simulated sorties in types left out of training, {each}"
        for each in sorties.SCORED.values()
    )
    simulated = dict(zip(titles, zip(*flown, strict=True), strict=False))
    progress("Scoring")
    futures = [_learn.submit(False, Sealed((request, simulated))) for request in requests]
    return [each.result().content for each in futures]
