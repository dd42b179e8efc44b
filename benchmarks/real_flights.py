"""The shipped models on the real recordings, which they were never trained on."""

import timing  # isort: skip

from collections import Counter

from flightlake.profile import Profile
from flightlake.tasks import analyze

SWITCHES = ("WOW", "RALT", "WEIGHT ON WHEELS")


def rows(log):
    tables = analyze(log, Profile(rate_hz=1))
    for flight in tables["flights"].itertuples():
        states, maneuvers, events = (
            tables[name][tables[name].flight_id == flight.flight_id]
            for name in ("states", "maneuvers", "events")
        )
        abnormal, found = states.query("state == 'abnormal'"), Counter(maneuvers.maneuver)
        yield (
            log.stem,
            flight.airborne_s / 3600,
            flight.landings,
            (events.event == "go_around").sum(),
            f"{(abnormal.end_s - abnormal.start_s).sum() / flight.airborne_s:.1%}",
            ", ".join(f"{count} {name}" for name, count in found.most_common()),
        )


def without_the_switch(log):
    """How much later lift-off and touchdown fall from altitude, speeds and attitude alone."""
    switched, unswitched = (
        analyze(log, Profile(rate_hz=1, ignore=each))["flights"] for each in ((), SWITCHES)
    )
    return log.stem, *(
        (unswitched[name] - switched[name]).item() for name in ("takeoff_s", "landing_s")
    )


if __name__ == "__main__":
    logs = [
        *sorted(timing.RECORDINGS.glob("garmin/*")),
        *sorted(timing.RECORDINGS.glob("airline/*")),
    ]
    timing.heading("Real flights")
    header = ["file", "hours", "landings", "go-arounds", "abnormal", "maneuvers"]
    timing.table(header, (each for log in logs for each in rows(log)))
    timing.heading("With the air/ground switch and radio altitude withheld")
    timing.table(
        ["file", "lift-off, s", "touchdown, s"],
        map(without_the_switch, sorted(timing.RECORDINGS.glob("airline/6*"))),
    )
