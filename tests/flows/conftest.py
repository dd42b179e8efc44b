from datetime import timedelta

import pytest
from synthetic import START, circuit, dated


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def deliver(inbox):
    """Put a log in the inbox: the given one, or a flight on that day after `START`."""

    def write(name, content=0, **options):
        if isinstance(content, int):
            content = dated(circuit(seed=content), START + timedelta(days=content), **options)
        if hasattr(content, "to_csv"):
            content = content.to_csv(index=False)
        (inbox / name).parent.mkdir(parents=True, exist_ok=True)
        (inbox / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return inbox / name

    return write
