"""The discrete wavelet transform of one long series, mirrored at its ends as in PyWavelets."""

import numpy as np

from flightlake.models.kernels import kernel, subroutine
from flightlake.numerics.arrays import Floats

# The low-pass filters of Daubechies' wavelet with four taps, and of her symlet with eight.
DB2 = (-0.12940952255126037, 0.2241438680420134, 0.8365163037378079, 0.48296291314453416)
SYM4 = (
    *(-0.07576571478927333, -0.02963552764599851, 0.49761866763201545, 0.8037387518059161),
    *(0.29785779560527736, -0.09921954357684722, -0.012603967262037833, 0.0322231006040427),
)
_TAPS = len(SYM4)
_HIGH_PASS = tuple(each if n % 2 else -each for n, each in enumerate(reversed(SYM4)))


def deepest_level(length: int, taps: tuple[float, ...]) -> int:
    """How often a series can be halved before the filter overhangs all that is left."""
    return max((length // (len(taps) - 1)).bit_length() - 1, 0)


def decompose(values: Floats) -> tuple[Floats, Floats]:
    """The trend and the details by sym4, each about half as long."""
    trend, details = np.empty((2, (len(values) + _TAPS - 1) // 2))
    _decompose(np.require(values, np.float64, ["C", "W"]), trend, details)
    return trend, details


def rebuild(trend: Floats, details: Floats, threshold: float) -> Floats:
    """Undo `decompose`, after shrinking the details in place by the non-negative garrote.

    A series of odd length comes back with one more sample.
    """
    values = np.empty(2 * len(details) - _TAPS + 2)
    _rebuild(trend, details, threshold, values)
    return values


@subroutine()
def mirrored(index: int, length: int) -> int:
    """An index a little past either end, reflected back inside."""
    return -1 - index if index < 0 else 2 * length - 1 - index if index >= length else index


@kernel()
def _decompose(values: Floats, trend: Floats, details: Floats) -> None:
    # Where the filter lies wholly inside the series, the loop becomes vector code.
    overhang, inside = _TAPS // 2 - 1, len(values) // 2
    for k in range(inside - overhang):
        low = high = 0.0
        for tap in range(_TAPS):
            value = values[2 * k + _TAPS - 1 - tap]
            low, high = low + SYM4[tap] * value, high + _HIGH_PASS[tap] * value
        trend[k + overhang], details[k + overhang] = low, high
    for first, last in ((0, overhang), (inside, len(trend))):
        for k in range(first, last):
            low = high = 0.0
            for tap in range(_TAPS):
                value = values[mirrored(2 * k + 1 - tap, len(values))]
                low, high = low + SYM4[tap] * value, high + _HIGH_PASS[tap] * value
            trend[k], details[k] = low, high


@kernel()
def _rebuild(trend: Floats, details: Floats, threshold: float, values: Floats) -> None:
    for k in range(len(details) if threshold else 0):
        share = 1 - threshold * threshold / (details[k] * details[k])
        details[k] *= share if share > 0 else 0.0
    for k in range(len(values) // 2):
        for odd in range(2):
            low = high = 0.0
            for back in range(_TAPS // 2):
                source, tap = k + _TAPS // 2 - 1 - back, _TAPS - 1 - 2 * back - odd
                low += SYM4[tap] * trend[source]
                high += _HIGH_PASS[tap] * details[source]
            values[2 * k + odd] = low + high
