"""Everything that the lake knows of one flight."""

import numpy as np

from flightlake.errors import UsageError
from flightlake.flight import Signals
from flightlake.labels import NOT_ASSESSABLE
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.profile import stored_profile
from flightlake.report.debrief import Debrief, Forecast
from flightlake.report.maneuver import Maneuver
from flightlake.tasks.pages.explanations import attention, nearest_standard, standard_sequences
from flightlake.tasks.pages.queries import events, rows_of, stored_signals


def gather_debrief(lake: Lake, flight_id: str) -> Debrief:
    flight = lake.flight(flight_id)
    if (signals := stored_signals(lake, flight)) is None:
        raise UsageError(f"the flight {flight_id} has just been removed, or has lost its signals")
    its_own = rows_of([flight])

    def findings(table: str, order: str = "start_s") -> list[Row]:
        return lake.records(f"from {table} where {its_own} order by {order}")

    return Debrief(
        flight_id,
        flight,
        signals,
        findings("phases"),
        _maneuvers(lake, flight, signals, findings("maneuvers")),
        [each for each in findings("states") if each["state"] == NOT_ASSESSABLE],
        lake.records(f"from {events(its_own)} order by time_s, event"),
        findings("approaches", "time_s"),
        lake.records(
            "from decisions where flight_id = ? order by decided_time", [flight["flight_id"]]
        ),
        _forecast(lake, flight),
    )


def _maneuvers(lake: Lake, flight: Row, signals: Signals, found: list[Row]) -> list[Maneuver]:
    sequences = standard_sequences(lake.models, found[0]["model_version"]) if found else {}
    profile = stored_profile(flight["profile"])
    return [
        Maneuver(
            row,
            profile.standard(row["maneuver"], row["variant"]),
            nearest_standard(row, signals, sequences.get(row["maneuver"])),
            attention(row),
        )
        for row in found
    ]


def _forecast(lake: Lake, flight: Row) -> Forecast | None:
    table = lake.rows_of(flight, "forecasts")
    if len(table) == 0:
        return None
    time_s, horizon_s = table["time_s"].to_numpy(), table["horizon_s"].to_numpy()
    # Forecasts are made on whole seconds, and not at all on the ground or in a gap.
    second = np.rint(time_s - time_s.min()).astype(int)
    horizons = {}
    for ahead_s in np.unique(horizon_s).tolist():
        chosen = horizon_s == ahead_s
        channels = {name: np.full(second.max() + 1, np.nan) for name in ("predicted", "actual")}
        for name, values in channels.items():
            values[second[chosen]] = table[name].to_numpy()[chosen]
        horizons[ahead_s] = Signals(1, time_s.min() + ahead_s, channels)
    return Forecast(table["target"][0].as_py(), horizons)
