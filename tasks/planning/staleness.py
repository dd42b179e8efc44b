"""Whether a flight's results are what today's models, profile and code would give.

`status` asks this, and should not wait for the decoders, so they are imported only where needed.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from flightlake.lake.model_store import Pins
from flightlake.lake.profile_origin import ProfileOrigin
from flightlake.profile import Profile
from flightlake.profile.decoding import DecodingSettings
from flightlake.profile.fleet import FleetSettings
from flightlake.reference.rule_parsing import parameters_named
from flightlake.storage.locations import is_url, lineage, on_disk
from flightlake.tasks.model_versions import versions_for
from flightlake.tasks.planning.profiles import AppliedProfile, Profiles, inherited_profile
from flightlake.versions import ANALYSIS_VERSION, DECODER_VERSION

# The cause of a refresh that needs no model.
RULES = "rules"
# The columns of a flight that say how it was made.
MADE_BY = ("fleet", "models", "decoder_version", "analysis_version", "profile", "profile_from")
_made_by = itemgetter(*MADE_BY[:-1])
_FLEET = frozenset(FleetSettings.model_fields)
_DECODING = frozenset(DecodingSettings.model_fields) - _FLEET


@dataclass(frozen=True)
class Staleness:
    # What has changed that the lake's own signals can answer, and what only the source file can.
    for_signals: tuple[str, ...]
    for_source: tuple[str, ...]
    # The columns of its row that a refresh changes.
    changes: dict[str, Any]

    @property
    def causes(self) -> tuple[str, ...]:
        return self.for_signals + self.for_source


class StalenessCheck:
    """Today's settings. Those given apply to the paths `within`, or to all if that is None.

    An `offline` check takes a bucket's profiles to be unchanged, and its rosters outside `within`.
    """

    def __init__(
        self,
        pins: Pins,
        profile: str | Path | Profile | None = None,
        layout: str | Path | None = None,
        within: set[str] | None = None,
        offline: bool = False,
    ) -> None:
        self._given, self._within, self._offline = (profile, layout), within, offline
        # Thousands of flights share each answer.
        self._versions = cache(partial(versions_for, pins))
        self._find, self._inherited = cache(self._find_profiles), cache(inherited_profile)
        self._compare = cache(self._compare_with_today)

    def profiles(self, path: str, profile_from: str | None) -> Profiles | None:
        """What a file would be read with now. None if a profile named then is no longer there."""
        return self._find(profile_from, self._within is None or self._is_named(path))

    def of(self, flight: Mapping[str, Any]) -> Staleness:
        """Raises `UsageError` or `OSError` if its profile is there and cannot be read."""
        return self._under(self._profile_now(flight, self._offline), flight)

    def with_roster(self, flight: Mapping[str, Any]) -> Staleness:
        """As `of`, and whether the roster now says something else of this one flight."""
        now = self._profile_now(flight, self._offline)
        found = self._under(now, flight)
        if self._offline and '"roster"' in flight["profile"] and self._is_named(flight["path"]):
            now = self._profile_now(flight, offline=False)
        if now is None or (now.profile.roster is None and flight["pilot"] is None):
            return found
        from flightlake.formats.identity import from_roster

        said = from_roster(now.profile, flight)
        return Staleness(
            found.for_signals + _changed({"pilot": said["pilot"] != flight["pilot"]}),
            found.for_source + _changed({"roster": said["roster_entry"] != flight["roster_entry"]}),
            found.changes | {"pilot": said["pilot"]},
        )

    def _is_named(self, path: str) -> bool:
        return self._within is not None and not self._within.isdisjoint(lineage(path))

    def _under(self, now: AppliedProfile | None, flight: Mapping[str, Any]) -> Staleness:
        return self._compare(*_made_by(flight), now and (now.settings, now.origin.text))

    def _profile_now(self, flight: Mapping[str, Any], offline: bool) -> AppliedProfile | None:
        """None if the flight is to keep the settings that it has."""
        path, profile_from = flight["path"], flight["profile_from"]
        profiles, was = self.profiles(path, profile_from), ProfileOrigin.parse(profile_from)
        if not profiles or (offline and is_url(path) and not profiles.origin.named):
            return None
        now = profiles.of(on_disk(path))
        if not was.outranks(now.origin):
            return now
        # A profile that went with its folder is not replaced by one from further up.
        return self._inherited(was) if was.inherited else None

    def _find_profiles(self, profile_from: str | None, given: bool) -> Profiles | None:
        was = ProfileOrigin.parse(profile_from)
        own = ProfileOrigin() if was.inherited else was
        profile, layout = self._given if given else (None, None)
        needed = [own.named] * (profile is None) + [own.layout] * (layout is None)
        if not all(Path(each).is_file() for each in needed if each):
            return None
        return Profiles(profile or own.named, layout or own.layout)

    def _compare_with_today(
        self,
        fleet: str | None,
        models: str,
        decoder_version: int,
        analysis_version: int,
        profile: str,
        wanted: tuple[str, str] | None,
    ) -> Staleness:
        old, new = json.loads(profile), json.loads(wanted[0] if wanted else profile)
        # Without a fleet or category of its own, a flight takes those that its file gives.
        from_file = _DECODING | (_FLEET - new.keys())
        refreshed = {name: value for name, value in new.items() if name not in from_file}
        refreshed |= {name: value for name, value in old.items() if name in from_file}
        if rules := _answerable_rules(old, new):
            refreshed["rules"] = rules
        else:
            refreshed.pop("rules", None)
        for_signals = {
            "models": models != self._versions(fleet),
            "profile": refreshed | {"rules": None} != old | {"rules": None},
            RULES: rules != old.get("rules", {}),
            "analysis": analysis_version != ANALYSIS_VERSION,
        }
        for_source = {
            "decoding settings": refreshed != new,
            "decoder": decoder_version != DECODER_VERSION,
        }
        changes = {name: new[name] for name in ("fleet", "category") if name in new}
        if wanted:
            changes["profile"] = wanted[0] if refreshed == new else json.dumps(refreshed)
            changes["profile_from"] = wanted[1]
        return Staleness(_changed(for_signals), _changed(for_source), changes)


def _answerable_rules(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Today's rules. One that names a parameter that was not kept stays as it was."""
    before = old.get("rules", {})
    kept = [*old.get("keep", ()), *parameters_named(before)]
    rules = {
        name: rule if _are_kept(parameters_named({name: rule}), kept) else before.get(name)
        for name, rule in new.get("rules", {}).items()
    }
    return {name: rule for name, rule in rules.items() if rule is not None}


def _are_kept(parameters: Collection[str], kept: Collection[str]) -> bool:
    if set(parameters) <= set(kept):
        return True
    from flightlake.formats.columns import plain

    return set(map(plain, parameters)) <= set(map(plain, kept))


def _changed(causes: Mapping[str, bool]) -> tuple[str, ...]:
    return tuple(name for name, changed in causes.items() if changed)
