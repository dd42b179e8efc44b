from functools import cache

import pytest

from flightlake.simulator import AIRCRAFT, fly_sortie
from flightlake.simulator.figures import repertoire


@pytest.fixture(scope="session")
def full_sortie():
    """A type's whole repertoire and both hazards, flown once for all the tests."""

    @cache
    def flown(name):
        return fly_sortie(name, 1, repertoire(AIRCRAFT[name]), ["turbulence", "upset"])

    return flown
