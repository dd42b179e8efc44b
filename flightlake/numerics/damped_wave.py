"""The loop behind `fit_oscillation`, whose search calls it some twenty times."""

import math

from flightlake.numerics.arrays import Floats
from flightlake.numerics.compiled import compiled

# Faster than this, the wave is all in one sample, and would overflow.
_MOST_DECAY = 50.0


@compiled
def fit_wave(decay: float, radians: float, swings: Floats, weights: Floats, misses: Floats) -> None:
    """Fit a straight line and a wave of this decay and angle, over a time from 0 to 1.

    Each row of `swings` has had its own line taken out. It gets a row of `misses`, and a row of
    `weights`: that of the wave's cosine, and that of its negative sine.
    """
    count, decay = swings.shape[1], min(max(decay, -_MOST_DECAY), _MOST_DECAY)
    step = math.exp(-decay / (count - 1)) * complex(
        math.cos(radians / (count - 1)), -math.sin(radians / (count - 1))
    )
    # The wave's own straight line, about the middle sample.
    middle, wave, mean, slope = (count - 1) / 2, 1 + 0j, 0j, 0j
    for at in range(count):
        mean, slope, wave = mean + wave, slope + wave * (at - middle), wave * step
    mean, slope = mean / count, slope * 12 / (count * (count * count - 1.0))

    for row in range(len(swings)):
        # The normal equations, of the cosine c, the sine s and the swings y.
        wave, cc, cs, ss, cy, sy = 1 + 0j, 0.0, 0.0, 0.0, 0.0, 0.0
        for at in range(count):
            swing, y = wave - mean - slope * (at - middle), swings[row, at]
            c, s, wave = swing.real, swing.imag, wave * step
            cc, cs, ss, cy, sy = cc + c * c, cs + c * s, ss + s * s, cy + c * y, sy + s * y
        # A wave that does not turn has no sine, and the small addition then gives that no weight.
        cc, ss = cc + 1e-14 * (cc + ss) + 1e-20, ss + 1e-14 * (cc + ss) + 1e-20
        a, b = (cy * ss - sy * cs) / (cc * ss - cs * cs), (sy * cc - cy * cs) / (cc * ss - cs * cs)
        weights[row, 0], weights[row, 1], wave = a, b, 1 + 0j
        for at in range(count):
            swing, wave = wave - mean - slope * (at - middle), wave * step
            misses[row, at] = swings[row, at] - a * swing.real - b * swing.imag
