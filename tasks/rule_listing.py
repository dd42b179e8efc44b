"""The rules in force for a profile or a stored flight, and why any cannot run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.profile import Profile, stored_profile
from flightlake.reference.aircraft import types_with
from flightlake.reference.envelope import default_limits
from flightlake.reference.rules import FLOOR, Rule
from flightlake.tasks.analysis.approaches import measure_approaches
from flightlake.tasks.analysis.rules import evaluate_rules
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.stored_flight import flight_from


@dataclass(frozen=True)
class ListedRule:
    name: str
    rule: Rule
    own: bool
    thresholds: str
    # Empty if nothing stands in its way.
    problem: str


def rules_of_profile(profile: Profile) -> list[ListedRule]:
    """Thresholds are numbers where the profile names a type, and otherwise as written."""
    known = types_with(profile.types)[profile.type] if profile.type else None
    if known is None or (category := profile.category or known.category) is None:
        return [
            ListedRule(name, rule, name in profile.own_rules, rule.written_thresholds, "")
            for name, rule in profile.rules_in_force.items()
        ]
    limits = default_limits(category, known) | profile.limits
    figures = known.figures | {name: each for name, each in limits.items() if each is not False}
    return _listed(profile, None if known.fast_jet else category, figures, {})


def rules_of_flight(lake: str | Path, flight_id: str) -> list[ListedRule]:
    """By the profile that it was last analysed with."""
    stored = Lake(lake)
    row = stored.flight(flight_id)
    flight = flight_from(row, stored.signals_of(row))
    profile = stored_profile(row["profile"])
    context = Context(flight, row, profile)
    labels = [
        Label(*each)
        for table, name in (("phases", "phase"), ("maneuvers", "maneuver"))
        for each in stored.tuples(
            f"select start_s, end_s, {name} from {table} where flight_id = ?", [row["flight_id"]]
        )
    ]
    approaches = measure_approaches(flight, context, profile).rows
    parameters = stored.rows_of(row, "parameters")
    found = evaluate_rules(flight, context, profile, labels, approaches, parameters)
    problems = {name: f"measured only: {why}" for name, why in found.not_checked.items()}
    problems |= {name: f"not assessable: {why}" for name, why in found.not_measured.items()}
    aircraft = context.aircraft
    category = None if aircraft.fast_jet else aircraft.category
    return _listed(profile, category, {**aircraft.figures, **aircraft.limits}, problems)


def _listed(
    profile: Profile,
    category: str | None,
    figures: Mapping[str, float],
    problems: Mapping[str, str],
) -> list[ListedRule]:
    figures, listed = {**figures, FLOOR: profile.intended_floor_ft}, []
    own = profile.own_rules
    for name, rule in profile.rules_in_force.items():
        levels, problem = rule.levels(category, figures), problems.get(name, "")
        if isinstance(levels, str):
            problem = problem or f"measured only: {levels}" * bool(rule.side)
            thresholds = ""
        else:
            thresholds = f"{rule.side} {', '.join(f'{n:g}' for n in levels if n == n)}"
        listed.append(ListedRule(name, rule, name in own, thresholds, problem))
    return listed
