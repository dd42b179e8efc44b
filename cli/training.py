"""`flightlake train` and `flightlake evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flightlake.cli import options, printing, trained
from flightlake.cli.models import Task, fleet_name
from flightlake.cli.running import showing
from flightlake.models.devices import AUTO

if TYPE_CHECKING:
    from flightlake.flows.train import Outcome

TaskArgument = Annotated[Task, typer.Argument(case_sensitive=False)]
LabelsOption = Annotated[Path | None, typer.Option(help="A CSV of file,start_s,end_s,label.")]
CompleteOption = Annotated[
    bool, typer.Option("--complete", help="Unlabelled time in the labelled flights holds nothing.")
]
TargetOption = Annotated[str, typer.Option(help="The channel to forecast.")]
MethodOption = Annotated[
    list[str] | None, typer.Option(help="A forecasting method to try; repeat it for more.")
]
SeedOption = Annotated[int, typer.Option(min=0)]


def train(
    task: TaskArgument,
    labels: LabelsOption = None,
    fleet: options.FleetOption = None,
    complete: CompleteOption = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Learn from these labels alone.")] = False,
    target: TargetOption = "flight_path_deg",
    method: MethodOption = None,
    seed: SeedOption = 0,
    lake: options.LakeOption = options.DEFAULT_LAKE,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    device: options.DeviceOption = AUTO,
    verbose: options.VerboseOption = False,
) -> None:
    """Train on the lake's flights; use the new version unless it scores worse."""
    from flightlake import flows

    with showing("Training", verbose):
        outcomes = flows.train(
            task.value, labels, lake, fleet=fleet, complete=complete, fresh=fresh, target=target,
            methods=method or (), seed=seed, workers=workers, scheduler=scheduler,
            device=device,
        )  # fmt: skip
    for each in outcomes:
        _print_outcome(task, each)


def _print_outcome(task: Task, outcome: "Outcome") -> None:
    whose = printing.printable(fleet_name(outcome.fleet))
    if outcome.about is None:
        print(f"Nothing trained for {whose}: {printing.printable(outcome.note)}.")
        return
    if outcome.about["scores"]:
        print(f"Scored on {outcome.about['scored_on']}:\n{_table(outcome.about['scores'])}")
    if "changes" in outcome.about:
        parts = trained.learned(outcome.about), trained.changes(outcome.about["changes"])
        print(*filter(None, parts), sep="\n", end="\n\n")
    for category, limits in outcome.about["settings"].get("limits", {}).items():
        raised = ", ".join(f"{name} {limit:.3g}" for name, limit in limits.items())
        print(f"Limits raised for routine {category} flying: {raised or 'none'}.")
    if task is Task.maneuvers:
        print("Your decisions are in the lake already, whichever version is used.")
    if outcome.current:
        print(f"{outcome.version} is now current for {whose}; later runs use it.\n")
    else:
        print(f"{outcome.version} scored worse, so it is stored but not used. To use it anyway:")
        print(f"  flightlake models use {outcome.version}\n")


def evaluate(
    task: TaskArgument,
    labels: LabelsOption = None,
    fleet: options.FleetOption = None,
    complete: CompleteOption = False,
    sorties: Annotated[
        int, typer.Option(min=4, help="How many to simulate, where no labels are given.")
    ] = 24,
    rules: Annotated[bool, typer.Option("--rules", help="Print the phase tree's rules.")] = False,
    out: Annotated[Path, typer.Option(help="Where the figures for states go.")] = Path(
        "states.html"
    ),
    target: TargetOption = "flight_path_deg",
    method: MethodOption = None,
    seed: SeedOption = 0,
    lake: options.LakeOption = options.DEFAULT_LAKE,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    device: options.DeviceOption = AUTO,
) -> None:
    """Score a model beside its baselines, on your labels or on simulated sorties."""
    from flightlake import flows
    from flightlake.lake.destination import require_page

    require_page(out, lake)
    with printing.spinner("Scoring"):
        evaluations = flows.evaluate(
            task.value, labels, lake, fleet=fleet, complete=complete, sorties=sorties,
            target=target, methods=method or (), seed=seed, workers=workers, scheduler=scheduler,
            device=device,
        )  # fmt: skip
    for each in evaluations:
        for title, scores in each.tables.items():
            print(f"{printing.printable(title)}\n{_table(scores)}\n")
        if each.note:
            print(printing.printable(each.note))
        if rules and each.rules:
            print(each.rules)
        if each.page:
            out.write_text(each.page, encoding="utf-8")
            print(f"The scatter and contours are in {out}")


def _table(scores: Mapping[str, Mapping[str, float]]) -> str:
    measures = list(dict.fromkeys(name for each in scores.values() for name in each))
    cells = [[_figure(each.get(name)) for name in measures] for each in scores.values()]
    return printing.table(
        ["", *measures], [[name, *row] for name, row in zip(scores, cells, strict=True)]
    )


def _figure(value: float | None) -> str:
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"
