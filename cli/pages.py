"""`flightlake report` and `flightlake review`."""

from flightlake.cli import options


def report(lake: options.LakeOption = options.DEFAULT_LAKE) -> None:
    """Write a flight's debrief page, or the fleet's page."""
    raise NotImplementedError


def review(lake: options.LakeOption = options.DEFAULT_LAKE) -> None:
    """Write a page on which to confirm or correct maneuvers."""
    raise NotImplementedError
