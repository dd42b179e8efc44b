"""Reading files of settings, and `flightlake.toml`: defaults for the commands' options."""

import difflib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from flightlake import limits
from flightlake.errors import UsageError

SETTINGS_NAME = "flightlake.toml"
_TYPES = {"lake": str, "profile": str, "layout": str, "workers": int, "scheduler": str}


def load_settings(folder: Path) -> dict[str, Any]:
    """The settings in this folder's file, if it has one."""
    path = folder / SETTINGS_NAME
    if not path.is_file():
        return {}
    settings = parse_toml(str(path), read_settings("settings", path))
    for name, value in settings.items():
        if name not in _TYPES:
            raise UsageError(f"{path} has no setting '{name}'; it takes {', '.join(_TYPES)}")
        if type(value) is not _TYPES[name]:
            kind = "a whole number" if _TYPES[name] is int else "text in quotes"
            raise UsageError(f"in {path}, {name} must be {kind}")
    return settings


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
