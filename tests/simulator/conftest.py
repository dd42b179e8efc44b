from functools import cache

import pytest

from flightlake.simulator import AIRCRAFT, fly_sortie
from flightlake.simulator.figures import repertoire
from flightlake.simulator.hazards import HAZARDS


@pytest.fixture(scope="session")
def full_sortie():
    """Flown once for all the tests: everything in one type of each kind, a sample in the rest."""

    @cache
    def flown(name):
        figures, hazards = repertoire(AIRCRAFT[name]), list(HAZARDS)
        if name not in ("c172p", "t6texan2", "f15", "737"):
            figures, hazards = figures[::4], hazards[:2]
        return fly_sortie(name, 1, figures, hazards)

    return flown
