"""A template from `pages/` as HTML, with its style, scripts and data inside it."""

import inspect
import json
import re
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup

from flightlake.report import approach, events, text
from flightlake.wording import counted


@dataclass(frozen=True)
class Page:
    template: str
    # What the template reads. Its scripts are given `data`, and without it there are no plots.
    context: dict[str, Any]

    def html(self, served: bool = False) -> str:
        """A served page has links and can store decisions. Any other is complete as one file."""
        context = {"data": None, "served": served} | self.context
        return _environment().get_template(self.template).render(context)


class _Unindented(Extension):
    """Strips the templates' indentation, which would be half the size of a long table."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ +", "", source)


def plotly_js() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


def _inline(name: str) -> Markup:
    return Markup(files(__package__).joinpath("pages", name).read_text("utf-8"))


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
    others = (counted, approach.gates, approach.landing_figures, events.decided)
    environment.filters |= dict(inspect.getmembers(text, inspect.isfunction))
    environment.filters |= {each.__name__: each for each in others}
    environment.globals |= {"inline": _inline, "plotly_js": plotly_js, "zip": zip}
    return environment
