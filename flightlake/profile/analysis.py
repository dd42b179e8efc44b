"""The settings that act on a flight's signals."""

import difflib
import json
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import ValidationInfo, field_validator

from flightlake.profile.fleet import AnyCase, FleetSettings, Names
from flightlake.reference.catalogue import CATALOGUE
from flightlake.reference.envelope import LIMITS, SENSIBLE
from flightlake.reference.rule_parsing import own_rules, shipped_rules
from flightlake.reference.rules import Rule
from flightlake.reference.tolerances import (
    GRADED_COLUMNS,
    ROLL_OUT_DEG,
    Allowance,
    Certificate,
    Tolerance,
    standard,
)
from flightlake.settings import hint


class AnalysisSettings(FleetSettings):
    """All that the analysis is given. The lake's own signals can answer a change to one."""

    intended: Names = ()
    intended_floor_ft: float = 1500
    # What a transport is searched for beyond turns, holds and `intended`, and by which method.
    maneuvers: Names = ()
    recogniser: Annotated[Literal["best", "rules", "sdnn", "lstm", "uadtw"], AnyCase] = "best"
    # Whose ACS the maneuvers are graded by.
    certificate: Annotated[Certificate, AnyCase] = "private"
    # Edits to the default tolerances of each maneuver or variant, and to the aircraft's limits.
    standards: dict[str, dict[str, Allowance]] = {}
    limits: dict[str, float | bool] = {}
    # As written: further rules, edits to the shipped ones, and false for those turned off.
    rules: dict[str, Any] = {}

    @field_validator("intended", "maneuvers")
    @classmethod
    def _maneuver_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(_maneuver_name, names))

    @field_validator("standards", mode="before")
    @classmethod
    def _sound_standards(cls, standards: Any) -> Any:
        if not isinstance(standards, dict):
            return standards
        named = {_maneuver_name(name): edits for name, edits in standards.items()}
        for maneuver, edits in named.items():
            if not isinstance(edits, dict):
                raise ValueError("put tolerances under their maneuver, as in [standards.stall]")
            for name, allowed in edits.items():
                _check_tolerance(maneuver, name, allowed)
        return named

    @field_validator("limits", mode="before")
    @classmethod
    def _sound_limits(cls, limits: Any) -> Any:
        for name, limit in limits.items() if isinstance(limits, dict) else ():
            if name not in LIMITS:
                raise ValueError(f"'{name}' is not a limit{hint(name, LIMITS)}")
            if limit is not False and not _is_number(limit):
                raise ValueError(f"{name} takes a number, or false for no check")
            least, most = SENSIBLE.get(name, (0, math.inf))
            if limit is not False and not least < limit < most:
                raise ValueError(
                    f"{name} must be {f'above {least}' if limit <= least else f'below {most}'}"
                )
        return limits

    @field_validator("rules")
    @classmethod
    def _sound_rules(cls, rules: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        own_rules(rules, _taught(info.data))
        # As they will come back from a stored profile, whose JSON has null in place of inf.
        stored: dict[str, Any] = json.loads(json.dumps(rules), parse_constant=lambda _: None)
        return stored

    @property
    def own_rules(self) -> Mapping[str, Rule | None]:
        """Those that the profile adds or edits, and None for those that it turns off."""
        return _own_rules(json.dumps(self.rules), _taught(self.__dict__))

    @property
    def rules_in_force(self) -> Mapping[str, Rule]:
        return _rules_in_force(json.dumps(self.rules), _taught(self.__dict__))

    def standard(self, maneuver: str, variant: str | None = None) -> list[Tolerance]:
        """The tolerances that this fleet holds a maneuver to."""
        return standard(maneuver, variant, self.certificate, self.standards)


@lru_cache(maxsize=64)
def _own_rules(written: str, taught: tuple[str, ...]) -> dict[str, Rule | None]:
    return own_rules(json.loads(written), taught)


@lru_cache(maxsize=64)
def _rules_in_force(written: str, taught: tuple[str, ...]) -> dict[str, Rule]:
    rules = shipped_rules() | _own_rules(written, taught)
    return {name: rule for name, rule in rules.items() if rule}


def _taught(settings: dict[str, Any]) -> tuple[str, ...]:
    """The maneuvers that a profile names. A rule's `during` may name them too."""
    return tuple(n for key in ("intended", "maneuvers", "standards") for n in settings.get(key, ()))


def _maneuver_name(written: str) -> str:
    """Names outside the catalogue are allowed, since users can teach their own."""
    name = "_".join(written.lower().replace("-", " ").split())
    if name not in CATALOGUE and difflib.get_close_matches(name, CATALOGUE, cutoff=0.85):
        raise ValueError(f"'{name}' is not a maneuver{hint(name, CATALOGUE)}")
    return name


def _check_tolerance(maneuver: str, name: str, allowed: Any) -> None:
    if name not in GRADED_COLUMNS:
        raise ValueError(f"'{name}' is not a tolerance{hint(name, GRADED_COLUMNS)}")
    if allowed is False:
        return
    if name == "roll_out_deg" and maneuver not in ROLL_OUT_DEG:
        raise ValueError(f"{maneuver} has no set heading to roll out on; use turn_deg")
    pair = isinstance(allowed, list | tuple) and len(allowed) == 2 and all(map(_is_number, allowed))
    if pair and allowed[0] <= allowed[1]:
        return
    # A lone 45 could mean "about 45" or "at most 45".
    if name in ("bank_deg", "turn_deg", "entry_height_ft"):
        raise ValueError(f"{maneuver}'s {name} takes [least, most], or false")
    if not (_is_number(allowed) and allowed > 0):
        raise ValueError(f"{maneuver}'s {name} takes a number above 0, [least, most], or false")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and -math.inf < value < math.inf
