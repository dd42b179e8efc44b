"""Errors whose message is one line that the user can act on."""


class FlightlakeError(Exception):
    """The work could not be done."""


class UsageError(FlightlakeError):
    """A path, profile, setting or query is wrong."""


class RunError(FlightlakeError):
    """The lake or a model has failed. No file is to blame, so the run stops."""


class RecordingError(FlightlakeError):
    """One file cannot be used. It is rejected, and stops no other."""


class NotARecordingError(RecordingError):
    """The file is plainly something else, such as a photo or a chart database."""


class EmptyRecordingError(RecordingError):
    """The recorder opened a log and wrote no sample, as happens at every brief power-up."""


def our_fault(error: Exception) -> str:
    return f"flightlake failed on it; please report it: {error!r:.200}"
