import pytest
from lakes import nightly
from synthetic import log_of_day


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def night(inbox, lake):
    return lambda settle_s=0: nightly(inbox, lake, settle_s=settle_s)


@pytest.fixture
def deliver(inbox):
    """Put a log in the inbox: the given one, or a flight on that day after `START`."""

    def write(name, content=0, **options):
        if isinstance(content, int):
            content = log_of_day(content, **options)
        if hasattr(content, "to_csv"):
            content = content.to_csv(index=False)
        (inbox / name).parent.mkdir(parents=True, exist_ok=True)
        (inbox / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return inbox / name

    return write
