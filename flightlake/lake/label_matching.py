"""A labels file matched to the lake's flights."""

import difflib
import logging
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from flightlake.errors import UsageError
from flightlake.labels import ABNORMAL, NORMAL, OTHER, PHASES, Label
from flightlake.lake.decisions.maneuvers import identical, same_maneuver
from flightlake.lake.label_file import LabelRow, LabelsError, label_name, read_label_rows
from flightlake.lake.reader import Lake
from flightlake.lake.rows import Row
from flightlake.numerics.spans import overlap
from flightlake.reference.catalogue import CATALOGUE, SUSTAINED

logger = logging.getLogger(__name__)

# By flight id.
FlightLabels = dict[str, list[Label]]
_SLACK_S = 2
_LONGEST_NAME = 200
SHORTEST_MANEUVER_S, LONGEST_MANEUVER_S = 1, 1800
# A name this like a known one is a slip; stretches that overlap this much are the same one.
MISSPELT, SAME_STRETCH = 0.88, 0.8
NOT_MANEUVERS = (*PHASES, NORMAL, ABNORMAL)

# One file may hold every kind of label; each task takes its own.
_BELONGS: dict[str, Callable[[str], bool]] = {
    "maneuvers": lambda name: name not in NOT_MANEUVERS,
    "phases": lambda name: name in PHASES,
    "states": lambda name: name in (NORMAL, ABNORMAL),
}


class _Recorded(NamedTuple):
    path: str
    flight_id: str
    start_s: float
    end_s: float
    status: str
    checks: str


class Reference(NamedTuple):
    """What a labels file with a `sure` column adds: it lists every maneuver of its classes."""

    classes: frozenset[str]
    # For each flight that it names, the stretches where a detection is neither right nor wrong.
    unscored: FlightLabels


def reference_in_lake(path: Path, lake: Lake) -> Reference | None:
    """None if the file is a plain labels file."""
    rows, problems = read_label_rows(path)
    if not rows or rows[0].sure is None:
        return None
    by_name, by_id = _recordings_by_name(lake), _recordings_by_id(lake)
    unscored: FlightLabels = {}
    for row in rows:
        try:
            flights = _identified(row, by_id) if row.flight_id else _named(row, by_name)
        except ValueError as error:
            problems.append((row.line, str(error)))
            continue
        for key, flight in flights.items():
            span = row.span or (flight.start_s, flight.end_s)
            ignored = row.is_stretch and not row.scored
            unscored.setdefault(key, []).extend([Label(*span, row.label)] if ignored else [])
    if problems:
        raise LabelsError(path, problems)
    return Reference(frozenset(row.label for row in rows if row.is_stretch), unscored)


def labels_in_lake(path: Path, task: str, lake: Lake) -> FlightLabels:
    """The task's labels by flight, or a `LabelsError` that lists every bad row."""
    rows, problems = read_label_rows(path)
    by_name, by_id = _recordings_by_name(lake), _recordings_by_id(lake)
    taken: defaultdict[str, list[tuple[int, Label]]] = defaultdict(list)
    # Beside maneuver labels `other` rejects a maneuver, which does not make the stretch normal.
    names = {row.label for row in rows}
    if (
        task == "states"
        and names & {NORMAL, ABNORMAL}
        and not any(map(_BELONGS["maneuvers"], names - {OTHER}))
    ):
        rows = [replace(row, label=NORMAL) if row.label == OTHER else row for row in rows]
    for row in rows:
        try:
            _check_spelling(row.label)
            if _BELONGS[task](row.label) and row.scored:
                flights = _identified(row, by_id) if row.flight_id else _named(row, by_name)
                for flight_id, label in _placed(row, task, flights):
                    _check(label, task, taken[flight_id])
                    if task == "maneuvers":
                        taken[flight_id] = _still_standing(taken[flight_id], row.line, label)
                    taken[flight_id].append((row.line, label))
        except ValueError as error:
            problems.append((row.line, str(error)))
    if problems:
        raise LabelsError(path, problems)
    if not taken:
        raise UsageError(f"{path} holds no label for {task}")
    return {
        key: sorted({label for _, label in each}, key=lambda e: e.span)
        for key, each in taken.items()
    }


def checked_maneuver(label: Label, flight: Row, stored: Collection[Label]) -> Label:
    """A maneuver from a page, held to the rules of a labels file unless the lake has it already."""
    if label in stored:
        return label
    name, first_s, last_s = label_name(label.label), flight["start_s"], flight["end_s"]
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise UsageError(f"a maneuver's name has 1 to {_LONGEST_NAME} printable characters")
    if name in (*NOT_MANEUVERS, OTHER):
        raise UsageError(f"'{name}' has another meaning, and cannot be a maneuver's name")
    if not first_s - _SLACK_S <= label.start_s < label.end_s <= last_s + _SLACK_S:
        raise UsageError(
            f"{label.start_s:g} to {label.end_s:g} s is not a stretch of the flight "
            f"({first_s:g} to {last_s:g} s)"
        )
    placed = Label(float(max(label.start_s, first_s)), float(min(label.end_s, last_s)), name)
    try:
        _check_spelling(name)
        _check(placed, "maneuvers", [])
    except ValueError as error:
        raise UsageError(str(error)) from None
    return placed


def _parts(path: str) -> list[str]:
    return [
        part
        for part in path.replace("\\", "/").casefold().split("/")
        if part not in ("", ".", "..")
    ] or [""]


def _recordings_by_name(lake: Lake) -> defaultdict[str, list[_Recorded]]:
    """Each flight under the name of every file that now holds the bytes that it was read from.

    Another recording of the same flight has another clock, so its times cannot be used.
    """
    found = lake.tuples(
        "select files.path, flight_id, start_s, end_s, status, checks "
        "from files left join flights on flights.file_hash = files.hash"
    )
    recorded = [_Recorded(*row) for row in found]
    members = defaultdict(list)
    for each in recorded:
        members[each.path.rpartition("/")[0]].append(each)
    by_name: defaultdict[str, list[_Recorded]] = defaultdict(list)
    for each in recorded:
        # A compressed file, such as log.csv.gz, stands for the one recording inside it.
        inside = members.get(each.path, [])
        stands_for = inside if len({member.path for member in inside}) == 1 else [each]
        by_name[_parts(each.path)[-1]] += [one._replace(path=each.path) for one in stands_for]
    return by_name


def _recordings_by_id(lake: Lake) -> dict[str, _Recorded]:
    """Each flight under its id, and under those that earlier readings of its file gave it."""
    sql = """
        with ids as (
            select flight_id as id, kept_flight_id as flight_id, path from duplicates
            union select flight_id, flight_id, path from flights
        )
        select id, path, flight_id, start_s, end_s, 'processed', checks
        from ids join flights using (flight_id, path)
    """
    return {key: _Recorded(*row) for key, *row in lake.tuples(sql)}


def _identified(row: LabelRow, by_id: dict[str, _Recorded]) -> dict[str, _Recorded]:
    if row.flight_id not in by_id:
        raise ValueError(
            f"the flight {row.flight_id} is not in the lake, or another recording has replaced it"
        )
    return {by_id[row.flight_id].flight_id: by_id[row.flight_id]}


def _named(row: LabelRow, by_name: defaultdict[str, list[_Recorded]]) -> dict[str, _Recorded]:
    ending = _parts(row.file)
    matches = [each for each in by_name[ending[-1]] if _parts(each.path)[-len(ending) :] == ending]
    paths = sorted({each.path for each in matches})
    if not paths:
        raise ValueError(f"no processed file's path ends in '{row.file}'")
    flights = {each.flight_id: each for each in matches if each.flight_id}
    if len(paths) > 1 and len(matches) != len(paths) * len(flights):
        raise ValueError(f"'{row.file}' could be {paths[0]} or {paths[1]}; give more of the path")
    if not flights:
        raise ValueError(
            f"'{row.file}' has no flight of its own: its status is {matches[0].status}"
        )
    return flights


def _placed(row: LabelRow, task: str, flights: dict[str, _Recorded]) -> list[tuple[str, Label]]:
    if not any(task in each.checks.split(",") for each in flights.values()):
        raise ValueError(
            f"'{row.file}' lacks the channels for {task}; `flightlake inspect` lists them"
        )
    if row.span is None:
        return [(key, Label(each.start_s, each.end_s, row.label)) for key, each in flights.items()]
    start_s, end_s = row.span
    inside = [
        (key, Label(max(start_s, each.start_s), min(end_s, each.end_s), row.label))
        for key, each in flights.items()
        if each.start_s - _SLACK_S <= start_s < each.end_s
        and each.start_s < end_s <= each.end_s + _SLACK_S
    ]
    if len(inside) > 1:
        raise ValueError(
            f"'{row.file}' has {len(inside)} flights at {start_s:g} to {end_s:g} s; give the "
            f"one that is meant in a flight_id column ({', '.join(key for key, _ in inside[:5])})"
        )
    if inside:
        return inside
    spans = ", ".join(f"{each.start_s:g} to {each.end_s:g} s" for each in flights.values())
    raise ValueError(f"{start_s:g} to {end_s:g} s is not inside a flight of '{row.file}' ({spans})")


def _check_spelling(name: str) -> None:
    """A slip of the keyboard would otherwise become a new class."""
    known = (*CATALOGUE, *NOT_MANEUVERS, OTHER)
    close = difflib.get_close_matches(name, known, n=1, cutoff=MISSPELT)
    if (
        close
        and close[0] not in name.split("_")
        and not name.startswith(close[0] + "_")
        and close[0] != name
    ):
        raise ValueError(f"'{name}' is very like '{close[0]}'; use that, or a name less like it")


def _check(label: Label, task: str, earlier: list[tuple[int, Label]]) -> None:
    timed = task == "maneuvers" and label.label not in (OTHER, *SUSTAINED)
    if timed and not SHORTEST_MANEUVER_S <= label.end_s - label.start_s <= LONGEST_MANEUVER_S:
        raise ValueError(
            f"a maneuver lasts {SHORTEST_MANEUVER_S} to {LONGEST_MANEUVER_S} s, start to end"
        )
    for line, other in earlier:
        # Any maneuver may be flown on one engine.
        exclusive = other.label != label.label and "one_engine" not in (other.label, label.label)
        if exclusive and overlap(other.span, label.span) > SAME_STRETCH:
            raise ValueError(f"line {line} calls the same stretch '{other.label}'")


def _still_standing(
    earlier: list[tuple[int, Label]], line: int, label: Label
) -> list[tuple[int, Label]]:
    """Of two rows that time one maneuver, the later stands."""
    retimed = [
        (at, other)
        for at, other in earlier
        if label.label != OTHER and same_maneuver(label, [other]) and not identical(label, other)
    ]
    for at, other in retimed:
        logger.warning("Line %d replaces line %d, as the times of one '%s'", line, at, other.label)
    return [each for each in earlier if each not in retimed]
