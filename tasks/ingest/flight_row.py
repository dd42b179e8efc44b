"""A flight's row in `flights`, and its rows in `signals`."""

import json
import zlib
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa

from flightlake.channels import BITS, core_of
from flightlake.flight import Flight
from flightlake.formats.recording import Recording
from flightlake.lake.duplicates import BLOCK_LETTERS, BLOCK_S
from flightlake.lake.rows import Row, from_columns
from flightlake.lake.traces import trace
from flightlake.numerics.arrays import any_known
from flightlake.numerics.spans import close_gaps, runs
from flightlake.tasks.cleaning.identity import IDENTIFYING, quantise_for_digest
from flightlake.tasks.context import Context


def flight_row(flight: Flight, recording: Recording) -> Row:
    return signal_facts(flight, recording.date_only) | {
        "format": recording.format,
        "file_part": recording.part,
        "fleet": recording.fleet,
        "category": recording.category,
        "airframe": recording.airframe,
        "repairs": json.dumps(flight.repairs, sort_keys=True),
    }


def signal_facts(flight: Flight, date_only: bool = False) -> Row:
    """The columns that follow from its samples."""
    signals, legs = flight.signals, runs(flight.airborne)
    first, last = legs[0][0], legs[-1][1]
    takeoff_s = signals.at(first) if first > 0 else None
    read = {name: each for name, each in signals.channels.items() if name not in flight.derived}
    recorded = list(map(np.isfinite, core_of(read).values()))
    covered = close_gaps(reduce(np.logical_or, recorded)[first:last], 10 * signals.rate_hz)
    timed = flight.origin is not None and not date_only
    return {
        "aircraft": flight.aircraft,
        "start_time": flight.instant(signals.start_s),
        "takeoff_time": flight.instant(takeoff_s),
        "start_s": signals.start_s,
        "end_s": signals.end_s,
        "takeoff_s": takeoff_s,
        "landing_s": signals.at(last) if last < len(signals) else None,
        "airborne_s": sum(min(signals.at(b), signals.end_s) - signals.at(a) for a, b in legs),
        "landings": sum(end < len(signals) for _, end in legs),
        "rate_hz": signals.rate_hz,
        "derived": ",".join(sorted(flight.derived)),
        "warnings": "\n".join(flight.warnings) or None,
        "covered_s": json.dumps(
            [[signals.at(first + a), signals.at(first + b)] for a, b in runs(covered)]
        ),
        # Further channels only break a tie, so that a cut copy never beats a whole one by them.
        "recorded_values": int(sum(map(np.count_nonzero, recorded))) + len(read) - len(recorded),
        "fingerprint": flight.fingerprint,
        "blocks": None if flight.aircraft and timed else _blocks(flight),
        "trace": trace(flight) if flight.aircraft and timed else None,
        "date_only": date_only,
    }


def _blocks(flight: Flight) -> str | None:
    """A digest of each block of samples, by which a log that has since grown is recognised.

    The last seconds are left out, since cleaning may repair them differently once more follows.
    """
    signals = flight.unchecked or flight.signals
    identifying = filter(any_known, map(signals.first_of, IDENTIFYING))
    coarse = list(map(quantise_for_digest, identifying))
    edges = np.arange(np.ceil(signals.start_s / BLOCK_S), (signals.end_s - 10) / BLOCK_S) * BLOCK_S
    if len(edges) < 3 or not coarse:
        return None
    samples = np.column_stack(coarse)
    digests = (zlib.crc32(samples[a:b].tobytes()) for a, b in pairwise(map(signals.index, edges)))
    return "".join(f"{each:08x}"[:BLOCK_LETTERS] for each in digests)


def signal_rows(flight: Flight, context: Context) -> pa.Table:
    columns = {
        "time_s": flight.signals.time_s,
        **flight.signals.channels,
        "height_ft": context.height_ft,
        "airborne": flight.airborne,
        "bridged": flight.bridged != 0,
        "bridged_channels": _bridged_channels(flight),
    }
    return from_columns("signals", columns, flight_id=flight.flight_id)


def _bridged_channels(flight: Flight) -> pa.Array:
    """The names that each sample's bits stand for. They change seldom, so each is spelled once."""
    bridged, bits = flight.bridged, {n: bit for n, bit in BITS.items() if n in flight.signals}
    sets = sorted({int(bridged[0]), *bridged[1:][bridged[1:] != bridged[:-1]].tolist()})
    names = [",".join(name for name, bit in bits.items() if each & bit) or None for each in sets]
    return pa.array(names, pa.string()).take(np.searchsorted(sets, bridged))
