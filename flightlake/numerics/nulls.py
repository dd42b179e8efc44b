"""NumPy's missing values as Arrow's."""

import numpy as np
import pyarrow as pa

from flightlake.numerics.arrays import Floats


def with_nulls(values: Floats, kind: pa.DataType) -> pa.Array:
    """As `pa.array(values, kind, from_pandas=True, safe=False)`, and several times as fast."""
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(values, f"f{kind.byte_width}")
    known = np.packbits(values == values, bitorder="little")
    return pa.Array.from_buffers(kind, len(values), [pa.py_buffer(known), pa.py_buffer(values)])
