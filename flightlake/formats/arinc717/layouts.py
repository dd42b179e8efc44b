"""A layout file, in whichever of the three notations, as a `Layout`."""

from functools import lru_cache

from flightlake.errors import UsageError
from flightlake.formats.archives import DAMAGE
from flightlake.formats.arinc717 import ags, airfase, own
from flightlake.formats.arinc717.layout import Layout
from flightlake.profile.decoding import AttachedFile


@lru_cache(maxsize=16)
def load_layout(file: AttachedFile) -> Layout:
    what = f"the layout {file.name}"
    try:
        vendor = next((each for each in (ags, airfase) if each.recognises(file.data)), None)
        layout: Layout = vendor.parse(file.data) if vendor else own.parse(what, file.data)
    except ValueError as error:
        raise UsageError(f"{what} cannot be used: {error}") from None
    except (LookupError, *DAMAGE):
        raise UsageError(f"{what} is cut short or damaged; export it again") from None
    if not layout.parameters:
        raise UsageError(f"{what} has no parameter that can be decoded")
    return layout
