"""A template from `pages/` as one HTML file, with its style, scripts and data inside it."""

import json
import re
from datetime import datetime
from functools import cache, partial
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup

from flightlake.wording import counted

_UNKNOWN = "\N{EN DASH}"
_UNITS = {
    "ft": (0, " ft"),
    "fpm": (0, " ft/min"),
    "kt": (1, " kt"),
    "deg": (1, "°"),
    "g": (2, " g"),
}


class _Unindented(Extension):
    """A long flight's tables would otherwise be half indentation."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ +", "", source)


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def words(name: str | None) -> str:
    return (name or "").replace("_", " ").replace(",", ", ")


def clock(seconds: float) -> str:
    """A position in a recording, as 1:02:03."""
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    if value is None:
        return _UNKNOWN
    # Adding zero turns -0 into 0.
    return f"{round(value, decimals) + 0.0:,.{decimals}f}{unit}"


def measured(value: float | None, unit: str) -> str:
    """A value with the unit that ends a column's name."""
    decimals, suffix = _UNITS[unit]
    return number(value, decimals, suffix)


def utc(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "undated"


def file_name(path: str) -> str:
    return PurePath(path).name


def _inline(name: str) -> Markup:
    return Markup(files(__package__).joinpath("pages", name).read_text("utf-8"))


def _plotly_js() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


@cache
def _environment() -> Environment:
    # Names and labels come from users' files, so everything is escaped unless it is our own.
    environment = Environment(
        loader=PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        extensions=[_Unindented],
    )
    environment.policies["json.dumps_function"] = partial(
        json.dumps, separators=(",", ":"), allow_nan=False
    )
    environment.policies["json.dumps_kwargs"] = {}
    environment.filters |= {
        each.__name__: each for each in (words, clock, number, measured, utc, file_name, counted)
    }
    environment.globals |= {"inline": _inline, "plotly_js": _plotly_js}
    return environment
