"""A flight as cleaning left it, from the lake's own signals."""

import numpy as np
import pyarrow as pa

from flightlake.channels import BITS, CHANNELS
from flightlake.flight import Flight, Signals
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.profile.fleet import Category


def stored_flight(lake: Lake, flight_id: str) -> tuple[Flight, Category]:
    row = lake.flight(flight_id)
    return flight_from(row, lake.signals_of(row)), row["category"]


def flight_from(row: Row, samples: pa.Table) -> Flight:
    """From its row in `flights` and its rows in `signals`."""
    columns = dict(zip(samples.column_names, samples.columns, strict=True))
    channels = {
        name: columns[name].to_numpy().astype(np.float64)
        for name in CHANNELS
        if name in columns and columns[name].null_count < len(samples)
    }
    sets = samples["bridged_channels"].fill_null("").combine_chunks().dictionary_encode()
    bits = [sum({BITS.get(n, 0) for n in each.split(",")}) for each in sets.dictionary.to_pylist()]
    return Flight(
        row["flight_id"],
        Signals(row["rate_hz"], row["start_s"], channels),
        samples["airborne"].to_numpy(),
        np.array(bits)[sets.indices.to_numpy()],
        row["fingerprint"],
        derived=tuple(row["derived"].split(",")),
        warnings=tuple((row.get("warnings") or "").splitlines()),
    )
