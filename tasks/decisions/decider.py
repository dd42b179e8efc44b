"""Each call is one commit: it changes the lake at once, or else raises and changes nothing."""

import getpass
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from flightlake.errors import UsageError
from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.lake.commit import open_writer
from flightlake.lake.decisions import events, maneuvers
from flightlake.lake.decisions.deciding import (
    Signature,
    decide_event,
    decide_labels,
    decide_maneuver,
)
from flightlake.lake.decisions.flight import DecidedFlight
from flightlake.lake.decisions.overlay import Overlay
from flightlake.lake.label_matching import checked_maneuver, labels_in_lake
from flightlake.lake.rows import Row, among
from flightlake.lake.store import Store
from flightlake.tasks.decisions.measuring import measure_decided

_LONGEST_TEXT = 10_000
_LIST_EVENTS = '`flightlake query "select event_id, summary from events where alert"` lists them'
# A proximity event is stored on both flights, each timed on its own samples.
_TOGETHER = """
    select other.event_id from events as named join events as other
    on other.occurrence_id = named.occurrence_id or (
        (other.flight_id, other.other_flight_id) = (named.other_flight_id, named.flight_id)
        and abs(epoch(other.utc_time) - epoch(named.utc_time)) < 5
    )
    where other.alert and list_contains($1::text[], named.event_id)
    order by other.flight_id, other.time_s, other.event_id
"""


class Decisions(list[Row]):
    """Rows of `decisions`. `repeated` has the ids of those that the lake held already."""

    def __init__(self, decisions: Iterable[Row], stored_before: pa.Table) -> None:
        super().__init__({each["decision_id"]: each for each in decisions}.values())
        ids = [each["decision_id"] for each in self]
        old = stored_before["decision_id"].filter(among(stored_before, "decision_id", ids))
        self.repeated = frozenset[str](old.to_pylist())


class Decider:
    """It holds no lock and no state between calls. Each call returns rows of `decisions`."""

    def __init__(self, lake: str | Path = "lake", by: str | None = None) -> None:
        self._root, self._by = lake, _text(by or "", "name") or _login_name()
        Store(self._root).require()

    def confirm(self, flight_id: str, found: Label, note: str = "") -> Row:
        return self._decide(flight_id, found, found, note)

    def reject(self, flight_id: str, found: Label, note: str = "") -> Row:
        return self._decide(flight_id, found, None, note)

    def correct(self, flight_id: str, found: Label, right: Label, note: str = "") -> Row:
        """Rename a maneuver, re-time it, or both."""
        return self._decide(flight_id, found, right, note)

    def add(self, flight_id: str, maneuver: Label, note: str = "") -> Row:
        return self._decide(flight_id, None, maneuver, note)

    def apply_labels(self, file: str | Path) -> Decisions:
        """A labels file's rows about maneuvers."""
        return self.label(labels_in_lake(Path(file), "maneuvers", Lake(self._root)))

    def label(self, labels: Mapping[str, Sequence[Label]]) -> Decisions:
        """Labels by flight, which `labels_in_lake` has checked."""
        signature = self._signature("")
        return self._change(labels, lambda f: decide_labels(f, labels[_id(f)], signature))

    def dismiss(
        self, event_ids: Sequence[str], note: str = "", whole_occurrence: bool = False
    ) -> Decisions:
        together = self.alerts_with(event_ids) if whole_occurrence else []
        return self._decide_events([*event_ids, *together], events.DISMISS, note)

    def annotate(self, event_id: str, note: str) -> Row:
        if not note.strip():
            raise UsageError("the note is empty")
        return self._decide_events([event_id], events.ANNOTATE, note)[0]

    def alerts_with(self, event_ids: Sequence[str]) -> list[str]:
        """The alerts of these events' occurrences, and the other aircraft's of an encounter."""
        found = Lake(self._root).tuples(_TOGETHER, [list(event_ids)])
        return list(dict.fromkeys(key for (key,) in found))

    def undo(self, decision_id: str) -> Row:
        return self.undo_all([decision_id])[0]

    def undo_all(self, decision_ids: Collection[str]) -> list[Row]:
        """Delete these decisions. What stood before them comes back."""
        return self._delete("decision_id", decision_ids, "the lake has no decision")

    def undo_dismissals(self, event_ids: Collection[str]) -> list[Row]:
        return self._delete("event_id", event_ids, "nobody has dismissed", events.DISMISS)

    def of_flight(self, flight_id: str) -> list[Row]:
        """Oldest first. The id of a superseded copy leads to the flight that was kept."""
        lake, sql = Lake(self._root), "from decisions where flight_id = ? order by decided_time"
        return lake.records(sql, [lake.flight(flight_id)["flight_id"]])

    def _decide(self, flight_id: str, found: Label | None, right: Label | None, note: str) -> Row:
        signature = self._signature(note)

        def decide(flight: DecidedFlight) -> list[Row]:
            standing = list(map(maneuvers.label_of, flight.standing()))
            subject, result = (
                each and checked_maneuver(each, flight.row, standing) for each in (found, right)
            )
            return [decide_maneuver(flight, subject, result, signature)]

        return self._change([flight_id], decide)[0]

    def _decide_events(self, event_ids: Sequence[str], action: str, note: str) -> Decisions:
        signature, wanted = self._signature(note), dict.fromkeys(event_ids)
        made: dict[str, Row] = {}
        with self._overlay() as overlay:
            # An event's id starts with its flight's.
            flights = overlay.flights({_text(each, "id").partition("-")[0] for each in wanted})
            for flight in map(overlay.load, flights):
                named = [each for each in flight.found["events"] if each["event_id"] in wanted]
                own = [decide_event(flight, each, action, signature) for each in named]
                made |= {each["event_id"]: each for each in _saved(overlay, flight, own)}
            for event_id in (each for each in wanted if each not in made):
                raise UsageError(f"the lake has no event {event_id}; {_LIST_EVENTS}")
            return Decisions(map(made.__getitem__, wanted), overlay.decisions)

    def _change(
        self, flight_ids: Collection[str], decide: Callable[[DecidedFlight], list[Row]]
    ) -> Decisions:
        made = []
        with self._overlay() as overlay:
            flights = overlay.flights([_text(each, "id") for each in flight_ids])
            for key in sorted(set(flight_ids) - {each["flight_id"] for each in flights}):
                if (kept := overlay.kept_ids([key])[key]) != key:
                    raise UsageError(f"{kept} has replaced the flight {key}, and has other times")
                raise UsageError(f"the lake has no flight {key}")
            for flight in map(overlay.load, flights):
                made += _saved(overlay, flight, decide(flight))
            return Decisions(made, overlay.decisions)

    def _delete(self, column: str, ids: Collection[str], none: str, action: str = "") -> list[Row]:
        with self._overlay() as overlay:
            stored = overlay.decisions
            named = stored.filter(among(stored, column, [_text(each, "id") for each in ids]))
            gone = [each for each in named.to_pylist() if action in ("", each["action"])]
            for key in sorted(set(ids) - {each[column] for each in gone}):
                raise UsageError(f"{none} {key}")
            for flight in map(overlay.load, overlay.flights({e["flight_id"] for e in gone})):
                flight.decisions = [each for each in flight.decisions if each not in gone]
                overlay.save(flight)
        return gone

    @contextmanager
    def _overlay(self) -> Iterator[Overlay]:
        with open_writer(self._root, measure_decided) as writer, writer.store.locked():
            overlay = Overlay(writer)
            yield overlay
            writer.replace(overlay.over(), {})

    def _signature(self, note: str) -> Signature:
        return Signature(self._by, datetime.now(UTC), _text(note, "note") or None)


def _id(flight: DecidedFlight) -> str:
    return str(flight.row["flight_id"])


def _saved(overlay: Overlay, flight: DecidedFlight, made: Sequence[Row]) -> list[Row]:
    """These decisions as the lake will hold them."""
    stored = {each["decision_id"]: each for each in overlay.save(flight)}
    return [stored[each["decision_id"]] for each in made]


def _text(text: str, what: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise UsageError(f"the {what} is over the limit of {_LONGEST_TEXT:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UsageError(f"the {what} is not UTF-8 text") from None
    return text.strip()


def _login_name() -> str | None:
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return getpass.getuser()
    return None
