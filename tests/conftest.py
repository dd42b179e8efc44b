import os
from pathlib import Path

import pytest
from hypothesis import settings

from flightlake.settings import SETTINGS

# Tests run side by side, and threads that spin for a busy core slow everything tenfold.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

# Prefect reads these as it is imported, and no test may reach the developer's own server.
os.environ.pop("PREFECT_API_URL", None)
os.environ["PREFECT_PROFILES_PATH"] = os.devnull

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
    for name in SETTINGS:
        os.environ.pop(f"FLIGHTLAKE_{name.upper()}", None)


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """A team's server, shared since it takes seconds to start."""
    from flightlake.flows.runtime.server import lasting_server

    with lasting_server(tmp_path_factory.mktemp("prefect"), 0) as server:
        server.wait_until_up()
        yield server


@pytest.fixture
def s3_server(monkeypatch):
    from buckets import serving_s3
    from moto.s3.models import s3_backends

    with serving_s3() as server:
        for name, text in server.variables.items():
            monkeypatch.setenv(name, text)
        yield server
    s3_backends.reset()


@pytest.fixture
def s3_client(s3_server):
    import boto3

    return boto3.Session().client("s3", "us-east-1")
