"""Labelled sorties from the JSBSim flight-dynamics model, and the recorders that degrade them."""

from flightlake.simulator.aircraft import AIRCRAFT, Aircraft
from flightlake.simulator.fleet import write_demo, write_fleet
from flightlake.simulator.recorder import RECORDERS, Recorder, random_recorder, record
from flightlake.simulator.sortie import Sortie, fly_sortie

__all__ = [
    "AIRCRAFT",
    "RECORDERS",
    "Aircraft",
    "Recorder",
    "Sortie",
    "fly_sortie",
    "random_recorder",
    "record",
    "write_demo",
    "write_fleet",
]
