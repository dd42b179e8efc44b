"""The versions that say which code and which models made a stored result."""

import hashlib

# Raise one by hand when its results change; tests/test_versions.py fails until you do.
# The decoder turns a file's bytes into `signals`, heights included. A new one needs the files.
DECODER_VERSION = 1
# The analysis turns signals into the other tables. The lake's own signals are enough for it.
ANALYSIS_VERSION = 1


def model_version(task: str, weights: bytes) -> str:
    """A model is named by its content, the same in the package and in any lake."""
    return f"{task}-{hashlib.sha256(weights).hexdigest()[:8]}"
