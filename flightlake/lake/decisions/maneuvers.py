"""What decisions do to one flight's maneuvers. Rows are those of `maneuvers` and `decisions`."""

import json
from collections.abc import Sequence

from flightlake.labels import OTHER, Label
from flightlake.lake.rows import Row
from flightlake.numerics.spans import overlap, shared_s

CONFIRM, REJECT, RENAME, RETIME, ADD = ACTIONS = "confirm", "reject", "rename", "retime", "add"
# A labels file gives times to a hundredth of a second.
_SAME_S = 0.02


def label_of(maneuver: Row) -> Label:
    return Label(maneuver["start_s"], maneuver["end_s"], maneuver["maneuver"])


def row_of(label: Label, decision_id: str | None = None) -> Row:
    times = {"start_s": label.start_s, "end_s": label.end_s}
    return times | {"maneuver": label.label, "decision_id": decision_id}


def subject_of(decision: Row) -> Label:
    """The maneuver as the user saw it. A whole stretch that was rejected is named `other`."""
    return Label(decision["start_s"], decision["end_s"], decision["subject"] or OTHER)


def result_of(decision: Row) -> Label | None:
    """The maneuver that stands by this decision."""
    if decision["new_name"] is None:
        return None
    return Label(decision["new_start_s"], decision["new_end_s"], decision["new_name"])


def identical(one: Label, other: Label) -> bool:
    off_s = max(abs(one.start_s - other.start_s), abs(one.end_s - other.end_s))
    return one.label == other.label and off_s < _SAME_S


def alike(one: Label, other: Label) -> bool:
    return one.label == other.label and overlap(one.span, other.span) >= 0.5


def part_of(part: Label, whole: Label) -> bool:
    """Whether it has the other's name and lies mostly inside it, so that both would count twice."""
    inside_s = shared_s(part.span, whole.span)
    return part.label == whole.label and 2 * inside_s >= part.end_s - part.start_s


def replaces(label: Label, found: Label) -> bool:
    """Whether the label rejects, renames or re-times this maneuver. A neighbour is left alone."""
    both_s, found_s = shared_s(label.span, found.span), found.end_s - found.start_s
    if label.label == found.label:
        return 2 * both_s > min(label.end_s - label.start_s, found_s)
    return overlap(label.span, found.span) >= 0.5 or (label.label == OTHER and 2 * both_s > found_s)


def same_maneuver(one: Label, others: Sequence[Label]) -> Label | None:
    """The one of the others that has its name and mostly its time."""
    return next((e for e in others if e.label == one.label and replaces(e, one)), None)


def concerns(decision: Row, maneuver: Row, earlier: Sequence[Row]) -> bool:
    """Whether the decision is about this maneuver, which a later model may name or time anew."""
    label, subject, result = label_of(maneuver), subject_of(decision), result_of(decision)
    spared = (Label(*e).shifted(subject.start_s) for e in json.loads(decision["spared"] or "[]"))
    if any(alike(each, label) for each in spared):
        return False
    if decision["action"] != ADD and replaces(subject, label):
        return True
    if result and same_maneuver(label, [result]):
        return True
    # A page that was open in a second tab still shows the maneuver as the model found it.
    behind = (each for each in earlier if each["decision_id"] == maneuver["decision_id"])
    return any(identical(subject_of(each), subject) for each in behind)


def lay_over(
    found: Sequence[Row], decisions: Sequence[Row]
) -> tuple[list[Row], dict[str, list[Row]]]:
    """The maneuvers that stand after each decision in turn, and the found rows that each replaced.

    A row that stands by a decision has only its name, its times and its `decision_id`.
    """
    standing, replaced = list(found), {}
    for n, decision in enumerate(decisions):
        key, earlier = decision["decision_id"], decisions[:n]
        gone = [each for each in standing if concerns(decision, each, earlier)]
        replaced[key] = [each for each in gone if each["decision_id"] is None]
        standing = [each for each in standing if each not in gone]
        standing += [row_of(result, key)] if (result := result_of(decision)) else []
    return sorted(standing, key=lambda each: label_of(each).span), replaced


def as_labels(decisions: Sequence[Row]) -> list[Label]:
    """What a model is to learn: the maneuvers that stand by a decision, and the rejections."""
    standing = [label_of(each) for each in lay_over([], decisions)[0]]
    rejected = {Label(*subject_of(e).span, OTHER) for e in decisions if e["action"] == REJECT}
    upheld = [e for e in rejected if not any(overlap(e.span, s.span) >= 0.5 for s in standing)]
    return sorted(standing + upheld, key=lambda each: each.span)
