"""The stages, as plain functions from data to data."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flightlake.tasks.intake import analyze

__all__ = ["analyze"]


def __getattr__(name: str) -> Any:
    # Cleaning needs no torch, so the models load only when `analyze` is asked for.
    if name == "analyze":
        from flightlake.tasks.intake import analyze

        return analyze
    raise AttributeError(name)
