"""Models and code are named by their content, the same in the package and in any lake."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# What lies between a file's bytes and its rows, with some to spare.
_MAKES_RESULTS = {
    "flightlake": ("*.py", "catalogue/*.py", "formats/**/*.py"),
    "flightlake.models": ("*.py",),
    "flightlake.tasks": ("*.py", "cleaning/*.py"),
}


def model_version(task: str, weights: bytes) -> str:
    return f"{task}-{hashlib.sha256(weights).hexdigest()[:8]}"


@cache
def code_version() -> str:
    """A release's number would miss whatever was installed from between two releases."""
    digest = hashlib.sha256()
    for package, patterns in _MAKES_RESULTS.items():
        spec = find_spec(package)
        assert spec and spec.origin
        for pattern in patterns:
            for file in sorted(Path(spec.origin).parent.glob(pattern)):
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
