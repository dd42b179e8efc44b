"""From what a user says of a flight's maneuvers or events to its rows in `decisions`."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from flightlake.labels import OTHER, Label
from flightlake.lake import rows
from flightlake.lake.decisions import events, maneuvers
from flightlake.lake.decisions.flight import DecidedFlight
from flightlake.lake.decisions.maneuvers import (
    concerns,
    identical,
    label_of,
    part_of,
    replaces,
    result_of,
    subject_of,
)
from flightlake.lake.rows import Row
from flightlake.numerics.spans import overlap

# A label that shares this much of a maneuver's time means that maneuver, and none beside it.
_SAME_SPAN = 0.95


@dataclass(frozen=True)
class Signature:
    by: str | None
    time: datetime
    note: str | None = None


def decide_maneuver(
    flight: DecidedFlight, subject: Label | None, result: Label | None, signature: Signature
) -> Row:
    """With no subject it adds the result, and with no result it rejects the subject."""
    decision, standing = _maneuver_decision(subject, result), flight.standing()
    if (earlier := _repeated(decision, flight, standing)) and _adds_nothing(signature, earlier):
        return earlier
    return _record(flight, decision | {"spared": _spared(decision, flight, standing)}, signature)


def decide_labels(
    flight: DecidedFlight, labels: Sequence[Label], signature: Signature
) -> list[Row]:
    """Each label as a decision about the maneuver that it best fits. None overrules another."""
    made: list[Row] = []
    for label in sorted(labels, key=lambda each: each.label != OTHER):
        free = [
            found
            for found in map(label_of, flight.standing())
            if identical(found, label) or not any(identical(found, each) for each in labels)
            if not any(found == result_of(each) for each in made)
        ]
        result = None if label.label == OTHER else label
        made.append(decide_maneuver(flight, _meant_by(label, free), result, signature))
    return made


def decide_event(flight: DecidedFlight, event: Row, action: str, signature: Signature) -> Row:
    own = [e for e in flight.decisions if e["event_id"] == event["event_id"] and e["replaced"]]
    note = next((each["note"] for each in reversed(own) if each["note"]), None)
    same = [each for each in own if each["action"] == action]
    if same and signature.note in (None, note):
        return same[-1]
    return _record(flight, events.decision_about(event, action, flight.found["events"]), signature)


def _meant_by(label: Label, found: Sequence[Label]) -> Label | None:
    def fit(each: Label) -> float:
        return overlap(each.span, label.span)

    if label.label == OTHER:
        return max((each for each in found if fit(each) > _SAME_SPAN), key=fit, default=label)
    candidates = [
        each
        for each in found
        if replaces(label, each)
        # Any maneuver may be flown on one engine.
        if fit(each) > _SAME_SPAN or (each.label == "one_engine") == (label.label == "one_engine")
    ]
    return max(candidates, key=lambda each: (each.label == label.label, fit(each)), default=None)


def _maneuver_decision(subject: Label | None, result: Label | None) -> Row:
    if subject is None:
        action, subject = maneuvers.ADD, result
    elif result is None:
        action = maneuvers.REJECT
    elif identical(subject, result):
        action, result = maneuvers.CONFIRM, subject
    else:
        action = maneuvers.RETIME if subject.label == result.label else maneuvers.RENAME
    assert subject
    return {
        "action": action,
        "subject": None if subject.label == OTHER else subject.label,
        "start_s": subject.start_s,
        "end_s": subject.end_s,
        "new_name": result and result.label,
        "new_start_s": result and result.start_s,
        "new_end_s": result and result.end_s,
        "spared": None,
    }


def _repeated(decision: Row, flight: DecidedFlight, standing: Sequence[Row]) -> Row | None:
    """The decision in force that already says this, as after a double click."""
    subject, result = subject_of(decision), result_of(decision)
    decided = [
        e for e in standing if result and e["decision_id"] and identical(label_of(e), result)
    ]
    if any(identical(label_of(each), subject) for each in standing if each not in decided):
        return None
    if result:
        ids = [each["decision_id"] for each in decided]
        return next((each for each in flight.decisions if each["decision_id"] in ids), None)
    earlier = [
        each
        for each in flight.maneuver_decisions
        if overlap(subject_of(each).span, subject.span) > _SAME_SPAN
        and decision["subject"] in (None, each["subject"])
    ]
    return earlier[-1] if earlier and earlier[-1]["action"] == maneuvers.REJECT else None


def _adds_nothing(signature: Signature, earlier: Row) -> bool:
    return signature.note in (None, earlier["note"])


def _spared(decision: Row, flight: DecidedFlight, standing: Sequence[Row]) -> str | None:
    """The maneuvers that lie close enough to be taken for the one that the user means."""
    if decision["subject"] is None:
        return None
    subject, result = subject_of(decision), result_of(decision)
    near = [each for each in standing if concerns(decision, each, flight.decisions)]
    # Under another name it is the same maneuver only if an earlier decision has renamed it.
    renamings = [e["decision_id"] for e in flight.decisions if e["subject"] == subject.label]
    meant = max(
        (
            label_of(e)
            for e in near
            if e["maneuver"] == subject.label or e["decision_id"] in renamings
        ),
        key=lambda each: (each.label == subject.label, overlap(each.span, subject.span)),
        default=None,
    )
    meant = None if decision["action"] == maneuvers.ADD else meant
    spared = [e for e in map(label_of, near) if e != meant and not (result and part_of(e, result))]
    relative = [(*each.shifted(-subject.start_s).span, each.label) for each in spared]
    return json.dumps(relative) if relative else None


def _record(flight: DecidedFlight, decision: Row, signature: Signature) -> Row:
    # Decisions apply in order of time, whatever another machine's clock has said.
    after = (each["decided_time"] + timedelta(microseconds=1) for each in flight.decisions)
    time, flight_id = max([signature.time, *after]), flight.row["flight_id"]
    digest = hashlib.sha256(f"{flight_id} {time.isoformat()}".encode()).hexdigest()
    signed = {"decided_by": signature.by, "decided_time": time, "note": signature.note}
    ids = {"decision_id": f"d{digest[:15]}", "flight_id": flight_id}
    flight.decisions.append(rows.empty_row("decisions") | decision | signed | ids)
    return flight.decisions[-1]
