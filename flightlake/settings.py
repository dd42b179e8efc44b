"""Reading files of settings, and `flightlake.toml`: defaults for the commands' options."""

import difflib
import os
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from flightlake import limits
from flightlake.errors import UsageError

SETTINGS_NAME = "flightlake.toml"
CRON, SETTLE_S, TIME_LIMIT_S, SILENT_DAYS = "0 2 * * *", 20.0, 300.0, 7
_TEXT, _WHOLE, _SECONDS, _TEXTS = "text in quotes", "a whole number", "a number", "a list of texts"
_TYPES: dict[str, tuple[type, ...]] = {
    _TEXT: (str,),
    _WHOLE: (int,),
    _SECONDS: (int, float),
    _TEXTS: (list, str),
}
SETTINGS = {
    **dict.fromkeys(("lake", "profile", "layout", "scheduler", "cron", "timezone"), _TEXT),
    **dict.fromkeys(("workers", "port", "silent_days"), _WHOLE),
    **dict.fromkeys(("settle", "time_limit"), _SECONDS),
    "inboxes": _TEXTS,
}


def load_settings(folder: Path) -> dict[str, Any]:
    """The settings in this folder's file, if it has one."""
    path = folder / SETTINGS_NAME
    settings = parse_toml(str(path), read_settings("settings", path)) if path.is_file() else {}
    for name, value in settings.items():
        if name not in SETTINGS:
            raise UsageError(f"{path} has no setting '{name}'; it takes {', '.join(SETTINGS)}")
        items = value if isinstance(value, list) else []
        if type(value) not in _TYPES[SETTINGS[name]] or not all(isinstance(i, str) for i in items):
            raise UsageError(f"in {path}, {name} must be {SETTINGS[name]}")
    # An option's own variable is split at spaces, which paths have; and colons are in URLs.
    inboxes = os.environ.get("FLIGHTLAKE_INBOXES", "").split(",")
    inboxes = [each.strip() for each in inboxes if each.strip()] or settings.get("inboxes", [])
    return settings | {"inboxes": [inboxes] if isinstance(inboxes, str) else inboxes}


def read_settings(kind: str, path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.SETTINGS_BYTES:
            raise UsageError(
                f"the {kind} {path} is over the limit of {limits.SETTINGS_BYTES >> 20} MiB"
            )
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read the {kind} {path}: {error.strerror}") from None


def parse_toml(what: str, data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{what} is not valid UTF-8 TOML: {error}") from None


def hint(word: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""
