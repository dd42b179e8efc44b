"""Locks in a bucket: an object that its holder keeps rewriting, and that lapses if it stops.

A holder that is only frozen loses its lease too. So a lease saves runs from wasted work, and it
is the commit's own conditional write that keeps the lake right.
"""

import random
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from flightlake.storage import s3
from flightlake.storage.interface import Storage, Version

LAPSE_S = 30.0
_RENEWALS_A_LAPSE = 6
_LONGEST_POLL_S = 0.5


class Lease(NamedTuple):
    is_held: bool
    version: Version


def look_at(url: str) -> Lease:
    try:
        _, answer = s3.get(url)
    except FileNotFoundError:
        return Lease(False, None)
    # Both times are the server's, so the clocks of the runs' own machines do not matter.
    now = parsedate_to_datetime(answer["ResponseMetadata"]["HTTPHeaders"]["date"])
    return Lease((now - answer["LastModified"]).total_seconds() <= LAPSE_S, answer["ETag"])


@contextmanager
def holding(storage: Storage, name: str) -> Iterator[None]:
    version, ended = _acquire(storage, name), threading.Event()

    def renew() -> None:
        nonlocal version
        while version and not ended.wait(LAPSE_S / _RENEWALS_A_LAPSE):
            with suppress(OSError):  # The network may be back before the lease lapses.
                version = storage.write_if(name, uuid.uuid4().bytes, version)

    renewer = threading.Thread(target=renew, name=f"lease of {name}", daemon=True)
    renewer.start()
    try:
        yield
    finally:
        ended.set()
        renewer.join()
        with suppress(OSError):  # It will lapse.
            if version and storage.read_version(name)[1] == version:
                storage.delete([name])


def _acquire(storage: Storage, name: str) -> Version:
    lease, poll_s = Lease(False, None), 0.02
    while lease.is_held or not (ours := storage.write_if(name, uuid.uuid4().bytes, lease.version)):
        time.sleep(random.uniform(0, poll_s))
        lease, poll_s = look_at(f"{storage.root}/{name}"), min(2 * poll_s, _LONGEST_POLL_S)
    return ours
