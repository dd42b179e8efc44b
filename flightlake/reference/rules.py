"""A rule, and its thresholds as numbers for one aircraft."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

FLOOR = "intended_floor_ft"
# The key of thresholds that hold for every aircraft.
ANY_CATEGORY = "any"


class Figure(NamedTuple):
    """A number, or a limit or a type's figure plus a number."""

    name: str | None
    plus: float

    def value(self, known: Mapping[str, float]) -> float:
        """NaN if the aircraft has no such limit or figure."""
        return self.plus + (known.get(self.name, math.nan) if self.name else 0)

    def __str__(self) -> str:
        if not self.name:
            return f"{self.plus:g}"
        return self.name + f" {'-' if self.plus < 0 else '+'} {abs(self.plus):g}" * bool(self.plus)


Where = tuple[tuple[str, Figure, Figure], ...]
ByCategory = dict[str, tuple[Figure, ...]]


@dataclass(frozen=True)
class Rule:
    """Its fields are the keys of `[rules.NAME]`. docs/rules.md explains them."""

    signal: str
    take: str
    during: str = "flight"
    where: Where = ()
    for_s: float = 0
    above: ByCategory = field(default_factory=dict)
    below: ByCategory = field(default_factory=dict)
    event: str = ""
    unit: str = ""
    meaning: str = ""
    source: str = "own"
    # A peak that is over in a sample or two, and so needs this many samples a second.
    impact_hz: float = 0
    # `intended` never excuses it.
    always_alert: bool = False

    @property
    def side(self) -> str:
        """Empty for a rule that only measures."""
        return "above" if self.above else "below" if self.below else ""

    @property
    def written_thresholds(self) -> str:
        return "; ".join(
            f"{category} " * (category != ANY_CATEGORY) + f"{self.side} {', '.join(map(str, each))}"
            for category, each in (self.above or self.below).items()
        )

    def thresholds(self, category: str | None) -> tuple[Figure, ...]:
        by_category = self.above or self.below
        return by_category.get(category or ANY_CATEGORY, by_category.get(ANY_CATEGORY, ()))

    def levels(self, category: str | None, figures: Mapping[str, float]) -> list[float] | str:
        """The thresholds as numbers for one aircraft, or why it has none. A fast jet is None."""
        if not (thresholds := self.thresholds(category)):
            return f"there is no threshold for a {category or 'fast jet'}"
        levels = [round(each.value(figures), 9) for each in thresholds]
        return f"its aircraft has no {thresholds[0].name}" if math.isnan(levels[0]) else levels
