"""A lake of four lessons with known faults, to match the roster on the page of queries."""

from datetime import UTC, datetime

from lakes import ingest
from lessons import lesson, swell, with_sample
from synthetic import TOUCHDOWN_S, dated


def school(folder):
    """Returns the lake at `folder / "lake"`."""
    first = lesson((200, -45, 360), (300, 45, 390))
    first = swell(swell(first, "altitude_ft", 205, 235, -180), "altitude_ft", 305, 335, 120)
    overbanked = swell(lesson((200, 45, 360)), "roll_deg", 210, 230, 25)
    rushed = with_sample(swell(lesson(), "airspeed_kt", 488, 508, 30), "normal_g", TOUCHDOWN_S, 2.3)
    better = swell(lesson((200, -44, 360), (300, 46, 360)), "altitude_ft", 205, 235, -60)
    flown = {
        "first": (first, "N1", 5, 3),
        "overbanked": (overbanked, "N2", 5, 3),
        "rushed": (rushed.drop(columns="pitch_deg"), "N1", 5, 17),
        "better": (better, "N2", 6, 7),
    }
    card = folder / "card"
    card.mkdir()
    for name, (frame, aircraft, month, day) in flown.items():
        start = datetime(2024, month, day, 14, tzinfo=UTC)
        dated(frame, start, aircraft).to_csv(card / f"{name}.csv", index=False)
    lesson().drop(columns="time_s").to_csv(card / "timeless.csv", index=False)
    return ingest(folder / "lake", card)
