"""What the shipped rules find in the real flights, what they cost, and what an edit costs.

An argument sets how many flights the edit is timed on.
"""

import timing  # isort: skip

import io
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import fleets
import pandas as pd
from real_logs import content_of

from flightlake.flows.runtime.server import lasting_server
from flightlake.lake import Lake
from flightlake.lake.rows import from_columns
from flightlake.profile import Profile
from flightlake.tasks import analyze
from flightlake.tasks.analysis import monitoring

# Each set of logs, and the rows of theirs that pandas must skip.
LOGS = {"garmin/g*": [0, 1], "school/*.gz": [1], "airline/6*.csv": []}
# Each edit makes its rule give an event in every flight. The second is about approaches.
EDITED = "taxi_speed_max", "speed_at_50"
evaluate_rules = monitoring.evaluate_rules


def all_rules(arguments):
    from_columns("measures", evaluate_rules(*arguments).measures)


def row(pattern, fired):
    rules_s, pandas_s, kinds, gravest = 0, 0, [], 0
    for log in sorted(timing.RECORDINGS.glob(pattern)):
        calls = []
        monitoring.evaluate_rules = lambda *a, calls=calls: calls.append(a) or evaluate_rules(*a)
        tables = analyze(log, Profile(rate_hz=1) if "airline" in pattern else None)
        if not calls:
            continue
        data = content_of(log)
        options = {"skiprows": LOGS[pattern], "encoding_errors": "replace", "on_bad_lines": "skip"}
        ours, theirs = timing.interleaved_best_s(
            partial(all_rules, calls[0]),
            lambda data=data, options=options: pd.read_csv(io.BytesIO(data), **options),
            turns=1,
        )
        rules_s, pandas_s = rules_s + ours, pandas_s + theirs
        alerts = tables["events"].query("alert")
        fired.update(set(alerts.event))
        kinds.append(tables["measures"].measure.nunique())
        gravest += (alerts.severity == 3).sum()
    ratio = rules_s / pandas_s
    return (
        pattern,
        len(kinds),
        f"{min(kinds)} to {max(kinds)}",
        gravest,
        ratio,
        timing.at_most(ratio, 0.5),
    )


def edit_one_rule(scratch, count):
    """Wall time of the command with one worker, and a Prefect server already up."""
    archive, lake = fleets.copies(fleets.LOG, scratch / "archive", count), scratch / "lake"
    command = fleets.COMMAND, "backfill", archive, "--lake", lake, "--workers", 1, "--settle", 0
    with lasting_server(scratch / "prefect", 0) as server:
        server.wait_until_up()
        new_s = fleets.wall_s(*command, **server.variables)
        for threshold, rule in enumerate(EDITED, 1):
            (archive / "profile.toml").write_text(f"[rules.{rule}]\nabove = {threshold}")
            edit_s = fleets.wall_s(*command, **server.variables)
            edited = f"select count(distinct flight_id) from events where threshold = {threshold}"
            assert Lake(lake).tuples(edited) == [(count,)]
            yield rule, count, new_s, edit_s, edit_s / new_s, timing.at_most(edit_s / new_s, 0.25)


if __name__ == "__main__":
    fired = Counter()
    timing.heading("The shipped rules")
    header = ["logs", "flights", "kinds of measure", "severity 3", "time, of read_csv's", "target"]
    timing.table(header, (row(pattern, fired) for pattern in LOGS))
    timing.heading("Flights with each alert")
    timing.table(["event", "flights"], fired.most_common())
    timing.heading("`backfill` after editing one rule")
    with tempfile.TemporaryDirectory() as scratch:
        timing.table(
            ["rule", "flights", "into a new lake, s", "after the edit, s", "ratio", "target"],
            edit_one_rule(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 2000),
        )
