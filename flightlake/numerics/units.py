"""Physical constants, and units as recorders spell them with their conversion factors."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from functools import lru_cache

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FOOT_M = 0.3048
NAUTICAL_MILE_M = 1852
KNOT_MPS = NAUTICAL_MILE_M / 3600
GRAVITY_MPS2 = 9.80665
# A degree of latitude, on a sphere of the earth's mean radius.
_DEGREE_M = math.radians(6_371_000)
FEET_PER_DEGREE = round(_DEGREE_M / FOOT_M)
NM_PER_DEGREE = round(_DEGREE_M / NAUTICAL_MILE_M)
_GALLON_L = 3.785411784
_POUND_KG = 0.45359237

_SPELLINGS = {
    "ft": {
        "ft feet foot 英尺": 1.0,
        "m meter meters metre metres 米": 1 / FOOT_M,
        "km 千米 公里": 1000 / FOOT_M,
    },
    "kt": {
        "kt kts kn knt knts knot knots kias kcas 节": 1.0,
        "m/s mps 米/秒": 1 / KNOT_MPS,
        "km/h kph kmh 公里/小时 千米/小时": 1 / (NAUTICAL_MILE_M / 1000),
        "mph": 1609.344 / NAUTICAL_MILE_M,
        "ft/s fps": FOOT_M / KNOT_MPS,
    },
    "fpm": {
        "fpm ft/min ft/mn feet/min 英尺/分 英尺/分钟": 1.0,
        "ft/s fps": 60.0,
        "m/s mps 米/秒": 60 / FOOT_M,
        "m/min": 1 / FOOT_M,
    },
    # AirFASE writes its degree sign encoded twice.
    "deg": {"deg degs degree degrees ° â° 度": 1.0, "rad radian radians 弧度": 180 / math.pi},
    "dps": {"dps deg/s degs/s °/s 度/秒": 1.0, "rad/s": 180 / math.pi},
    "g": {
        "g g's gs gee gees": 1.0,
        "m/s2 m/s^2 m/s/s": 1 / GRAVITY_MPS2,
        "ft/s2 ft/s^2": FOOT_M / GRAVITY_MPS2,
    },
    "s": {
        "s sec secs second seconds 秒": 1.0,
        "ms msec millisecond milliseconds 毫秒": 1e-3,
        "us μs usec": 1e-6,
        "min minutes": 60.0,
    },
    "degF": {"degf °f f fahrenheit": 1.0, "degc °c â°c c celsius": 1.8, "k kelvin": 1.8},
    "degC": {"degc °c â°c c celsius": 1.0, "degf °f f fahrenheit": 1 / 1.8, "k kelvin": 1.0},
    "inHg": {
        "inhg inchhg in.hg inch inches hg": 1.0,
        "hpa mb mbar millibars": 1 / 33.8639,
        "kpa": 1 / 3.38639,
    },
    "psi": {"psi psig psid": 1.0, "bar": 14.5038, "kpa": 0.145038},
    "rpm": {"rpm r/min": 1.0},
    "%": {"% %rpm pct percent": 1.0},
    "gal": {"gal gals gallons usg": 1.0, "l liters litres": 1 / _GALLON_L},
    "gph": {"gph gal/h gal/hr gal/hour": 1.0, "l/h l/hr lph": 1 / _GALLON_L},
    "lb": {"lb lbs pounds": 1.0, "kg kgs": 1 / _POUND_KG},
    "pph": {"pph lb/h lb/hr lbs/h lbs/hr": 1.0, "kg/h kg/hr kgs/hr": 1 / _POUND_KG},
    "V": {"v volt volts vdc": 1.0},
    # Two dots are full scale on an airliner's display.
    "fsd": {"fsd": 1.0, "dots dot": 0.5},
}
_FACTORS = {
    wanted: {name: value for names, value in known.items() for name in names.split()}
    for wanted, known in _SPELLINGS.items()
}
# What each temperature scale reads when water freezes.
_FREEZING = {
    name: reading
    for names, reading in zip(_SPELLINGS["degF"], (32.0, 0.0, 273.15), strict=True)
    for name in names.split()
}
# Alone, these are more often part of a name, as in "Fuel Qty L" and "Engine RPM".
_AMBIGUOUS = {"c", "f", "k", "l", "v", "rpm", "volt", "volts"}


def factor(recorded: str, wanted: str) -> float | None:
    """What to multiply by, or None if `recorded` is not a unit of that quantity."""
    return _FACTORS[wanted].get(_plain(recorded)) if wanted else 1.0


def offset(recorded: str, wanted: str) -> float:
    """What to add after `factor`, since temperature scales differ in their zero."""
    scale = factor(recorded, wanted)
    if scale is None or wanted not in ("degF", "degC"):
        return 0.0
    return _FREEZING[_plain(wanted)] - scale * _FREEZING[_plain(recorded)]


def factors(wanted: str) -> set[float]:
    """The factor of each unit that converts to `wanted`."""
    return set(_SPELLINGS.get(wanted, {}).values())


def spellings(wanted: str) -> list[str]:
    """One spelling of each unit that converts to `wanted`."""
    return [names.split()[0] for names in _SPELLINGS[wanted]]


@lru_cache(maxsize=2**14)
def is_unit(text: str) -> bool:
    spelling = _plain(text)
    return spelling not in _AMBIGUOUS and any(spelling in known for known in _FACTORS.values())


@lru_cache(maxsize=2**14)
def _plain(unit: str) -> str:
    """The unit without brackets, spaces or a datum, as in "(ft MSL)"."""
    unit = unicodedata.normalize("NFKC", unit[:40]).lower().strip(" #()[]")
    unit = re.sub(r" (msl|agl|baro|wgs|true|mag)$|^wgs ?84 ", "", unit)
    # One undecoded byte at the start is a degree sign in a Western encoding.
    unit = re.sub("^\ufffd(?=$|/s|[cf]$)", "°", unit)
    return unit.replace(" ", "").replace("/sec", "/s")
