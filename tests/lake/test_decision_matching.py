"""Which of a new analysis's maneuvers and events an earlier decision applies to."""

import pytest
from synthetic import START

from flightlake.labels import Label
from flightlake.lake.decisions import events, maneuvers
from flightlake.lake.decisions.deciding import (
    Signature,
    decide_event,
    decide_labels,
    decide_maneuver,
)
from flightlake.lake.decisions.flight import DecidedFlight


def in_memory(found=(), happened=(), decisions=()):
    tables = {"maneuvers": list(map(maneuvers.row_of, found)), "states": []}
    tables["events"] = [
        {"event": name, "time_s": at, "end_s": at + 3, "event_id": f"{name}-{at}"}
        | {"alert": True, "dismissed": False, "note": None}
        for name, at in happened
    ]
    row = {"flight_id": "f", "start_s": 0, "end_s": 999, "models": ""}
    return DecidedFlight(row, list(decisions), tables)


@pytest.mark.parametrize(
    ("now", "dismissed"),
    [([98.5, 110], [98.5]), ([103, 112], [103]), ([110], []), ([60, 140], [])],
)
def test_a_dismissal_follows_a_small_shift_and_never_passes_to_a_neighbour(now, dismissed):
    flight = in_memory(happened=[("bank", 100), ("bank", 110)])
    decide_event(flight, flight.found["events"][0], events.DISMISS, Signature("me", START))
    happened = [("pitch_up", 100), *(("bank", at) for at in now)]
    later = in_memory(happened=happened, decisions=flight.decisions).tables(None)
    assert [each["time_s"] for each in later["events"] if not each["alert"]] == dismissed


@pytest.mark.parametrize(
    ("now", "left"),
    [
        ([Label(103, 128, "figure"), Label(99, 126, "steep_turn")], ["steep_turn"]),
        ([Label(100, 125, "steep_turn")], ["steep_turn"]),
        ([Label(98, 131, "loop"), Label(128, 160, "figure")], ["figure"]),
    ],
)
def test_a_rejection_holds_for_a_new_models_version_of_it_and_spares_what_was_beside_it(now, left):
    figure = Label(100, 130, "figure")
    flight = in_memory([figure, Label(100, 125, "steep_turn")])
    decide_maneuver(flight, figure, None, Signature("me", START))
    later = in_memory(now, decisions=flight.decisions)
    assert [each["maneuver"] for each in later.standing()] == left


def test_a_rejection_given_again_does_not_take_the_maneuver_that_was_inside():
    figure, turn = Label(100, 130, "figure"), Label(100, 125, "steep_turn")
    flight = in_memory([figure, turn])
    decide_maneuver(flight, turn, turn, Signature("me", START))
    for _ in range(2):
        decide_labels(flight, [Label(100.3, 130, "other")], Signature("me", START))
    decide_maneuver(flight, figure, None, Signature("me", START, "from another tab"))
    assert [each["maneuver"] for each in flight.standing()] == ["steep_turn"]


@pytest.mark.parametrize(
    "merge",
    [
        lambda flight, first, whole, by: decide_labels(flight, [whole], by),
        lambda flight, first, whole, by: decide_maneuver(flight, first, whole, by),
        lambda flight, first, whole, by: decide_maneuver(flight, None, whole, by),
    ],
    ids=["labels file", "retime", "add"],
)
def test_a_maneuver_takes_the_place_of_the_parts_that_it_was_found_in(merge):
    parts = [Label(start_s, start_s + 18, "steep_turn") for start_s in (100, 120, 140)]
    beside = [Label(125, 133, "stall"), Label(155, 185, "steep_turn")]
    flight, whole = in_memory(parts + beside), Label(100, 160, "steep_turn")
    merge(flight, parts[0], whole, Signature("me", START))
    assert list(map(maneuvers.label_of, flight.standing())) == [whole, *beside]


def test_a_maneuver_added_inside_a_longer_one_of_its_name_leaves_that_standing():
    long, part = Label(100, 160, "steep_turn"), Label(140, 160, "steep_turn")
    flight = in_memory([long])
    decide_maneuver(flight, None, part, Signature("me", START))
    assert list(map(maneuvers.label_of, flight.standing())) == [long, part]
