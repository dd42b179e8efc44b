"""Events and decisions in words, and as marks on a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flightlake.lake.rows import Row
from flightlake.report.text import (
    UNITS,
    Clock,
    amount,
    measured,
    runway,
    sentence,
    without_unit,
    words,
)

_AROUND_S = 20
_TITLES = {"takeoff": "Take-off", "go_around": "Go-around"}
_SYMBOLS = {"takeoff": "triangle-up", "touchdown": "triangle-down", "go_around": "diamond"}
_DECIDED = {
    "confirm": "Confirmed {subject}",
    "reject": "Rejected {subject}",
    "rename": "Renamed {subject} to {new_name}",
    "retime": "Moved the ends of {subject}",
    "add": "Added {new_name}",
    "dismiss": "Dismissed {subject}",
    "annotate": "Noted on {subject}",
}


@dataclass(frozen=True)
class Occurrence:
    """Events that happened together, as `described` gives them, the worst first."""

    flight: Row
    events: Sequence[Row]
    # The decisions that dismissed them.
    dismissals: Sequence[str] = ()
    plot: dict[str, Any] | None = None

    @property
    def clock(self) -> Clock:
        return Clock.of(self.flight)


def described(event: Row, approaches: Sequence[Row]) -> Row:
    """A row of `events`, with its ends, and its name, sentence and place in words."""
    time_s = event["time_s"]
    approach = next((each for each in approaches if _start_s(each) <= time_s <= _end_s(each)), None)
    height_ft = event["value"] if event["event"] == "go_around" else event["height_ft"]
    is_aloft = height_ft and event["event"] not in ("takeoff", "touchdown")
    return event | {
        "key": event["event_id"] or f"{event['event']}-{time_s:.0f}",
        "start_s": time_s,
        "end_s": event["end_s"] or time_s,
        "title": _title(event["event"]),
        "sentence": sentence(event["summary"] or _figures(event)),
        "place": _place(approach, height_ft if is_aloft else None),
    }


def event_mark(event: Row) -> dict[str, Any]:
    """A described event, as the scripts take it."""
    excused = event["intended"] or event["dismissed"]
    tone = "alert" if event["alert"] else "excused" if excused else "line"
    # An event on an approach is read against the part of the approach that led up to it.
    before_s = 3 * _AROUND_S if event["event"] in ("go_around", "touchdown") else _AROUND_S
    return stretch(event, event["title"], tone) | {
        "key": event["key"],
        "symbol": _SYMBOLS.get(event["event"], "circle"),
        "caption": [each for each in (event["title"], event["place"]) if each],
        "close_up": (event["start_s"] - before_s, event["end_s"] + _AROUND_S),
    }


def approach_mark(approach: Row) -> dict[str, Any]:
    title, time_s = _title(approach["outcome"] or "approach"), approach["time_s"]
    place = _place(approach, approach["least_height_ft"])
    ends = {"start_s": time_s, "end_s": time_s}
    return stretch(ends, title, "alert" if approach["stable"] is False else "line") | {
        "key": f"approach-{time_s:.0f}",
        "symbol": _SYMBOLS.get(approach["outcome"], _SYMBOLS["touchdown"]),
        "caption": [each for each in (title, place) if each],
        "close_up": (max(_start_s(approach), time_s - 240), time_s + _AROUND_S),
    }


def stretch(row: Row, label: str, tone: str) -> dict[str, Any]:
    ends = {name: round(row[name], 2) for name in ("start_s", "end_s")}
    return ends | {"label": label, "tone": tone}


def decided(decision: Row, clock: Clock) -> str:
    names = {name: words(decision[name]) for name in ("subject", "new_name")}
    return f"{_DECIDED[decision['action']].format(**names)} at {clock(decision['start_s'])}"


def unit_of(event: Row) -> str | None:
    """Earlier releases stored no unit, so it is then taken from the end of the limit's name."""
    ending = (event["limit_name"] or "").rpartition("_")[2]
    return event["unit"] or (ending if ending in UNITS else None)


def _title(name: str) -> str:
    return _TITLES.get(name) or sentence(words(name)).removesuffix(".")


def _place(approach: Row | None, height_ft: float | None) -> str:
    height = "" if height_ft is None else f"{measured(height_ft, 'ft')} up"
    return ", ".join(filter(None, (runway(approach) if approach else "", height)))


def _start_s(approach: Row) -> float:
    return min(approach["descent_start_s"], approach["time_s"] - 3 * _AROUND_S)


def _end_s(approach: Row) -> float:
    """An approach's events end a little after touchdown, where a hard landing's peak may come."""
    return approach["time_s"] + 3


def _figures(event: Row) -> str:
    """For an event that has no `summary`."""
    value, unit = event["value"], unit_of(event)
    if value is None:
        return ""
    if event["threshold"] is not None:
        what = without_unit(event["limit_name"] or event["event"])
        return f"{what} {amount(value, unit)}, limit {amount(event['threshold'], unit)}"
    if event["event"] == "go_around":
        return f"from {measured(value, 'ft')}"
    if event["event"] == "forecast_deviation":
        return f"{amount(value, unit)} from the forecast"
    return f"at {amount(value, unit or 'kt')}"
