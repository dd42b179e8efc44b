from functools import cache

import pytest

from flightlake.simulator import AIRCRAFT, fly_sortie
from flightlake.simulator.figures import repertoire
from flightlake.simulator.hazards import HAZARDS


@pytest.fixture(scope="session")
def full_sortie():
    """A type's whole repertoire and every hazard, flown once for all the tests."""

    @cache
    def flown(name):
        return fly_sortie(name, 1, repertoire(AIRCRAFT[name]), list(HAZARDS))

    return flown
