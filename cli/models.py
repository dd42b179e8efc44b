"""`flightlake models`: list, switch and roll back the lake's model versions."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flightlake.cli import options, printing
from flightlake.errors import UsageError
from flightlake.lake.model_store import EVERY_FLEET, SHIPPED_VERSION
from flightlake.wording import counted

if TYPE_CHECKING:
    from flightlake.lake import Lake


class Task(StrEnum):
    maneuvers = "maneuvers"
    phases = "phases"
    states = "states"
    forecast = "forecast"


class Action(StrEnum):
    list = "list"
    show = "show"
    use = "use"
    rollback = "rollback"


# No forecaster ships.
_SHIPPED = {f"{task}-{SHIPPED_VERSION}": task for task in Task if task is not Task.forecast}


def models(
    action: Annotated[Action, typer.Argument(case_sensitive=False)] = Action.list,
    name: Annotated[
        str,
        typer.Argument(help="A version to show or use, or a task to roll back."),
    ] = "",
    fleet: options.FleetOption = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """List, show, switch and roll back model versions."""
    from flightlake.lake import Lake

    opened = Lake(lake)
    match action:
        case Action.list:
            print(_listing(opened.models.versions(), opened.models.current()))
        case Action.show if name in _SHIPPED:
            print(
                "It comes with flightlake, was trained on simulated flights, and is in the manual."
            )
        case Action.show:
            print(json.dumps(_about(opened, name), indent=2))
        case Action.use:
            print(printing.printable(_use(opened, name, fleet)))
        case Action.rollback:
            print(printing.printable(_roll_back(opened, name, fleet)))


def _about(lake: "Lake", version: str) -> dict[str, Any]:
    if version not in (versions := lake.models.versions()):
        problem = f"there is no version '{version}'" if version else "name a version"
        raise UsageError(f"{problem}; `flightlake models` lists them")
    return versions[version]


def _use(lake: "Lake", version: str, fleet: str | None) -> str:
    if fleet is not None:
        lake.require_fleet(fleet)
    if task := _SHIPPED.get(version):
        whose = fleet or EVERY_FLEET
        lake.models.switch(task.value, whose, SHIPPED_VERSION)
        return f"The shipped {task} model is now current for {fleet_name(whose)}."
    about = _about(lake, version)
    whose = about["fleet"] if fleet is None else fleet
    lake.models.switch(about["task"], whose, version)
    return f"{version} is now current for {fleet_name(whose)}."


def _roll_back(lake: "Lake", task: str, fleet: str | None) -> str:
    if task not in Task.__members__:
        raise UsageError(f"name the task to roll back: {', '.join(Task)}")
    whose = lake.models.only_fleet(task) if fleet is None else fleet
    return f"{task.capitalize()} for {fleet_name(whose)}: now {lake.models.roll_back(task, whose)}."


def fleet_name(fleet: str) -> str:
    return {EVERY_FLEET: "every fleet without its own", "": "flights of no fleet"}.get(
        fleet, f"the fleet {fleet}"
    )


def _listing(versions: dict[str, dict[str, Any]], current: dict[tuple[str, str], str]) -> str:
    def users(task: str, version: str) -> str:
        default = {(task, EVERY_FLEET): SHIPPED_VERSION} if task != "forecast" else {}
        return ", ".join(
            fleet_name(f) for (t, f), v in (default | current).items() if (t, v) == (task, version)
        )

    rows = [
        (name, "", "simulated", "", users(task, SHIPPED_VERSION)) for name, task in _SHIPPED.items()
    ]
    for version, about in versions.items():
        scored = "no flight held out"
        if about["scores"]:
            measure, score = next(iter(next(iter(about["scores"].values())).items()))
            scored = f"{measure} {score:.3f} on {about['scored_on']}"
        rows.append(
            (
                version,
                about["created"],
                counted(len(about["data"]["flights"]), "flight"),
                scored,
                users(about["task"], version),
            )
        )
    return printing.table(
        ("version", "created", "trained on", "score", "current for"),
        sorted(rows, key=lambda row: (row[0].partition("-")[0], row[1])),
    )
