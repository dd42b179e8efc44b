"""`flightlake export`."""

from flightlake.cli import options


def export(lake: options.LakeOption = options.DEFAULT_LAKE) -> None:
    """Write each chosen maneuver's own signals."""
    raise NotImplementedError
