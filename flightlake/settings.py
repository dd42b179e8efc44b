"""Reading files of settings, and `flightlake.toml`: defaults for the commands' options."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from flightlake import limits
from flightlake.errors import UsageError

SETTINGS_NAME = "flightlake.toml"
CRON, SETTLE_S, TIME_LIMIT_S, SILENT_DAYS = "0 2 * * *", 20.0, 300.0, 7
_PREFIX = "FLIGHTLAKE_"


class _Fields:
    """Each setting and its type. An option of the same name holds its default and its help."""

    lake: str | None = None
    inboxes: list[str] | None = None
    profile: str | None = None
    layout: str | None = None
    workers: int | None = None
    scheduler: str | None = None
    device: str | None = None
    settle: float | None = None
    time_limit: float | None = None
    cron: str | None = None
    timezone: str | None = None
    port: int | None = None
    silent_days: int | None = None
    # These two have no option, since any user of the machine can read a command line.
    notify: list[str] | None = None
    notify_severity: int | None = None


SETTINGS = tuple(_Fields.__annotations__)


def load_settings(folder: Path) -> dict[str, Any]:
    """The settings that are given: by a variable, or else by this folder's file."""
    path = folder / SETTINGS_NAME
    in_file = parse_toml(str(path), read_settings("settings", path)) if path.is_file() else {}
    if unknown := in_file.keys() - SETTINGS:
        raise UsageError(f"{path} has no setting '{min(unknown)}'; it takes {', '.join(SETTINGS)}")
    for name in ("inboxes", "notify"):
        if isinstance(in_file.get(name), str):
            in_file[name] = [in_file[name]]
    return _validated(in_file, path) if in_file or any(map(_variable, SETTINGS)) else {}


def _variable(name: str) -> str | None:
    """The name of the setting's variable, if that is set."""
    variable = _PREFIX + name.upper()
    return variable if os.environ.get(variable) else None


def _validated(in_file: dict[str, Any], path: Path) -> dict[str, Any]:
    # Imported only when there is something to read, since it would double the time of `--help`.
    from pydantic import ValidationError, field_validator
    from pydantic_settings import BaseSettings, SettingsConfigDict

    class Settings(_Fields, BaseSettings):
        model_config = SettingsConfigDict(
            env_prefix=_PREFIX, env_ignore_empty=True, enable_decoding=False, strict=True
        )

        @classmethod
        def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
            return sources["env_settings"], sources["init_settings"]

        @field_validator("inboxes", mode="before")
        @classmethod
        def _split(cls, value: Any) -> Any:
            # At commas, since paths have spaces and URLs have colons.
            if isinstance(value, str):
                return [each.strip() for each in value.split(",") if each.strip()]
            return value

        @field_validator("notify_severity")
        @classmethod
        def _is_a_severity(cls, value: int | None) -> int | None:
            if value not in (None, 1, 2, 3):
                raise ValueError("Input should be 1, 2 or 3")
            return value

        @field_validator("notify", mode="before")
        @classmethod
        def _split_urls(cls, value: Any) -> Any:
            # Only where another URL starts, since one can hold commas and spaces.
            if isinstance(value, str):
                return re.split(r"[\s,]+(?=[\w+]+://)", value.strip())
            return value

    try:
        return Settings(**in_file).model_dump(exclude_none=True)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        where = _variable(name) or f"in {path}, {name}"
        raise UsageError(
            problem["msg"].removeprefix("Value error, ").replace("Input", where, 1)
        ) from None


def read_settings(kind: str, path: Path) -> bytes:
    try:
        # They are read more than once, and the second time a pipe would give no settings at all.
        if path.is_fifo():
            raise UsageError(f"the {kind} {path} is a pipe; save it as a file")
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
