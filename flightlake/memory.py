"""Giving memory back after a large file."""

import pyarrow as pa

_LARGE_BYTES = 64 * 2**20


def release_arrow_memory(input_bytes: int) -> None:
    """Arrow keeps what it has freed, which after a large input is hundreds of megabytes."""
    if input_bytes > _LARGE_BYTES:
        pa.default_memory_pool().release_unused()
