import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def recordings():
    default = Path(__file__).parents[2] / "shared" / "recordings"
    folder = Path(os.environ.get("FLIGHTLAKE_RECORDINGS", default)).resolve()
    if not folder.is_dir():
        pytest.skip("the real recordings are absent; set FLIGHTLAKE_RECORDINGS")
    return folder


@pytest.fixture(autouse=True, scope="session")
def _no_outside_settings():
    for name in ("LAKE", "PROFILE", "LAYOUT", "WORKERS", "SCHEDULER"):
        os.environ.pop(f"FLIGHTLAKE_{name}", None)
    os.environ.pop("PREFECT_API_URL", None)
