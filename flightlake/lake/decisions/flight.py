"""One flight's findings and decisions, and the rows that they make together."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from flightlake.labels import NOT_ASSESSABLE, Label
from flightlake.lake.decisions import events, maneuvers
from flightlake.lake.decisions.maneuvers import alike, identical, label_of
from flightlake.lake.rows import Row, empty_row
from flightlake.numerics.spans import shared_s

# The tables that decisions change.
DECIDED_TABLES = ("maneuvers", "events", "states")
# From all of a flight's maneuvers to their measured and graded rows, in the same order.
MeasureLabels = Callable[[Sequence[Label]], list[Row]]
_EXPLANATION = ("uadtw_distance", "attention")
_oldest_first = itemgetter("decided_time", "decision_id")


@dataclass
class DecidedFlight:
    row: Row
    # Oldest first.
    decisions: list[Row]
    # By table, the rows as the models and the rules found them.
    found: dict[str, list[Row]]
    # By `decision_id`, the maneuvers that have been measured from this reading of the flight.
    measured: dict[str, Row] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.decisions = sorted(self.decisions, key=_oldest_first)

    @classmethod
    def from_stored(
        cls, row: Row, decisions: list[Row], stored: Mapping[str, list[Row]]
    ) -> "DecidedFlight":
        """From rows that these decisions have already been laid over."""
        on_maneuvers, on_events = (_about(decisions, e.ACTIONS) for e in (maneuvers, events))
        replaced = [each for d in on_maneuvers for each in json.loads(d["replaced"] or "[]")]
        undecided = [each for each in stored["maneuvers"] if each["decision_id"] is None]
        blank = empty_row("maneuvers") | {"flight_id": row["flight_id"]}
        restored = events.as_found(stored["events"], on_events)
        pairs = zip(restored, stored["events"], strict=True)
        found = {
            "maneuvers": undecided + [blank | each for each in replaced],
            "events": restored,
            "states": events.with_alerts_of(
                stored["states"], [each for each, was in pairs if was["dismissed"]]
            ),
        }
        measured = {e["decision_id"]: e for e in stored["maneuvers"] if e["decision_id"]}
        return cls(row, decisions, found, measured)

    @property
    def maneuver_decisions(self) -> list[Row]:
        return _about(self.decisions, maneuvers.ACTIONS)

    def standing(self) -> list[Row]:
        """The maneuvers as decided so far, without measuring any."""
        return maneuvers.lay_over(self.found["maneuvers"], self.maneuver_decisions)[0]

    def tables(self, measure: MeasureLabels) -> dict[str, list[Row]]:
        """Its rows of `DECIDED_TABLES`, and of `decisions`."""
        on_maneuvers = self.maneuver_decisions
        standing, replaced = maneuvers.lay_over(self.found["maneuvers"], on_maneuvers)
        decided, on_events = events.lay_over(
            self.found["events"], _about(self.decisions, events.ACTIONS)
        )
        on_maneuvers = [e | {"replaced": _json(replaced[e["decision_id"]])} for e in on_maneuvers]
        dismissed = [each for each in decided if each["dismissed"]]
        return {
            "maneuvers": self._completed(list(filter(self._is_recorded, standing)), measure),
            "events": decided,
            "states": events.with_alerts_of(self.found["states"], dismissed),
            "decisions": sorted(on_maneuvers + on_events, key=_oldest_first),
        }

    def _is_recorded(self, maneuver: Row) -> bool:
        """While a joined flight is read again part by part, a decision may lie beyond its end."""
        return bool(shared_s(label_of(maneuver).span, (self.row["start_s"], self.row["end_s"])))

    def _completed(self, standing: list[Row], measure: MeasureLabels) -> list[Row]:
        known = list(map(self._known, standing))
        fresh = measure(list(map(label_of, standing))) if None in known else []
        return [each or self._new(standing[n], fresh[n]) for n, each in enumerate(known)]

    def _known(self, maneuver: Row) -> Row | None:
        """Its whole row, unless it has to be measured."""
        if (key := maneuver["decision_id"]) is None:
            return maneuver
        same = (e for e in self.found["maneuvers"] if identical(label_of(e), label_of(maneuver)))
        found = next(same, None)
        return self.measured.get(key) or (found and found | {"decision_id": key, "confidence": 1.0})

    def _new(self, maneuver: Row, measured: Row) -> Row:
        """A re-timed maneuver keeps the model's explanation of it."""
        same = (e for e in self.found["maneuvers"] if alike(label_of(e), label_of(maneuver)))
        explained = next(same, {})
        versions = (each for each in self.row["models"].split(",") if each.startswith("maneuvers-"))
        return (
            {"grade": NOT_ASSESSABLE}
            | measured
            | maneuver
            | {name: explained.get(name) for name in _EXPLANATION}
            | {"confidence": 1.0, "model_version": next(versions, None)}
        )


def _about(decisions: Sequence[Row], actions: Sequence[str]) -> list[Row]:
    return [each for each in decisions if each["action"] in actions]


def _json(found: Sequence[Row]) -> str | None:
    """Without what follows from the flight."""
    left_out = ("flight_id", "utc_time")
    slim = [{k: v for k, v in e.items() if v is not None and k not in left_out} for e in found]
    return json.dumps(slim) if slim else None
