"""A decision as a page sends it."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat

from flightlake.labels import Label
from flightlake.lake.rows import Row
from flightlake.tasks.decisions import Decider

# Pages round a maneuver's ends to 0.01 s, so an end that moved less than this was not edited.
_ROUNDING_S = 0.006


class Decision(BaseModel):
    """Each action reads only its own fields. The `Decider` refuses those that are left empty."""

    action: Literal["add", "correct", "reject", "dismiss", "dismiss_occurrence", "annotate", "undo"]
    flight_id: str = ""
    # The maneuver as the page showed it, and as it is to be.
    found_name: str = ""
    found_start_s: FiniteFloat = 0
    found_end_s: FiniteFloat = 0
    name: str = ""
    start_s: FiniteFloat = 0
    end_s: FiniteFloat = 0
    event_id: str = ""
    note: str = ""
    decision_ids: list[str] = []

    def store(self, decider: Decider) -> list[str]:
        """Returns the ids of the decisions that it made."""
        return [each["decision_id"] for each in self._stored(decider)]

    def _stored(self, decider: Decider) -> list[Row]:
        found = Label(self.found_start_s, self.found_end_s, self.found_name)
        new = Label(self.start_s, self.end_s, self.name)
        moved_s = max(abs(new.start_s - found.start_s), abs(new.end_s - found.end_s))
        match self.action:
            case "add":
                return [decider.add(self.flight_id, new)]
            case "correct" if new.label == found.label and moved_s < _ROUNDING_S:
                return [decider.confirm(self.flight_id, found)]
            case "correct":
                return [decider.correct(self.flight_id, found, new)]
            case "reject":
                return [decider.reject(self.flight_id, found)]
            case "dismiss" | "dismiss_occurrence":
                whole = self.action == "dismiss_occurrence"
                return decider.dismiss([self.event_id], self.note, whole_occurrence=whole)
            case "annotate":
                return [decider.annotate(self.event_id, self.note)]
            case "undo":
                decider.undo_all(self.decision_ids)
                return []
