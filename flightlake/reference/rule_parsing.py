"""Reading and checking rules: the shipped ones, and a profile's edits to them."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from functools import cache
from importlib.resources import files
from typing import Any

from flightlake.channels import CHANNELS, ENGINES
from flightlake.labels import PHASES
from flightlake.reference.aircraft import Figures
from flightlake.reference.catalogue import CATALOGUE
from flightlake.reference.envelope import LIMITS
from flightlake.reference.rule_signals import COMPUTED, STRETCHES, is_parameter, unit_of
from flightlake.reference.rules import ANY_CATEGORY, FLOOR, ByCategory, Figure, Rule, Where

TAKES = (
    "min",
    "max",
    "max_abs",
    "mean",
    "at_start",
    "at_end",
    "seconds",
    "hours",
    "change",
    "loss",
)
# Events and checks that no rule makes.
BUILT_IN = (
    "takeoff",
    "touchdown",
    "go_around",
    "unstable_approach",
    "abnormal_state",
    "forecast_deviation",
    "proximity",
    "phases",
    "maneuvers",
    "states",
    "forecasts",
)
_CATEGORIES = ("trainer", "transport", "helicopter")
_NAMED_FIGURES = (*LIMITS, *Figures.model_fields, FLOOR)
_EACH_ENGINE = "engine#"


@cache
def _library() -> dict[str, dict[str, Any]]:
    text = files("flightlake.reference").joinpath("rules.toml").read_text("utf-8")
    return _for_each_engine(tomllib.loads(text)["rules"])


@cache
def shipped_rules() -> dict[str, Rule]:
    return {name: _parsed(name, entry, ()) for name, entry in _library().items()}


def own_rules(edits: Mapping[str, Any], taught: Collection[str]) -> dict[str, Rule | None]:
    """A profile's `[rules]`, with None for a shipped rule that it turns off.

    An entry with no `signal` edits the shipped rule of its name. Raises ValueError for a mistake.
    """
    rules: dict[str, Rule | None] = {}
    for name, entry in _for_each_engine(edits).items():
        try:
            rules[name] = _edited(name, entry, taught)
        except ValueError as error:
            raise ValueError(f"rule '{name}': {error}") from None
    return rules


def parameters_named(edits: Mapping[str, Any]) -> list[str]:
    """The recorded parameters that a profile's `[rules]` read."""
    entries = (each for each in _for_each_engine(edits).values() if isinstance(each, dict))
    names = (n for each in entries for n in (each.get("signal"), *each.get("where", ())) if n)
    return list(dict.fromkeys(filter(is_parameter, names)))


def _for_each_engine(entries: Mapping[str, Any]) -> dict[str, Any]:
    """A rule with `engine#` in its name, as one rule for each engine that has its signal."""

    def numbered(value: Any, n: int) -> Any:
        if isinstance(value, dict):
            return {numbered(key, n): numbered(each, n) for key, each in value.items()}
        return re.sub("(?<=ngine)( ?)#", rf"\g<1>{n}", value) if isinstance(value, str) else value

    found = {}
    for name, entry in entries.items():
        for n in ENGINES if _EACH_ENGINE in name else ():
            one = numbered(entry, n)
            signal = str(one.get("signal", "")) if isinstance(one, dict) else ""
            if n == 1 or (not is_parameter(signal) if signal else numbered(name, n) in _library()):
                found[numbered(name, n)] = one
        if _EACH_ENGINE not in name:
            found[name] = entry
    return found


def _edited(name: str, entry: Any, taught: Collection[str]) -> Rule | None:
    shipped = _library().get(name)
    if entry is False:
        _one_of(name, _library(), "a shipped rule")
        return None
    if not isinstance(entry, dict):
        raise ValueError("write it as a table, or as false to turn a shipped rule off")
    if shipped and "signal" not in entry:
        replaced = ("above", "below") if entry.keys() & {"above", "below"} else ()
        entry = {key: each for key, each in shipped.items() if key not in replaced} | entry
    return _parsed(name, entry, taught)


def _parsed(name: str, entry: Mapping[str, Any], taught: Collection[str]) -> Rule:
    for key, value in entry.items():
        _one_of(key, [each.name for each in fields(Rule)], "a key of a rule")
        if key in ("for_s", "impact_hz"):
            if not (_is_number(value) and value >= 0):
                raise ValueError(f"{key} takes a number, 0 or more")
        elif key == "always_alert":
            if not isinstance(value, bool):
                raise ValueError(f"{key} takes true or false")
        elif key not in ("where", "above", "below") and not isinstance(value, str):
            raise ValueError(f"{key} takes text")
    if not entry.get("signal", "").strip():
        close = difflib.get_close_matches(name, _library(), n=1, cutoff=0.8)
        raise ValueError("it needs a signal" + "".join(f" (did you mean '{n}'?)" for n in close))
    if "take" not in entry:
        raise ValueError(f"it needs a take: {', '.join(TAKES)}")
    if "above" in entry and "below" in entry:
        raise ValueError("give above or below, not both; a second rule can have the other")
    given: dict[str, Any] = {**entry, "where": _where(entry.get("where", {}))}
    given |= {side: _thresholds(side, entry[side]) for side in ("above", "below") if side in entry}
    rule = Rule(**given)
    _one_of(rule.take, TAKES, "a take")
    _one_of(rule.during, (*STRETCHES, *PHASES, *CATALOGUE, *taught), "a stretch")
    for each in (name, rule.event or name):
        # `flights.checks` has them between commas, and `flights.warnings` one a line.
        if "," in each or not each.strip() or not each.isprintable():
            raise ValueError("a name cannot be empty, or hold a comma or a control character")
    if (rule.event or name) in BUILT_IN:
        raise ValueError(f"'{rule.event or name}' is a built-in name; choose another")
    unit = {"seconds": "s", "hours": "h"}.get(rule.take) or unit_of(rule.signal)
    meaning = rule.meaning or f"{rule.signal} ({rule.take}, during {rule.during})"
    return replace(rule, event=rule.event or name, unit=rule.unit or unit, meaning=meaning)


def _thresholds(side: str, written: Any) -> ByCategory:
    if written is False:
        return {}
    by_category = written if isinstance(written, dict) else {ANY_CATEGORY: written}
    found = {}
    for category, listed in by_category.items():
        _one_of(category, (*_CATEGORIES, ANY_CATEGORY), "a category")
        figures = tuple(map(_figure, listed if isinstance(listed, list | tuple) else [listed]))
        if not 1 <= len(figures) <= 3:
            raise ValueError(f"{side} takes one to three thresholds, for severities 1, 2 and 3")
        for name in {each.name for each in figures}:
            steps = [each.plus for each in figures if each.name == name]
            if steps != sorted(set(steps), reverse=side == "below"):
                order = "rise" if side == "above" else "fall"
                raise ValueError(
                    f"its thresholds are out of order: those of {side} must {order} from "
                    f"severity 1 to 3; reorder them, or use "
                    f"'{'below' if side == 'above' else 'above'}'"
                )
        found[category] = figures
    return found


def _where(written: Any) -> Where:
    if not isinstance(written, dict):
        raise ValueError("write where as in { height_ft = [50, 500] }")
    found = []
    for name, bounds in written.items():
        if is_parameter(name) and difflib.get_close_matches(name, COMPUTED, cutoff=0.85):
            _one_of(name, (*COMPUTED, *CHANNELS), "a signal")
        pair = [float(bounds)] * 2 if isinstance(bounds, bool | int | float) else bounds
        if not (isinstance(pair, list | tuple) and len(pair) == 2):
            raise ValueError(f"where's {name} takes [least, most], true or false")
        # A stored profile is JSON, which has null in place of inf.
        low, high = (
            Figure(None, open_end) if each in (None, open_end) else _figure(each)
            for each, open_end in zip(pair, (-math.inf, math.inf), strict=True)
        )
        if low.name == high.name and low.plus > high.plus:
            raise ValueError(f"where's {name} is out of order: it takes [least, most]")
        found.append((name, low, high))
    return tuple(found)


def _figure(written: Any) -> Figure:
    if _is_number(written):
        return Figure(None, float(written))
    pattern = r" *([A-Za-z]\w*) *(?:([+-]) *(\d{1,9}(?:\.\d*)?))? *"
    if not (match := isinstance(written, str) and re.fullmatch(pattern, written)):
        raise ValueError(f"{written!r} is not a number, or a name as in 'vne_kt' or 'vne_kt - 10'")
    _one_of(match[1], _NAMED_FIGURES, "a limit or a type's figure")
    return Figure(match[1], float(match[2] + match[3]) if match[2] else 0.0)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and -1e30 < value < 1e30


def _one_of(word: str, choices: Collection[str], what: str) -> None:
    if word not in choices:
        (nearest,) = difflib.get_close_matches(word.lower(), choices, n=1, cutoff=0)
        raise ValueError(f"'{word}' is not {what} (did you mean '{nearest}'?)")
