"""`flightlake.toml`: defaults for the commands' options."""

import tomllib
from pathlib import Path
from typing import Any

from flightlake.errors import UsageError

SETTINGS_NAME = "flightlake.toml"
_TYPES = {"lake": str, "profile": str, "workers": int, "scheduler": str}


def load_settings(folder: Path) -> dict[str, Any]:
    """The settings in this folder's file, if it has one."""
    path = folder / SETTINGS_NAME
    if not path.is_file():
        return {}
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not valid UTF-8 TOML: {error}") from None
    for name, value in settings.items():
        if name not in _TYPES:
            raise UsageError(f"{path} has no setting '{name}'; it takes {', '.join(_TYPES)}")
        if type(value) is not _TYPES[name]:
            kind = "a whole number" if _TYPES[name] is int else "text in quotes"
            raise UsageError(f"in {path}, {name} must be {kind}")
    return settings
