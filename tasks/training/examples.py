"""A labelled flight, simulated or from the lake."""

from dataclasses import dataclass, field
from functools import cached_property

from flightlake.flight import Flight, Signals
from flightlake.labels import Label
from flightlake.lake.rows import Row
from flightlake.profile import Profile, stored_profile
from flightlake.profile.fleet import Category
from flightlake.tasks.context import Context


@dataclass(frozen=True)
class Example:
    flight: Flight
    smooth: Signals
    category: Category
    # Recordings of one flight share this, and must stay on one side of any split.
    group: str
    maneuvers: list[Label] = field(default_factory=list)
    phases: list[Label] = field(default_factory=list)
    hazards: list[Label] = field(default_factory=list)
    # Stretches said to be normal, and stretches neither clearly normal nor a hazard.
    calm: list[Label] = field(default_factory=list)
    unusual: list[Label] = field(default_factory=list)
    # Whether unlabelled time holds nothing of note, or is unknown.
    complete: bool = True
    simulated: bool = False
    # Where a maneuver found is neither right nor wrong, and the only classes that were labelled.
    unscored: list[Label] = field(default_factory=list)
    classes: frozenset[str] | None = None
    # A real flight's row in `flights`, which gives its type and its profile.
    facts: Row | None = None

    @cached_property
    def context(self) -> Context:
        if self.facts:
            return Context(self.flight, self.facts, stored_profile(self.facts["profile"]))
        return Context(self.flight, profile=Profile(category=self.category))
