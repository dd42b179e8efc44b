"""Reading the real recordings for a benchmark, with the terrain model's height withheld."""

import timing  # isort: skip

import gzip

from flightlake.errors import RecordingError
from flightlake.formats import Source, decode
from flightlake.profile import Profile
from flightlake.tasks.cleaning import clean

PROFILE = Profile(rate_hz=1, ignore=["AltAGL"])


def content_of(log):
    return gzip.decompress(log.read_bytes()) if log.suffix == ".gz" else log.read_bytes()


def read(*patterns):
    """Each file's name, recording and flights. A file that cannot be read is left out."""
    for log in sorted(log for pattern in patterns for log in timing.RECORDINGS.glob(pattern)):
        try:
            recording = decode(Source(log.name.removesuffix(".gz"), content_of(log), PROFILE))
            yield log.name, recording, clean(recording)
        except RecordingError:
            continue


def read_flights(*patterns):
    return [flight for _, _, flights in read(*patterns) for flight in flights]
