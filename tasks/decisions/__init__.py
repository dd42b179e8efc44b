"""Users' decisions about maneuvers and events, written straight to the lake."""

from flightlake.tasks.decisions.decider import Decider, Decisions

__all__ = ["Decider", "Decisions"]
