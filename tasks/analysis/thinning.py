"""A very long, fast recording as the models read it. Measures and limits read every sample."""

from dataclasses import replace

from flightlake.flight import Flight, Signals
from flightlake.tasks.context import ARRAYS, Context

# The models need about 50 arrays of a flight's length at once, and no more than this rate.
_MOST_SAMPLES, _LEAST_HZ = 1_000_000, 10


def thinned(flight: Flight, context: Context) -> tuple[Flight, Context]:
    """Views of every nth sample of both, or they themselves if the flight is of ordinary length."""
    signals = flight.signals
    stride = min(-(-len(signals) // _MOST_SAMPLES), int(signals.rate_hz // _LEAST_HZ))
    if stride <= 1:
        return flight, context
    channels = {name: values[::stride] for name, values in signals.channels.items()}
    fewer = replace(
        flight,
        signals=Signals(signals.rate_hz / stride, signals.start_s, channels),
        airborne=flight.airborne[::stride],
        bridged=flight.bridged[::stride],
    )
    return fewer, context.replaced(**{name: getattr(context, name)[::stride] for name in ARRAYS})
