"""Units as recorders spell them, and their factors to the channels' own."""

import math

_FOOT_M = 0.3048
_KNOT_MPS = 1852 / 3600

_FACTORS = {
    "ft": {"ft feet foot": 1.0, "m meter meters metre metres": 1 / _FOOT_M, "km": 1000 / _FOOT_M},
    "kt": {
        "kt kts kn knot knots": 1.0,
        "m/s mps m/sec": 1 / _KNOT_MPS,
        "km/h kph kmh": 1 / 1.852,
        "mph": 1609.344 / 1852,
        "ft/s fps ft/sec": _FOOT_M / _KNOT_MPS,
    },
    "fpm": {
        "fpm ft/min": 1.0,
        "ft/s fps ft/sec": 60.0,
        "m/s mps m/sec": 60 / _FOOT_M,
        "m/min": 1 / _FOOT_M,
    },
    "deg": {"deg degs degree degrees °": 1.0, "rad radian radians": 180 / math.pi},
    "dps": {"dps deg/s deg/sec °/s": 1.0, "rad/s rad/sec": 180 / math.pi},
    "g": {"g g's": 1.0, "m/s2 m/s^2 m/s²": 1 / 9.80665, "ft/s2 ft/s^2": _FOOT_M / 9.80665},
    "s": {"s sec secs second seconds": 1.0, "ms msec": 1e-3, "us µs usec": 1e-6, "min": 60.0},
}


def factor(recorded: str, wanted: str) -> float | None:
    """What to multiply by, or None if `recorded` is not a unit of that quantity."""
    if not wanted:
        return 1.0
    spelling = recorded.strip(" ()[]").lower().replace(" ", "")
    known = (value for names, value in _FACTORS[wanted].items() if spelling in names.split())
    return next(known, None)


def spellings(wanted: str) -> list[str]:
    """One spelling of each unit that converts to `wanted`."""
    return [names.split()[0] for names in _FACTORS[wanted]]


def is_unit(text: str) -> bool:
    return any(factor(text, wanted) for wanted in _FACTORS)
