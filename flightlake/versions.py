"""A model version is named by its content, the same in the package and in any lake."""

import hashlib


def model_version(task: str, weights: bytes) -> str:
    return f"{task}-{hashlib.sha256(weights).hexdigest()[:8]}"
